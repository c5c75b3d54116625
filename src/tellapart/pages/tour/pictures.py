"""Arrays as pictures that a page can hold."""

import numpy as np
from PIL import Image

from tellapart.explaining.overlays import overlay
from tellapart.pages.data_urls import photo_url, png_url
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.explanations import Heatmap

# From a quiet cell to a busy one. It brightens all the way, so it reads without colour vision.
_RAMP = np.array([(14, 24, 32), (16, 92, 108), (86, 188, 182), (255, 248, 214)])
_LARGEST_EXACT_MAP_PX = 32
_HEATMAP_SIDE_PX, _FRAME_SIDE_PX = 440, 280


def maps_url(maps: Floats) -> str:
    """[channels, rows, columns], side by side, each from its own least to its own greatest."""
    levels = np.hstack(list(_stretched(maps, (1, 2))))
    stops = np.linspace(0, 1, len(_RAMP))
    strip = np.stack([np.interp(levels, stops, channel) for channel in _RAMP.T], -1).astype(np.uint8)
    return png_url(strip) if len(strip) <= _LARGEST_EXACT_MAP_PX else photo_url(Image.fromarray(strip))


def filter_urls(filters: Floats) -> list[str]:
    """Middle grey is a weight of zero, and each filter has its own contrast."""
    reach = np.maximum(np.abs(filters).max((1, 2, 3), keepdims=True), 1e-30)
    return [png_url(_levels((1 + weights) / 2)) for weights in filters / reach]


def directions_url(patches: Floats) -> str:
    return png_url(_levels(_stretched(patches, (0, 1))))


def frame_url(framed: Pixels) -> str:
    return photo_url(Image.fromarray(framed), _FRAME_SIDE_PX)


def heatmap_url(photo: Image.Image, heatmap: Heatmap) -> str:
    return photo_url(overlay(photo, heatmap, _HEATMAP_SIDE_PX))


def _stretched(values: Floats, axes: tuple[int, ...]) -> Floats:
    above = values - values.min(axes, keepdims=True)
    return np.asarray(above / np.maximum(above.max(axes, keepdims=True), 1e-30))


def _levels(shares: Floats) -> Pixels:
    return np.round(255 * shares).astype(np.uint8)
