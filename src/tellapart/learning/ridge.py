"""The head: ridge regression on frozen features, with exact leave-one-group-out scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from tellapart.learning.blocks import batches, chunks
from tellapart.learning.partitions import members
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask

PENALTY = 0.3
_ROWS_PER_CHUNK = 2048
_VALUES_PER_CHUNK = 2**25  # A row of raw pixels can be very long.
_SMALLEST_DEVIATION = 1e-5


@dataclass(frozen=True, kw_only=True)
class Linear:
    """`(features - centre) @ weights + bias`, on as many of the first features as `centre` has."""

    centre: Floats
    weights: Floats
    bias: Floats

    def scores(self, features: FeatureRows) -> Floats:
        """[photos, classes]"""
        scores = np.empty((len(features), len(self.bias)), np.float32)
        for chunk in chunks(len(features), min(_ROWS_PER_CHUNK, 1 + _VALUES_PER_CHUNK // len(self.centre))):
            read = features.subset(chunk).copy(slice(len(self.centre)))
            scores[chunk] = (read - self.centre) @ self.weights + self.bias
        return scores


class Ridge:
    """Ridge regression from standardised features to 0/1 targets, with a free intercept.

    Scores have the fitted photos' class shares taken off, so that a rare class competes with a
    common one. Photos count by their `weights`: five copies at a fifth each equal one photo.

    With H the hat matrix, refitting without group g leaves it the residuals (I − H_gg)⁻¹ r_g. Rows
    are scaled by the roots of their weights throughout, which makes the weighted problem a plain one.
    """

    def __init__(
        self, features: FeatureRows, truth: Mask, emphasis: Floats, weights: Floats, start: int = 0
    ) -> None:
        """`truth` is [photos, classes] and `weights` [photos]. `emphasis` is for features from `start` on."""
        self._columns = slice(start, start + len(emphasis))
        self._features, self._truth, self._weights = features, truth, weights
        self._total = float(weights.sum())
        self._roots = np.sqrt(weights)[:, None].astype(np.float32)
        self._class_totals = sum(
            weights[chunk] @ truth[chunk] for chunk in chunks(len(truth), _ROWS_PER_CHUNK)
        )
        self._centre, deviation = self._moments()
        varies = deviation > _SMALLEST_DEVIATION
        # After this, rows have a mean squared norm of 1, so one penalty suits every set.
        scale = varies * emphasis / np.maximum(deviation, _SMALLEST_DEVIATION) / np.linalg.norm(emphasis)
        self._scale = scale.astype(np.float32)
        self._dual = len(features) <= len(emphasis)
        self._coefficients = self._solve_dual() if self._dual else self._solve_primal()

    @property
    def linear(self) -> Linear:
        return Linear(
            centre=self._centre,
            weights=self._coefficients * self._scale[:, None],
            bias=np.zeros(self._truth.shape[1], np.float32),
        )

    def held_out(self, groups: Ints) -> Floats:
        """[photos, classes]: each photo's scores from a fit that never saw its group."""
        scores = np.empty(self._truth.shape, np.float32)
        for rows, residuals in self._dual_residuals(groups) if self._dual else self._primal_residuals(groups):
            truth, weights = self._truth[rows], self._weights[rows]
            shares = (self._class_totals - weights @ truth) / (self._total - weights.sum())
            scores[rows] = truth - residuals / self._roots[rows] - shares
        return scores

    def _moments(self) -> tuple[Floats, Floats]:
        shares = (self._weights / self._total).astype(np.float32)
        parts = list(chunks(len(shares), _ROWS_PER_CHUNK))
        # Summing differences from one photo keeps float32 exact enough where a feature barely varies.
        origin = self._read(slice(1))[0]
        centre = origin + sum(shares[c] @ (self._read(c) - origin) for c in parts)
        variance = sum(shares[c] @ (self._read(c) - centre) ** 2 for c in parts)
        return centre, np.sqrt(variance)

    def _read(self, rows: Ints | slice) -> Floats:
        return self._features.subset(rows).copy(self._columns)

    def _inputs(self, rows: Ints | slice) -> Floats:
        inputs = self._read(rows)
        inputs -= self._centre
        inputs *= self._scale
        inputs *= self._roots[rows]
        return inputs

    def _targets(self, rows: Ints | slice) -> Floats:
        shares = np.asarray(self._class_totals / self._total, np.float32)
        targets: Floats = (self._truth[rows] - shares) * self._roots[rows]
        return targets

    def _solve_dual(self) -> Floats:
        inputs = self._inputs(slice(None))
        kernel = (inputs @ inputs.T).astype(np.float64)
        kernel[np.diag_indices_from(kernel)] += PENALTY
        self._root = scipy.linalg.cholesky(kernel.T, overwrite_a=True, check_finite=False)
        self._duals = scipy.linalg.cho_solve(
            (self._root, False), self._targets(slice(None)), check_finite=False
        )
        return np.asarray(inputs.T @ self._duals.astype(np.float32))

    @cached_property
    def _inverse(self) -> Floats:
        """The kernel's, which only held-out scores need. It takes the root's memory."""
        inverse, _ = scipy.linalg.lapack.dpotri(self._root, overwrite_c=True)
        inverse += np.triu(inverse, 1).T
        return np.asarray(inverse)

    def _dual_residuals(self, groups: Ints) -> Iterator[tuple[Ints, Floats]]:
        for rows in members(groups):
            intercept = self._roots[rows].astype(np.float64) / self._total**0.5
            unexplained = PENALTY * self._inverse[np.ix_(rows, rows)] - intercept @ intercept.T
            yield rows, np.linalg.solve(unexplained, PENALTY * self._duals[rows])

    def _solve_primal(self) -> Floats:
        gram = PENALTY * np.eye(len(self._scale))
        moment = np.zeros((len(self._scale), self._truth.shape[1]))
        for chunk in chunks(len(self._truth), _ROWS_PER_CHUNK):
            inputs = self._inputs(chunk)
            gram += inputs.T @ inputs
            moment += inputs.T @ self._targets(chunk)
        root = scipy.linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
        whitener, _ = scipy.linalg.lapack.dtrtri(root, overwrite_c=True)
        self._whitener = whitener.astype(np.float32)
        return np.asarray(whitener @ (whitener.T @ moment), np.float32)

    def _primal_residuals(self, groups: Ints) -> Iterator[tuple[Ints, Floats]]:
        for batch in batches(members(groups)):
            rows = np.concatenate(batch)
            inputs = self._inputs(rows)
            residuals = self._targets(rows) - inputs @ self._coefficients
            # H is `whitened @ whitened.T`; the last column is the intercept's. The whitener is triangular.
            inputs = scipy.linalg.blas.strmm(1, self._whitener, inputs.T, trans_a=True, overwrite_b=True).T
            whitened = np.hstack([inputs, self._roots[rows] / self._total**0.5])
            ends = np.cumsum([len(group) for group in batch[:-1]], dtype=int)
            for group, z, r in zip(batch, np.split(whitened, ends), np.split(residuals, ends), strict=True):
                if len(z) <= z.shape[1]:
                    yield group, np.linalg.solve(np.eye(len(z)) - z @ z.T, r)
                else:  # The same by Woodbury's identity, without a matrix as large as the group squared.
                    yield (
                        group,
                        r + z @ np.linalg.solve(np.eye(z.shape[1]) - z.T @ z, z.T @ r).astype(z.dtype),
                    )
