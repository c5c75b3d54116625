"""Drawn factory parts, so that tellapart can be tried without any photos."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

PART_KINDS = ("cracked", "good", "missing-hole")

_SIDE_PX = 256
_CANVAS_PX = 2 * _SIDE_PX  # Drawn large and shrunk, which smooths the edges.

Colour = tuple[int, int, int]


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What the photos of one day share."""

    bench: Colour
    metal: Colour
    light: float
    light_from: float
    """An angle, in radians."""


def new_batch(rng: Generator) -> Batch:
    def tinted(low: int, high: int, tint: int) -> Colour:
        red, green, blue = (rng.integers(low, high) + rng.integers(-tint, tint, 3)).tolist()
        return red, green, blue

    return Batch(
        bench=tinted(50, 90, 10),
        metal=tinted(175, 205, 5),
        light=rng.uniform(0.7, 1.15),
        light_from=rng.uniform(0, 2 * np.pi),
    )


def draw_part(kind: str, batch: Batch, rng: Generator) -> Image.Image:
    """A flange with a bore and four bolt holes, dropped somewhere on the bench."""
    canvas = draw_bench(batch, rng)
    draw = ImageDraw.Draw(canvas)
    radius = _CANVAS_PX * rng.uniform(0.29, 0.38)
    centre = complex(*(_CANVAS_PX * rng.uniform(0.4, 0.6, 2)))
    turn = np.exp(1j * rng.uniform(0, 2 * np.pi))

    def disc(at: complex, size: float, fill: Colour, rim: Colour | None = None) -> None:
        draw.circle((at.real, at.imag), size * radius, fill, rim, 4)

    edge = darker(batch.metal, 0.6)
    disc(centre - 9 * np.exp(1j * batch.light_from), 1, darker(batch.bench, 0.55))
    disc(centre, 1, batch.metal, edge)
    disc(centre, 0.42, darker(batch.metal, 0.9), edge)
    disc(centre, 0.26, darker(batch.bench, 0.8), edge)
    for hole in range(3 if kind == "missing-hole" else 4):
        disc(centre + 0.71 * radius * turn * 1j**hole, 0.14, darker(batch.bench, 0.8), edge)
    if kind == "cracked":
        angles = np.pi / 4 + np.cumsum(rng.normal(0, 0.06, 9))
        crack = centre + radius * turn * np.linspace(0.99, rng.uniform(0.28, 0.55), 9) * np.exp(1j * angles)
        draw.line(
            [(point.real, point.imag) for point in crack], darker(batch.metal, 0.25), int(rng.integers(5, 9))
        )
    return photograph(canvas, batch, rng)


def draw_stray(batch: Batch, rng: Generator) -> Image.Image:
    """A flower, which is no part at all."""
    canvas = draw_bench(batch, rng)
    draw = ImageDraw.Draw(canvas)
    centre = _CANVAS_PX * complex(rng.uniform(0.4, 0.6), 0.38)
    draw.line([(centre.real, centre.imag), (_CANVAS_PX / 2, _CANVAS_PX)], (50, 150, 60), 16)
    draw.polygon([(256, 430), (330, 350), (420, 340), (350, 420)], (60, 170, 70))
    for angle in np.arange(11) * 2 * np.pi / 11 + rng.uniform(0, 1):
        petal = centre + np.exp(1j * angle) * np.array([20, 90 + 26j, 150, 90 - 26j])
        draw.polygon([(point.real, point.imag) for point in petal], (240, 90, 150), (170, 40, 100))
    draw.circle((centre.real, centre.imag), 36, (250, 200, 40))
    return photograph(canvas, batch, rng)


def darker(colour: Colour, share: float) -> Colour:
    red, green, blue = (round(channel * share) for channel in colour)
    return red, green, blue


def draw_bench(batch: Batch, rng: Generator, size: tuple[int, int] = (_CANVAS_PX, _CANVAS_PX)) -> Image.Image:
    mottled = np.clip(rng.normal(0, 7, (24, 24, 1)) + batch.bench, 0, 255).astype(np.uint8)
    return Image.fromarray(mottled).resize(size, Image.Resampling.BICUBIC)


def photograph(canvas: Image.Image, batch: Batch, rng: Generator) -> Image.Image:
    pixels = np.asarray(canvas.reduce(2).filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.8))), np.float32)
    y, x = np.mgrid[-1 : 1 : pixels.shape[0] * 1j, -1 : 1 : pixels.shape[1] * 1j]
    light = (
        batch.light
        * rng.uniform(0.95, 1.05)
        * (1 + 0.18 * (x * np.cos(batch.light_from) + y * np.sin(batch.light_from)))
    )
    return Image.fromarray(
        np.clip(pixels * light[..., None] + rng.normal(0, 3, pixels.shape), 0, 255).astype(np.uint8)
    )
