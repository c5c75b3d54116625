"""Numbers and lists as people write them."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from tellapart.records.scores import Interval, Rate


def percent(fraction: float) -> str:
    """A whole percentage, with a decimal near the ends: only all is 100% and only none is 0%."""
    if 0 < fraction < 0.001:
        return "<0.1%"
    if 0.999 < fraction < 1:
        return ">99.9%"
    near_an_end = 0 < fraction < 0.0095 or 0.9905 < fraction < 1
    return f"{fraction:.1%}" if near_an_end else f"{fraction:.0%}"


def interval_text(interval: Interval) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}"


def estimate_text(value: float, interval: Interval) -> str:
    return f"{percent(value)} (95% interval {interval_text(interval)})"


def rate_text(rate: Rate) -> str:
    return estimate_text(rate.value, rate.interval)


def setting_text(fraction: float) -> str:
    """A share that the user chose, so it is not rounded."""
    return f"{100 * fraction:g}%"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def clipped(text: str, length: int = 90) -> str:
    """Cut from the middle, since long names and paths tend to differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


def probability_text(probability: float) -> str:
    """A model is never certain, even where float32 rounds its answer to 0 or 1."""
    return percent(min(max(probability, 1e-9), 1 - 1e-9))


def source_name(source: str) -> str:
    """A set's name for a heading. A table or a side such as `train` says little without its folder."""
    path = PureWindowsPath(source)  # It takes either separator.
    needs_folder = path.suffix or path.name.lower() in ("train", "training", "images", "photos", "data")
    return "/".join(filter(None, [path.parent.name if needs_folder else "", path.name])) or source
