import numpy as np
import pytest

from tellapart.learning.familiarity import centres_of, held_out_distances, unfamiliar_beyond


def test_held_out_distances_equal_those_to_centres_without_the_group():
    random = np.random.default_rng(0)
    truth, groups = np.eye(3, dtype=bool)[random.integers(3, size=60)], random.integers(8, size=60)
    tokens = random.normal(size=(60, 10)) + 2 * truth @ np.eye(3, 10)
    distances, directions = (
        held_out_distances(tokens, truth, groups),
        tokens / np.linalg.norm(tokens, axis=1)[:, None],
    )
    for own in (groups == group for group in range(8)):
        assert distances[own] == pytest.approx(
            1 - (directions[own] @ centres_of(tokens[~own], truth[~own]).T).max(1)
        )


def test_a_few_strays_do_not_let_every_other_stray_pass():
    clean, strays = np.linspace(0.1, 0.4, 960), np.linspace(0.85, 1, 40)
    assert (clean > unfamiliar_beyond(clean)).mean() == pytest.approx(0.02, abs=0.002)
    assert clean.max() < unfamiliar_beyond(np.r_[clean, strays]) < strays.min()
