"""The plot of errors against time, with each set's errors beside it, as SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from statistics import mean

_OURS, _THEIRS, _INK, _RULE, _LOSS = "#0b62a4", "#8a5a00", "#222", "#ddd", "#ffe2d6"
_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 470, 44, 300
_TABLE_LEFT, _NAME_WIDTH, _CELL_WIDTH, _ROW_HEIGHT = 500, 105, 52, 30


@dataclass(frozen=True, kw_only=True)
class Point:
    name: str
    is_ours: bool
    seconds: float
    errors: list[float]
    """Percent, for each set."""

    @property
    def colour(self) -> str:
        return _OURS if self.is_ours else _THEIRS


def plot(points: Sequence[Point], sets: Sequence[str]) -> str:
    width, height = _TABLE_LEFT + _NAME_WIDTH + _CELL_WIDTH * len(sets) + 16, _BOTTOM + 48
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        *_chart(points),
        *_table(points, sets),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _text(x: float, y: float, words: str, anchor: str = "start", colour: str = _INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def _chart(points: Sequence[Point]) -> Iterator[str]:
    first, last = min(p.seconds for p in points) / 1.5, max(p.seconds for p in points) * 1.5
    most = 5 * math.ceil(max(mean(p.errors) for p in points) / 5 + 0.3)

    def x_of(seconds: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * math.log(seconds / first) / math.log(last / first)

    def y_of(errors: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * errors / most

    yield _text(_LEFT - 36, 24, "Errors, as the mean of the sets. Down and to the left is better")
    for errors in range(0, most + 1, 5):
        yield f'<path d="M{_LEFT} {y_of(errors):.0f}H{_RIGHT}" stroke="{_RULE}"/>'
        yield _text(_LEFT - 6, y_of(errors) + 4, f"{errors}%", "end")
    for seconds in (
        s for power in range(4) for step in (1, 2, 5) if first <= (s := step * 10**power) <= last
    ):
        yield f'<path d="M{x_of(seconds):.0f} {_TOP}V{_BOTTOM}" stroke="{_RULE}"/>'
        yield _text(x_of(seconds), _BOTTOM + 16, str(seconds), "middle")
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 36, "Seconds to train and then predict (log scale)", "middle")
    places = {p.name: (x_of(p.seconds), y_of(mean(p.errors))) for p in points}
    line = " ".join("{:.1f},{:.1f}".format(*places[p.name]) for p in points if p.is_ours)
    yield f'<polyline points="{line}" fill="none" stroke="{_OURS}" stroke-width="2"/>'
    for point in points:
        x, y = places[point.name]
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{point.colour}"/>'
        yield _text(x, y + (20 if point.is_ours else -10), point.name, "middle", point.colour)


def _table(points: Sequence[Point], sets: Sequence[str]) -> Iterator[str]:
    yield _text(_TABLE_LEFT, 24, "Errors by set, %. Shaded where another script beats tellapart")
    rights = [_TABLE_LEFT + _NAME_WIDTH + _CELL_WIDTH * (column + 1) for column in range(len(sets))]
    for right, name in zip(rights, sets, strict=True):
        yield _text(right - 6, _TOP + 16, name, "end")
    for row, point in enumerate(points, 1):
        y = _TOP + 16 + row * _ROW_HEIGHT
        yield _text(_TABLE_LEFT, y, point.name, colour=point.colour)
        for column, (right, errors) in enumerate(zip(rights, point.errors, strict=True)):
            beaten = any(round(p.errors[column], 1) < round(errors, 1) for p in points if not p.is_ours)
            if point.is_ours and beaten:
                yield f'<rect x="{right - 42}" y="{y - 16}" width="42" height="24" fill="{_LOSS}"/>'
            yield _text(right - 6, y, f"{errors:.1f}", "end")
