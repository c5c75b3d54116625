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
from tellapart.models.choice import needs_torch
from tellapart.models.curve import learning_curve
from tellapart.models.development import Development
from tellapart.models.file_head import FileHead, Outputs
from tellapart.models.fitting import Fit, HeldOut, refit
from tellapart.models.head import Voter
from tellapart.models.head_storage import head_to_bytes
from tellapart.models.learners.network import features_from_pixels
from tellapart.models.recipes import once_trained
from tellapart.models.spotting import Spotter
from tellapart.networks.extractor import Extractor
from tellapart.project.attributes import values_by
from tellapart.project.stored import StoredAnswers, StoredRun, fingerprint
from tellapart.records.arrays import FeatureRows, Ints
from tellapart.records.findings import Finding
from tellapart.records.runs import Answers, AnyRun, ClassCount, PhotoCounts, Run, Settings
from tellapart.records.samples import SourceOptions
from tellapart.records.scores import AnyScore, MeasuredOn
from tellapart.records.search import SearchRun, SearchSettings
from tellapart.searching.sizing import windows_of_crops
from tellapart.workflows.correcting import excluded_by, relabel
from tellapart.workflows.held_out import FoldHeads
from tellapart.workflows.keeping import sealed_answers, stored_samples
from tellapart.workflows.preparing import Prepared

_LIBRARIES = ("tellapart", "numpy", "scipy", "pillow", "onnxruntime")
_TRAINING_LIBRARIES = ("torch", "timm")


@dataclass(frozen=True, kw_only=True)
class Recorded:
    stored: StoredRun
    model_file: bytes
    heads: FoldHeads


@dataclass(frozen=True, kw_only=True)
class Recorder:
    prepared: Prepared
    development: Development
    """`prepared`'s, with the features that the model learned from."""
    features: FeatureRows
    """Those features for all of `prepared.split.photos`."""
    fit: Fit
    settings: Settings
    extractor: Extractor
    findings: tuple[Finding, ...]
    windows: SearchSettings | None = None
    search: SearchRun | None = None
    """Both are given for a run on boxes."""

    def ordinary(self, number: int, source: str, options: SourceOptions) -> Recorded:
        prepared, fit = self.prepared, self.fit
        samples = stored_samples(prepared, fit.folds, self.settings.group_by)
        run = self.run(number, source, fingerprint(samples))
        model_file = assemble(run, fit.head, self.extractor)
        test, test_notes = sealed_answers(prepared, lambda rows: self._answer(model_file, rows))
        stored = StoredRun(
            run=replace(run, notes=(*run.notes, *test_notes)),
            root=prepared.photo_set.root,
            options=options,
            samples=samples,
            head=head_to_bytes(fit.head),
            model_sha256=hashlib.sha256(model_file).hexdigest(),
            validation=StoredAnswers(
                positions=np.flatnonzero(prepared.split.sides.train)[fit.scored],
                logits=fit.new_day.logits[fit.scored],
                unfamiliar=fit.new_day.unfamiliar[fit.scored],
            ),
            test=test,
        )
        return Recorded(stored=stored, model_file=model_file, heads=self.heads(run))

    def heads(self, run: AnyRun) -> FoldHeads:
        return FoldHeads(
            run=run,
            training=self.prepared.training,
            development=self.development,
            fit=self.fit,
            extractor=self.extractor,
        )

    def final(self, parent: StoredRun, number: int) -> Recorded:
        """The parent's model, refitted on every photo whose label it knows, with every correction."""
        split, development = self.prepared.split, self.development
        photos, changed = relabel(split.photos, split.corrections)
        truth, excluded = photos.truth(development.classes), excluded_by(split.corrections)
        used = np.asarray(truth.any(1) | (development.task == "tags")) & ~excluded
        alone = np.arange(used.sum())
        everything = replace(
            development,
            features=self.features.subset(used),
            truth=truth[used],
            repeats=repeats(split.copies[used], truth[used]),
            known=alone,
            groups=alone,
            fair=None,
        )
        head, _ = refit(self.fit, everything)
        model_file = assemble(parent.run, head, self.extractor)
        counts = replace(
            parent.run.counts,
            training=int(used.sum()),
            test=0,
            left_out=int((~used & ~excluded).sum()),
            excluded=split.excluded + int(excluded.sum()),
        )
        relabelled = split.relabelled + int(changed.sum())
        samples = [
            replace(stored, sample=sample, side="train" if use else "left_out")
            for stored, sample, use in zip(parent.samples, photos.samples, used, strict=True)
        ]
        stored = replace(
            parent,
            run=replace(
                parent.run,
                number=number,
                inherited_from=parent.run.number,
                counts=counts,
                relabelled=relabelled,
                fingerprint=fingerprint(samples),
            ),
            samples=samples,
            head=head_to_bytes(head),
            model_sha256=hashlib.sha256(model_file).hexdigest(),
            validation=None,
            test=None,
        )
        return Recorded(stored=stored, model_file=model_file, heads=self.heads(parent.run))

    def run(self, number: int, source: str, data: str) -> AnyRun:
        prepared, fit, development, settings = self.prepared, self.fit, self.development, self.settings
        validation, network = self._score(fit.new_day, development.groups, "validation"), fit.head.network
        recipe = once_trained(development.recipe, settings.model) if network else development.recipe
        libraries = (*_LIBRARIES, *(_TRAINING_LIBRARIES if needs_torch(settings) else ()))
        return Run(
            number=number,
            created_at=datetime.now(UTC).replace(microsecond=0),
            seconds=0.0,
            source=source,
            task=development.task,
            classes=development.classes,
            settings=settings,
            recipe=recipe,
            validation=validation,
            validation_similar=self._score(fit.similar, development.known, "validation_similar"),
            inherited_from=None,
            counts=self._counts(),
            class_counts=self._class_counts(),
            group_rules=prepared.grouping.rules,
            temperature=1 / float(fit.calibration.scale[0]) if development.task == "classes" else None,
            catches=fit.catches,
            learning_curve=(
                learning_curve(development, fit, validation, settings.seed)
                if fit.held_out_by == "groups"
                else ()
            ),
            findings=self.findings,
            relabelled=prepared.split.relabelled,
            skipped=prepared.skipped,
            notes=(*prepared.notes, *self._repeats_note()),
            weights=network.weights if network else self.extractor.weights,
            versions={"python": platform.python_version()} | {name: version(name) for name in libraries},
            fingerprint=data,
            model_settings=settings.set | fit.settings,
            held_out_by=fit.held_out_by,
            trials=fit.trials,
            training=fit.log,
            windows=self.windows or windows_of_crops(prepared.training.samples, prepared.training.headers),
            search=self.search,
            surveyed_with=None if prepared.training.recipe == recipe else prepared.training.recipe,
            reads_spots=isinstance(fit.head.scorer, Spotter),
        )

    def _answer(self, model_file: bytes, rows: Ints) -> Outputs:
        features, head = self.features.subset(rows), self.fit.head
        if head.network:
            features = features_from_pixels(head.network, features)
        return FileHead(model_file, holds_examples=isinstance(head.scorer, Voter)).run(features)

    def _score(self, held_out: HeldOut, groups: Ints, measured_on: MeasuredOn) -> AnyScore:
        development, rows = self.development, self.fit.scored
        photos = self.prepared.training.subset(rows)
        answers = Answers(
            paths=tuple(sample.path for sample in photos.samples),
            truth=development.truth[rows],
            probabilities=probabilities_of(held_out.logits[rows], development.task, self.fit.head.leans),
            unfamiliar=held_out.unfamiliar[rows],
        )
        return score(
            answers,
            development.dependence(groups, rows),
            task=development.task,
            classes=development.classes,
            accept_at=self.settings.accept_at,
            measured_on=measured_on,
            slice_by={key: values_by(photos.samples, photos.headers, key) for key in self.settings.report_by},
        )

    def _counts(self) -> PhotoCounts:
        prepared, sides = self.prepared, self.prepared.split.sides
        return PhotoCounts(
            found=len(prepared.split.photos) + prepared.split.excluded + len(prepared.skipped),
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
