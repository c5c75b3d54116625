"""Laying one small square picture over another, many pairs at once.

A placement is [pairs, 2, 2]: down and across, the centre and the size of the second picture in the
frame of the first, which runs from −0.5 to 0.5. So (0, 1) is an exact fit, and a smaller size a crop.
"""

import numpy as np

from tellapart.records.arrays import Floats

_FURTHEST_CENTRE = 0.2
_SIZES = (0.65, 1.55)
_VARIANCE_OF_A_BLANK = 9


def exact_fit(pairs: int) -> Floats:
    return np.tile(np.array([0, 1], np.float32), (pairs, 2, 1))


def overlaid(
    first: Floats, second: Floats, placement: Floats, blur: Floats | float, side: int
) -> tuple[Floats, Floats]:
    """The part that both pictures [pairs, pixels, pixels] show, from each, as [pairs, side, side].

    `blur` is a Gaussian's deviation, as a share of a picture's side: one for all, or one for each pair.
    """
    blur = np.asarray(blur, np.float32).reshape(-1, 1, 1)
    centre, size = placement[..., :1], placement[..., 1:]
    positions = _common_grid(placement, blur, side)
    # Both get the same blur in the scene, though a crop's pixels are smaller there.
    blur = blur * np.maximum(size, 1)
    return _sampled(first, positions, blur), _sampled(second, (positions - centre) / size, blur / size)


def refined(
    first: Floats, second: Floats, placement: Floats, blur: float, side: int, steps: int
) -> tuple[Floats, Floats]:
    """A better placement by Gauss–Newton steps, and the share of the variance left before the last step."""
    for _ in range(steps):
        under, over = overlaid(first, second, placement, blur, side)
        positions = _common_grid(placement, np.float32(blur), side)
        spacing = (positions[..., 1] - positions[..., 0])[..., None, None]
        within = (positions[..., 1:-1] - placement[..., :1]) / placement[..., 1:]
        both = under + over
        down = (both[:, 2:, 1:-1] - both[:, :-2, 1:-1]) / (4 * spacing[:, 0])
        across = (both[:, 1:-1, 2:] - both[:, 1:-1, :-2]) / (4 * spacing[:, 1])
        error = (over - under)[:, 1:-1, 1:-1]
        columns = np.stack(
            [down, down * within[:, 0, :, None], across, across * within[:, 1, None, :], error], axis=1
        ).reshape(len(first), 5, (side - 2) ** 2)
        products = columns @ columns.transpose(0, 2, 1)
        curvature = products[:, :4, :4]
        damping = 1e-4 * np.trace(curvature, axis1=1, axis2=2)[:, None, None] + 1
        step = np.linalg.solve(curvature + damping * np.eye(4, dtype=np.float32), products[:, :4, 4:])
        placement = np.clip(
            placement + step.reshape(-1, 2, 2),
            np.array([-_FURTHEST_CENTRE, _SIZES[0]], np.float32),
            np.array([_FURTHEST_CENTRE, _SIZES[1]], np.float32),
        )
    return placement, variance_left(under, over)


def variance_left(under: Floats, over: Floats) -> Floats:
    """[pairs]: the share of one overlaid picture's variance that the other does not explain."""
    left: Floats = ((under - over) ** 2).mean(axis=(1, 2)) / (over.var(axis=(1, 2)) + _VARIANCE_OF_A_BLANK)
    return left


def _common_grid(placement: Floats, blur: Floats | np.float32, side: int) -> Floats:
    """[pairs, 2, side], in the first picture's frame. It stays clear of edges, where a blur is lopsided."""
    centre, size = placement[..., :1], placement[..., 1:]
    start, end = (
        np.maximum(centre - size / 2, -0.5) + 1.5 * blur,
        np.minimum(centre + size / 2, 0.5) - 1.5 * blur,
    )
    grid: Floats = start + (end - start) * np.linspace(0, 1, side, dtype=np.float32)
    return grid


def _sampled(pictures: Floats, positions: Floats, blur: Floats) -> Floats:
    side = pictures.shape[-1]
    pixels = (np.arange(side, dtype=np.float32) + 0.5) / side - 0.5
    weights = positions[..., None] - pixels
    weights *= weights
    weights *= (-0.5 / blur**2)[..., None]
    # The floor keeps clear of subnormal numbers, which are many times slower to multiply.
    np.exp(np.maximum(weights, -20, out=weights), out=weights)
    totals = weights @ np.ones(side, np.float32)
    sampled: Floats = weights[:, 0] @ pictures @ weights[:, 1].transpose(0, 2, 1)
    sampled /= totals[:, 0, :, None] * totals[:, 1, None, :]
    return sampled
