"""Any 8-bit Pillow image as sRGB on white."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_PROFILED_MODES = ("L", "RGB", "CMYK")


def in_plain_mode(image: Image.Image) -> Image.Image:
    """As L, LA, RGB, RGBA or CMYK, whose pixels can be averaged. May return `image` itself."""
    if image.mode == "CMYK":
        return image
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """`image` is in a plain mode. It is never changed, but may itself be returned."""
    alpha = None
    if image.mode not in _PROFILED_MODES:
        alpha = image.getchannel("A")
        image = image.convert(image.mode.removesuffix("A"))
    # A profile describes the file's own channels, so it comes before any change of mode.
    transform = _transform(profile, image.mode) if profile and isinstance(profile, bytes) else None
    if transform is not None:
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is not None:
        image.paste((255, 255, 255), mask=alpha.point(range(255, -1, -1)))
    return image


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None where a viewer would do nothing: the profile is sRGB, damaged, or for other channels."""
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            renderingIntent=ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # Without compensation, printers' black is grey. No cache, as threads share the transform.
            flags=ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: "ImageCmsTransform") -> bool:
    """sRGB profiles come under many names, and applying one costs more than decoding the photo."""
    colours = (np.indices((16, 16, 16)).reshape(3, 64, 64).transpose(1, 2, 0) * 17).astype(np.uint8)
    changed = np.asarray(transform.apply(Image.fromarray(colours)), dtype=np.int16)
    return bool(np.abs(changed - colours).max() <= 1)
