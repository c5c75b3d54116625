import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tellapart.errors import SettingError
from tellapart.records.search import SearchSettings
from tellapart.searching.boxes import Detections, Marked, overlaps
from tellapart.searching.duplicates import without_duplicates
from tellapart.searching.pooling import Pooler, Scales
from tellapart.searching.sizing import is_relative, window_shapes
from tellapart.searching.tiles import Tiling
from tellapart.searching.windows import MOST_WINDOWS, Asked, boxes_of, count_windows, plan

SIDES = st.integers(1, 200)
steady = settings(derandomize=True, deadline=None, database=None)


def saved(*windows, relative=False):
    return SearchSettings(windows=windows, relative=relative, from_boxes=True)


def every_box(grids):
    return np.concatenate(list(boxes_of(grids))).astype(int)


def marked(*boxes):
    return Marked(
        np.array(boxes, float).reshape(-1, 4), np.zeros(len(boxes), int), np.zeros(len(boxes), bool)
    )


def test_twenty_windows_fit_the_example():
    (grid,) = plan((100, 80), Asked(windows=((20, 20),), stride=20), None, "it")
    assert (grid.across, grid.down, grid.count) == (5, 4, 20)


@steady
@given(st.data(), SIDES, SIDES, SIDES)
def test_the_count_is_that_of_sliding_by_hand(data, width, height, stride):
    across, down = data.draw(st.integers(1, width)), data.draw(st.integers(1, height))
    (grid,) = grids = plan((width, height), Asked(windows=((across, down),), stride=stride), None, "it")
    by_hand = [
        [x, y, x + across, y + down]
        for y in range(0, height, stride)
        for x in range(0, width, stride)
        if x + across <= width and y + down <= height
    ]
    assert grid.count == ((width - across) // stride + 1) * ((height - down) // stride + 1)
    assert every_box(grids).tolist() == by_hand
    assert [width - grid.unseen_right_px, height - grid.unseen_bottom_px] == by_hand[-1][2:]


@steady
@given(SIDES, SIDES, st.integers(4, 400), st.integers(4, 400), st.booleans())
def test_the_default_plan_sees_every_pixel_and_stays_inside(width, height, across, down, relative):
    window = (across / 300, down / 300) if relative else (across, down)
    seen = np.zeros((height, width), bool)
    for left, top, right, bottom in every_box(
        plan((width, height), Asked(), saved(window, relative=relative), "")
    ):
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height
        seen[top:bottom, left:right] = True
    assert seen.all()


def test_too_many_windows_are_refused_with_the_shortest_stride_that_fits():
    def planned(stride):
        return plan((10_000, 10_000), Asked(windows=((20, 20),), stride=stride), None, "'slide.tif'")

    with pytest.raises(SettingError, match=r"99,620,361 windows in 'slide.tif'.*--stride 4 "):
        planned(1)
    with pytest.raises(SettingError):
        planned(3)
    assert count_windows(planned(4)) <= MOST_WINDOWS


@steady
@given(st.integers(1, 900), st.integers(1, 900), st.floats(3, 80), st.sampled_from([2, 4, 8, 16]))
def test_tiles_give_each_patch_once(width, height, cell_px, cells):
    tiling = Tiling.of((width, height), cell_px, cells)
    given_by = np.zeros((tiling.down.cells, tiling.across.cells), int)
    for place in tiling.places():
        given_by[place] += 1
    assert (given_by == 1).all()


def test_stitched_tiles_are_the_picture():
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 255, (9, 13, 3), np.uint8))
    picture = picture.resize((650, 470), Image.Resampling.BILINEAR)
    tiling = Tiling.of(picture.size, 15, 16)
    stitched = np.zeros((tiling.down.cells, tiling.across.cells, 3))
    for tile in tiling.tiles(picture, 224):
        stitched[tile.place] = tile.pixels[0].reshape(16, 14, 16, 14, 3).mean((1, 3))[tile.kept]
    assert len(tiling) > 4
    assert abs(stitched - picture.resize(stitched.shape[1::-1], Image.Resampling.BOX)).max() < 4


def test_pooling_gives_the_mean_under_a_box_between_patches():
    scores = np.random.default_rng(0).random((6, 8, 2))
    pooler = Pooler(Scales.of((80, 60), saved((30, 30)), 16), {0: scores})
    cells = pooler.describe(np.array([[13.0, 7, 53, 37]]))[0, :50].reshape(5, 5, 2)
    pixels = scores.repeat(10, 0).repeat(10, 1)
    assert np.allclose(cells[2, 2], pixels[16:28, 25:41].mean((0, 1)))
    # The ring's top row starts two pixels above the picture, where there is nothing.
    assert np.allclose(cells[0, 1], pixels[:7, 13:25].mean((0, 1)) * 7 / 9)


def test_duplicates_go_and_neighbours_stay():
    boxes = [
        (10, 10, 50, 50),
        (12, 10, 52, 50),  # The same object.
        (20, 20, 35, 35),  # A part of it.
        (11, 11, 51, 51),  # The same, as another class.
        (46, 10, 86, 50),  # One that touches it.
        (15, 15, 25, 25),  # Another class's, on top of it.
    ]
    found = Detections(np.array(boxes, float), np.array([0, 0, 0, 1, 0, 1]), np.linspace(0.9, 0.85, 6))
    assert without_duplicates(found).boxes.tolist() == [[11, 10, 51, 50], [46, 10, 86, 50], [15, 15, 25, 25]]


def test_sizes_are_in_pixels_on_slides_and_relative_in_snapshots():
    sizes = [(400 * scale, 300 * scale) for scale in (1, 2, 3, 5)]
    assert not is_relative([marked((0, 0, 40, 40)) for _ in sizes], sizes)
    assert is_relative([marked((0, 0, width / 5, height / 5)) for width, height in sizes], sizes)
    assert is_relative([marked((0, 0, side, side)) for side in (40, 100, 200, 290)], [sizes[0]] * 4)


def test_windows_cover_the_boxes_but_not_a_stray_click():
    shapes = np.exp(np.random.default_rng(0).uniform(3.5, 5.5, (200, 2)))
    boxes = np.hstack([0 * shapes, shapes])
    windows = np.array(window_shapes([marked(*boxes, (0, 0, 2, 2))], [(500, 500)], relative=False))
    assert (overlaps(boxes, np.hstack([0 * windows, windows])).max(1) > 0.5).all()
    assert windows.min() > 25
