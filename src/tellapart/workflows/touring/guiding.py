"""Finding or making the project that a tour shows, and writing the page."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tellapart.errors import DataError, ProjectError, SettingError
from tellapart.networks.cache import Cache
from tellapart.networks.runtime import check_device_name
from tellapart.pages.tour.contents import Contents
from tellapart.pages.tour.page import render_tour
from tellapart.photos.sources import open_source
from tellapart.photos.walking import is_project
from tellapart.project.folder import Project, open_project
from tellapart.records.experiments import Device
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun, Settings
from tellapart.records.samples import PhotoSet, SourceOptions
from tellapart.records.text import printable
from tellapart.records.tour import Tour
from tellapart.storage import write_whole
from tellapart.workflows.outputs import check_output, check_page_name
from tellapart.workflows.repeating import located_now
from tellapart.workflows.settings import Names, PathLike, names, source_options
from tellapart.workflows.touring import placing, searching
from tellapart.workflows.touring.casting import choose_cast
from tellapart.workflows.touring.gathering import complete_ladder, gather
from tellapart.workflows.touring.showing_code import Places, run_snippets
from tellapart.workflows.workbench import Workbench

_OF_CROPS = "The project searches for objects, so the photos here are the crops that its model learned from."


def tour(
    source: PathLike,
    out: PathLike = "tour.html",
    *,
    classes: Names | None = None,
    boxes: bool | None = None,
    group_by: Names | None = None,
    root: PathLike | None = None,
    label_column: str | None = None,
    path_column: Names | None = None,
    device: Device = "auto",
    announce: Callable[[str], None] = lambda sentence: None,
    progress: Progress = no_progress,
) -> Tour:
    """Write `out`, one offline page that teaches image classification with the photos of `source`.

    `source` is a project, or a labelled set, for which the other options are those of `train`. Models
    that are lacking are trained, and `announce` is first told how long that will take.
    """
    given, guide = Path(source), Guide(Path(out), device, announce, progress)
    check_output(guide.page, given, page=True)
    check_page_name(guide.page, "--out")
    check_device_name(device)
    options = replace(
        source_options(root, label_column, path_column, None), classes=names(classes), boxes=boxes
    )
    if not is_project(given):
        return guide.write(guide.project_for_set(given, options, Settings(group_by=names(group_by))))
    if options != SourceOptions() or group_by:
        raise SettingError(
            f"'{source}' is a project, whose photos and groups are settled: leave out the options that "
            "are for a labelled set, or give the set itself."
        )
    return guide.write(guide.project_to_follow(given))


@dataclass
class Guide:
    page: Path
    device: Device
    announce: Callable[[str], None]
    progress: Progress
    scene: searching.Scene | None = None
    """For the chapter on search. Without one, it is a drawn tray."""
    _trained: list[str] = field(default_factory=list)
    _notes: list[str] = field(default_factory=list)

    def project_for_set(self, source: Path, options: SourceOptions, settings: Settings) -> Path:
        photo_set = open_source(source, options, self.progress)
        if photo_set.has_boxes:
            raise DataError(
                f"'{source}' has boxes: run `tellapart train` on it, and give the project. "
                "If it is a table with a row for each whole photo, give --no-boxes."
            )
        placing.check_classes(photo_set.task, source)
        name = printable(str(source))
        return self._made(
            placing.Material(
                photo_set=photo_set, source=source, name=name, options=options, settings=settings
            )
        )

    def project_to_follow(self, folder: Path) -> Path:
        """The project itself or, if it is very large or of boxes, one made from its training photos."""
        with open_project(folder, self.progress) as project:
            run, database = _own_run(project), project.database
            placing.check_classes(run.task, folder)
            training = database.training_samples(run.number)
            if run.search:
                self.scene = searching.own_scene(folder, run, database)
                self._notes.append(_OF_CROPS)
            elif len(training) <= placing.MOST_PHOTOS:
                return folder
            samples, root = tuple(located_now(training, database)), database.root(run.number)
        photo_set = PhotoSet(root=root, task=run.task, names=run.classes, samples=samples)
        settings = Settings(
            test_fraction=0,
            group_by=() if run.search else run.settings.group_by,
            region=run.settings.region,
            white_level=run.settings.white_level,
        )
        return self._made(
            placing.Material(
                photo_set=photo_set,
                source=folder,
                name=run.source,
                options=SourceOptions(),
                settings=settings,
            )
        )

    def write(self, folder: Path) -> Tour:
        with Cache() as cache:
            contents, places = self._gather(folder, cache)
            html = render_tour(contents, run_snippets(contents, places, self.progress))
        write_whole(self.page, html)
        return Tour(
            page=printable(str(self.page)),
            page_bytes=len(html),
            project=printable(str(folder)),
            runs={run.settings.model: run.number for run in contents.runs.values()},
            trained=tuple(self._trained),
            photos=tuple(photo.path for photo in contents.followed),
            notes=tuple(contents.notes),
        )

    def _gather(self, folder: Path, cache: Cache) -> tuple[Contents, Places]:
        with open_project(folder, self.progress) as project:
            bench, own = Workbench(project, cache, self.progress, self.device), _own_run(project)
            # Making the project has announced every rung already.
            announce = (lambda sentence: None) if self._trained else self.announce
            prepared, runs, trained, notes = complete_ladder(bench, own, announce)
            self._trained += trained
            cast, scene = choose_cast(bench, prepared, runs), self._scene()
            searched = searching.search_scene(scene, self.progress)
            contents = gather(bench, prepared, own, runs, cast, searched, [*self._notes, *notes])
            return contents, Places(
                project=folder,
                models={role: model.path for role, model in cast.models.items()},
                photo=cast.training.samples[cast.rows[0]],
                search_model=scene.model,
                search_picture=scene.picture,
            )

    def _made(self, material: placing.Material) -> Path:
        photo_set, notes = placing.within_limit(material.photo_set)
        material = replace(material, photo_set=photo_set)
        folder = placing.place_for(material, self.page)
        self.announce(
            f"The tour keeps its models in '{printable(str(folder))}', so that the next one is quick."
        )
        self._trained += placing.make_project(material, folder, self.announce, self.device, self.progress)
        self._notes += notes
        return folder

    def _scene(self) -> searching.Scene:
        if self.scene is None and not searching.trays_are_ready():
            self.announce(searching.TRAY_FORECAST)
        return self.scene or searching.cached_tray_scene(self.progress)


def _own_run(project: Project) -> AnyRun:
    """A final run stands on its parent, which still has photos held out."""
    if not (number := project.current_number()):
        raise ProjectError(f"'{project.folder}' has no run yet: run `tellapart train` first.")
    return project.database.scored_run(number)
