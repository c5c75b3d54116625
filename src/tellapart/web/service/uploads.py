"""Reading an uploaded photo with the one reader, once its header has shown what that will cost."""

import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from tellapart.errors import UnreadablePhotoError
from tellapart.photos.decoders import open_picture
from tellapart.photos.formats import SIGNATURE_BYTES, format_of
from tellapart.photos.reading import decode
from tellapart.records.samples import Sample

_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,5}\Z")


@dataclass(frozen=True, kw_only=True)
class Upload:
    name: str
    """As the client gave it. It is only ever text."""
    file: BinaryIO

    def size(self) -> tuple[int, int]:
        """Width and height. Zeros where the header is refused, as `read` will then say."""
        self.file.seek(0)
        format = format_of(self.file.read(SIGNATURE_BYTES))
        with suppress(Exception):  # Decoders raise nearly every kind of error on a damaged file.
            return open_picture(self.file, format or "").size
        with suppress(Exception):
            import tifffile  # The reader's second choice, for TIFFs that Pillow does not know.

            self.file.seek(0)
            with tifffile.TiffFile(self.file, name="upload") as tiff:
                return tiff.pages.first.imagewidth, tiff.pages.first.imagelength
        return 0, 0

    def read(self, *, min_side_px: int | None, white_level: float | None) -> Image.Image:
        suffix = _SUFFIX.search(self.name)  # It tells a camera's RAW file from a TIFF.
        with tempfile.TemporaryDirectory(prefix="tellapart-") as folder:
            path = Path(folder, f"upload{suffix[0] if suffix else ''}")
            self.file.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(self.file, copy)
            try:
                sample = Sample(locator=path.name, file=path)
                return decode(sample, min_side_px=min_side_px, white_level=white_level).image
            except UnreadablePhotoError as error:
                raise UnreadablePhotoError(self.name, error.reason) from error
