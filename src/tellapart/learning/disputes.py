"""Labels that held-out predictions dispute."""

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.calibration import calibrate_classes, probabilities_of
from tellapart.learning.partitions import parts_per_class
from tellapart.learning.ridge import Ridge
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask

_DOUBTFUL_ODDS = 0.7
_DOUBTFUL_SHARE = 0.1
_CLEAR_ODDS = 0.1
_MOST_DISPUTED_OF_A_CLASS = 0.5
_MOST_PHOTOS_TO_REFIT = 2000
_WEIGHT_OF_A_DISPUTED_LABEL = 0.05
_DOUBTFUL_TAG_PROBABILITY = 0.1
_DOUBTFUL_SHARE_OF_A_GUESS = 0.25


def disputed_classes(probabilities: Floats, labels: Ints) -> tuple[Mask, Ints, Floats]:
    """[photos] each: whether its label is disputed, its likeliest other class, and the label's odds on that.

    `probabilities` treat classes as equally common. A rarer rival is marked down by its rarity, or
    every hard example of a common class would seem to belong to it.
    """
    sizes = np.bincount(labels, minlength=probabilities.shape[1])
    rivals, odds = np.empty(len(labels), int), np.empty(len(labels))
    for chunk in chunks(len(labels)):
        own = labels[chunk]
        weighed, rows = probabilities[chunk] * np.minimum(sizes / sizes[own, None], 1), np.arange(len(own))
        weighed[rows, own] = 0
        rivals[chunk] = weighed.argmax(axis=1)
        odds[chunk] = probabilities[chunk][rows, own] / np.maximum(weighed.max(axis=1), 1e-12)
    # A model that is wrong about most of a class has not learned it, and knows nothing of its labels.
    learned = np.bincount(labels, odds < _DOUBTFUL_ODDS)[labels] <= _MOST_DISPUTED_OF_A_CLASS * sizes[labels]
    # A weak model doubts much. Past the worst tenth, only clear cases are worth someone's time.
    limit = np.clip(np.quantile(odds, _DOUBTFUL_SHARE), _CLEAR_ODDS, _DOUBTFUL_ODDS)
    return learned & (odds <= limit), rivals, odds


def second_opinion(
    probabilities: Floats, features: FeatureRows, truth: Mask, emphasis: Floats, groups: Ints
) -> Floats:
    """Held-out probabilities again, from a head that all but ignores the labels that these dispute.

    In a small set, wrong labels blur the classes enough to hide each other. A large one is not refitted.
    """
    labels = truth.argmax(axis=1)
    disputed, _, _ = disputed_classes(probabilities, labels)
    scorable = (parts_per_class(truth, groups) >= 2)[labels]
    if len(labels) > _MOST_PHOTOS_TO_REFIT or not disputed.any() or len(np.unique(labels[scorable])) < 2:
        return probabilities
    ridge = Ridge(features, truth, emphasis, np.where(disputed, _WEIGHT_OF_A_DISPUTED_LABEL, 1))
    scores = ridge.held_out(groups)
    calibration = calibrate_classes(scores[scorable], labels[scorable], truth.mean(axis=0))
    return probabilities_of(calibration.logits(scores), "classes")


def disputed_tags(probabilities: Floats, truth: Mask) -> tuple[Mask, Floats]:
    """[photos, tags] each: whether a tag's presence or absence is disputed, and how probable it was."""
    support = np.where(truth, probabilities, 1 - probabilities)
    shares = truth.mean(axis=0, dtype=np.float32)
    # A rare tag is improbable on any photo, so it must also be well under what a guess would give.
    guess = np.where(truth, shares, 1 - shares)
    return support < np.minimum(_DOUBTFUL_TAG_PROBABILITY, _DOUBTFUL_SHARE_OF_A_GUESS * guess), support
