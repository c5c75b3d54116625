"""Running graphs on ONNX Runtime with every core busy."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TypeAlias, TypeVar, get_args

from loky import cpu_count

from tellapart.errors import SettingError
from tellapart.records.experiments import Device
from tellapart.records.text import printable
from tellapart.storage import explaining_failure

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.
import onnxruntime

onnxruntime.disable_telemetry_events()

Session: TypeAlias = onnxruntime.InferenceSession
Item = TypeVar("Item")
Result = TypeVar("Result")

_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4
_ITEMS_AHEAD_PER_STREAM = 4


def check_device_name(device: Device) -> None:
    if device not in get_args(Device):
        raise SettingError(f"--device is '{device}': give one of {', '.join(get_args(Device))}.")


def check_device(device: Device) -> None:
    if device == "mps":
        raise SettingError("--device mps is only for networks that train: give auto, cpu or cuda.")
    if device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise SettingError(
            "--device cuda needs ONNX Runtime's GPU build: run `pip uninstall onnxruntime` and then "
            "`pip install onnxruntime-gpu`, or give --device cpu."
        )


def open_session(model: bytes | Path, device: Device = "cpu") -> Session:
    """A session that many streams share. Each call runs on its caller's thread alone.

    One photo for each core is faster than all cores on one photo, and an answer then depends on
    neither the other photos nor the number of cores.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    # Both would keep a buffer for every photo size that they meet.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False
    if isinstance(model, Path) and printable(str(model)) != str(model):  # It takes only Unicode paths.
        model = model.read_bytes()
    on_gpu = device != "cpu" and _CUDA in onnxruntime.get_available_providers()
    # TensorFloat-32, which is on by default, keeps only ten bits of each number.
    gpu = [(_CUDA, {"use_tf32": 0})] if on_gpu else []
    return Session(model, options, providers=[*gpu, "CPUExecutionProvider"])


def open_pieces(pieces: Sequence[bytes], device: Device = "cpu") -> Session:
    """The model that they join into. By way of the disk, since a session keeps any bytes that it is given."""
    with explaining_failure(Path(gettempdir())), TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        with path.open("wb") as file:
            file.writelines(pieces)
        return open_session(path, device)


def in_streams(work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """`map` on one thread for each usable core: in order, and never far ahead of its reader."""
    streams = cpu_count()  # Unlike os.cpu_count, this respects a container's limit.
    pool = ThreadPoolExecutor(streams)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= streams * _ITEMS_AHEAD_PER_STREAM:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
