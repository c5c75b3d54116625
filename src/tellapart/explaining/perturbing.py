"""The ways in which a set's photos are framed and disturbed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter
from scipy import ndimage

from tellapart.explaining.crops import Frames, OpenPhoto, fixed_region, frame_sides
from tellapart.models.model import Model
from tellapart.networks.extractor import IMAGE
from tellapart.networks.framing import add_framing
from tellapart.networks.graph import Graph, cut
from tellapart.networks.runtime import Session, open_session
from tellapart.records.arrays import Pixels
from tellapart.records.crops import GRID, Variant
from tellapart.records.framing import Fit, Region

_COVERED_SHARE = 0.2
_GREY = 128

_Disturb = Callable[[Image.Image, Region, np.random.Generator], Image.Image | Pixels]


def _lit(factor: float) -> _Disturb:
    return lambda image, *_: ImageEnhance.Brightness(image).enhance(factor)


def _turned(degrees: float) -> _Disturb:
    """Mirrored corners: black ones, or zooming in to lose them, would be a second change."""
    return lambda image, *_: ndimage.rotate(
        np.asarray(image), degrees, reshape=False, order=1, mode="reflect"
    )


def _blurred(image: Image.Image, region: Region, _: np.random.Generator) -> Image.Image:
    sides = np.subtract(region[2:], region[:2]) * image.size
    return image.filter(ImageFilter.GaussianBlur(float(sides.min()) / 100))


def _covered(image: Image.Image, region: Region, random: np.random.Generator) -> Pixels:
    sides, share = np.subtract(region[2:], region[:2]) * image.size, _COVERED_SHARE**0.5
    start = np.multiply(region[:2], image.size) + random.random(2) * (1 - share) * sides
    (left, top), (right, bottom) = np.round([start, start + share * sides]).astype(int)
    pixels = np.array(image)
    pixels[top:bottom, left:right] = _GREY
    return pixels


_FRAMINGS: dict[str, tuple[str, Fit]] = {
    "whole": ("The whole photo, stretched to a square", "stretch"),
    "padded": ("The whole photo, padded with grey", "pad"),
}
_DISTURBANCES: dict[str, tuple[str, _Disturb]] = {
    "dimmer": ("Every level times 0.6", _lit(0.6)),
    "brighter": ("Every level times 1.4", _lit(1.4)),
    "rotated left": ("By 10 degrees", _turned(10)),
    "rotated right": ("By 10 degrees", _turned(-10)),
    "blurred": ("By 1% of the shorter side", _blurred),
    "covered": ("A random fifth, with grey", _covered),
}

VARIANTS = (
    Variant(name="usual", kind="usual", description="As the model frames every photo"),
    *(Variant(name=name, kind="framing", description=words) for name, (words, _) in _FRAMINGS.items()),
    Variant(name="centre crop", kind="framing", description="The largest square in the middle"),
    *(
        Variant(name=name, kind="disturbance", description=words)
        for name, (words, _) in _DISTURBANCES.items()
    ),
    *(
        Variant(
            name=f"focus {focus}, size {size}",
            kind="crop",
            description=f"A square of {size}% of the height, at {focus}% of the width",
            focus_x=focus,
            crop_size=size,
        )
        for focus, size in GRID
    ),
)


class Varying:
    """Makes every variant of a photo, as one model's networks take it. Threads can share it."""

    def __init__(self, model: Model) -> None:
        self._metadata, self._names = model.metadata, list(frame_sides(model.metadata))
        self._usual = open_session(cut(model.file, {"image": IMAGE}, self._names))
        self._others = [self._framing(fit) for _, fit in _FRAMINGS.values()]

    def frames(self, photo: OpenPhoto, random: np.random.Generator) -> Iterator[Frames]:
        """In the order of `VARIANTS`. A disturbed photo is framed as usual."""
        for session in (self._usual, *self._others):
            yield self._framed(session, photo.image)
        yield photo.frames(photo.box(50, 100))
        small, region = self._shrunk(photo.image), fixed_region(self._metadata)
        for _, disturb in _DISTURBANCES.values():
            yield self._framed(self._usual, disturb(small, region, random))
        for focus_x, crop_size in GRID:
            yield photo.frames(photo.box(focus_x, crop_size))

    def _framing(self, fit: Fit) -> Session:
        graph, region = Graph(), fixed_region(self._metadata)
        image = graph.input("image", IMAGE)
        recipe = self._metadata.framing
        for name, view in zip(self._names, recipe.views, strict=True):
            sees_all = recipe.share_seen(view) == 1
            framing = replace(view.framing, fit=fit, region=region) if sees_all else view.framing
            add_framing(graph, image, framing, name=name)
        return open_session(cut(graph.serialise({}, {}), {"image": IMAGE}, self._names))

    def _framed(self, session: Session, image: Image.Image | Pixels) -> Frames:
        return dict(zip(self._names, session.run(None, {"image": np.asarray(image)}), strict=True))

    def _shrunk(self, image: Image.Image) -> Image.Image:
        """To twice what the network sees, since disturbing more pixels only takes longer."""
        scale = min(1, self._metadata.framing.decode_side_px / min(image.size))
        return image.resize(
            (round(image.width * scale), round(image.height * scale)), Image.Resampling.BICUBIC
        )
