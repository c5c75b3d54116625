"""The steps of training, for whoever has photos to train on: prepare, learn, and keep or publish."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tellapart.auditing.decisions import write_decisions
from tellapart.errors import SettingError
from tellapart.models import fitting
from tellapart.models.choice import choose_model
from tellapart.models.development import Development
from tellapart.models.head import Head
from tellapart.models.labels import check_scorable
from tellapart.models.learners.ridge import RidgeLearner
from tellapart.models.recipes import survey_recipe
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import uses_dinov2
from tellapart.project.folder import Project
from tellapart.project.layout import DECISIONS, MODEL, REPORT
from tellapart.records.experiments import Device
from tellapart.records.findings import Finding
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress
from tellapart.records.runs import AnyRun, Settings
from tellapart.records.samples import PhotoSet
from tellapart.storage import replacing
from tellapart.workflows.examining import Examiner
from tellapart.workflows.preparing import Prepared, prepare
from tellapart.workflows.recording import Recorded, Recorder
from tellapart.workflows.region import region_fractions
from tellapart.workflows.reporting import report_of
from tellapart.workflows.settings import catch_columns


@dataclass
class Workbench:
    project: Project
    cache: Cache
    progress: Progress
    device: Device = "auto"
    started: float = field(default_factory=time.perf_counter)
    """When work on the next run began."""
    ray: str | None = None
    """The address of a cluster that reads new photos."""
    _surveyor: Extractor | None = None

    def begin(self, progress: Progress) -> None:
        """Start the clock for another run."""
        self.progress, self.started = progress, time.perf_counter()

    def surveyor(self, recipe: Recipe) -> Examiner:
        """Its network is built once, also where the model goes on to use it."""
        if self._surveyor is None or self._surveyor.recipe != recipe:
            self._surveyor = Extractor(recipe, device="cpu" if self.device == "cpu" else "auto")
        return Examiner(self._surveyor, self.cache, self.progress, self.ray)

    def prepare(
        self,
        photo_set: PhotoSet,
        settings: Settings,
        decisions: Path | None = None,
        survey: Recipe | None = None,
    ) -> Prepared:
        """`survey` replaces the features that `settings` give today."""
        region = region_fractions(settings.region, photo_set.samples)
        examiner = self.surveyor(
            survey or survey_recipe(settings, region, len(photo_set.samples), boxes=photo_set.has_boxes)
        )
        database = self.project.database
        return prepare(photo_set, examiner, settings, database, decisions, self.progress, look_alikes=True)

    def learn(
        self,
        prepared: Prepared,
        settings: Settings,
        trained: Head | None = None,
        recipe: Recipe | None = None,
    ) -> Recorder:
        """`trained` is the head of a network that has learned from these very photos and folds.

        With `recipe`, the default model has that, and not the one that its settings give today.
        """
        development = prepared.development
        check_scorable(development, prepared.grouping.rules)
        targets = _catch_targets(settings, development)
        choice = choose_model(settings, prepared.training, self.device, self.progress, trained, recipe)
        extractor = choice.extractor
        if self._surveyor and self._surveyor.recipe == extractor.recipe:
            extractor = self._surveyor
        photos = prepared.split.photos
        features = photos.features
        if extractor.recipe != photos.recipe:
            features = Examiner(extractor, self.cache, self.progress, self.ray).features_of(
                photos.samples, photos.hashes
            )
        development = replace(
            development, recipe=extractor.recipe, features=features.subset(prepared.split.sides.train)
        )
        self.progress("Fitting and scoring", 0, None)
        fit = fitting.fit(
            development,
            accept_at=settings.accept_at,
            catch=targets,
            seed=settings.seed,
            learner=choice.learner,
        )
        is_default = isinstance(fit.learner, RidgeLearner) and extractor.recipe == photos.recipe
        return Recorder(
            prepared=prepared,
            development=development,
            features=features,
            fit=fit,
            settings=settings,
            extractor=extractor,
            findings=_findings(prepared, fit if is_default else None, settings),
        )

    def next_number(self) -> int:
        return self.project.database.last_number() + 1

    def finalised(self, recorder: Recorder, parent: Recorded) -> Recorded:
        """Refitted on every photo. The scores are `parent`'s, which joins the log unless it is there."""
        stored, database = parent.stored, self.project.database
        if earlier := database.number_of_same(stored):
            stored = replace(stored, run=replace(stored.run, number=earlier, test=database.run(earlier).test))
        else:
            database.add_run(replace(stored, run=self._stamped(stored.run)))
        return recorder.final(stored, self.next_number())

    def keep(self, recorded: Recorded) -> AnyRun:
        """Add the run to the log, and leave the project's model as it is."""
        run = self._stamped(recorded.stored.run)
        self.project.database.add_run(replace(recorded.stored, run=run))
        self.project.database.commit()
        return run

    def publish(
        self, prepared: Prepared, recorded: Recorded, notes: Sequence[str] = (), *, report: bool = True
    ) -> AnyRun:
        """Add the run to the log, and make it the project's model."""
        self.progress("Writing the model and the report", 0, None)
        folder, database, run = self.project.folder, self.project.database, recorded.stored.run
        decisions = write_decisions(folder / DECISIONS, run.findings, prepared.photo_set.root)
        run = replace(
            self._stamped(run), decisions=decisions.name, notes=(*notes, *self._new_networks(run), *run.notes)
        )
        stored = replace(recorded.stored, run=run)
        page = None
        if report:
            recorded.heads.extractor.forget()  # The report's heatmaps are the peak of memory.
            page = report_of(stored, recorded.model_file, database, self.cache, recorded.heads)
        with installing(self.project, recorded.model_file, page):
            database.add_corrections(prepared.corrections.new)
            database.add_run(stored)
            database.add_likenesses(prepared.split.photos)
            database.choose(run.number, stored.model_sha256)
        return run

    def _new_networks(self, run: AnyRun) -> list[str]:
        """Or a change that came with an upgrade would pass for the effect of new labels."""
        number = self.project.chosen_number()
        before = self.project.database.run(number) if number else run
        if before.settings != run.settings or before.recipe == run.recipe:
            return []
        return [
            f"The same options now give other networks than run {number} had, which also moves the score."
        ]

    def _stamped(self, run: AnyRun) -> AnyRun:
        seconds = round(time.perf_counter() - self.started, 2)
        return replace(run, seconds=seconds, earlier_looks=self.project.database.looks())


@contextmanager
def installing(project: Project, model_file: bytes, report: bytes | None) -> Iterator[None]:
    """Both files are whole, and the block's changes are committed, before either takes its place."""
    with ExitStack() as drafts:
        for name, content in ((REPORT, report), (MODEL, model_file)):
            if content is not None:
                drafts.enter_context(replacing(project.folder / name)).write_bytes(content)
        yield
        project.database.commit()


def _catch_targets(settings: Settings, development: Development) -> dict[int, float]:
    targets = catch_columns(settings.catch, development.classes)
    if lone := [development.classes[column] for column in targets if not development.scorable[column]]:
        raise SettingError(
            f"--catch needs held-out photos of '{lone[0]}', but they are all in one group: add more."
        )
    return targets


def _findings(prepared: Prepared, default: fitting.Fit | None, settings: Settings) -> tuple[Finding, ...]:
    """Whatever the rung, it is the default model that disputes labels: a weak one would dispute most."""
    if prepared.known_findings is not None:
        return prepared.known_findings
    if default is None and uses_dinov2(prepared.development.recipe):
        default = fitting.fit(
            prepared.development, accept_at=settings.accept_at, catch={}, seed=settings.seed
        )
    return prepared.findings(default)
