"""Applying a project's corrections, and a new decisions table, to the photos that a source lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tellapart.auditing.decisions import read_decisions
from tellapart.errors import UnreadablePhotoError
from tellapart.project.corrections import Correction, CorrectionKey, correction_for, keyed
from tellapart.records.samples import PhotoSet, Sample, Side


@dataclass(frozen=True, kw_only=True)
class Corrected:
    samples: list[Sample]
    """Relabelled, and without those that are excluded."""
    hashes: list[str | UnreadablePhotoError]
    excluded: int
    decided_paths: frozenset[str]
    """Photos that the user has ruled on."""
    new: dict[CorrectionKey, Correction]
    notes: tuple[str, ...]


def correct(
    photo_set: PhotoSet,
    hashes: Sequence[str | UnreadablePhotoError],
    earlier: Mapping[CorrectionKey, Correction],
    sides: Mapping[str, Side],
    table: Path | None,
) -> Corrected:
    samples = photo_set.samples
    contents = {position: content for position, content in enumerate(hashes) if isinstance(content, str)}
    found = {
        position: correction_for(samples[position], content, earlier)
        for position, content in contents.items()
    }
    applied = {position: correction for position, correction in found.items() if correction}
    decided, notes = {}, []
    if table is not None:
        decided = {p: c for p, c in _read(table, photo_set, applied).items() if p in contents}
        # An audit of the bare source cannot know the project's sealed photos, so it may have flagged some.
        sealed = [p for p in decided if sides.get(contents[p]) == "test" and samples[p].split != "test"]
        for position in sealed:
            del decided[position]
        if sealed:
            notes.append(
                f"Not applied, so that no model's opinion shapes the test: {len(sealed):,} of the "
                "decisions, which "
                "are about sealed test photos. If you are sure of one, change it in the source."
            )
    applied |= decided

    excluded = {position for position, correction in applied.items() if correction.exclude}
    relabelled = sum(set(c.labels) != set(samples[p].labels) for p, c in applied.items() if not c.exclude)
    if excluded or relabelled:
        notes.append(f"Your corrections relabel {relabelled:,} of the photos and exclude {len(excluded):,}.")
    kept = [position for position in range(len(samples)) if position not in excluded]
    corrected = _relabelled(samples, applied)
    return Corrected(
        samples=[corrected[position] for position in kept],
        hashes=[hashes[position] for position in kept],
        excluded=len(excluded),
        decided_paths=frozenset(samples[position].path for position in applied),
        new=keyed(decided, samples, contents, earlier) if decided else {},
        notes=tuple(notes),
    )


def _read(table: Path, photo_set: PhotoSet, applied: Mapping[int, Correction]) -> dict[int, Correction]:
    """The table was written from the labels as corrected so far, so "keep" means those."""
    current = _relabelled(photo_set.samples, applied)
    position_of = {id(sample): position for position, sample in enumerate(current)}
    return {
        position_of[id(decision.sample)]: Correction(decision.exclude, decision.labels)
        for decision in read_decisions(table, replace(photo_set, samples=current))
    }


def _relabelled(samples: Sequence[Sample], corrections: Mapping[int, Correction]) -> tuple[Sample, ...]:
    return tuple(
        replace(sample, labels=corrections[position].labels) if position in corrections else sample
        for position, sample in enumerate(samples)
    )
