"""Drawing a heatmap over its photo."""

import numpy as np
from PIL import Image

from tellapart.photos.encoding import encoded
from tellapart.records.arrays import Floats, Mask
from tellapart.records.explanations import Heatmap, Pictures

# Heat, then red, green, blue and opacity. It brightens as it rises, so it reads without colour vision.
_RAMP = np.array(
    [
        [0.0, 60, 15, 110, 0.0],
        [0.25, 165, 35, 115, 0.5],
        [0.6, 245, 115, 30, 0.68],
        [1.0, 255, 245, 120, 0.8],
    ]
)
_PHOTO_BRIGHTNESS, _UNSEEN_BRIGHTNESS = 0.75, 0.25
_STRIPE_PX = 6


def overlay(photo: Image.Image, heatmap: Heatmap, long_side_px: int = 640) -> Image.Image:
    """The upright photo in grey under its heatmap. What the model never saw is dark and striped."""
    grey = np.asarray(fitted(photo, long_side_px).convert("L"), np.float32)
    heat, seen = heat_of(heatmap, grey.shape[1], grey.shape[0])
    stripes = np.add.outer(*map(np.arange, grey.shape)) // _STRIPE_PX % 2
    ground = np.where(seen, grey * _PHOTO_BRIGHTNESS, grey * _UNSEEN_BRIGHTNESS + 24 * stripes)
    table = np.stack([np.interp(np.arange(256) / 255, _RAMP[:, 0], ramp) for ramp in _RAMP.T[1:]], axis=1)
    colours = Image.fromarray((table * [1, 1, 1, 255]).astype(np.uint8)[(heat * 255).astype(np.uint8)])
    return Image.alpha_composite(Image.fromarray(ground.astype(np.uint8)).convert("RGBA"), colours).convert(
        "RGB"
    )


def fitted(photo: Image.Image, long_side_px: int) -> Image.Image:
    """Shrunk or enlarged, with its shape kept."""
    scale = long_side_px / max(photo.size)
    size = max(1, round(photo.width * scale)), max(1, round(photo.height * scale))
    return photo.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)


def pictures_of(photo: Image.Image, heatmap: Heatmap, long_side_px: int) -> Pictures:
    small = fitted(photo, long_side_px)
    pair = small, overlay(small, heatmap, long_side_px)
    return Pictures(*(encoded(picture, "JPEG", quality=80) for picture in pair))


def heat_of(heatmap: Heatmap, width_px: int, height_px: int) -> tuple[Floats, Mask]:
    """[height, width]: heat from 0 at the map's median to 1 at its peak, and where the model looked."""
    values = np.array(heatmap.values, np.float32)
    values -= np.median(values)
    if values.max() > 0:
        values /= values.max()
    down, rows_seen = _spread(len(values), height_px, heatmap.box[1::2], heatmap.seen[1::2])
    across, columns_seen = _spread(values.shape[1], width_px, heatmap.box[::2], heatmap.seen[::2])
    seen = np.outer(rows_seen, columns_seen)
    return (down @ values @ across.T).clip(0, 1) * seen, seen


def _spread(cells: int, size_px: int, box: tuple[float, ...], seen: tuple[float, ...]) -> tuple[Floats, Mask]:
    """[pixels, cells]: interpolation between the cells' centres, along one axis."""
    centres = (np.arange(size_px) + 0.5) / size_px
    positions = ((centres - box[0]) / (box[1] - box[0]) * cells - 0.5).clip(0, cells - 1)
    nearness = np.cos(np.pi / 2 * np.abs(positions[:, None] - np.arange(cells)).clip(0, 1)) ** 2
    return nearness.astype(np.float32), (seen[0] <= centres) & (centres <= seen[1])
