"""Numbers and lists as people write them."""

from collections.abc import Sequence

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


def named(labels: Sequence[str], at_most: int = 3) -> str:
    """Labels in quotes, with a count in place of those past `at_most`."""
    more = [f"{len(labels) - at_most:,} more"] if len(labels) > at_most else []
    return listed([*(f"'{label}'" for label in labels[:at_most]), *more])
