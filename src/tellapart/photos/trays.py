"""Drawn trays of loose parts, with their boxes, so that a search can be tried without any photos."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from tellapart.photos.drawing import Batch, Colour, darker, draw_bench, photograph
from tellapart.records.arrays import Floats
from tellapart.records.samples import Box

TRAY_KINDS = ("flange", "nut")
TRAY_SIZE_PX = (400, 300)

_ZOOM = 2  # Drawn large and shrunk, which smooths the edges.
_RADII_PX = {"flange": (32, 40), "nut": (26, 31)}
_BRASS = (205, 165, 80)
_GAP_PX = 4


def draw_tray(
    batch: Batch, rng: Generator, parts: int | None = None, size: tuple[int, int] = TRAY_SIZE_PX
) -> tuple[Image.Image, list[Box]]:
    """Flanges and nuts among swarf, which is no part. By default there are four to seven."""
    canvas = draw_bench(batch, rng, (size[0] * _ZOOM, size[1] * _ZOOM))
    draw, wanted = ImageDraw.Draw(canvas), int(rng.integers(4, 8)) if parts is None else parts
    for _ in range(size[0] * size[1] // 20_000):
        curl = rng.random(2) * canvas.size + np.cumsum(rng.normal(0, 11, (6, 2)), 0)
        draw.line(curl.ravel().tolist(), darker(batch.metal, 0.85), 4, "curve")
    placed: list[tuple[complex, float]] = []
    boxes: list[Box] = []
    for _ in range(50 * wanted):
        kind = TRAY_KINDS[rng.integers(len(TRAY_KINDS))]
        radius = rng.uniform(*_RADII_PX[kind])
        centre = complex(*rng.uniform(radius + 2, np.array(size) - radius - 2))
        if len(boxes) < wanted and all(abs(centre - at) > radius + other + _GAP_PX for at, other in placed):
            placed.append((centre, radius))
            outline = _draw_part(draw, kind, centre * _ZOOM, radius * _ZOOM, batch, rng) / _ZOOM
            left, top, right, bottom = np.round([*outline.min(0), *outline.max(0)]).tolist()
            boxes.append(Box(label=kind, box_xyxy=(left, top, right, bottom)))
    return photograph(canvas, batch, rng), boxes


def _draw_part(
    draw: ImageDraw.ImageDraw, kind: str, centre: complex, radius: float, batch: Batch, rng: Generator
) -> Floats:
    """Returns the corners of its outline."""
    turn, metal = np.exp(2j * np.pi * rng.random()), _BRASS if kind == "nut" else batch.metal
    edge, hole = darker(metal, 0.6), darker(batch.bench, 0.8)

    def shape(at: complex, size: float, corners: int, fill: Colour, rim: Colour | None = edge) -> Floats:
        points = at + size * radius * turn * np.exp(2j * np.pi * np.arange(corners) / corners)
        outline = np.stack([points.real, points.imag], 1)
        draw.polygon(outline.ravel().tolist(), fill, rim)
        return outline

    corners = 6 if kind == "nut" else 48
    shape(centre - 5 * np.exp(1j * batch.light_from), 1, corners, darker(batch.bench, 0.55), None)
    outline = shape(centre, 1, corners, metal)
    shape(centre, 0.62 if kind == "nut" else 0.42, 32, darker(metal, 0.9))
    shape(centre, 0.45 if kind == "nut" else 0.26, 32, hole)
    for bolt in range(4 if kind == "flange" else 0):
        shape(centre + 0.71 * radius * turn * 1j**bolt, 0.14, 16, hole)
    return outline
