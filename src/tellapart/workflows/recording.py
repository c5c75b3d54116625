"""From a fit to the record of its run, and what the project keeps of it."""

import hashlib
import platform
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np

from tellapart.learning.calibration import probabilities_of
from tellapart.learning.partitions import firsts, parts_per_class, repeats
from tellapart.learning.scoring import score
from tellapart.models.assembly import assemble
from tellapart.models.curve import learning_curve
from tellapart.models.fitting import Fit, HeldOut, refit
from tellapart.models.head import Head
from tellapart.models.metadata import Metadata, Thresholds
from tellapart.networks.graph import Graph
from tellapart.networks.weights import WEIGHTS
from tellapart.project.attributes import values_by
from tellapart.project.stored import StoredAnswers, StoredRun
from tellapart.records.arrays import Ints
from tellapart.records.runs import Answers, ClassCount, PhotoCounts, Run, Settings
from tellapart.records.samples import SourceOptions
from tellapart.records.scores import AnyScore, MeasuredOn
from tellapart.workflows.correcting import excluded_by, relabel
from tellapart.workflows.keeping import sealed_answers, stored_samples
from tellapart.workflows.preparing import Prepared

_LIBRARIES = ("tellapart", "numpy", "scipy", "pillow", "onnxruntime")


@dataclass(frozen=True)
class Recorder:
    prepared: Prepared
    fit: Fit
    settings: Settings
    network: Graph

    def ordinary(self, number: int, source: str, options: SourceOptions) -> tuple[StoredRun, bytes]:
        """The run, and its model file."""
        prepared, fit, development = self.prepared, self.fit, self.prepared.development
        model_file = self._assemble(fit.head)
        validation = self._score(fit.new_day, development.groups, "validation")
        test, test_notes = sealed_answers(prepared, model_file)
        run = Run(
            number=number,
            created_at=datetime.now(UTC).replace(microsecond=0),
            seconds=0.0,
            source=source,
            task=development.task,
            classes=development.classes,
            settings=self.settings,
            recipe=development.recipe,
            validation=validation,
            validation_similar=self._score(fit.similar, development.known, "validation_similar"),
            inherited_from=None,
            counts=self._counts(),
            class_counts=self._class_counts(),
            group_rules=prepared.grouping.rules,
            temperature=1 / float(fit.calibration.scale[0]) if development.task == "classes" else None,
            catches=fit.catches,
            learning_curve=learning_curve(development, fit, validation, self.settings.seed),
            findings=prepared.findings(fit),
            relabelled=prepared.split.relabelled,
            skipped=prepared.skipped,
            notes=(*prepared.notes, *self._repeats_note(), *test_notes),
            weights=self._metadata(fit.head).weights,
            versions={"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        )
        scored = development.scored
        stored = StoredRun(
            run=run,
            root=prepared.photo_set.root,
            options=options,
            samples=stored_samples(prepared, fit.folds, self.settings.group_by),
            head=fit.head.to_bytes(),
            model_sha256=hashlib.sha256(model_file).hexdigest(),
            validation=StoredAnswers(
                positions=np.flatnonzero(prepared.split.sides.train)[scored],
                logits=fit.new_day.logits[scored],
                unfamiliar=fit.new_day.unfamiliar[scored],
            ),
            test=test,
        )
        return stored, model_file

    def final(self, parent: StoredRun, number: int) -> tuple[StoredRun, bytes]:
        """The parent's model, refitted on every photo whose label it knows, with every correction."""
        split, development = self.prepared.split, self.prepared.development
        photos, changed = relabel(split.photos, split.corrections)
        truth, excluded = photos.truth(development.classes), excluded_by(split.corrections)
        used = np.asarray(truth.any(1) | (development.task == "tags")) & ~excluded
        alone = np.arange(used.sum())
        everything = replace(
            development,
            features=photos.features.subset(used),
            truth=truth[used],
            repeats=repeats(split.copies[used], truth[used]),
            known=alone,
            groups=alone,
        )
        head = refit(self.fit, everything)
        model_file = self._assemble(head)
        counts = replace(
            parent.run.counts,
            training=int(used.sum()),
            test=0,
            left_out=int((~used & ~excluded).sum()),
            excluded=split.excluded + int(excluded.sum()),
        )
        relabelled = split.relabelled + int(changed.sum())
        stored = replace(
            parent,
            run=replace(
                parent.run,
                number=number,
                inherited_from=parent.run.number,
                counts=counts,
                relabelled=relabelled,
            ),
            samples=[
                replace(stored, sample=sample, side="train" if use else "left_out")
                for stored, sample, use in zip(parent.samples, photos.samples, used, strict=True)
            ],
            head=head.to_bytes(),
            model_sha256=hashlib.sha256(model_file).hexdigest(),
            validation=None,
            test=None,
        )
        return stored, model_file

    def _metadata(self, head: Head) -> Metadata:
        development = self.prepared.development
        return Metadata(
            task=development.task,
            classes=development.classes,
            framing=development.recipe,
            thresholds=Thresholds(
                accept_at=head.accept_at,
                unfamiliar_beyond=head.unfamiliar_beyond,
                leans={catch.label: catch.lean for catch in self.fit.catches},
            ),
            weights=tuple(WEIGHTS[view.network] for view in development.recipe.views),
        )

    def _assemble(self, head: Head) -> bytes:
        return assemble(self.network, head, self._metadata(head))

    def _score(self, held_out: HeldOut, groups: Ints, measured_on: MeasuredOn) -> AnyScore:
        development = self.prepared.development
        rows = development.scored
        photos = self.prepared.training.subset(rows)
        answers = Answers(
            paths=tuple(sample.path for sample in photos.samples),
            truth=development.truth[rows],
            probabilities=probabilities_of(held_out.logits[rows], development.task, self.fit.head.leans),
            unfamiliar=held_out.unfamiliar[rows],
        )
        return score(
            answers,
            development.dependence(groups),
            task=development.task,
            classes=development.classes,
            accept_at=self.settings.accept_at,
            measured_on=measured_on,
            slice_by={key: values_by(photos.samples, photos.headers, key) for key in self.settings.report_by},
        )

    def _counts(self) -> PhotoCounts:
        prepared, sides = self.prepared, self.prepared.split.sides
        return PhotoCounts(
            found=len(prepared.photo_set.samples) + len(prepared.photo_set.skipped),
            training=int(sides.train.sum()),
            test=int(sides.test.sum()),
            left_out=int((~sides.train & ~sides.test).sum()),
            excluded=prepared.split.excluded,
            skipped=len(prepared.skipped),
        )

    def _class_counts(self) -> tuple[ClassCount, ...]:
        development = self.prepared.development
        test = self.prepared.split.photos.subset(self.prepared.split.sides.test).truth(development.classes)
        columns = (
            development.truth.sum(0),
            parts_per_class(development.truth, development.groups),
            test.sum(0),
        )
        return tuple(
            ClassCount(label=label, training=int(training), groups=int(groups), test=int(sealed))
            for label, training, groups, sealed in zip(development.classes, *columns, strict=True)
        )

    def _repeats_note(self) -> list[str]:
        extra = int((~firsts(self.prepared.development.repeats)).sum())
        return (
            [f"Copies count once, so the scores pass over {extra:,} of the training photos."] if extra else []
        )
