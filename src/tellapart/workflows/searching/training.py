"""`train` on boxes: the pictures are split and grouped, and their crops make an ordinary run."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tellapart.errors import SettingError
from tellapart.learning.calibration import probabilities_of
from tellapart.models.ladder import DEFAULT_MODEL, rung_of
from tellapart.models.recipes import survey_recipe
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import COLOURS, PIXELS
from tellapart.project.pictures import StoredPicture
from tellapart.records.arrays import Ints
from tellapart.records.framing import WHOLE_PHOTO
from tellapart.records.runs import AnyRun, Settings
from tellapart.records.samples import PhotoSet, SourceOptions
from tellapart.records.search import SearchRun, SearchSettings
from tellapart.searching.boxes import Detections
from tellapart.searching.cutting import Allowance, cut_crops, false_alarms
from tellapart.searching.scoring import score_search
from tellapart.searching.searcher import found_in
from tellapart.searching.thresholds import thresholds_from_crops, thresholds_from_pictures
from tellapart.workflows.recording import Recorder
from tellapart.workflows.searching.crops import Crop, crops_of, prepare_crops
from tellapart.workflows.searching.evaluating import refuse_report_by
from tellapart.workflows.searching.pictures import Boxed
from tellapart.workflows.searching.splitting import SplitPictures, split_pictures
from tellapart.workflows.searching.tiling import TileLearner
from tellapart.workflows.searching.trying import alarms_of, held_out_search
from tellapart.workflows.settings import catch_columns
from tellapart.workflows.workbench import Workbench

_FOR_A_FROZEN_NETWORK = Allowance(most_of_a_class=120, least_of_a_class=30, misses_an_object=0.6)
_FOR_A_SMALL_MODEL = Allowance(most_of_a_class=1000, least_of_a_class=400, misses_an_object=1.2)
_FOR_THE_TEST = Allowance(most_of_a_class=20, least_of_a_class=0, misses_an_object=0.6)
_TOO_SLOW = (
    "An exact search with this model takes too long to try on held-out pictures, so there is no held-out "
    "AP50, and the thresholds come from held-out crops. The default model searches far faster."
)


def train_on_boxes(
    bench: Workbench,
    photo_set: PhotoSet,
    settings: Settings,
    *,
    source: str,
    options: SourceOptions,
    decisions: Path | None,
    final: bool,
    notes: Sequence[str],
) -> AnyRun:
    if settings.region:
        raise SettingError("--region is for whole photos, and a search looks everywhere: leave it out.")
    refuse_report_by(settings.report_by)
    split = split_pictures(bench, photo_set, settings, decisions)
    lesson = _Lesson(bench, settings, split, split.training.windows())
    recorder, rows, found = lesson.fast() if settings.model == DEFAULT_MODEL else lesson.exact()
    recorder = lesson.settled(recorder, rows, found)
    recorded = recorder.ordinary(bench.next_number(), source, options)
    pictures = lesson.stored_pictures(recorder, rows, found)
    bench.project.database.add_pictures(recorded.stored.run.number, pictures)
    if final:
        recorded = bench.finalised(lesson.on_every_picture(recorder), recorded)
    return bench.publish(split.whole, recorded, notes)


@dataclass(frozen=True)
class _Lesson:
    bench: Workbench
    settings: Settings
    split: SplitPictures
    search: SearchSettings

    def fast(self) -> tuple[Recorder, Ints, list[Detections]]:
        """The fit to crops, the rows of the held-out pictures, and what was found in those."""
        training = self.split.training
        head, rows, found = self._tile_learner().learn(training, self.search, self.settings.seed)
        crops = self._first_crops(_FOR_A_FROZEN_NETWORK)
        crops = self._with_false_alarms(crops, training.subset(rows), found)
        return _with_head(self._fit(crops), head.to_bytes()), rows, found

    def exact(self) -> tuple[Recorder, Ints, list[Detections]]:
        training, progress = self.split.training, self.bench.progress
        is_small = rung_of(self.settings.model, self.settings.set).network in (PIXELS, COLOURS)
        crops = self._first_crops(_FOR_A_SMALL_MODEL if is_small else _FOR_A_FROZEN_NETWORK)
        alarms = alarms_of(self._fit(crops), training, self.search, progress)
        recorder = self._fit(self._with_false_alarms(crops, training, alarms))
        return recorder, *held_out_search(recorder, training, self.search, progress)

    def settled(self, recorder: Recorder, rows: Ints, found: list[Detections]) -> Recorder:
        """With the thresholds and the score that held-out pictures give."""
        fit, training = recorder.fit, self.split.training
        held_out, classes = training.subset(rows), training.classes
        recalls = catch_columns(self.settings.catch, classes)
        probabilities = probabilities_of(fit.new_day.logits[fit.scored], "classes")
        by_crops = thresholds_from_crops(probabilities, recorder.development.truth[fit.scored], recalls)
        is_fast = fit.head.search is not None
        chosen = thresholds_from_pictures(found, held_out.marked, by_crops, recalls, exact=not is_fast)
        score = score_search(
            found,
            held_out.marked,
            classes=classes,
            thresholds=chosen,
            groups=held_out.groups,
            measured_on="validation",
        )
        search = replace(
            self.search,
            thresholds=dict(zip(classes, chosen.tolist(), strict=True)) if is_fast else {},
            exact_thresholds=dict(zip(classes, (by_crops if is_fast else chosen).tolist(), strict=True)),
        )
        labels = np.concatenate([marked.objects.labels for marked in training.marked])
        run = SearchRun(
            validation=score,
            training_pictures=len(training),
            test_pictures=len(self.split.test),
            boxes=dict(zip(classes, np.bincount(labels).tolist(), strict=True)),
        )
        notes = (*recorder.prepared.notes, *([] if len(rows) else [_TOO_SLOW]))
        return replace(recorder, prepared=replace(recorder.prepared, notes=notes), windows=search, search=run)

    def stored_pictures(self, recorder: Recorder, rows: Ints, found: list[Detections]) -> list[StoredPicture]:
        assert recorder.windows
        classes, saved = self.split.training.classes, recorder.windows.own_thresholds
        thresholds = np.array([saved[label] for label in classes])
        passed = (found_in(one.passing(thresholds), classes) for one in found)
        return self.split.stored(dict(zip(rows.tolist(), passed, strict=True)))

    def on_every_picture(self, recorder: Recorder) -> Recorder:
        """For a final run. The windows and thresholds stay as held-out pictures chose them."""
        if recorder.fit.head.search is None:
            return recorder
        head, _, _ = self._tile_learner().learn(self.split.every, self.search, self.settings.seed)
        return _with_head(recorder, head.to_bytes())

    def _tile_learner(self) -> TileLearner:
        return TileLearner(Extractor(self.split.every.photos.recipe), self.bench.cache, self.bench.progress)

    def _first_crops(self, allowance: Allowance) -> list[Crop]:
        def cut(pictures: Boxed, allowance: Allowance, *, is_test: bool) -> list[Crop]:
            rng = np.random.default_rng(self.settings.seed)
            crops = cut_crops(pictures.marked, pictures.sizes, pictures.grids(self.search), allowance, rng)
            return crops_of(pictures, crops, is_test=is_test)

        test = cut(self.split.test, _FOR_THE_TEST, is_test=True) if len(self.split.test) else []
        return cut(self.split.training, allowance, is_test=False) + test

    def _with_false_alarms(self, crops: list[Crop], pictures: Boxed, found: list[Detections]) -> list[Crop]:
        most = sum(not crop.is_test for crop in crops) // 4
        return crops + crops_of(pictures, false_alarms(found, pictures.marked, most))

    def _fit(self, crops: list[Crop]) -> Recorder:
        # The pictures have been surveyed, so another rung's crops are spared the default network.
        examiner = self.bench.surveyor(survey_recipe(self.settings, WHOLE_PHOTO, sys.maxsize, boxes=True))
        prepared = prepare_crops(crops, self.split.training.classes, self.split.whole, examiner)
        recorder = self.bench.learn(
            prepared, replace(self.settings, catch={}), recipe=prepared.training.recipe
        )
        return replace(recorder, settings=self.settings)


def _with_head(recorder: Recorder, head: bytes) -> Recorder:
    return replace(recorder, fit=replace(recorder.fit, head=replace(recorder.fit.head, search=head)))
