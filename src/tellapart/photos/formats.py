"""Which files are pictures that we read, by their first bytes and by their names."""

import re

SIGNATURE_BYTES = 64

# Only these reach a decoder. Pillow would also try EPS, which runs Ghostscript.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....)+?avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "JPEG2000": rb"\xff\x4f\xff\x51|\x00\x00\x00\x0cjP  ",
    "PPM": rb"P[1-6]\s",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%s>%s)" % (name.encode(), pattern) for name, pattern in _SIGNATURES.items()), re.DOTALL
)


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


PHOTO_SUFFIXES = _suffixes(
    "jpg jpeg jpe jfif mpo png apng webp avif heic heif hif tif tiff bmp gif jp2 j2k ppm pgm pbm pnm"
)
SIDECAR_SUFFIXES = _suffixes(
    "txt md xml xmp json jsonl yaml yml csv tsv xls xlsx ods aae thm lrv pp3 dop ini db html py ipynb log"
)
RAW_SUFFIXES = _suffixes("3fr arw cr2 cr3 crw dng erf iiq mrw nef nrw orf pef raf raw rw2 sr2 srf srw x3f")
_VIDEO_SUFFIXES = _suffixes("3gp avi m2ts m4v mkv mov mp4 mpeg mpg mts webm wmv")
_FOREIGN_SUFFIXES = _suffixes("czi dcm eps exr hdr ico jxl lif nd2 pdf psd svg tga xcf")


def format_of(start: bytes) -> str | None:
    """The format that a file's first `SIGNATURE_BYTES` announce, if we read it."""
    match = _SIGNATURE.match(start)
    return match.lastgroup if match else None


def why_unsupported(suffix: str) -> str | None:
    """The reason to give for a kind of file that a user could expect us to read."""
    suffix = suffix.lower()
    if suffix in RAW_SUFFIXES:
        return "it is a camera RAW file; export it as JPEG or TIFF"
    if suffix in _VIDEO_SUFFIXES:
        return "it is a video; save its frames as photos"
    if suffix in _FOREIGN_SUFFIXES:
        return f"{suffix} files are not read; export it as JPEG, PNG or TIFF"
    return None


def has_photo_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in PHOTO_SUFFIXES
