import numpy as np
import pytest
from auditing.drawn_photos import RECIPE, examined, findings_of, rows_in, saved, scene, washer
from PIL import Image, ImageFilter, ImageOps

from tellapart.auditing.checks import audit_sides, ranked
from tellapart.auditing.copies import find_copies
from tellapart.learning.disputes import disputed_classes
from tellapart.networks.layout import feature_count
from tellapart.records.findings import Finding
from tellapart.records.samples import Skipped

LABELS = ["a"] * 20 + ["b"] * 20


@pytest.fixture
def images():
    rng = np.random.default_rng(0)
    return [scene(rng) for _ in LABELS]


def clustered(subjects, spread=0.5):
    rng = np.random.default_rng(1)
    centres = rng.standard_normal((max(subjects) + 1, feature_count(RECIPE)))
    return centres[subjects] + np.reshape(spread, (-1, 1)) * rng.standard_normal(centres[subjects].shape)


def two_class(first):
    return np.column_stack([first, 1 - np.asarray(first)])


def test_a_clean_set_has_no_findings(images):
    photos = examined(images, LABELS, features=clustered([0] * 20 + [1] * 20))
    assert findings_of(None, photos, probabilities=two_class([0.8] * 20 + [0.3] * 20)) == []


def test_copies_are_duplicates_under_one_label_and_conflicts_under_two(images):
    photos = examined(
        [ImageOps.scale(images[0], 0.6), *images, images[1], saved(images[2], 80)], ["a", *LABELS, "a", "b"]
    )
    assert rows_in(findings_of("duplicate", photos)) == [[2, 41], [1, 0]]  # Identical first; largest first.
    [conflict] = findings_of("conflict", photos)
    assert (conflict.paths, conflict.labels) == (("3", "42"), ("a", "b"))
    assert "tags" not in conflict.reason


def test_many_conflicts_suggest_tags(images):
    conflicts = findings_of("conflict", examined(images + images[:8], LABELS + ["b"] * 8))
    assert len(conflicts) == 8
    assert all("as tags" in conflict.reason for conflict in conflicts)


def test_the_order_of_tags_is_no_conflict(images):
    photos = examined(images[:2] * 2, ["a b", "a", "b a", ""])
    assert rows_in(findings_of("conflict", photos, task="tags")) == [[1, 3]]


def test_a_fixed_camera_gives_no_conflict_and_no_duplicates():
    rng = np.random.default_rng(2)
    frames = [washer(rng, 1, scratched=number < 12) for number in range(160)]
    assert findings_of(None, examined(frames, ["scratched"] * 12 + ["good"] * 148)) == []


def test_wrong_labels_are_ranked_with_a_suggestion(images):
    features = clustered([1] + [0] * 19 + [0] + [1] * 19)
    features[20] = 0.7 * features[20] + 0.3 * features[21]
    # The first opinion doubts one right label and misses one wrong one.
    probabilities = two_class([0.1, 0.2] + [0.9] * 18 + [0.5] + [0.1] * 19)
    photos = examined(images, LABELS, features=features)
    suspects = findings_of("suspect_label", photos, probabilities=probabilities)
    assert [(s.paths, s.labels, s.suggested_label) for s in suspects] == [
        (("0",), ("a",), "b"),
        (("20",), ("b",), "a"),
    ]
    assert findings_of("suspect_label", photos, probabilities=None) == []


def test_copies_of_a_disputed_photo_are_one_finding(images):
    features = clustered([1] + [0] * 19 + [1] * 21)
    probabilities = two_class([0.01] + [0.9] * 19 + [0.1] * 20 + [0.01])
    photos = examined([*images, images[0]], [*LABELS, "a"], features=features)
    assert rows_in(findings_of("suspect_label", photos, probabilities=probabilities)) == [[0, 40]]


def test_a_rare_class_needs_more_to_claim_a_photo():
    probabilities = two_class([0.2, 0.001] + [0.9] * 34 + [0.1] * 4)
    disputed, _, _ = disputed_classes(probabilities, np.repeat([0, 1], [36, 4]))
    assert np.flatnonzero(disputed).tolist() == [1]


def test_a_class_that_was_not_learned_has_no_disputed_labels(images):
    assert findings_of("suspect_label", examined(images, LABELS), probabilities=two_class([0.99] * 40)) == []


def test_disputed_tags(images):
    photos = examined(images, ["a"] * 19 + ["a rare"] + [""] * 20)
    probabilities = np.column_stack([[0.9] * 20 + [0.1] * 20, [0.025] * 40])
    probabilities[[0, 30], 0] = 0.01, 0.97
    suspects = findings_of("suspect_label", photos, task="tags", probabilities=probabilities)
    assert [(s.paths, s.suggested_label) for s in suspects] == [(("0",), "no tags"), (("30",), "a")]


def test_strays_are_off_topic_even_in_company_but_a_wrong_label_is_not(images):
    features = clustered([2, 2, 2, 1] + [0] * 16 + [3] + [1] * 19)
    found = findings_of("off_topic", examined(images, LABELS, features=features))
    assert sorted(rows_in(found)) == [[0], [1], [2], [20]]


def test_a_varied_class_and_a_lone_example_are_not_off_topic(images):
    features = clustered([0] * 30 + [1] * 9 + [2], spread=[0.5] * 30 + [3] * 9 + [0.5])
    assert (
        findings_of("off_topic", examined(images, ["a"] * 30 + ["other"] * 9 + ["c"], features=features))
        == []
    )


def test_poor_photos_are_named_by_their_fault(images):
    images[:4] = (
        Image.new("RGB", (192, 144), "white"),
        images[1].point(lambda level: level // 7),
        images[2].filter(ImageFilter.GaussianBlur(3)),
        images[3].resize((32, 24)),
    )
    reasons = {
        found.paths[0]: found.reason for found in findings_of("poor_quality", examined(images, LABELS))
    }
    assert sorted(reasons) == ["0", "1", "2", "3"]
    assert all(
        word in reasons[str(row)] for row, word in enumerate(["blank", "darker", "blurred", "32 × 24"])
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image.point(lambda level: level // 7),
        lambda image: image.filter(ImageFilter.GaussianBlur(3)),
        lambda image: image.resize((32, 24)),
    ],
)
def test_what_is_usual_for_a_set_or_a_class_is_not_poor(images, spoil):
    assert findings_of("poor_quality", examined(list(map(spoil, images)), LABELS)) == []
    labels = ["night"] * 10 + ["day"] * 30
    assert findings_of("poor_quality", examined([*map(spoil, images[:10]), *images[10:]], labels)) == []


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("Image size", lambda image: image.resize((190, 150))),
        ("File type", lambda image: saved(image, 90)),
        ("Border colour", lambda image: ImageOps.expand(ImageOps.crop(image, 14), 14, "black")),
    ],
)
def test_a_shortcut_is_found_only_where_it_follows_the_label(images, name, change):
    images[:20] = map(change, images[:20])
    [shortcut] = findings_of("shortcut", examined(images, LABELS))
    assert shortcut.reason.startswith(name)
    assert findings_of("shortcut", examined(images, ["a", "b"] * 20)) == []


def test_one_class_among_several_from_its_own_camera(images):
    photos = examined(images, [*"abcd"] * 10, cameras=["phone", "phone", "lab", "phone"] * 10)
    [shortcut] = findings_of("shortcut", photos)
    assert shortcut.reason.startswith("The camera alone picks out 100% of the photos of 'c'.")
    assert set(shortcut.labels) == {"c"}


def test_sizes_that_all_differ_are_no_shortcut(images):
    images = [image.resize((150 + 7 * row % 40, 144)) for row, image in enumerate(images)]
    assert findings_of("shortcut", examined(images, LABELS)) == []


def test_small_classes_count_pictures_and_groups_but_not_copies(images):
    photos = examined(images + images[:3] * 4, ["few"] * 3 + ["bunched"] * 12 + ["ok"] * 25 + ["few"] * 12)
    found = findings_of(
        "small_class", photos, groups=[0, 1, 2] + [3, 4] * 6 + [*range(5, 30)] + [0, 1, 2] * 4
    )
    assert [finding.labels[0] for finding in found] == ["few", "bunched"]
    assert "3 different photos" in found[0].reason
    assert "2 groups" in found[1].reason


def test_sides_are_checked_only_for_leaks_and_skipped_files(images):
    copies = [ImageOps.mirror(images[0]), images[1], images[39]]
    photos = examined(
        images + copies, [*LABELS, "b", "a", "a"], splits=["train"] * 39 + ["test", "test", None, "test"]
    )
    skipped = [Skipped(path="x.jpg", reason="it is empty"), Skipped(path="y.jpg", reason="no label", row=7)]
    first, second, leak = ranked(audit_sides(photos, find_copies(photos), skipped))
    assert (first.kind, first.paths, leak.kind, leak.paths) == ("unreadable", ("x.jpg",), "leak", ("0", "40"))
    assert "it is empty" in first.reason
    assert "Row 7" in second.reason


def test_findings_are_ranked_by_kind_and_then_by_strength():
    order = [("leak", 0.1), ("conflict", 0.9), ("conflict", 0.2), ("duplicate", 1.0)]
    findings = [Finding(kind=kind, paths=(), labels=(), reason="", strength=value) for kind, value in order]
    assert ranked(findings[::-1]) == tuple(findings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["classes", "tags"])
@pytest.mark.parametrize("labels", [["a"], ["a", "b"], ["a", "a", "a", "b"], ["a", "a", "a", "b", "b", "b"]])
def test_the_smallest_sets_are_told_to_add_photos(images, labels, task):
    probabilities = np.full((len(labels), len(set(labels))), 1 / len(set(labels)))
    photos = examined(images[: len(labels)], labels)
    found = findings_of(None, photos, task=task, probabilities=probabilities)
    assert [finding.kind for finding in found] == ["small_class"] * len(set(labels))
