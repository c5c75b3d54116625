"""TIFFs that Pillow cannot read or misreads: float colour, 64-bit values, and 16-bit planes."""

import logging
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tellapart.photos.decoders import RefusedError, check_size

# A damaged file gets our one reason. With no handler at all, Python would print tifffile's log too.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_values(file: BinaryIO) -> NDArray[Any]:
    """The first page, as [height, width] or [height, width, 1 to 4]."""
    import tifffile

    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        page = tiff.pages.first
        if not page.imagewidth or not page.imagelength:
            raise ValueError("the page's tags are lost")
        check_size(page.imagewidth, page.imagelength)
        grey_or_rgb = page.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB)
        if not grey_or_rgb or page.samplesperpixel > 4 or page.imagedepth > 1:
            raise RefusedError("its channels are not grey or RGB; export it as an RGB TIFF or PNG")
        if page.compression not in tifffile.TIFF.DECOMPRESSORS:
            raise RefusedError(
                "its compression cannot be read at this depth; save it uncompressed or with ZIP"
            )
        values = page.asarray(maxworkers=1)
        if page.axes.startswith("S"):
            values = np.moveaxis(values, 0, -1)
        if values.ndim == 3 and values.shape[2] in (2, 4) and not any(page.extrasamples):
            # A further channel that is not marked as alpha is a measurement, such as infrared.
            if values.shape[2] == 2:
                return np.dstack([values, np.zeros_like(values[..., 0])])
            return values[..., :3]
        return values
