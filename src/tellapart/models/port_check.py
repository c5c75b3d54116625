"""A drawn picture on which a model's answer gives away the common mistakes of a port."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, PngImagePlugin

from tellapart.models.metadata import STATUSES
from tellapart.models.model import Model
from tellapart.photos.encoding import encoded
from tellapart.records.arrays import Pixels
from tellapart.records.exports import Expected

TOLERANCE = 0.001
MARK = "tellapart export --check"
"""In the PNG's text, by which a check picture is told from a photo."""

_WIDTH_PX, _HEIGHT_PX = 160, 120
_PICTURES_AT_MOST = 8
_PLAIN_TO_SEE = 10 * TOLERANCE
_MISTAKES: dict[str, Callable[[Pixels], Pixels]] = {
    "red and blue swapped": lambda pixels: pixels[..., ::-1],
    "rows from the bottom up": lambda pixels: pixels[::-1],
    "width and height swapped": lambda pixels: pixels.reshape(_WIDTH_PX, _HEIGHT_PX, 3),
    "channels first": lambda pixels: pixels.transpose(2, 0, 1).reshape(pixels.shape),
}


def port_check(model: Model) -> tuple[bytes, Expected]:
    """A PNG and its answer. A model may be sure of one picture however mangled, so several are tried."""
    tried = []
    for seed in range(_PICTURES_AT_MOST):
        pixels = _draw(np.random.default_rng(seed))
        expected = _expected(model, pixels)
        moves = [min(expected.moved_by(mistake), _PLAIN_TO_SEE) for mistake in _MISTAKES]
        tried.append(((-len(expected.unnoticed()), moves), pixels, expected))
        if min(moves) == _PLAIN_TO_SEE:
            break
    _, pixels, expected = max(tried, key=lambda attempt: attempt[0])
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", MARK)
    return encoded(Image.fromarray(pixels), "PNG", pnginfo=text), expected


def _draw(random: np.random.Generator) -> Pixels:
    ground = Image.fromarray(random.integers(0, 256, (2, 2, 3), dtype=np.uint8))
    image = ground.resize((_WIDTH_PX, _HEIGHT_PX), Image.Resampling.BILINEAR)
    pen = ImageDraw.Draw(image)
    for sides in (3, 4, 40):
        x, y, radius = (random.uniform([0.2, 0.2, 0.15], [0.8, 0.8, 0.35]) * _HEIGHT_PX).tolist()
        colour = tuple(random.permutation([240, 130, 20]).tolist())
        pen.regular_polygon((x * _WIDTH_PX / _HEIGHT_PX, y, radius), sides, random.uniform(0, 90), colour)
    pixels = np.array(image)
    pixels[0, :3] = 255 * np.eye(3)
    return pixels


def _expected(model: Model, pixels: Pixels) -> Expected:
    right, *wrong = model.predict([pixels, *(mistake(pixels) for mistake in _MISTAKES.values())])
    return Expected(
        width=_WIDTH_PX,
        height=_HEIGHT_PX,
        first_pixels=tuple(map(tuple, pixels[0, :3].tolist())),
        classes=model.classes,
        probabilities=tuple(right.probabilities.values()),
        status=STATUSES.index(right.status),
        status_name=right.status,
        label=right.label or "",
        tolerance=TOLERANCE,
        mistakes={
            name: tuple(answer.probabilities.values()) for name, answer in zip(_MISTAKES, wrong, strict=True)
        },
    )
