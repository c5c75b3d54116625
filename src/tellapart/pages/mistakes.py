"""The mistakes that a model was surest of."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tellapart.learning.class_scores import ranks
from tellapart.pages.album import Album, Photo
from tellapart.pages.outcomes import Outcomes
from tellapart.records.predictions import TAG_SEPARATOR
from tellapart.records.runs import Answers
from tellapart.wording import clipped, probability_text

_MISTAKES_SHOWN = 12


def class_mistakes(classes: Sequence[str], answers: Answers, outcomes: Outcomes, album: Album) -> list[Photo]:
    photos = []
    for row in _surest_mistakes(answers, outcomes):
        truth, probabilities = int(answers.truth[row].argmax()), answers.probabilities[row]
        rank = int(ranks(probabilities[None], np.array([truth]))[0])
        said = f"Taken for {clipped(classes[outcomes.column[row]])}, {probability_text(probabilities.max())}."
        place = f" Its label came {_ordinal(rank)}." if len(classes) > 2 else ""
        photos.append(album.photo(answers.paths[row], classes[truth], said + place))
    return photos


def tag_mistakes(tags: Sequence[str], answers: Answers, outcomes: Outcomes, album: Album) -> list[Photo]:
    photos = []
    for row in _surest_mistakes(answers, outcomes):
        tag = outcomes.column[row]
        label = TAG_SEPARATOR.join(compress(tags, answers.truth[row])) or "No tags"
        fault = "Missed" if answers.truth[row, tag] else "False alarm for"
        remark = f"{fault} {clipped(tags[tag])}, at {probability_text(outcomes.probability[row])}."
        photos.append(album.photo(answers.paths[row], label, remark))
    return photos


def _surest_mistakes(answers: Answers, outcomes: Outcomes) -> list[int]:
    rows = np.flatnonzero(~outcomes.right)
    error = np.abs(outcomes.probability[rows] - answers.truth[rows, outcomes.column[rows]])
    return [int(row) for row in rows[np.argsort(-error, kind="stable")[:_MISTAKES_SHOWN]]]


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"
