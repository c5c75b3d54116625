"""A network that trains: once, with fixed settings, and with one fold held out."""

import math
from dataclasses import dataclass

import numpy as np

from tellapart.errors import DataError
from tellapart.models.development import Development
from tellapart.models.head import Head
from tellapart.models.learners.learner import Taught, Validated
from tellapart.models.plans import NetworkPlan
from tellapart.networks.ready import Network
from tellapart.networks.runtime import in_streams, open_session
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask
from tellapart.records.experiments import Device, SettingValue
from tellapart.records.progress import Progress


@dataclass(frozen=True, kw_only=True)
class NetworkLearner:
    plan: NetworkPlan
    settings: dict[str, SettingValue]
    """The plan's, as `--set` would give them."""
    seed: int
    device: Device
    progress: Progress
    trained: Head | None = None
    """From an earlier run on the same photos and folds, so that `validate` need not train again."""

    def teach(self, development: Development, held_out: Mask) -> Taught:
        from tellapart.models.training.loop import train_network

        trained = train_network(
            self.plan,
            development.features,
            development.truth,
            development.weights,
            held_out,
            task=development.task,
            seed=self.seed,
            device=self.device,
            progress=self.progress,
        )
        features = FeatureRows.of(trained.features)
        return Taught(scorer=trained.linear, features=features, network=trained.network, log=trained.log)

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        held_out = _fullest_fold(development, folds)
        if self.trained and self.trained.network:
            features = features_from_pixels(self.trained.network, development.features)
            taught = Taught(scorer=self.trained.scorer, features=features, network=self.trained.network)
        else:
            taught = self.teach(development, held_out)
        scores = taught.scorer.scores(taught.features)
        return Validated(
            learner=self,
            settings=self.settings,
            taught=taught,
            held_out_by="one_fold",
            scores=scores,
            similar_scores=scores,
            answered=held_out,
        )


def features_from_pixels(network: Network, pixels: FeatureRows) -> FeatureRows:
    """What the exported network makes of framed photos, one a row."""
    session, side_px = open_session(network.onnx), math.isqrt(pixels.matrix.shape[1] // 3)

    def one(row: int) -> Floats:
        framed = pixels.matrix[row].reshape(1, side_px, side_px, 3)
        return np.asarray(session.run(["features"], {"framed": framed})[0])

    return FeatureRows.of(np.concatenate(list(in_streams(one, pixels.rows))))


def _fullest_fold(development: Development, folds: Ints) -> Mask:
    """The first of the folds that can score the most classes."""
    parts = [development.sparable(folds == fold) for fold in np.unique(folds)]
    scored = development.scored
    classes = [development.truth[scored[part[scored]]].any(0).sum() for part in parts]
    if max(classes) < (2 if development.task == "classes" else 1):
        raise DataError(
            "A network that trains holds one fold out, and no fold here has enough classes to score: "
            "add photos from more days, or use the default model."
        )
    return parts[int(np.argmax(classes))]
