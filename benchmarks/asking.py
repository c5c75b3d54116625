"""How many of the studio's questions it takes to match 150 random labels, on the suite's test sides.

python benchmarks/asking.py DATA [--seeds 20] [--test-fraction 0]

Each training side is an unlabelled pool, and its own labels answer. Every fifth question is random.
With --test-fraction, that share of the pool is sealed, and a label that falls there does not train.
"""

import argparse
from pathlib import Path

import numpy as np
from processes import SUITE, print_table

from tellapart.learning.asking import RANDOM_EVERY, Guide
from tellapart.learning.comparing import headline
from tellapart.learning.outlines import outlines
from tellapart.learning.ridge import Ridge
from tellapart.models.recipes import recipe_for
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import emphasis
from tellapart.photos.sources import open_source
from tellapart.records.progress import no_progress
from tellapart.records.runs import Settings
from tellapart.records.samples import SourceOptions
from tellapart.workflows.examining import Examiner

BUDGETS = (50, 80, 90, 100, 110, 120, 135, 150)
RECIPE = recipe_for(Settings())


def examined(folder: Path):
    photo_set = open_source(folder, SourceOptions(), no_progress)
    with Cache() as cache:
        photos, _ = Examiner(Extractor(RECIPE), cache, no_progress).examine(photo_set.samples)
    return photos.features, photos.truth(photo_set.names)


def questions(points, truth, draw, training) -> list[int]:
    asked: list[int] = []
    while len(asked) < BUDGETS[-1]:
        taught = [row for row in asked if training[row]]
        guide = Guide(points[taught], truth[taught], "classes")
        unlabelled = np.setdiff1d(np.flatnonzero(training), asked)
        asked += guide.choose(points, unlabelled, np.empty(0, int), RANDOM_EVERY - 1)
        asked.append(next(row for row in draw if row not in asked))
    return asked


def curves(folder: Path, seeds: int, test_fraction: float):
    """[seeds, 2, budgets]: balanced accuracy with the studio's questions, and with random labels."""
    (features, truth), (test_features, test_truth) = examined(folder / "train"), examined(folder / "test")

    def score(labelled, training) -> float:
        rows = np.array([row for row in labelled if training[row]])
        head = Ridge(features.subset(rows), truth[rows], emphasis(RECIPE), np.ones(len(rows))).linear
        scores = np.where(truth[rows].any(0), head.scores(test_features), -np.inf)
        return headline(scores, test_truth, "classes")(np.arange(len(scores)))

    results = []
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        draw, training = random.permutation(len(truth)).tolist(), random.random(len(truth)) >= test_fraction
        points = outlines(features, emphasis(RECIPE), np.flatnonzero(training))
        orders = questions(points, truth, draw, training), draw
        results.append([[score(order[:budget], training) for budget in BUDGETS] for order in orders])
    return 100 * np.array(results)


def labels_to_match(asked, random) -> str:
    reached = np.flatnonzero(asked >= random[-1])
    if not len(reached) or not reached[0]:
        return f"at most {BUDGETS[0]}" if len(reached) else f"over {BUDGETS[-1]}"
    around = slice(reached[0] - 1, reached[0] + 1)
    return f"{np.interp(random[-1], asked[around], BUDGETS[around]):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--test-fraction", type=float, default=0)
    options = parser.parse_args()
    results = {name: curves(options.data / name, options.seeds, options.test_fraction) for name in SUITE}
    results["Mean"] = np.mean(list(results.values()), axis=0)
    rows = []
    for name, result in results.items():
        asked, random = result.mean(0)
        figures = [
            f"{side[BUDGETS.index(budget)]:.1f}" for budget in (50, 100, 150) for side in (asked, random)
        ]
        rows.append([name, *figures, labels_to_match(asked, random)])
    columns = [f"{budget} {way}" for budget in (50, 100, 150) for way in ("asked", "random")]
    print_table(["Set", *columns, "Questions to match 150 random"], rows)
    gaps = results["Mean"][:, 0, BUDGETS.index(100)] - results["Mean"][:, 1, -1]
    error = gaps.std() / len(gaps) ** 0.5
    print(f"100 asked less 150 random: {gaps.mean():+.2f} points, standard error {error:.2f}")


if __name__ == "__main__":
    main()
