"""A head on single patches, which finds a small flaw from labels on whole photos."""

from dataclasses import dataclass

import numpy as np
import scipy

from tellapart.learning.blending import balanced
from tellapart.records.arrays import Floats, Mask
from tellapart.records.samples import Task

NO_WEIGHT = 1e-12
"""Added to each spot's weight, so that it has a logarithm."""

_PENALTY = 1e-4
_STEPS = 30
_SMALLEST_DEVIATION = 1e-5


@dataclass(frozen=True)
class Spots:
    patches: Floats
    """[photos, spots, width]"""
    weights: Floats
    """[photos, spots]"""


@dataclass(frozen=True, kw_only=True)
class Templates:
    """A class scores `log Σ weight · exp((patch − centre) · template)`: about its best spot's match."""

    centre: Floats
    templates: Floats
    """[classes, width]"""

    def pooled(self, spots: Spots) -> tuple[Floats, Floats]:
        """The scores [photos, classes], and each spot's share of them, [classes, photos, spots]."""
        return _pooled(self.templates, spots.patches - self.centre, np.log(spots.weights + NO_WEIGHT))


def fit_templates(spots: Spots, truth: Mask, weights: Floats, task: Task) -> tuple[Templates, Floats]:
    """And each class's bias. Minimises log loss, with each photo counting by its entry of `weights`."""
    classes, width = truth.shape[1], spots.patches.shape[2]
    centre = spots.patches.mean((0, 1))
    inputs = spots.patches - centre
    deviation = np.sqrt(np.einsum("ijk,ijk->k", inputs, inputs) / spots.weights.size)
    scale = (1 / np.maximum(deviation, _SMALLEST_DEVIATION) / width**0.5).astype(np.float32)
    log_weights, counts = np.log(spots.weights + NO_WEIGHT), balanced(truth, weights, task)

    def loss(point: Floats) -> tuple[float, Floats]:
        templates, bias = np.split(point.astype(np.float32).reshape(classes, -1), [width], axis=1)
        scores, shares = _pooled(templates * scale, inputs, log_weights)
        value, slope = _log_loss(scores + bias.T, truth, counts, task)
        pulls = (shares * slope.T[..., None]).reshape(classes, -1) @ inputs.reshape(-1, width)
        gradient = np.column_stack([pulls * scale + 2 * _PENALTY * templates, slope.sum(0)])
        return value + _PENALTY * float((templates**2).sum()), gradient.ravel().astype(np.float64)

    start = np.zeros(classes * (width + 1))
    found = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    templates, bias = np.split(found.astype(np.float32).reshape(classes, -1), [width], axis=1)
    return Templates(centre=centre, templates=templates * scale), bias.ravel()


def _pooled(templates: Floats, patches: Floats, log_weights: Floats) -> tuple[Floats, Floats]:
    matches = (templates @ patches.reshape(-1, patches.shape[2]).T).reshape(-1, *log_weights.shape)
    matches += log_weights
    best = matches.max(2, keepdims=True)
    shares = np.exp(matches - best)
    total = shares.sum(2, keepdims=True)
    return (best + np.log(total))[..., 0].T, shares / total


def _log_loss(logits: Floats, truth: Mask, counts: Floats, task: Task) -> tuple[float, Floats]:
    if task == "classes":
        logs = scipy.special.log_softmax(logits, axis=1)
        return float(-(counts * logs)[truth].sum()), counts * (np.exp(logs) - truth)
    logs = scipy.special.log_expit(np.where(truth, logits, -logits))
    return float(-(counts * logs).sum()), counts * (scipy.special.expit(logits) - truth)
