"""A `--region` in pixels, turned into fractions of the frame."""

from collections.abc import Sequence
from contextlib import suppress

from tellapart.errors import SettingError, UnreadablePhotoError
from tellapart.photos.reading import decode
from tellapart.records.examined import Examined
from tellapart.records.framing import WHOLE_PHOTO, Region
from tellapart.records.samples import Sample


def region_fractions(region: Region | None, samples: Sequence[Sample]) -> Region:
    """Pixels are those of the first readable photo."""
    if region is None or not _in_pixels(region):
        return region or WHOLE_PHOTO
    left, top, right, bottom = region
    for sample in samples:
        with suppress(UnreadablePhotoError):
            header = decode(sample, min_side_px=1, white_level=None).header
            width, height = header.width_px, header.height_px
            if right > width or bottom > height:
                raise SettingError(
                    f"--region reaches {right:g},{bottom:g}, but '{sample.path}' is {width}×{height} pixels: "
                    "give left,top,right,bottom inside the frame."
                )
            return left / width, top / height, right / width, bottom / height
    return WHOLE_PHOTO


def check_one_frame_size(region: Region | None, photos: Examined) -> None:
    sizes = {(facts.header.width_px, facts.header.height_px) for facts in photos.facts}
    if region and _in_pixels(region) and len(sizes) > 1:
        raise SettingError(
            f"--region is in pixels, but the photos have {len(sizes)} sizes: give fractions, such as "
            "0.25,0,0.75,1."
        )


def _in_pixels(region: Region) -> bool:
    return max(region) > 1
