"""Where a network trains, and keeping that repeatable."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from loky import cpu_count

from tellapart.errors import SettingError
from tellapart.records.experiments import Device


def choose_device(wanted: Device) -> torch.device:
    if wanted == "auto":
        return torch.device(next(filter(_is_present, ("cuda", "mps", "cpu"))))
    if not _is_present(wanted):
        raise SettingError(
            f"--device is {wanted}, but PyTorch {torch.__version__} finds no such GPU: "
            "give --device cpu, or check the GPU's driver and that this build of PyTorch supports it."
        )
    return torch.device(wanted)


def _is_present(name: str) -> bool:
    return bool(torch.get_device_module(name).is_available())


def quick_arithmetic(device: torch.device) -> torch.autocast:
    """bfloat16 on a CPU that has it. On any other it is emulated, which is slower than float32."""
    return torch.autocast("cpu", enabled=device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Repeatable inside the block. The caller's random state and threads are put back after it."""
    on_gpu, threads = device.type != "cpu", torch.get_num_threads()
    with (
        torch.random.fork_rng([0] if on_gpu else [], device_type=device.type),
        # TF32 would leave the features too far from the model file's.
        torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False),
    ):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            torch.get_device_module(device).manual_seed(seed)
        torch.set_num_threads(min(threads, cpu_count()))  # PyTorch ignores a container's limit.
        try:
            yield
        finally:
            torch.set_num_threads(threads)
