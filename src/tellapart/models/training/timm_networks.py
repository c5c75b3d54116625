"""timm's networks: frozen, to fine-tune, or as the ImageNet classifiers that they were published as."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from tellapart.errors import SettingError, WeightsError
from tellapart.learning.ridge import Linear
from tellapart.models.training.devices import seeded
from tellapart.models.training.exporting import export_graph, quietly
from tellapart.models.training.timm_weights import TimmInfo, credit_for, describe, weights_file
from tellapart.networks.layout import TIMM
from tellapart.networks.ready import Network

__all__ = ["TimmInfo", "TimmNetwork", "describe", "frozen_network", "imagenet_classifier", "weights_file"]

_IMAGENET_CLASSES = 1000
_LARGEST_WEIGHTS_BYTES = 1.9e9  # An ONNX file ends at 2 GiB.


def frozen_network(name: str, side_px: int) -> Network:
    with seeded(0, torch.device("cpu")):
        return TimmNetwork(name, side_px).export()


def imagenet_classifier(name: str) -> tuple[Network, Linear, TimmInfo]:
    """At its own size. The `Linear` takes its features to the 1,000 logits."""
    info = describe(name)
    if not info.classifies_imagenet:
        raise SettingError(
            f"{info.name} does not classify ImageNet's 1,000 classes: choose weights whose name "
            "ends in in1k, such as resnet18.a1_in1k."
        )
    with seeded(0, torch.device("cpu")):
        network = TimmNetwork(name, info.side_px, classes=_IMAGENET_CLASSES)
        linear = network.split_off_classifier()
        return network.export(), linear, info


class TimmNetwork(nn.Module):
    """uint8 [photos, side, side, 3] to features, with published weights."""

    def __init__(self, name: str, side_px: int, classes: int = 0) -> None:
        super().__init__()
        info = describe(name)
        self._name, self._gives_logits = TIMM + info.name, False
        self.mean = nn.Buffer(255 * torch.tensor(info.mean))
        self.deviation = nn.Buffer(255 * torch.tensor(info.deviation))
        self._probe = torch.randint(256, (1, side_px, side_px, 3), dtype=torch.uint8)
        path = weights_file(name)
        if path.stat().st_size > _LARGEST_WEIGHTS_BYTES:
            raise SettingError(f"{self._name} is too large for a model file of 2 GB: choose a smaller one.")
        self._credit = credit_for(info, path)
        with _explaining_failure(info, path, side_px), quietly(), torch.no_grad():
            self.model: Any = timm.create_model(
                info.name,
                pretrained=True,
                # With a file, timm fetches nothing, and its ending makes timm read it as safetensors.
                pretrained_cfg_overlay={"file": str(path), "custom_load": False},
                num_classes=classes,
                exportable=True,
                img_size=side_px if info.fixed_side and side_px != info.side_px else None,
            )
            self.width: int = self.eval()(self._probe).shape[1]

    def forward(self, framed: Tensor) -> Tensor:
        return self.pooled(self.unpooled(framed))

    def unpooled(self, framed: Tensor) -> Any:
        """A map or tokens, in the network's own layout."""
        return self.model.forward_features(((framed - self.mean) / self.deviation).permute(0, 3, 1, 2))

    def pooled(self, unpooled: Any) -> Tensor:
        features: Tensor = self.model.forward_head(unpooled, pre_logits=not self._gives_logits)
        return features

    @torch.no_grad()
    def split_off_classifier(self) -> Linear:
        """Its last layer. Where the logits are not one layer's, they become the features instead."""
        layer, unpooled = self.model.get_classifier(), self.unpooled(self._probe)
        if isinstance(layer, nn.Linear | nn.Conv2d) and layer.weight[0].numel() == self.width:
            weights = layer.weight.flatten(1).T
            bias = torch.zeros(_IMAGENET_CLASSES) if layer.bias is None else layer.bias.detach()
            if _same(self.pooled(unpooled) @ weights + bias, self.model.forward_head(unpooled)):
                centre = np.zeros(self.width, np.float32)
                return Linear(centre=centre, weights=weights.detach().numpy().copy(), bias=bias.numpy())
        self._gives_logits, self.width = True, _IMAGENET_CLASSES
        zeros = np.zeros(self.width, np.float32)
        return Linear(centre=zeros, weights=np.eye(self.width, dtype=np.float32), bias=zeros)

    def export(self) -> Network:
        with torch.no_grad():
            unpooled = self.unpooled(self._probe)
            features = self.pooled(unpooled)
            means = [_same(maps.mean((1, 2)), features) for maps in _possible_maps(unpooled)]
        layout = means.index(True) if any(means) else None
        tensors = ["features"] if layout is None else ["features", "feature_map"]
        onnx = export_graph(_Exported(self, layout).eval(), self._name, self._probe, tensors)
        return Network(onnx=onnx, width=self.width, weights=(self._credit,))


class _Exported(nn.Module):
    def __init__(self, network: TimmNetwork, layout: int | None) -> None:
        """`layout` is the one of `_possible_maps` whose mean the features are, if any."""
        super().__init__()
        self.network, self._layout = network, layout

    def forward(self, framed: Tensor) -> tuple[Tensor, ...]:
        if self._layout is None:
            return (self.network(framed),)
        maps = list(_possible_maps(self.network.unpooled(framed)))[self._layout]
        return maps.mean((1, 2)), maps


@contextmanager
def _explaining_failure(info: TimmInfo, path: Path, side_px: int) -> Iterator[None]:
    name = TIMM + info.name
    try:
        yield
    except Exception as error:  # Each of timm's hundreds of architectures objects in its own way.
        if side_px != info.side_px and not isinstance(error, SafetensorError):
            raise SettingError(
                f"{name} does not work at {side_px} pixels: give --size {info.side_px}, its own."
            ) from error
        raise WeightsError(
            f"'{path}' does not load as {name} ({type(error).__name__}): delete it and run "
            f"`tellapart fetch --model {name}`, or choose another network."
        ) from error


def _possible_maps(unpooled: Any) -> Iterator[Tensor]:
    """Each way to read a network's last layer as [1, rows, columns, width]."""
    if isinstance(unpooled, Tensor) and unpooled.ndim == 4:
        yield from (unpooled.permute(0, 2, 3, 1), unpooled)
    elif isinstance(unpooled, Tensor) and unpooled.ndim == 3:
        grid = math.isqrt(unpooled.shape[1])  # Any class or register tokens come before the patches.
        yield unpooled[:, -(grid**2) :].reshape(1, grid, grid, -1)


def _same(first: Tensor, second: Tensor) -> bool:
    return first.shape == second.shape and bool((first - second).abs().max() <= 1e-4 * second.abs().max())
