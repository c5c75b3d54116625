from datetime import datetime

import pytest
from groups.drawn_sets import examined, with_headers, with_samples

from tellapart.errors import SettingError
from tellapart.project.attributes import check_keys, values_by


@pytest.fixture
def photos():
    listed = with_samples(
        examined(["a", "a", "b"]),
        locator=["a/north/img_12_1.jpg", "a/img_12_2.jpg", "img.jpg"],
        columns=[{"Site": " pond ", "notes": ""}, {"site": "wood", "notes": ""}, {"Site": "", "notes": ""}],
    )
    return with_headers(listed, camera=["X1", None, "X2"], taken_at=[datetime(2024, 5, 6, 7), None, None])


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("SITE", ["pond", "wood", None]),
        ("folder", ["a/north", "a", "."]),
        ("Day", ["2024-05-06", None, None]),
        ("camera", ["X1", None, "X2"]),
        (r"_\d+", ["_12", "_12", None]),
        (r"_(\d+)_(\d)", ["12/1", "12/2", None]),
        (r"(north)|_(2)", ["north", "2", None]),
        ("north", ["north", None, None]),
    ],
)
def test_each_kind_of_key_gives_its_values(photos, key, values):
    check_keys(photos.samples, [key])
    assert values_by(photos.samples, photos.headers, key) == values


def test_a_column_wins_over_a_built_in_key(photos):
    photos = with_samples(photos, columns=[{"Day": "3"}] * 3)
    assert values_by(photos.samples, photos.headers, "day") == ["3"] * 3


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("stie", "Did you mean 'site'.*the table has 'Site'"),
        ("foldr", "Did you mean 'folder'"),
        ("(unclosed", "neither a column nor a regular expression"),
        (r"\d{9}", "nothing from any photo's path, such as 'a/north/img_12_1.jpg'"),
        ("", "nothing from any"),
        ("img", "the same from every"),
        ("notes", "'notes' is empty"),
    ],
)
def test_a_useless_key_is_refused_with_advice(photos, key, message):
    with pytest.raises(SettingError, match=message):
        check_keys(photos.samples, ["folder", key])
