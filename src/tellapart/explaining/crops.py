"""Squares of a photo, handed to a model's network with none of its own framing."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from tellapart.errors import SettingError
from tellapart.models.answering import TOP_SHOWN, prediction_from
from tellapart.models.imagenet import PREFIX
from tellapart.models.inputs import InMemory
from tellapart.models.metadata import Metadata
from tellapart.networks.graph import UINT8, TensorType
from tellapart.photos.reading import decode, from_memory
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.crops import SIZES, BoxXYXY, Crop
from tellapart.records.framing import WHOLE_PHOTO, Region, middle_of
from tellapart.records.samples import Sample

Frames = dict[str, Pixels]
"""What each view's network is given, by the name of its tensor: [1, side, side, 3]."""

_RANGES = {"--focus-x": (0, 100, "width"), "--crop-size": (10, 100, "height")}


def check_crop(focus_x: float, crop_size: float) -> None:
    for (option, (low, high, side)), value in zip(_RANGES.items(), (focus_x, crop_size), strict=True):
        if not low <= value <= high:
            raise SettingError(
                f"{option} is {value:g}: give {low} to {high}, in percent of the photo's {side}."
            )


def crop_box(width_px: float, height_px: float, focus_x: float, crop_size: float) -> BoxXYXY:
    """At an edge the square moves back inside, and it is never wider than the photo."""
    side = min(height_px * crop_size / 100, width_px)
    left = min(max(width_px * focus_x / 100 - side / 2, 0), width_px - side)
    top = (height_px - side) / 2
    return left, top, left + side, top + side


def frame_types(metadata: Metadata) -> dict[str, TensorType]:
    return {name: (UINT8, [1, side, side, 3]) for name, side in frame_sides(metadata).items()}


def frame_sides(metadata: Metadata) -> dict[str, int]:
    return {
        "framed" if number == 1 else f"framed_{number}": view.framing.side_px
        for number, view in enumerate(metadata.framing.views, 1)
    }


def fixed_region(metadata: Metadata) -> Region:
    """The part that a model was trained on. Another's region is only a margin that it trims."""
    trained_here = metadata.model != "adopted" and not metadata.model.startswith(PREFIX)
    return metadata.framing.views[0].framing.region if trained_here else WHOLE_PHOTO


def region_notes(metadata: Metadata) -> tuple[str, ...]:
    note = "This model looks only at a fixed region of each photo, so the crops are taken within that."
    return () if fixed_region(metadata) == WHOLE_PHOTO else (note,)


@dataclass(frozen=True, kw_only=True)
class OpenPhoto:
    """A photo that was decoded once, for all of a model's crops."""

    image: Image.Image
    """A large photo is smaller here than its full size."""
    width_px: int
    height_px: int
    metadata: Metadata

    def box(self, focus_x: float, crop_size: float) -> BoxXYXY:
        left, top, right, bottom = np.multiply(
            fixed_region(self.metadata), [self.width_px, self.height_px] * 2
        )
        box = np.add(crop_box(right - left, bottom - top, focus_x, crop_size), [left, top] * 2)
        x0, y0, x1, y1 = box.round(6).tolist()
        return x0, y0, x1, y1

    def frames(self, box: BoxXYXY) -> Frames:
        """The box is not rounded: Pillow resamples from fractions of a pixel."""
        scale = [self.image.width / self.width_px, self.image.height / self.height_px] * 2
        x0, y0, x1, y1 = np.multiply(box, scale).clip(0, self.image.size * 2).tolist()
        recipe, frames = self.metadata.framing, {}
        for (name, side), view in zip(frame_sides(self.metadata).items(), recipe.views, strict=True):
            seen = middle_of((x0, y0, x1, y1), recipe.share_seen(view))
            frames[name] = np.asarray(self.image.resize((side, side), Image.Resampling.BICUBIC, seen))[None]
        return frames

    def crop(
        self, focus_x: float, crop_size: float, probabilities: Floats, status: int, truth: int | None
    ) -> Crop:
        """The record of an answer. `truth` is a column."""
        columns = () if truth is None else (truth,)
        answer = prediction_from(
            probabilities, status, self.metadata, path=None, top=TOP_SHOWN, truth=columns
        )
        return Crop(
            focus_x=focus_x,
            crop_size=crop_size,
            box_xyxy=self.box(focus_x, crop_size),
            label=answer.label or "",
            probability=answer.probability or 0.0,
            status=answer.status,
            top=answer.top,
            other=answer.other.probability if answer.other else None,
            other_labels=len(probabilities) - len(answer.top),
            truth=next(iter(answer.truth), None),
        )


def open_photo(photo: Sample | InMemory, metadata: Metadata, smallest_size: float = SIZES[0]) -> OpenPhoto:
    """With as many pixels in the smallest crop as a prediction has in the whole photo."""
    recipe = metadata.framing
    if isinstance(photo, Sample):
        side_px = math.ceil(recipe.decode_side_px * 100 / smallest_size)
        decoded = decode(photo, min_side_px=side_px, white_level=recipe.white_level)
        image, width_px, height_px = decoded.image, decoded.header.width_px, decoded.header.height_px
    else:
        image = from_memory(photo, white_level=recipe.white_level)
        width_px, height_px = image.size
    return OpenPhoto(image=image, width_px=width_px, height_px=height_px, metadata=metadata)
