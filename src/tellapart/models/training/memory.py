"""Memory that runs out, turned into advice."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from tellapart.errors import SettingError
from tellapart.models.plans import NetworkPlan

# Only CUDA has an exception of its own for this.
_SIGNS = ("out of memory", "allocate memory", "not enough memory", "bad_alloc", "invalid buffer size")


@contextmanager
def explaining_memory(plan: NetworkPlan, device: torch.device) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not any(sign in str(error).lower() for sign in _SIGNS):
            raise
        on_gpu = device.type != "cpu"
        raise SettingError(
            f"{plan.architecture} runs out of {'GPU ' * on_gpu}memory with batches of {plan.batch_size} photos "
            f"at {plan.side_px} pixels: lower --set batch_size or --set side_px, "
            f"{'give --device cpu, ' * on_gpu}or choose a smaller network."
        ) from error
