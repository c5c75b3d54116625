"""A network with its dense layer and its optimiser."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from tellapart.errors import SettingError
from tellapart.models.plans import NetworkPlan
from tellapart.models.training.devices import quick_arithmetic
from tellapart.records.arrays import Pixels

_WEIGHT_DECAY = 0.1
_WARM_UP = 0.2  # Of the steps. The rate rises in a line to its peak, then falls in a line to nothing.
_NEW_LAYER_SPEED = 20  # A new dense layer has far to go, and the pretrained layers should barely move.


class Learner:
    def __init__(
        self, body: nn.Module, dense: nn.Linear, plan: NetworkPlan, steps: int, device: torch.device
    ) -> None:
        """`body` goes from framed photos to features, and `dense` from those to logits."""
        self._plan, self._device = plan, device
        self._body = body.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._dense = dense.to(device)
        for layer in body.modules():
            if isinstance(layer, nn.BatchNorm2d) and layer.momentum:
                # In a short run, the running averages would otherwise end near where they began.
                layer.momentum = max(layer.momentum, min(0.7, 10 / steps))
        dense_speed = _NEW_LAYER_SPEED if plan.pretrained else 1
        groups: list[dict[str, Any]] = [
            {"params": [p for p in body.parameters() if p.ndim > 1], "weight_decay": _WEIGHT_DECAY},
            {"params": [p for p in body.parameters() if p.ndim <= 1]},
            {"params": list(dense.parameters()), "lr": plan.learning_rate * dense_speed},
        ]
        self._optimiser = torch.optim.AdamW(groups, plan.learning_rate, weight_decay=0, fused=True)
        rising = math.ceil(steps * _WARM_UP)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, lambda step: min((step + 1) / rising, (steps - step) / (steps - rising + 1))
        )

    def logits(self, photos: Pixels, *, learning: bool) -> Tensor:
        self._body.train(learning)
        with torch.set_grad_enabled(learning):
            with quick_arithmetic(self._device):
                features = self._body(torch.tensor(photos, device=self._device))
            kept = nn.functional.dropout(features.float(), self._plan.dropout, learning)
            logits: Tensor = self._dense(kept)
        return logits

    def step(self, loss: Tensor) -> None:
        self.check_finite(loss)
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        self._optimiser.step()
        self._schedule.step()

    @torch.no_grad()
    def features(self, photos: Pixels) -> Tensor:
        """As the model file will compute them: in float32, and each photo by itself."""
        features: Tensor = self._body.eval()(torch.tensor(photos, device=self._device))
        self.check_finite(features)
        return features.cpu()

    def check_finite(self, values: Tensor) -> None:
        if not values.isfinite().all():
            rate = self._plan.learning_rate
            raise SettingError(
                f"The loss of {self._plan.architecture} became NaN at a learning rate of {rate:g}: "
                f"try a lower one, such as --set learning_rate={min(rate / 10, 0.001):g}."
            )
