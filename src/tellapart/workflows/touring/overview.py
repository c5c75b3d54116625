"""What the tour shows of the whole set, and of the runs' answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from tellapart.learning.partitions import members
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.pages.album import Thumbnail
from tellapart.pages.tour.contents import Labelled, Marked, Plane
from tellapart.project.database import Database
from tellapart.project.stored import StoredSample
from tellapart.records.arrays import Floats, Ints
from tellapart.records.findings import Finding
from tellapart.records.progress import no_progress
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Sample
from tellapart.records.scores import Score
from tellapart.workflows.examining import Examiner
from tellapart.workflows.opening import opened_answers
from tellapart.workflows.preparing import Prepared
from tellapart.workflows.repeating import located_now
from tellapart.workflows.reporting import answers_of
from tellapart.workflows.touring.casting import Cast

_EXAMPLES_OF_A_CLASS = 3
_GROUPS, _PHOTOS_OF_A_GROUP = 3, 4
_POINTS_OF_A_CLASS, _CLASSES_TRIED = 250, 40


def thumbnails(stored: list[StoredSample], run: AnyRun, database: Database, cache: Cache) -> Thumbnail:
    """Of these photos and no others, by their path then or now."""
    examiner, known = Examiner(Extractor(run.survey), cache, no_progress), {}
    for before, now in zip(stored, located_now(stored, database), strict=True):
        known[before.path] = known[now.path] = now, before.content
    return lambda path: examiner.thumbnail(*known[path]) if path in known else None


def class_examples(samples: Iterable[Sample]) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for sample in samples:
        paths[sample.labels[0]].append(sample.path)
    return {
        label: some[:: max(len(some) // _EXAMPLES_OF_A_CLASS, 1)][:_EXAMPLES_OF_A_CLASS]
        for label, some in paths.items()
    }


def some_groups(prepared: Prepared) -> list[list[Labelled]]:
    """Those nearest in size to what fits in a row, since a huge one shows little."""
    groups = [rows for rows in members(prepared.grouping.groups) if len(rows) > 1]
    groups.sort(key=lambda rows: abs(len(rows) - _PHOTOS_OF_A_GROUP))
    chosen = (prepared.training.subset(rows[:_PHOTOS_OF_A_GROUP]).samples for rows in groups[:_GROUPS])
    return [[Labelled(sample.path, sample.labels[0]) for sample in samples] for samples in chosen]


def findings_among(run: AnyRun, stored: Sequence[StoredSample]) -> list[Finding]:
    paths = {sample.path for sample in stored}
    return [finding for finding in run.findings if finding.paths and paths.issuperset(finding.paths)]


def colour_plane(cast: Cast, prepared: Prepared) -> Plane:
    development = prepared.development
    rows = np.random.default_rng(0).permutation(development.scored)
    labels = development.truth.argmax(1)
    by_class = {int(labels[rows[part[0]]]): rows[part] for part in members(labels[rows])}
    commonest = sorted(by_class, key=lambda column: -len(by_class[column]))[:_CLASSES_TRIED]
    first, second = max(
        combinations(sorted(commonest), 2),
        key=lambda pair: _apart(cast.colours, *map(by_class.__getitem__, pair)),
    )
    shown = np.concatenate([by_class[column][:_POINTS_OF_A_CLASS] for column in (first, second)])
    return Plane(
        classes=(development.classes[first], development.classes[second]),
        points=cast.colours[shown],
        labels=(labels[shown] == second).astype(int),
        folds=cast.folds[shown],
        own_fold=cast.fold,
        photos=len(by_class[first]) + len(by_class[second]),
    )


def marked(run: AnyRun, database: Database, cache: Cache) -> Marked:
    """On the test photos only if that run's test has been opened."""
    stored, score = database.samples(run.number), run.test.score if run.test else run.validation
    answers = opened_answers(database, run.number) if run.test else database.answers(run.number, "validation")
    assert answers and isinstance(score, Score)
    return Marked(
        run=run,
        score=score,
        answers=answers_of(run, stored, answers),
        thumbnail=thumbnails([stored[position] for position in answers.positions], run, database, cache),
    )


def _apart(points: Floats, first: Ints, second: Ints) -> float:
    """High for two classes that make a good picture: far apart, with many points, spread both ways."""
    gap = np.linalg.norm(np.median(points[first], 0) - np.median(points[second], 0))
    spread = points[np.concatenate([first, second])].std(0).min() + 1e-6
    return float(gap * spread * min(len(first), len(second), _POINTS_OF_A_CLASS))
