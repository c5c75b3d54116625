"""The confusion matrix, with the photos behind each cell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tellapart.learning import decisions
from tellapart.pages.album import Album, Photo, in_turns
from tellapart.pages.outcomes import Outcomes
from tellapart.records.arrays import Floats, Mask
from tellapart.records.runs import Answers
from tellapart.records.scores import Score, TagsScore
from tellapart.wording import clipped, counted, percent, probability_text

_LABELS_SHOWN = 30
_MIX_UPS_LISTED = 8
_PHOTOS_PER_MISTAKE_CELL = 24
_PHOTOS_PER_RIGHT_CELL = 8
_PHOTOS_IN_ALL = 600


@dataclass(frozen=True, kw_only=True)
class Cell:
    key: str
    title: str
    count: int
    share: float
    """Of the photos with the same truth."""
    right: bool
    examples: Sequence[tuple[str, float]]
    """Paths with their probabilities: the surest mistakes first, or the least sure right answers."""
    photos: list[Photo] = field(default_factory=list)

    @property
    def caption(self) -> str:
        order = "least sure" if self.right else "surest"
        shown = (
            f"Showing the {len(self.photos)} {order}"
            if len(self.photos) < self.count
            else f"The {order} come first"
        )
        size = f"{counted(self.count, 'photo')}, {percent(self.share)} of those labelled the same."
        return f"{size} {shown}." if self.count > 1 else size


@dataclass(frozen=True, kw_only=True)
class Matrix:
    corner: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell | None]]]
    left_out: int
    """How many classes or tags have no row."""

    @property
    def size(self) -> str:
        """Few columns have room for level headings, and many need small cells."""
        return "few" if len(self.columns) <= 4 else "some" if len(self.columns) <= 12 else "many"

    @property
    def cells(self) -> list[Cell]:
        return [cell for _, cells in self.rows for cell in cells if cell]

    @property
    def mix_ups(self) -> list[Cell]:
        mistakes = sorted((cell for cell in self.cells if not cell.right), key=lambda cell: -cell.count)
        return mistakes[:_MIX_UPS_LISTED]


def class_matrix(classes: Sequence[str], score: Score, answers: Answers, outcomes: Outcomes) -> Matrix:
    counts = {(cell.label, cell.predicted): cell.photos for cell in score.confusion}
    totals: Counter[str] = Counter()
    for cell in score.confusion:
        totals[cell.label] += cell.photos
    shown = _most_confused(classes, score)

    def cell_at(truth: int, said: int) -> Cell | None:
        label, predicted, right = classes[truth], classes[said], truth == said
        if not (count := counts.get((label, predicted))):
            return None
        chosen = answers.truth[:, truth] & (outcomes.column == said)
        return Cell(
            key=f"{truth}-{said}",
            title=f"{clipped(label)}, answered right"
            if right
            else f"{clipped(label)} taken for {clipped(predicted)}",
            count=count,
            share=count / totals[label],
            right=right,
            examples=_examples(answers, chosen, outcomes.probability, right, highest_first=not right),
        )

    return Matrix(
        corner="Label ↓ Answer →",
        columns=[classes[said] for said in shown],
        rows=[
            (classes[row], [cell_at(row, said) for said in shown]) for row in shown if totals[classes[row]]
        ],
        left_out=len(classes) - len(shown),
    )


def _most_confused(classes: Sequence[str], score: Score) -> list[int]:
    """Indices of the classes that fit, in their own order. The commonest mix-ups get places first."""
    ranked = dict.fromkeys([*(name for c in score.mix_ups for name in (c.label, c.predicted)), *classes])
    chosen = set(list(ranked)[:_LABELS_SHOWN])
    return [index for index, label in enumerate(classes) if label in chosen]


_TAG_COLUMNS = {
    "Found": (True, True),
    "Missed": (True, False),
    "False alarm": (False, True),
    "Rightly absent": (False, False),
}


def tag_matrix(tags: Sequence[str], score: TagsScore, answers: Answers) -> Matrix:
    """A row for each of the weakest tags, with its four outcomes."""
    weakest = {tag.label for tag in sorted(score.tags, key=lambda tag: tag.f1)[:_LABELS_SHOWN]}

    def cell_at(tag: int, heading: str, has: bool, said: bool) -> Cell | None:
        probability, same_truth = answers.probabilities[:, tag], answers.truth[:, tag] == has
        chosen = same_truth & (decisions.chosen(probability, "tags") == said)
        if not (count := int(chosen.sum())):
            return None
        return Cell(
            key=f"{tag}-{has:d}{said:d}",
            title=f"{clipped(tags[tag])}: {heading.lower()}",
            count=count,
            share=count / int(same_truth.sum()),
            right=has == said,
            examples=_examples(answers, chosen, probability, has == said, highest_first=not has),
        )

    rows = [
        (label, [cell_at(tag, heading, *outcome) for heading, outcome in _TAG_COLUMNS.items()])
        for tag, label in enumerate(tags)
        if label in weakest
    ]
    return Matrix(corner="", columns=list(_TAG_COLUMNS), rows=rows, left_out=len(score.tags) - len(rows))


def _examples(
    answers: Answers, chosen: Mask, probability: Floats, right: bool, *, highest_first: bool
) -> list[tuple[str, float]]:
    rows = np.flatnonzero(chosen)
    order = np.argsort(-probability[rows] if highest_first else probability[rows], kind="stable")
    limit = _PHOTOS_PER_RIGHT_CELL if right else _PHOTOS_PER_MISTAKE_CELL
    return [(answers.paths[row], float(probability[row])) for row in rows[order[:limit]]]


def fill_with_photos(matrix: Matrix, album: Album) -> None:
    """Every cell names at least one photo. Where room is short, the large mix-ups come first."""
    cells = sorted(matrix.cells, key=lambda cell: (cell.right, -cell.count))
    for taken, (turn, index, (path, probability)) in enumerate(in_turns([cell.examples for cell in cells])):
        if turn and (album.full or taken >= _PHOTOS_IN_ALL):
            break
        cells[index].photos.append(album.photo(path, remark=f"Probability {probability_text(probability)}"))
