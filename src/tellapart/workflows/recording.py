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
from tellapart.models.assembly import assemble, run_head
from tellapart.models.curve import learning_curve
from tellapart.models.fitting import Fit, HeldOut, refit
from tellapart.models.head import Head
from tellapart.models.metadata import STATUSES, Metadata, Thresholds
from tellapart.networks.weights import WEIGHTS
from tellapart.photos.names import quoted
from tellapart.project.attributes import values_by
from tellapart.project.grouping import find_groups
from tellapart.project.stored import StoredAnswers, StoredRun, StoredSample
from tellapart.records.arrays import Ints
from tellapart.records.runs import Answers, ClassCount, PhotoCounts, Run, Settings
from tellapart.records.samples import Side, SourceOptions
from tellapart.records.scores import AnyScore, MeasuredOn
from tellapart.workflows.preparing import Prepared

_LIBRARIES = ("tellapart", "numpy", "scipy", "pillow", "onnxruntime")


@dataclass(frozen=True)
class Recorder:
    prepared: Prepared
    fit: Fit
    settings: Settings
    network: bytes

    def ordinary(self, number: int, source: str, options: SourceOptions) -> tuple[StoredRun, bytes]:
        """The run, and its model file."""
        prepared, fit, development = self.prepared, self.fit, self.prepared.development
        model_file = self._assemble(fit.head)
        validation = self._score(fit.new_day, development.groups, "validation")
        test, test_notes = self._sealed_answers(model_file)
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
            samples=self._samples(),
            head=fit.head.to_bytes(),
            model_sha256=hashlib.sha256(model_file).hexdigest(),
            validation=StoredAnswers(
                positions=np.flatnonzero(prepared.sides.train)[scored],
                logits=fit.new_day.logits[scored] + fit.leans,
                unfamiliar=fit.new_day.unfamiliar[scored],
            ),
            test=test,
        )
        return stored, model_file

    def final(self, parent: StoredRun, number: int) -> tuple[StoredRun, bytes]:
        """The parent's model, refitted on every photo whose label it knows."""
        photos, development = self.prepared.photos, self.prepared.development
        truth = photos.truth(development.classes)
        used = np.asarray(truth.any(1) | (development.task == "tags"))
        alone = np.arange(used.sum())
        everything = replace(
            development,
            features=photos.features.subset(used),
            truth=truth[used],
            repeats=repeats(self.prepared.copies[used], truth[used]),
            known=alone,
            groups=alone,
        )
        head = refit(self.fit, everything)
        model_file = self._assemble(head)
        sizes = truth.sum(0).tolist()
        run = replace(
            parent.run,
            number=number,
            inherited_from=parent.run.number,
            counts=replace(parent.run.counts, training=int(used.sum()), test=0, left_out=int((~used).sum())),
            class_counts=tuple(
                replace(c, training=n, test=0) for c, n in zip(parent.run.class_counts, sizes, strict=True)
            ),
        )
        stored = replace(
            parent,
            run=run,
            samples=[
                replace(s, side="train") if use else s for s, use in zip(parent.samples, used, strict=True)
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
            probabilities=probabilities_of(held_out.logits[rows] + self.fit.leans, development.task),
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

    def _sealed_answers(self, model_file: bytes) -> tuple[StoredAnswers | None, list[str]]:
        """The finished file's answers on the test photos, stored unscored until `test` opens them."""
        prepared, development = self.prepared, self.prepared.development
        photos, truth = prepared.photos, prepared.photos.truth(development.classes)
        unknown = prepared.sides.test & ~truth.any(1) & (development.task == "classes")
        labels = sorted({photos.samples[row].labels[0] for row in np.flatnonzero(unknown)})
        notes = [
            f"Test photos of {quoted(labels)} cannot be scored, since no training photo has that label."
        ] * bool(labels)
        rows = np.flatnonzero(prepared.sides.test & ~unknown)
        rows = rows[firsts(repeats(prepared.copies[rows], truth[rows]))]
        if not truth[rows].any():
            return None, notes
        logits, statuses = run_head(model_file, photos.subset(rows))
        return StoredAnswers(
            positions=rows, logits=logits, unfamiliar=statuses == STATUSES.index("unfamiliar")
        ), notes

    def _samples(self) -> list[StoredSample]:
        prepared, development = self.prepared, self.prepared.development
        photos, sides = prepared.photos, prepared.sides
        places: list[tuple[Side, int | None, int | None, int | None]] = [
            ("left_out", None, None, None)
        ] * len(photos)
        columns = (development.known.tolist(), development.groups.tolist(), self.fit.folds.tolist())
        for row, known, group, fold in zip(np.flatnonzero(sides.train), *columns, strict=True):
            places[row] = ("train", known, group, fold)
        if sides.test.any():
            test = photos.subset(sides.test)
            grouping = find_groups(
                test, test.truth(development.classes), prepared.copies[sides.test], self.settings.group_by
            )
            for row, known, group in zip(
                np.flatnonzero(sides.test), grouping.known.tolist(), grouping.groups.tolist(), strict=True
            ):
                places[row] = ("test", known, group, None)
        return [
            StoredSample(
                sample=sample,
                path=sample.path,
                content=content,
                header=header,
                side=side,
                known_group=known,
                group=group,
                fold=fold,
            )
            for sample, content, header, (side, known, group, fold) in zip(
                photos.samples, photos.hashes, photos.headers, places, strict=True
            )
        ]

    def _counts(self) -> PhotoCounts:
        prepared, sides = self.prepared, self.prepared.sides
        return PhotoCounts(
            found=len(prepared.photo_set.samples) + len(prepared.photo_set.skipped),
            training=int(sides.train.sum()),
            test=int(sides.test.sum()),
            left_out=int((~sides.train & ~sides.test).sum()),
            excluded=prepared.corrected.excluded,
            skipped=len(prepared.skipped),
        )

    def _class_counts(self) -> tuple[ClassCount, ...]:
        development = self.prepared.development
        test = self.prepared.photos.subset(self.prepared.sides.test).truth(development.classes)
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
        return [f"Copies count once, so the scores pass over {extra:,} of the training photos."] * bool(extra)
