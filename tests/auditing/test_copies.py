import numpy as np
import pytest
from auditing.drawn_photos import examined, noisy, saved, scene, washer
from PIL import Image, ImageDraw, ImageOps

from tellapart.auditing.copies import find_copies
from tellapart.learning.partitions import numbered

CHANGES = {
    "identical": lambda image: image,
    "halved": lambda image: ImageOps.scale(image, 0.5),
    "enlarged": lambda image: ImageOps.scale(image, 1.7),
    "squared": lambda image: image.resize((128, 128)),
    "saved roughly": lambda image: saved(image, 40),
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: image.crop((14, 3, 186, 135)),
    "cropped and enlarged again": lambda image: image.crop((10, 7, 182, 137)).resize(image.size),
    "everything": lambda image: saved(ImageOps.mirror(image.crop((4, 9, 180, 140)).resize((130, 100))), 70),
}


def copies_of(images):
    return find_copies(examined(images)).tolist()


def scenes(count):
    rng = np.random.default_rng(1)
    return [scene(rng) for _ in range(count)]


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_joins_its_original_and_nothing_else(change):
    originals = scenes(40)
    assert copies_of(originals + [CHANGES[change](image) for image in originals[:8]]) == [
        *range(40),
        *range(8),
    ]


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_every_photo_may_have_five_copies(count):
    images = [saved(image, quality) for image in scenes(count) for quality in (95, 90, 85, 80, 70, 60)]
    assert copies_of(images) == np.repeat(range(count), 6).tolist()


def test_no_photos_and_one_photo():
    photos = examined(scenes(1))
    assert find_copies(photos).tolist() == [0]
    assert find_copies(photos.subset(np.array([], int))).tolist() == []


def test_any_number_of_identical_files_are_one_picture():
    images = scenes(20)
    assert copies_of(images + images[:1] * 50) == [*range(20), *[0] * 50]


def test_tiny_pictures():
    images = [image.resize((32, 32)) for image in scenes(150)]
    assert copies_of(images + [saved(image, 75) for image in images[:20]]) == [*range(150), *range(20)]


def test_a_set_too_large_to_compare_in_full():
    rng = np.random.default_rng(2)
    images = [
        Image.fromarray(small).resize((32, 32)) for small in rng.integers(0, 255, (2400, 5, 5, 3), "u1")
    ]
    assert copies_of(images + [saved(image, 90) for image in images[:50]]) == [*range(2400), *range(50)]


def test_blank_pictures_of_different_colours_are_not_copies():
    colours = [(0, 0, 0), (255, 255, 255), (200, 0, 0), (0, 102, 0)]  # The last two are one grey.
    images = [Image.new("RGB", size, colour) for colour in colours for size in ((1, 1), (90, 3))]
    assert copies_of(images) == [0, 0, 1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("jitter_px", [0, 2])
@pytest.mark.parametrize("quality", [None, 90, 60])
def test_frames_from_a_fixed_camera_are_not_copies(jitter_px, quality):
    rng = np.random.default_rng(3)
    frames = [washer(rng, jitter_px, scratched=number < 5) for number in range(100)]
    assert copies_of([saved(frame, quality) if quality else frame for frame in frames]) == list(range(100))


def test_a_part_that_moves_before_a_still_background_is_not_copied():
    rng, frames = np.random.default_rng(4), []
    background = scene(rng)
    for x, y in rng.integers(-2, 3, (80, 2)):
        frames.append(background.copy())
        ImageDraw.Draw(frames[-1]).circle((96 + x, 72 + y), 30, fill=(230, 230, 230))
    assert copies_of([noisy(frame, rng) for frame in frames]) == list(range(80))


def test_a_copy_is_found_among_a_fixed_cameras_frames():
    rng = np.random.default_rng(5)
    frames = [washer(rng) for _ in range(60)]
    assert copies_of(frames + [saved(frame, 90) for frame in frames[:6]]) == [*range(60), *range(6)]


def test_a_faint_scratch_makes_another_picture():
    images = scenes(20)
    whole = washer(np.random.default_rng(6))
    scratched = whole.copy()
    ImageDraw.Draw(scratched).line((125, 80, 137, 88), fill=(135, 135, 135))
    assert copies_of([*images, whole, scratched]) == list(range(22))


def test_another_exposure_or_a_second_shot_is_no_copy():
    wide, *images = scenes(20)
    shots = [wide.crop((0, 0, 180, 144)), wide.crop((10, 0, 190, 144))]
    assert copies_of([*images, *shots, images[0].point(lambda level: 0.8 * level)]) == list(range(22))


def test_copies_do_not_chain():
    first, last, *others = scenes(30)
    fade = [Image.blend(first, last, step / 150) for step in range(151)][::2]
    found = np.array(copies_of(fade + others))[: len(fade)]
    assert max(np.ptp(np.flatnonzero(found == number)) for number in found) <= 6


def test_labels_and_order_play_no_part():
    images = scenes(20)
    images += [change(images[row]) for row, change in enumerate(CHANGES.values())]
    order = np.random.default_rng(7).permutation(len(images))
    shuffled = examined([images[row] for row in order], [str(row % 3) for row in order])
    assert numbered(find_copies(shuffled)[np.argsort(order)].tolist()).tolist() == copies_of(images)
