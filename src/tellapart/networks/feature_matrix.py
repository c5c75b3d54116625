"""Where features and logits are while a command runs: in memory or, for a large set, in a temporary file."""

import tempfile
import threading
import weakref
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tellapart.networks.cache import cache_folder
from tellapart.storage import explaining_failure

_MOST_BYTES_IN_MEMORY = 1_000_000_000
_MOST_BYTES_SELDOM_READ = 200_000_000


def empty_matrix(rows: int, width: int, dtype: str) -> NDArray[Any]:
    """Pixels always stay in memory: a network that trains reads them again and again."""
    size = rows * width * np.dtype(dtype).itemsize
    if size <= _MOST_BYTES_IN_MEMORY or np.dtype(dtype).kind != "f":
        return np.empty((rows, width), dtype)
    return _on_disk(rows, width, np.dtype(dtype))


def set_aside(matrix: NDArray[Any]) -> NDArray[Any]:
    """The same values, for reading only, and out of memory if they are many."""
    if matrix.nbytes <= _MOST_BYTES_SELDOM_READ:
        return matrix
    moved = _on_disk(len(matrix), matrix.shape[1], matrix.dtype)
    for row, values in enumerate(matrix):
        moved[row] = values
    return moved


def _on_disk(rows: int, width: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    with explaining_failure(cache_folder()):
        # Beside the cache, since the system's temporary folder may itself be memory.
        file = tempfile.TemporaryFile(dir=cache_folder(), buffering=0)  # noqa: SIM115 (the matrix closes it)
        file.truncate(rows * width * dtype.itemsize)
        matrix = _MatrixOnDisk(file, dtype, "r+", shape=(rows, width))
    matrix.access = (file, threading.Lock())
    weakref.finalize(matrix, file.close)
    return matrix


class _MatrixOnDisk(np.memmap[Any, Any]):
    """A mapped array, but setting a row, and taking rows out, which gives a copy, pass the map by.

    Pages that are touched through a map count as the process's memory, and one pass touches them all.
    """

    access: "tuple[IO[bytes], threading.Lock] | None" = None  # A view of it has none.

    def __setitem__(self, key: Any, values: Any) -> None:
        if not (self.access and isinstance(key, int) and 0 <= key < len(self)):
            super().__setitem__(key, values)
            return
        file, lock = self.access
        left = np.broadcast_to(values, self.shape[1:]).astype(self.dtype).tobytes()
        with lock, explaining_failure(cache_folder()):
            file.seek(key * self.strides[0])
            while left:
                left = left[file.write(left) :]

    def __getitem__(self, key: Any) -> Any:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if self.access and isinstance(columns, slice) and columns.step is None:
            if isinstance(rows, slice):
                rows = np.arange(*rows.indices(len(self)))
            if isinstance(rows, np.ndarray) and rows.ndim == 1 and rows.dtype.kind == "i":
                return self._read(rows, range(self.shape[1])[columns], *self.access)
        return super().__getitem__(key)

    def _read(self, rows: NDArray[Any], columns: range, file: Any, lock: "threading.Lock") -> NDArray[Any]:
        copied = np.empty((len(rows), len(columns)), self.dtype)
        offsets = rows.astype(np.int64) * self.strides[0] + columns.start * self.itemsize
        with lock:
            for row, offset in zip(copied, offsets.tolist(), strict=True):
                file.seek(offset)
                if file.readinto(row) != row.nbytes:
                    raise IndexError("row out of range")
        return copied
