"""Memory that runs out, or would, turned into advice."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from torch import nn

from tellapart.errors import SettingError
from tellapart.models.plans import NetworkPlan
from tellapart.models.training.devices import quick_arithmetic

# Only CUDA has an exception of its own for this.
_SIGNS = ("out of memory", "allocate memory", "not enough memory", "bad_alloc", "invalid buffer size")
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_COPIES_OF_WEIGHTS = 4  # Their gradients, AdamW's two averages, and the copy that memorises.


@contextmanager
def explaining_memory(plan: NetworkPlan, device: torch.device) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not any(sign in str(error).lower() for sign in _SIGNS):
            raise
        on_gpu = device.type != "cpu"
        raise _advice(plan, f"ran out of {'GPU ' * on_gpu}memory", "give --device cpu, " * on_gpu) from error


def check_room(body: nn.Module, plan: NetworkPlan, photos: int) -> None:
    """Linux grants memory that it does not have and then kills the process, so this has to look ahead."""
    one, two = (_bytes_kept(body, plan.side_px, count) for count in (1, 2))
    needed = (two - one) * min(plan.batch_size, photos)
    needed += _COPIES_OF_WEIGHTS * sum(values.nbytes for values in body.parameters())
    if needed > (free := _free_bytes()):
        raise _advice(plan, f"needs about {needed / 1e9:,.1f} GB of memory, where {free / 1e9:,.1f} is free,")


def _advice(plan: NetworkPlan, trouble: str, other_way: str = "") -> SettingError:
    return SettingError(
        f"{plan.architecture} {trouble} with batches of {plan.batch_size} photos at {plan.side_px} pixels: "
        f"lower --set batch_size or --size, {other_way}or choose a smaller network."
    )


def _bytes_kept(body: nn.Module, side_px: int, photos: int) -> int:
    """What a forward pass keeps for the backward one. Here it is only counted."""
    sizes: list[int] = []
    counting = torch.autograd.graph.saved_tensors_hooks(lambda kept: sizes.append(kept.nbytes), torch.tensor)
    with counting, torch.enable_grad(), quick_arithmetic(torch.device("cpu")):
        body.eval()(torch.zeros((photos, side_px, side_px, 3), dtype=torch.uint8))
    return sum(sizes)


def _free_bytes() -> float:
    """No limit on other systems, which swap or refuse an allocation."""
    limits = [math.inf]
    with suppress(OSError):
        found = re.findall(r"MemAvailable: +(\d+) kB", Path("/proc/meminfo").read_text("ascii"))
        limits += [1024 * int(kilobytes) for kilobytes in found]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # With no limit, it holds "max".
            limits.append(int(Path(file).read_text("ascii")))
    return min(limits)
