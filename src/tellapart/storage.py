"""Writing a file so that a crash or a full disk leaves the old one whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tellapart.errors import StorageError

DRAFT_PATTERN = ".*.part"


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, which takes its place if the block ends without an error."""
    with explaining_failure(path):
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            yield path
            return
        final = path.resolve()
        if final.exists() and not os.access(final, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".{final.name}.{os.getpid()}.part")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write '{path}' ({str(error.strerror or error).lower()}): check that the disk has room, "
            "that you may write there, and that no other program has the file open."
        ) from error
