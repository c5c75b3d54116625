"""What each chart shows. `components.html` draws them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tellapart.pages.outcomes import Outcomes, accuracy_by_share
from tellapart.records.arrays import Mask
from tellapart.records.scores import AnyScore, CurvePoint, Interval, Score
from tellapart.wording import counted, estimate_text, percent

Point: TypeAlias = tuple[float, float]
_LINE_POINTS = 100


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: tuple[tuple[float, str], ...]
    """Values with their labels. The first and last are the axis's ends."""

    def place(self, value: float) -> float:
        low, high = self.ticks[0][0], self.ticks[-1][0]
        return (value - low) / (high - low)


@dataclass(frozen=True, kw_only=True)
class Dot:
    x: float
    y: float
    text: str
    radius_px: float = 4
    interval: Interval | None = None


@dataclass(frozen=True, kw_only=True)
class Chart:
    x: Axis
    y: Axis
    dots: Sequence[Dot]
    line: Sequence[Point] = ()
    guide: Sequence[Point] = ()
    """A dashed line to compare with."""

    width, height = 300, 250
    left, right, top, bottom = 56, 288, 12, 208

    def across(self, x: float) -> float:
        return round(self.left + self.x.place(x) * (self.right - self.left), 1)

    def down(self, y: float) -> float:
        return round(self.bottom - self.y.place(y) * (self.bottom - self.top), 1)

    def path(self, points: Sequence[Point]) -> str:
        return " ".join(f"{self.across(x)},{self.down(y)}" for x, y in points)

    @property
    def description(self) -> str:
        """The chart in words, for a screen reader."""
        return " ".join([f"{self.y.title}, by {self.x.title.lower()}.", *(dot.text for dot in self.dots)])


def reliability_chart(score: AnyScore) -> Chart:
    bins = [part for part in score.reliability if part.photos]
    largest = max((part.photos for part in bins), default=1)
    dots = [
        Dot(
            x=part.probability,
            y=part.accuracy,
            radius_px=round(2.5 + 7 * math.sqrt(part.photos / largest), 1),
            text=f"{counted(part.photos, 'answer')} at {percent(part.probability)}: "
            f"{percent(part.accuracy)} true.",
        )
        for part in bins
    ]
    return Chart(
        x=_percent_axis("Probability it gave"),
        y=_percent_axis("How often that was true"),
        dots=dots,
        guide=[(0, 0), (1, 1)],
    )


def acceptance_chart(score: AnyScore, outcomes: Outcomes, unfamiliar: Mask) -> Chart:
    shares, accuracies = accuracy_by_share(outcomes, unfamiliar, _LINE_POINTS)
    lowest, dots = float(accuracies.min(initial=1)), []
    if right := score.acceptance.accepted_right:
        share = score.acceptance.accepted
        text = f"{percent(share)} accepted: {estimate_text(right.value, right.interval)} right."
        dots.append(Dot(x=share, y=right.value, interval=right.interval, radius_px=5, text=text))
        lowest = min(lowest, right.interval[0])
    return Chart(
        x=_percent_axis("Share of photos accepted"),
        y=_percent_axis("Right" if isinstance(score, Score) else "Every tag right", lowest),
        dots=dots,
        line=list(zip(shares.tolist(), accuracies.tolist(), strict=True)),
    )


def learning_chart(curve: Sequence[CurvePoint], measure: str) -> Chart | None:
    if len(curve) < 2:
        return None
    dots = [
        Dot(
            x=point.photos,
            y=point.score,
            interval=point.interval,
            text=f"{counted(point.photos, 'photo')}: {estimate_text(point.score, point.interval)}.",
        )
        for point in sorted(curve, key=lambda point: point.photos)
    ]
    return Chart(
        x=_count_axis("Photos learned from", max(point.photos for point in curve)),
        y=_percent_axis(measure.capitalize(), min(point.interval[0] for point in curve)),
        dots=dots,
        line=[(dot.x, dot.y) for dot in dots],
    )


def _percent_axis(title: str, lowest: float = 0) -> Axis:
    """Five even steps at most, from `lowest` or below up to 100%."""
    step = next((step for step in (2, 5, 10) if 100 - 5 * step <= 100 * lowest), 20)
    start = min(int(100 * lowest // step) * step, 100 - 2 * step)
    return Axis(title, tuple((tick / 100, f"{tick}%") for tick in range(start, 101, step)))


def _count_axis(title: str, highest: int) -> Axis:
    steps = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    step = next(step for step in steps if 5 * step >= highest)
    return Axis(title, tuple((tick, f"{tick:,}") for tick in range(0, max(highest, 1) + step, step)))
