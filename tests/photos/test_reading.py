import hashlib
import io
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from tellapart.errors import DataError, SettingError, UnreadablePhotoError
from tellapart.photos.reading import content_hash, decode, from_memory, read_photo
from tellapart.records.samples import Sample

CORNERS = np.array([[(200, 30, 30), (30, 200, 30)], [(30, 30, 200), (220, 220, 60)]], np.uint8)
SCENE = CORNERS.repeat(32, axis=0).repeat(48, axis=1)
RAMP = np.arange(4096, dtype=np.uint16).reshape(64, 64)
COLOUR_RAMP = np.dstack([RAMP, RAMP.T, RAMP[::-1]])


def distance(image, expected):
    assert image.mode == "RGB"
    return np.abs(np.asarray(image).astype(float) - np.atleast_3d(expected)).mean()


def decoded(file, min_side_px=None):
    return decode(Sample(locator=file.name, file=file), min_side_px=min_side_px, white_level=None)


def encoded(format, pixels=SCENE, **options):
    stream = io.BytesIO()
    if format == "HEIF":
        pillow_heif.from_pillow(Image.fromarray(pixels)).save(stream, **options)
    else:
        Image.fromarray(pixels).save(stream, format, **options)
    return stream.getvalue()


def exif_with(**tags):
    exif = Image.Exif()
    exif.update({Base[name]: value for name, value in tags.items()})
    return exif


def png(width, height, depth, colour_type, rows):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def profile_with_red_and_blue_swapped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "photo.JPG"


FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "JPEG2000", "PPM"]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_read_whatever_its_extension(file, format):
    file.write_bytes(encoded(format))
    assert distance(read_photo(str(file)), SCENE) < 4
    assert decoded(file).header.format == format


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_off_file_is_refused(file, format):
    whole = encoded(format, np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
    file.write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.raises(UnreadablePhotoError, match="cut off"):
        read_photo(file)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored"), [(2, SCENE[:, ::-1]), (6, np.rot90(SCENE)), (7, np.rot90(SCENE)[:, ::-1])]
)
def test_photos_come_out_upright(file, format, orientation, stored):
    file.write_bytes(encoded(format, stored, exif=exif_with(Orientation=orientation).tobytes()))
    result = decoded(file)
    assert distance(result.image, SCENE) < 4
    assert (result.header.width_px, result.header.height_px) == (96, 64)
    assert distance(from_memory(result.image, white_level=None), SCENE) < 4


def test_an_mpo_gives_its_first_picture_and_cmyk_its_colours(file):
    Image.fromarray(SCENE).save(file, "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    assert distance(read_photo(file), SCENE) < 4
    Image.fromarray(SCENE).convert("CMYK").save(file, progressive=True)
    assert distance(read_photo(file), SCENE) < 4


def test_a_profile_is_applied_and_a_damaged_one_ignored(file):
    file.write_bytes(encoded("PNG", icc_profile=profile_with_red_and_blue_swapped()))
    with ThreadPoolExecutor(4) as pool:
        assert all(distance(image, SCENE[..., ::-1]) < 1 for image in pool.map(read_photo, [file] * 16))
    file.write_bytes(encoded("PNG", icc_profile=b"junk"))
    assert distance(read_photo(file), SCENE) == 0


@pytest.mark.parametrize(
    ("image", "options", "grey"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 128)), {}, 127),
        (Image.new("LA", (4, 4), (0, 0)), {}, 255),
        (Image.new("P", (4, 4)), {"transparency": 0}, 255),
        (Image.new("RGB", (4, 4), (1, 2, 3)), {"transparency": (1, 2, 3)}, 255),
        (Image.new("I;16", (4, 4)), {"transparency": 0}, 255),
    ],
)
def test_transparency_is_put_on_white(file, image, options, grey):
    image.save(file, "PNG", **options)
    assert distance(read_photo(file), grey) == 0


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (RAMP, {}),
        (RAMP, {"byteorder": ">"}),
        (RAMP.astype(np.int32), {}),
        (RAMP.astype(np.float32), {}),
        (RAMP.astype(np.float64), {}),
        (COLOUR_RAMP, {}),
        (COLOUR_RAMP, {"byteorder": ">", "rowsperstrip": 8}),
        (COLOUR_RAMP, {"compression": "zlib", "predictor": True}),
        (COLOUR_RAMP, {"planarconfig": "separate"}),
        (COLOUR_RAMP, {"planarconfig": "separate", "compression": "zlib"}),
        (COLOUR_RAMP.astype(np.float32), {}),
    ],
)
def test_twelve_bits_in_a_deep_tiff_keep_their_levels(file, values, options):
    stored = np.moveaxis(values, -1, 0) if "planarconfig" in options else values
    tifffile.imwrite(file, stored, photometric="rgb" if values.ndim == 3 else "minisblack", **options)
    assert distance(read_photo(file), values / 4095 * 255) < 0.3
    assert distance(read_photo(file, white_level=8190), values / 8190 * 255) < 0.3


@pytest.mark.parametrize(("gain", "white"), [(1, 4095), (8, 65535)])
def test_sixteen_bit_colour_png_is_stretched_only_when_it_uses_little_of_its_range(file, gain, white):
    values = COLOUR_RAMP * gain
    file.write_bytes(png(64, 64, 16, 2, [row.astype(">u2").tobytes() for row in values]))
    assert distance(read_photo(file), values / white * 255) < 0.5


def test_missing_values_do_not_spoil_a_float_picture(file):
    values = np.array([[-10, 41, np.nan, np.inf, 245, np.finfo(np.float32).min]], np.float32)
    Image.fromarray(values).save(file, "TIFF")
    assert distance(read_photo(file), np.array([[0, 51, 0, 255, 255, 0]])) == 0


def test_white_level_leaves_eight_bit_photos_alone_and_must_be_positive(file):
    file.write_bytes(encoded("PNG"))
    assert distance(read_photo(file, white_level=4095), SCENE) == 0
    with pytest.raises(SettingError):
        read_photo(file, white_level=0)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.jpg", None, "no such file"),
        ("a.jpg", b"", "empty"),
        ("a.jpg", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        ("a.jpg", b"<!DOCTYPE html><html>", "web page"),
        ("a.NEF", encoded("TIFF"), "RAW"),
        ("a.png", png(20_000, 13_000, 8, 0, []), "250 megapixels"),
    ],
    ids=["missing", "empty", "postscript", "html", "raw", "huge"],
)
def test_an_unreadable_file_gives_its_reason(tmp_path, name, content, reason):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadablePhotoError) as caught:
        read_photo(tmp_path / name)
    assert reason in caught.value.reason
    assert caught.value.path == str(tmp_path / name)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_pillows_own_pixel_limit_is_neither_obeyed_nor_changed(file, format, monkeypatch):
    file.write_bytes(encoded(format))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_photo(file).size == (96, 64)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_reading_a_jpeg_imports_no_other_decoder(file):
    file.write_bytes(encoded("JPEG"))
    script = (
        "import sys, tellapart.photos.sources; from tellapart.photos.reading import read_photo;"
        "read_photo(sys.argv[1]);"
        "assert not {'pillow_heif', 'tifffile', 'bs4', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, file], check=True)


@pytest.mark.parametrize(
    ("format", "size", "smaller"),
    [
        ("JPEG", (1600, 900), (400, 225)),
        ("PNG", (1600, 900), (1600, 900)),
        ("GIF", (5000, 3600), (2500, 1800)),
    ],
)
def test_large_pictures_are_decoded_smaller_but_report_their_full_size(file, format, size, smaller):
    Image.new("L", size).save(file, format)
    result = decoded(file, min_side_px=200)
    assert result.image.size == smaller
    assert (result.header.width_px, result.header.height_px) == size


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "HEIF"])
def test_the_header_names_camera_author_and_time(file, format):
    exif = exif_with(Make="Canon", Model="Canon EOS 40D\0\0", Artist=" Ada ")
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2021:03:04 05:06:07", Base.BodySerialNumber: "42"}
    file.write_bytes(encoded(format, exif=exif.tobytes()))
    header = decoded(file).header
    assert (header.camera, header.author) == ("Canon EOS 40D 42", "Ada")
    assert header.taken_at == datetime(2021, 3, 4, 5, 6, 7)


@pytest.mark.parametrize(
    "exif", [b"Exif\0\0junk", exif_with(Artist="unknown", DateTimeOriginal="0000:00:00 00:00:00").tobytes()]
)
def test_junk_exif_costs_nothing(file, exif):
    file.write_bytes(encoded("JPEG", exif=exif))
    header = decoded(file).header
    assert (header.camera, header.author, header.taken_at) == (None, None, None)


def test_a_pillow_image_is_read_like_its_file_and_left_unchanged(file):
    pixels = np.dstack([SCENE, SCENE[..., 0]])
    profile = profile_with_red_and_blue_swapped()
    file.write_bytes(encoded("PNG", pixels, exif=exif_with(Orientation=6), icc_profile=profile))
    with Image.open(file) as image:
        assert distance(from_memory(image, white_level=None), np.asarray(read_photo(file))) == 0
        assert np.array_equal(image, pixels)
        assert image.getexif()[Base.Orientation] == 6


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (SCENE, SCENE),
        (SCENE[:, ::-1, :1], SCENE[:, ::-1, :1]),
        (SCENE / 255, SCENE),
        ((SCENE / 255).astype(np.float16), SCENE),
        (SCENE.astype(np.float32), SCENE),
        (SCENE.astype(np.int64), SCENE),
        (SCENE.astype(np.uint16) * 257, SCENE),
        (SCENE > 100, (SCENE > 100) * 255),
        (np.zeros((4, 4, 4), np.uint8), 255),
        (np.dstack([SCENE / 255, np.ones((64, 96))]), SCENE),
    ],
)
def test_arrays_of_any_type_give_the_same_picture(array, expected):
    assert distance(from_memory(array, white_level=None), expected) == 0


@pytest.mark.parametrize(
    "array", [np.zeros((3, 8, 8)), np.zeros(8), np.zeros((0, 8)), np.array([["a"]]), np.full((2, 2), np.nan)]
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(DataError, match="Cannot use"):
        from_memory(array, white_level=None)


def test_a_files_hash_is_that_of_its_bytes(file):
    sample = Sample(locator=file.name, file=file)
    with pytest.raises(UnreadablePhotoError):
        content_hash(sample)
    file.write_bytes(b"anything")
    assert content_hash(sample) == hashlib.sha256(b"anything").hexdigest()


def test_half_a_jpeg_with_an_end_marker_is_refused_but_a_grey_half_is_not(file):
    pixels = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    whole = encoded("JPEG", pixels)
    file.write_bytes(whole[: len(whole) // 2] + b"\xff\xd9")
    with pytest.raises(UnreadablePhotoError, match="cut off"):
        read_photo(file)
    pixels[64:] = 128
    for options in ({}, {"progressive": True}, {"optimize": True}, {"restart_marker_rows": 1}):
        file.write_bytes(encoded("JPEG", pixels, **options))
        assert read_photo(file).getpixel((127, 127)) == (128, 128, 128)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_whose_tags_are_lost_is_called_damaged(file):
    whole = encoded("TIFF", compression="tiff_lzw")
    file.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    with pytest.raises(UnreadablePhotoError, match="damaged"):
        read_photo(file)
