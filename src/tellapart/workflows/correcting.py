"""A project's corrections, and a new decisions table, matched to the photos that a source lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tellapart.auditing.decisions import read_decisions
from tellapart.errors import UnreadablePhotoError
from tellapart.project.corrections import Correction, CorrectionKey, correction_for, keyed
from tellapart.records.arrays import Mask
from tellapart.records.examined import Examined
from tellapart.records.samples import PhotoSet, Sample


@dataclass(frozen=True)
class Corrections:
    all: Mapping[CorrectionKey, Correction]
    new: Mapping[CorrectionKey, Correction]

    def of(self, photos: Examined) -> list[Correction | None]:
        """`photos` must have the source's own labels."""
        return [
            correction_for(s, content, self.all)
            for s, content in zip(photos.samples, photos.hashes, strict=True)
        ]


def gather_corrections(
    photo_set: PhotoSet,
    hashes: Sequence[str | UnreadablePhotoError],
    earlier: Mapping[CorrectionKey, Correction],
    table: Path | None,
) -> Corrections:
    if table is None:
        return Corrections(earlier, {})
    samples = photo_set.samples
    contents = {position: content for position, content in enumerate(hashes) if isinstance(content, str)}
    # The table was written from the labels as corrected so far, so "keep" means those.
    current = _relabelled(
        samples, [correction_for(s, contents.get(p, ""), earlier) for p, s in enumerate(samples)]
    )
    position_of = {id(sample): position for position, sample in enumerate(current)}
    decided = {
        position: Correction(decision.exclude, decision.labels)
        for decision in read_decisions(table, replace(photo_set, samples=current))
        if (position := position_of[id(decision.sample)]) in contents
    }
    new = keyed(decided, samples, contents, earlier)
    return Corrections({**earlier, **new}, new)


def excluded_by(corrections: Sequence[Correction | None]) -> Mask:
    return np.array([bool(correction and correction.exclude) for correction in corrections], bool)


def relabel(photos: Examined, corrections: Sequence[Correction | None]) -> tuple[Examined, Mask]:
    """The photos with their corrected labels, and which of them have changed."""
    samples = _relabelled(photos.samples, corrections)
    changed = [set(new.labels) != set(old.labels) for new, old in zip(samples, photos.samples, strict=True)]
    return replace(photos, samples=samples), np.array(changed, bool)


def _relabelled(samples: Sequence[Sample], corrections: Sequence[Correction | None]) -> tuple[Sample, ...]:
    return tuple(
        replace(sample, labels=correction.labels) if correction else sample
        for sample, correction in zip(samples, corrections, strict=True)
    )
