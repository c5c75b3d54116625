"""Collecting what a source lists into a `PhotoSet`, with one spelling for each class."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tellapart.errors import SettingError
from tellapart.photos.names import clean_name, name_key, natural_key, quoted
from tellapart.photos.splits import sides_in_paths
from tellapart.records.samples import PhotoSet, Sample, Skipped, Task
from tellapart.records.search import is_no_target


@dataclass(kw_only=True)
class Gathered:
    """A set in the making. Its samples' labels are still spelled as the source has them."""

    root: Path
    task: Task = "classes"
    samples: list[Sample] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    declared_tags: list[str] = field(default_factory=list)
    """Tags that the source names, whether or not a photo has them."""

    def infer_sides(self) -> None:
        """Where nothing else gives sides, the folders in the photos' paths may."""
        if not any(sample.split for sample in self.samples) and (sides := sides_in_paths(self.samples)):
            self.samples = [
                replace(sample, split=side) for sample, side in zip(self.samples, sides, strict=True)
            ]
            self.notes.append("Folders such as 'train' in the photos' paths give their sides.")

    def photo_set(self) -> PhotoSet:
        counts = Counter(label for sample in self.samples for label in sample.labels)
        counts.update(dict.fromkeys(self.declared_tags, 0))
        spellings = defaultdict(list)
        for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
            spellings[name_key(spelling)].append(spelling)
        name_of = {spelling: clean_name(same[0]) for same in spellings.values() for spelling in same}

        kind = "class" if self.task == "classes" else "tag"
        merged = [
            f"{quoted(same)} differ only in letter case, spaces or Unicode form, "
            f"and are one {kind}, '{name_of[same[0]]}'."
            for same in spellings.values()
            if len(same) > 1
        ]
        renamed = {
            labels: tuple(sorted({name_of[label] for label in labels}, key=natural_key))
            for labels in {sample.labels for sample in self.samples}
        }
        return PhotoSet(
            root=self.root,
            task=self.task,
            names=tuple(sorted(set(name_of.values()), key=natural_key)),
            samples=tuple(
                sample
                if renamed[sample.labels] == sample.labels
                else _respelt(sample, renamed[sample.labels], name_of)
                for sample in self.samples
            ),
            skipped=tuple(self.skipped),
            notes=tuple(dict.fromkeys([*self.notes, *merged])),
        )

    def keep(self, wanted: Sequence[str]) -> None:
        """Other boxes become background, other tags are dropped, and other classes are left out."""
        labels = {name_key(label): label for sample in self.samples for label in sample.labels}
        # A name may hold a comma itself.
        names = [
            part for name in wanted for part in ([name] if name_key(name) in labels else name.split(","))
        ]
        if unknown := [name for name in names if name_key(name) not in labels and not is_no_target(name)]:
            raise SettingError(
                f"--classes names {quoted(unknown)}, but the labels are {quoted(sorted(labels.values()))}."
            )
        keys = set(map(name_key, names)) | {key for key in labels if is_no_target(key)}
        self.declared_tags = [tag for tag in self.declared_tags if name_key(tag) in keys]
        self.samples = [
            replace(sample, labels=kept)
            for sample in self.samples
            if (kept := tuple(label for label in sample.labels if name_key(label) in keys))
            or self.task == "tags"
        ]


def _respelt(sample: Sample, labels: tuple[str, ...], name_of: Mapping[str, str]) -> Sample:
    boxes = sample.boxes and tuple(replace(b, label=name_of.get(b.label, b.label)) for b in sample.boxes)
    return replace(sample, labels=labels, boxes=boxes)
