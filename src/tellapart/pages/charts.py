"""What each chart shows. `components.html` draws them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tellapart.pages.outcomes import Outcomes, accuracy_by_share
from tellapart.records.arrays import Mask
from tellapart.records.experiments import Epoch, SettingValue, Trial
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
    second_line: Sequence[Point] = ()
    legend: Sequence[str] = ()
    """The names of the two lines."""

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


def neighbours_chart(trials: Sequence[Trial], chosen: Mapping[str, SettingValue], measure: str) -> Chart:
    """The cross-validated score against k, with a line for each metric."""
    lines: dict[str, list[Point]] = {}
    for trial in trials:
        lines.setdefault(str(trial.settings["metric"]).upper(), []).append(
            (int(trial.settings["k"]), trial.score)
        )
    best = next(trial for trial in trials if trial.settings.items() <= chosen.items())
    k, scores = int(best.settings["k"]), [trial.score for trial in trials]
    first, *second = lines.values()
    return Chart(
        x=_count_axis("Neighbours that vote, k", int(first[-1][0])),
        y=_zoomed_percent_axis(measure.capitalize(), min(scores), max(scores)),
        dots=[Dot(x=k, y=best.score, radius_px=5, text=f"k = {k}: {percent(best.score)}.")],
        line=first,
        second_line=second[0] if second else (),
        legend=list(lines),
    )


def loss_chart(epochs: Sequence[Epoch]) -> Chart:
    training = [(epoch.number, epoch.training_loss) for epoch in epochs]
    held_out = [(epoch.number, epoch.held_out_loss) for epoch in epochs if epoch.held_out_loss is not None]
    # One wild early epoch would flatten the rest, so the axis stops at three times the first training loss.
    highest = min(max(loss for _, loss in [*training, *held_out]), 3 * training[0][1])
    step = next(
        d * 10.0**power for power in range(-3, 40) for d in (1, 2, 5) if 5 * d * 10.0**power >= highest
    )
    ticks = [number * step for number in range(max(math.ceil(highest / step), 1) + 1)]
    lines = [[(x, min(y, ticks[-1])) for x, y in line] for line in (training, held_out)]
    number, loss = training[-1]
    return Chart(
        x=_count_axis("Epoch", number),
        y=Axis("Loss", tuple((tick, f"{tick:g}") for tick in ticks)),
        dots=[Dot(x=number, y=lines[0][-1][1], radius_px=3, text=f"The training loss ended at {loss:.2f}.")],
        line=lines[0],
        second_line=lines[1],
        legend=["Training photos", "Held-out photos"][: 1 + bool(held_out)],
    )


def _zoomed_percent_axis(title: str, lowest: float, highest: float) -> Axis:
    step = next((step for step in (1, 2, 5, 10) if 100 * (highest - lowest) <= 4 * step), 20)
    start = min(int(100 * lowest // step) * step, 100 - step)
    end = max(math.ceil(100 * highest / step) * step, start + step)
    return Axis(title, tuple((tick / 100, f"{tick}%") for tick in range(start, end + 1, step)))


def _percent_axis(title: str, lowest: float = 0) -> Axis:
    """Five even steps at most, from `lowest` or below up to 100%."""
    step = next((step for step in (2, 5, 10) if 100 - 5 * step <= 100 * lowest), 20)
    start = min(int(100 * lowest // step) * step, 100 - 2 * step)
    return Axis(title, tuple((tick / 100, f"{tick}%") for tick in range(start, 101, step)))


def _count_axis(title: str, highest: int) -> Axis:
    steps = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    step = next(step for step in steps if 5 * step >= highest)
    return Axis(title, tuple((tick, f"{tick:,}") for tick in range(0, max(highest, 1) + step, step)))
