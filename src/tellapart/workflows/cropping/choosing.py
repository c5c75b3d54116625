"""Which photos of a set are tried, and which head may fairly answer for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tellapart.auditing.copies import find_copies
from tellapart.errors import UnreadablePhotoError
from tellapart.explaining.crop_scores import balanced_sample
from tellapart.learning.partitions import firsts, numbered, repeats
from tellapart.models.model import Model
from tellapart.project.grouping import find_groups
from tellapart.records.samples import Sample, Skipped, Task
from tellapart.workflows.behind import sealed_contents
from tellapart.workflows.examining import Examiner
from tellapart.workflows.held_out import FoldHeads
from tellapart.workflows.remembering import Seen, recognise
from tellapart.workflows.repeating import fold_heads
from tellapart.workflows.workbench import Workbench

_SEALED = "sealed for the test"
_NO_HEAD = "excluded, repeated, or not held out by the project's validation"
_COPIES = "copies of others"
_RELATED = "copies of the project's training photos, or in a group with them"


@dataclass(frozen=True, kw_only=True)
class Trial:
    sample: Sample
    fold: int | None = None
    """The fold that it was held out in. None for a photo that the model never learned from."""
    group: int | None = None
    known_group: int | None = None
    """Both are numbered apart for the photos with a fold and those without."""


@dataclass
class Chooser:
    """Each step narrows the photos down, and keeps count of what it leaves out."""

    model: Model
    examiner: Examiner
    bench: Workbench | None
    number: int
    """The run that wrote the model, if there is a `bench`."""
    heads: FoldHeads | None = None
    skipped: list[Skipped] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def candidates(self, samples: Sequence[Sample]) -> list[Trial]:
        """Going by their bytes alone, so that no photo outside the sample needs the network."""
        if not self.bench:
            return [Trial(sample=sample) for sample in samples]
        database, hashes = self.bench.project.database, self.examiner.identify(samples)
        sides: dict[str, str] = {
            key.content: "left_out" for key, c in database.corrections().items() if c.exclude
        }
        sides |= {stored.content: stored.side for stored in database.samples(self.number)} | database.sides()
        sides |= dict.fromkeys(sealed_contents(self.bench.project), "test")
        if any(sides.get(str(content)) == "train" for content in hashes):
            self.heads = fold_heads(self.bench, self.number)
        rows = {self.heads.training.hashes[row]: int(row) for row in self.heads.rows} if self.heads else {}
        trials: dict[str, Trial] = {}
        for sample, content in zip(samples, hashes, strict=True):
            if isinstance(content, UnreadablePhotoError):
                self.skipped.append(Skipped(path=sample.path, reason=content.reason))
            elif sides.get(content) == "test":
                self.left_out[_SEALED] += 1
            elif content in trials:
                self.left_out[_COPIES] += 1
            elif self.heads and content in rows:
                trials[content] = _held_out(sample, self.heads, rows[content])
            elif content in sides:
                self.left_out[_NO_HEAD] += 1
            else:
                trials[content] = Trial(sample=sample)
        return list(trials.values())

    def checked(self, trials: Sequence[Trial], group_by: Sequence[str]) -> list[Trial]:
        """Photos that are new to the model get their groups, and disguised copies are left out."""
        held_out = [trial for trial in trials if trial.fold is not None]
        new = [trial.sample for trial in trials if trial.fold is None]
        if not new:
            return held_out
        photos, skipped = self.examiner.examine(new)
        self.skipped += skipped
        if not photos:
            return held_out
        copies, truth = find_copies(photos), photos.truth(self.model.classes)
        database = self.bench.project.database if self.bench else None
        seen = recognise(photos, copies, database, self.number) if database else Seen.nothing(photos)
        kept = np.ones(len(photos), bool)
        unfair = {
            _SEALED: seen.sealed,
            _RELATED: seen.trained | seen.related,
            _COPIES: ~firsts(repeats(copies, truth)),
        }
        for reason, mask in unfair.items():
            self.left_out[reason] += int((kept & mask).sum())
            kept &= ~mask
        if not kept.any():
            return held_out
        photos = photos.subset(kept)
        grouping = find_groups(photos, truth[kept], copies[kept], group_by)
        return held_out + [
            Trial(sample=sample, group=int(group), known_group=int(known))
            for sample, group, known in zip(photos.samples, grouping.groups, grouping.known, strict=True)
        ]

    def notes(self) -> list[str]:
        return [
            f"Left out, as {why}: {count:,} of the photos." for why, count in self.left_out.items() if count
        ]


def drawn(trials: Sequence[Trial], count: int, seed: int, task: Task) -> list[Trial]:
    """Tags are drawn plainly at random, since their score counts every photo equally."""
    kinds = numbered(trial.sample.labels if task == "classes" else () for trial in trials)
    return [trials[row] for row in balanced_sample(kinds, count, seed)]


def _held_out(sample: Sample, heads: FoldHeads, row: int) -> Trial:
    """With the labels that the project learned, which have its corrections."""
    return Trial(
        sample=replace(sample, labels=heads.training.samples[row].labels),
        fold=heads.fold_of(row),
        group=int(heads.development.groups[row]),
        known_group=int(heads.development.known[row]),
    )
