"""What a `--group-by` or `--report-by` key says about each photo."""

import difflib
import re
from collections.abc import Callable, Sequence

from tellapart.errors import SettingError
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.records.samples import PhotoHeader, Sample
from tellapart.records.text import printable

_FROM_HEADERS: dict[str, Callable[[PhotoHeader], str | None]] = {
    "day": lambda header: header.taken_at.date().isoformat() if header.taken_at else None,
    "camera": lambda header: header.camera,
}
_BUILT_IN = ("folder", *_FROM_HEADERS)


def values_by(samples: Sequence[Sample], headers: Sequence[PhotoHeader], key: str) -> list[str | None]:
    """Each photo's value, or None where it has none.

    `key` is the first of these that fits: a table column, `folder`, `day`, `camera`, or a regular
    expression that is searched for in the locator.
    """
    values = _listed_values(samples, key)
    if values is None:
        return [_FROM_HEADERS[name_key(key)](header) for header in headers]
    return values


def check_keys(samples: Sequence[Sample], keys: Sequence[str]) -> None:
    """Refuses a key that gives no photo a value. `day` and `camera` pass, since no photo is read yet."""
    for key in keys:
        values = _listed_values(samples, key)
        if not samples or values is None:
            continue
        if _columns_called(samples, key):
            if not any(values):
                raise SettingError(f"The column {quoted([key])} is empty. Fill it in, or use another.")
        # A plain word that every path happens to hold was meant as a column.
        elif not any(values) or (key.isidentifier() and name_key(key) != "folder" and all(values)):
            picks = "the same from every" if any(values) else "nothing from any"
            raise SettingError(
                f"{quoted([key])} is not a column, and as a regular expression it picks {picks} "
                f"photo's path, such as {quoted([samples[0].locator])}. {_advice(samples, key)}"
            )


def _listed_values(samples: Sequence[Sample], key: str) -> list[str | None] | None:
    """None for a key whose values are inside the photos."""
    if columns := _columns_called(samples, key):
        return [_cell(sample, columns) for sample in samples]
    if name_key(key) in _FROM_HEADERS:
        return None
    if name_key(key) == "folder":
        return [printable(sample.locator.rpartition("/")[0]) or "." for sample in samples]
    try:
        pattern = re.compile(key)
    except (re.error, OverflowError) as error:
        raise SettingError(
            f"{quoted([key])} is neither a column nor a regular expression ({error}). {_advice(samples, key)}"
        ) from None
    return [_captured(pattern.search(sample.locator)) for sample in samples]


def _columns(samples: Sequence[Sample]) -> list[str]:
    return list(dict.fromkeys(column for sample in samples for column in sample.columns))


def _columns_called(samples: Sequence[Sample], key: str) -> list[str]:
    """The exact spelling first. Each side's table may spell a header in its own way."""
    alike = [column for column in _columns(samples) if name_key(column) == name_key(key)]
    return sorted(alike, key=lambda column: column != key)


def _cell(sample: Sample, columns: Sequence[str]) -> str | None:
    return clean_name(next((sample.columns[c] for c in columns if c in sample.columns), "")) or None


def _captured(match: re.Match[str] | None) -> str | None:
    if match is None:
        return None
    parts = [part for part in match.groups() or [match[0]] if part is not None]
    return printable("/".join(parts)) if any(parts) else None


def _advice(samples: Sequence[Sample], key: str) -> str:
    columns = _columns(samples)
    known = {name_key(name): name for name in (*_BUILT_IN, *columns)}
    close = difflib.get_close_matches(name_key(key), known, n=1)
    guess = f"Did you mean {quoted([known[close[0]]])}? " if close else ""
    a_column = f"a column (the table has {quoted(columns)}), " if columns else ""
    return f"{guess}Use {a_column}{', '.join(_BUILT_IN)}, or a regular expression that matches the paths."
