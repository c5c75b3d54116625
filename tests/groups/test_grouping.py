import numpy as np
import pytest
from groups.drawn_sets import RECIPE, examined, fixed_camera, grouped, largest_share, parts, with_samples

from tellapart.learning.partitions import join
from tellapart.networks.layout import feature_count

SHOOTS = np.arange(300) // 5


@pytest.fixture(scope="module")
def shoots():
    random = np.random.default_rng(1)
    features = random.normal(size=(60, feature_count(RECIPE)))[SHOOTS]
    return examined(["abc"[s % 3] for s in SHOOTS], features=features + random.normal(size=features.shape))


def test_look_alikes_recover_shoots_that_have_no_metadata(shoots):
    grouping = grouped(shoots)
    assert parts(grouping.groups) == parts(SHOOTS)
    assert len(parts(grouping.known)) == 300
    assert [(rule.rule, rule.groups, rule.photos) for rule in grouping.rules] == [("look_alikes", 60, 300)]
    assert np.array_equal(grouped(shoots, look_alikes=False).groups, grouping.known)


def test_names_order_and_copies_change_nothing():
    photos = examined("abc" * 40)
    expected = parts(grouped(photos).groups)
    assert len(expected) < 60
    renamed = with_samples(photos, locator=["x"] * 120, labels=[("z",), ("y",), ("x",)] * 40)
    assert parts(grouped(renamed).groups) == expected
    order = np.random.default_rng(0).permutation(600)
    copied = grouped(photos.subset(order % 120)).groups[np.argsort(order)].reshape(5, 120)
    assert (copied == copied[0]).all()
    assert parts(copied[0]) == expected


def test_several_keys_mean_photos_that_agree_on_all():
    cells = [("n", "1"), ("n", "1"), ("n", "2"), ("s", "1"), ("s", ""), ("s", "")]
    photos = with_samples(
        examined("ababab"), columns=[{"site": s, "visit": v} for s, v in cells], group=list("xyzzzz")
    )
    grouping = grouped(photos, "site", "visit")
    assert parts(grouping.known) == [[0, 1], [2], [3], [4], [5]]
    assert "2 of 6 photos have no value for 'visit'" in grouping.notes[0]
    assert parts(grouped(photos).known) == [[0], [1], [2, 3, 4, 5]]


def test_known_is_the_links_joined_and_groups_only_joins_further(shoots):
    photos = with_samples(shoots, group=[str(row // 2) for row in range(300)]).subset(np.arange(320) % 300)
    grouping = grouped(photos)
    assert set(grouping.links) == {"given", "copies"}
    assert parts(join(*grouping.links.values())) == parts(grouping.known)
    assert parts(join(grouping.known, grouping.groups)) == parts(grouping.groups)
    assert set(grouping.groups) == set(range(grouping.groups.max() + 1))


@pytest.mark.parametrize("count", [1, 2, 4, 10, 20, 60])
def test_small_sets_keep_most_photos_apart(count):
    grouping = grouped(examined((["lone"] + ["a", "b"] * 30)[:count]))
    assert len(parts(grouping.known)) == count
    assert len(parts(grouping.groups)) == min(count, 50)


@pytest.mark.parametrize("labels", [["rare"] * 5 + ["a"] * 295, ["rare a"] * 5 + ["a", "b", ""] * 98 + [""]])
def test_look_alikes_never_hold_most_of_a_class_or_tag(shoots, labels):
    photos = with_samples(shoots, labels=[tuple(label.split()) for label in labels])
    assert largest_share(photos, grouped(photos).groups) <= 0.5


@pytest.mark.parametrize("flicker", [0.03, 0.3])
def test_a_fixed_camera_gives_usable_folds(flicker):
    images, labels = fixed_camera(800, 25, np.random.default_rng(0), flicker)
    photos = examined(labels, images)
    grouping = grouped(photos)
    assert len(parts(grouping.known)) == 825
    assert len(parts(grouping.groups)) > 100
    assert largest_share(photos, grouping.groups) <= 0.5


def test_photos_with_identical_features_do_not_break_it():
    photos = examined("ab" * 40, features=np.ones((80, feature_count(RECIPE))))
    assert largest_share(photos, grouped(photos).groups) <= 0.5
