"""One fold of the training photos, a dozen photos from it, and models that never learned from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from tellapart.errors import ProjectError
from tellapart.learning.partitions import members
from tellapart.models.assembly import assemble
from tellapart.models.head import points_of
from tellapart.models.head_storage import head_from_bytes
from tellapart.models.model import Model
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import direction_columns
from tellapart.pages.album import in_turns
from tellapart.pages.tour.contents import Role, Runs, lead_of
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask
from tellapart.records.examined import Examined
from tellapart.records.runs import AnyRun
from tellapart.storage import write_whole
from tellapart.workflows.examining import Examiner, identify
from tellapart.workflows.held_out import FoldHeads
from tellapart.workflows.preparing import Prepared
from tellapart.workflows.repeating import learn_again
from tellapart.workflows.standings import Entrant
from tellapart.workflows.workbench import Workbench

MODELS_FOLDER = "tour-models"
_FOLLOWED, _MISTAKES = 12, 3


@dataclass(frozen=True, kw_only=True)
class Cast:
    training: Examined
    folds: Ints
    fold: int
    held_out: Mask
    """The photos that `models` did not learn from."""
    rows: Ints
    """Those of them that are followed."""
    models: dict[Role, Model]
    colours: Floats
    pixels: Floats
    directions: Floats
    """Of the lead's features. These three have a row for each training photo."""


def choose_cast(bench: Workbench, prepared: Prepared, runs: Runs) -> Cast:
    training, lead = prepared.training, lead_of(runs)
    frozen: dict[Role, FoldHeads] = {
        role: learn_again(bench, prepared, runs[role]).heads(runs[role])
        for role in runs.keys() & {"pretrained", "default"}
    }
    development, fit = frozen[lead].development, frozen[lead].fit
    rows = fit.scored
    if scratch := runs.get("scratch"):
        unseen = {stored.content for stored in Entrant.of(bench.project.database, scratch.number).answered}
        rows = rows[[training.hashes[row] in unseen for row in rows]]
    fold = int(np.bincount(fit.folds[rows]).argmax())
    held_out = development.sparable(fit.folds == fold)
    rows = rows[held_out[rows]]
    labels = development.truth[rows].argmax(1)
    rows = rows[_varied(labels, fit.new_day.logits[rows].argmax(1) == labels)]
    _check_unchanged(training.subset(rows), bench)

    files = {role: heads.file(fold) for role, heads in frozen.items()}
    if scratch:
        head = head_from_bytes(bench.project.database.head(scratch.number), scratch)
        files["scratch"] = assemble(scratch, head, Extractor(scratch.recipe))
    folder = bench.project.folder / MODELS_FOLDER
    return Cast(
        training=training,
        folds=fit.folds,
        fold=fold,
        held_out=held_out,
        rows=rows,
        models={role: _kept(files[role], folder, runs[role]) for role in runs if role in files},
        colours=_features(bench, runs["colours"], training).copy(),
        pixels=_features(bench, runs["pixels"], training).copy(),
        directions=points_of(development.features, direction_columns(development.recipe)),
    )


def _varied(labels: Ints, right: Mask) -> Ints:
    """The classes take turns. A few mistakes are among them, though never first."""
    order = np.random.default_rng(0).permutation(len(labels))

    def by_class(rows: Ints) -> Iterable[int]:
        lists = [rows[part].tolist() for part in members(labels[rows])] if len(rows) else []
        return (row for _, _, row in in_turns(sorted(lists)))

    hits, misses = (list(islice(by_class(order[right[order] == kind]), _FOLLOWED)) for kind in (True, False))
    chosen = hits[: _FOLLOWED - min(len(misses), _MISTAKES)]
    for number, row in enumerate(misses[: _FOLLOWED - len(chosen)]):
        chosen.insert(3 + 4 * number, row)
    return np.array(chosen, int)


def _check_unchanged(photos: Examined, bench: Workbench) -> None:
    """Their features are cached, so nothing has missed the files yet."""
    if not len(photos):
        raise ProjectError("No held-out photo is left to follow: add photos of each class, from more days.")
    now = identify(photos.samples, bench.cache, bench.progress)
    for sample, before, after in zip(photos.samples, photos.hashes, now, strict=True):
        if before != after:
            raise ProjectError(
                f"'{sample.path}' has moved or changed since the project learned from it: put it back, or "
                "run `tellapart train` on the photos as they are now."
            )


def _features(bench: Workbench, run: AnyRun, photos: Examined) -> FeatureRows:
    examiner = Examiner(Extractor(run.recipe), bench.cache, bench.progress)
    return examiner.features_of(photos.samples, photos.hashes)


def _kept(file: bytes, folder: Path, run: AnyRun) -> Model:
    """The page's code samples load these, and so print the page's own numbers."""
    path = folder / f"{run.settings.model}.onnx"
    write_whole(path, file)
    return Model(path, file=file)
