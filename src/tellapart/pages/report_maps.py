"""Which photos get a heatmap in the report, and what is said of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tellapart.pages.album import Album, in_turns
from tellapart.pages.data_urls import jpeg_url
from tellapart.pages.outcomes import Outcomes, outcomes_of
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.explanations import Method, Pictures
from tellapart.records.runs import Answers, AnyRun
from tellapart.wording import clipped, probability_text

# Each costs more than a prediction, and training on a few hundred photos should not feel them.
_USUAL_MAPS, _MOST_LABELS = 12, 30
_TYPICAL_QUANTILES = (0.5, 0.75, 0.25)


@dataclass(frozen=True, kw_only=True)
class Pick:
    row: int
    """Among the held-out answers."""
    label: int
    """The class or tag that it is listed under."""
    column: int
    """The one that is mapped: for a wrong class, the answer that was given."""
    mistake: bool


@dataclass(frozen=True, kw_only=True)
class Mapped:
    method: Method
    pictures: Pictures
    held_out: bool
    """It is the map of a model that never saw the photo."""


@dataclass(frozen=True, kw_only=True)
class MapCard:
    label: str
    remark: str
    name: str
    mistake: bool
    mapped: Mapped
    photo_url: str
    heatmap_url: str


def pick_photos(run: AnyRun, answers: Answers) -> list[Pick]:
    """Typical photos and the surest mistakes in turn, shared among the labels with the most mistakes."""
    outcomes, present = outcomes_of(answers, run.task), answers.truth.sum(0)
    wrong = ~outcomes.right
    blamed = answers.truth[wrong].argmax(1) if run.task == "classes" else outcomes.column[wrong]
    weakness = np.bincount(blamed, minlength=len(present)) / np.maximum(present, 1)
    labels = [label for label in np.argsort(-weakness, kind="stable").tolist() if present[label]]
    labels = labels[:_MOST_LABELS]
    candidates = [_candidates(label, run, answers, outcomes) for label in labels]
    one_of_each = len(labels) + np.count_nonzero(weakness[labels])
    picks = islice((pick for _, _, pick in in_turns(candidates)), max(_USUAL_MAPS, int(one_of_each)))
    return sorted(picks, key=lambda pick: (pick.label, pick.mistake))


def map_cards(
    run: AnyRun, answers: Answers, maps: Sequence[tuple[Pick, Mapped]], album: Album
) -> list[MapCard]:
    return [
        MapCard(
            label=run.classes[pick.label],
            remark=_remark(pick, run, answers),
            name=album.name(answers.paths[pick.row]),
            mistake=pick.mistake,
            mapped=mapped,
            photo_url=jpeg_url(mapped.pictures.photo),
            heatmap_url=jpeg_url(mapped.pictures.heatmap),
        )
        for pick, mapped in maps
    ]


def _candidates(label: int, run: AnyRun, answers: Answers, outcomes: Outcomes) -> list[Pick]:
    truth, probability = answers.truth[:, label], answers.probabilities[:, label]
    is_tag = run.task == "tags"
    wrong: Mask = (probability >= 0.5) != truth if is_tag else truth & ~outcomes.right

    def ordered(rows: Mask, keys: Floats) -> Ints:
        return np.flatnonzero(rows)[np.argsort(keys[rows], kind="stable")]

    right = ordered(truth & ~wrong, probability).tolist()
    typical = dict.fromkeys(right[int(share * len(right))] for share in _TYPICAL_QUANTILES if right)
    surest = ordered(wrong, -(np.abs(probability - truth) if is_tag else outcomes.probability))
    kinds = [
        [Pick(row=row, label=label, column=label, mistake=False) for row in typical],
        [
            Pick(row=row, label=label, column=label if is_tag else int(outcomes.column[row]), mistake=True)
            for row in surest[: len(_TYPICAL_QUANTILES)].tolist()
        ],
    ]
    return [pick for _, _, pick in in_turns(kinds)]


def _remark(pick: Pick, run: AnyRun, answers: Answers) -> str:
    probability = probability_text(float(answers.probabilities[pick.row, pick.column]))
    if not pick.mistake:
        return f"Typical, {probability}."
    if run.task == "tags":
        return f"{'Missed' if answers.truth[pick.row, pick.label] else 'False alarm'}, at {probability}."
    return f"Taken for {clipped(run.classes[pick.column])}, {probability}."
