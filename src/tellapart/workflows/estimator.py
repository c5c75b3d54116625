"""The default model as a scikit-learn estimator."""

from hashlib import sha256
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from tellapart.errors import DataError
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.partitions import join, numbered, repeats
from tellapart.models import fitting
from tellapart.models.development import Development
from tellapart.models.inputs import Photos, each_photo
from tellapart.models.labels import check_scorable
from tellapart.models.recipes import recipe_for
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.records.arrays import FeatureRows, Floats
from tellapart.records.framing import Fit
from tellapart.records.progress import no_progress
from tellapart.records.runs import Effort, Settings
from tellapart.workflows.examining import Examiner
from tellapart.workflows.settings import check_settings


class PhotoClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """X is a sequence of paths, Pillow images or arrays. Features are cached, so refitting is cheap.

    `framing` is `train`'s `fit`. scikit-learn's splitters know nothing of copies or look-alikes:
    give them groups, or their scores will flatter.
    """

    def __init__(
        self,
        effort: Effort = "standard",
        framing: Fit = "stretch",
        size: int | None = None,
        white_level: float | None = None,
    ) -> None:
        self.effort = effort
        self.framing = framing
        self.size = size
        self.white_level = white_level

    def fit(self, X: Photos, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` are held out whole when the temperature is fitted."""
        settings = Settings(
            effort=self.effort, fit=self.framing, size=self.size, white_level=self.white_level
        )
        check_settings(settings)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        classes, labels = np.unique(column_or_1d(y), return_inverse=True)
        self.recipe_ = recipe_for(settings)
        features = self._features(X)
        if len(features) != len(labels):
            raise DataError(
                f"X has {len(features):,} photos and y has {len(labels):,} labels: give one for each."
            )
        truth = labels[:, None] == np.arange(len(classes))
        copies = numbered(sha256(row).digest() for row in features)
        known = copies if groups is None else join(copies, numbered(np.asarray(groups).tolist()))
        development = Development(
            task="classes",
            classes=tuple(map(str, classes)),
            recipe=self.recipe_,
            features=FeatureRows.of(features),
            truth=truth,
            repeats=repeats(copies, truth),
            known=known,
            groups=known,
        )
        check_scorable(development)
        self.head_ = fitting.fit(development, accept_at=settings.accept_at, catch={}, seed=settings.seed).head
        self.classes_ = classes
        return self

    def predict_proba(self, X: Photos) -> Floats:
        check_is_fitted(self, "head_")
        logits = self.head_.scorer.scores(FeatureRows.of(self._features(X)))
        return probabilities_of(logits.astype(np.float64), "classes")

    def predict(self, X: Photos) -> NDArray[Any]:
        columns = self.predict_proba(X).argmax(1)
        labels: NDArray[Any] = self.classes_[columns]
        return labels

    def _features(self, photos: Photos) -> Floats:
        if isinstance(photos, np.ndarray) and photos.ndim == 3:  # X is always many, so these are grey.
            if photos.shape[2] in (1, 3, 4):
                raise DataError(f"X has the shape {photos.shape}, which is one photo: give a list of them.")
            photos = list(photos)
        with Cache() as cache:
            return Examiner(Extractor(self.recipe_), cache, no_progress).features(
                list(each_photo(photos, no_progress))
            )
