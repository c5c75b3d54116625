import numpy as np
import pytest
from groups.drawn_sets import RECIPE, examined, grouped, parts, shot, surface, with_samples
from PIL import Image
from shapes import draw

from tellapart.networks.extractor import Extractor

OBJECTS = np.arange(40) // 4


@pytest.fixture(scope="module")
def bracketed():
    random, extractor = np.random.default_rng(0), Extractor(RECIPE)
    objects = [surface(random) for _ in range(10)]
    images = [shot(one, random, light, play_px=3) for one in objects for light in (0.4, 0.7, 1.1, 1.6)]
    features = [extractor.features(np.asarray(image)) for image in images]
    return examined(["ab"[number % 2] for number in OBJECTS], images, features)


def test_parts_with_one_outline_but_other_colours_are_not_one_object():
    random = np.random.default_rng(0)
    photos = examined(["circle"] * 60, [draw("circle", random) for _ in range(60)])
    assert "exposures" not in grouped(photos).links


def test_exposures_of_one_object_stay_together_though_cropped_differently(bracketed):
    grouping = grouped(bracketed)
    assert parts(grouping.known) == parts(grouping.links["exposures"]) == parts(OBJECTS)


def test_they_are_found_in_a_dozen_photos(bracketed):
    assert parts(grouped(bracketed.subset(np.arange(12))).known) == parts(OBJECTS[:12])


def test_labels_play_no_part(bracketed):
    relabelled = with_samples(bracketed, labels=[(str(number),) for number in OBJECTS])
    assert parts(grouped(relabelled).links["exposures"]) == parts(OBJECTS)


def test_different_objects_in_different_light_stay_apart():
    random = np.random.default_rng(0)
    images = [shot(surface(random), random, random.uniform(0.3, 1.8)) for _ in range(200)]
    assert "exposures" not in grouped(examined("ab" * 100, images)).links


def test_blank_pictures_are_not_one_object():
    blanks = [Image.new("RGB", (40, 40), (level,) * 3) for level in range(0, 256, 15)]
    assert "exposures" not in grouped(examined("ab" * 9, blanks)).links


def test_a_slowly_changing_scene_does_not_chain():
    random = np.random.default_rng(0)
    scene, images = surface(random), []
    for frame in range(200):
        scene = 0.4 + 0.95 * (scene - 0.4) + 0.31 * (surface(random) - 0.4)
        images.append(shot(scene, random, (0.9, 1.1)[frame % 2]))
    assert 1 < np.bincount(grouped(examined("ab" * 100, images)).known).max() <= 24


def test_a_doubtful_exposure_is_a_look_alike_but_not_a_known_group():
    random = np.random.default_rng(0)
    objects = [surface(random) for _ in range(30)]
    glared = 0.45 * objects[0] + 0.8 * surface(random) + 0.1
    grouping = grouped(examined("ab" * 15 + "a", [shot(one, random) for one in [*objects, glared]]))
    assert len(parts(grouping.known)) == 31
    assert parts(grouping.groups)[0] == [0, 30]
