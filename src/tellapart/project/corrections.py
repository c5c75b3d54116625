"""Corrections that a project remembers. They follow a picture's content, so they survive a rename."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tellapart.records.samples import Sample

_EVERYWHERE = ""


class CorrectionKey(NamedTuple):
    content: str
    given_labels: tuple[str, ...]
    """As the source gives them. Relabelling a photo in the source ends its correction."""
    only_at: str


class Correction(NamedTuple):
    exclude: bool
    labels: tuple[str, ...]


def correction_for(
    sample: Sample, content: str, corrections: Mapping[CorrectionKey, Correction]
) -> Correction | None:
    here, everywhere = (CorrectionKey(content, sample.labels, at) for at in (sample.locator, _EVERYWHERE))
    return corrections.get(here, corrections.get(everywhere))


def keyed(
    decided: Mapping[int, Correction],
    samples: Sequence[Sample],
    contents: Mapping[int, str],
    earlier: Mapping[CorrectionKey, Correction],
) -> dict[CorrectionKey, Correction]:
    """`decided` and `contents` are by position in `samples`.

    Excluding one of two identical files must not exclude the other, so that is tied to its place.
    """
    twins: dict[tuple[str, tuple[str, ...]], list[int]] = defaultdict(list)
    for position, content in contents.items():
        twins[content, samples[position].labels].append(position)
    corrections = {}
    for position, correction in decided.items():
        here = CorrectionKey(contents[position], samples[position].labels, samples[position].locator)
        if all(decided.get(twin) == correction for twin in twins[here.content, here.given_labels]):
            corrections[here._replace(only_at=_EVERYWHERE)] = correction
            if here not in earlier:
                continue
        corrections[here] = correction
    return corrections
