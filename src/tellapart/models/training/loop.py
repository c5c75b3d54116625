"""Training a network: first a few photos by heart, then the whole set."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn

from tellapart.errors import SettingError
from tellapart.learning.blocks import chunks
from tellapart.learning.ridge import Linear
from tellapart.models.plans import MOST_LEARNED_BYTES, NetworkPlan
from tellapart.models.training.augmenting import augmented
from tellapart.models.training.devices import choose_device, seeded
from tellapart.models.training.learner import Learner
from tellapart.models.training.memory import check_room, explaining_memory
from tellapart.models.training.objective import Objective
from tellapart.models.training.small_networks import SmallNetwork
from tellapart.networks.ready import Network
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask, Pixels
from tellapart.records.experiments import Device, Epoch, Memorising, TrainingLog
from tellapart.records.progress import Progress, no_progress
from tellapart.records.samples import Task

if TYPE_CHECKING:
    from tellapart.models.training.timm_networks import TimmNetwork

_PHOTOS_TO_MEMORISE, _STEPS_TO_MEMORISE = 8, 60
_OVERFITTING_GAP = 0.1


@dataclass(frozen=True, kw_only=True)
class Trained:
    network: Network
    linear: Linear
    """The last dense layer."""
    features: Floats
    """[photos, width], held-out ones included."""
    log: TrainingLog


@dataclass(frozen=True)
class _Photos:
    pixels: FeatureRows
    truth: Mask
    weights: Floats
    task: Task

    def __len__(self) -> int:
        return len(self.pixels)

    def subset(self, chosen: Ints | Mask) -> "_Photos":
        return _Photos(self.pixels.subset(chosen), self.truth[chosen], self.weights[chosen], self.task)

    def objective(self) -> Objective:
        return Objective(self.truth, self.weights, self.task)

    def framed(self, rows: Ints | slice = slice(None)) -> Pixels:
        flat = np.asarray(self.pixels.subset(rows).copy(), np.uint8)
        side_px = math.isqrt(flat.shape[1] // 3)
        return flat.reshape(-1, side_px, side_px, 3)

    def batches(self, size: int) -> Iterator[Pixels]:
        return map(self.framed, chunks(len(self), size))


def train_network(
    plan: NetworkPlan,
    pixels: FeatureRows,
    truth: Mask,
    weights: Floats,
    held_out: Mask,
    *,
    task: Task,
    seed: int,
    device: Device = "auto",
    progress: Progress = no_progress,
) -> Trained:
    """Learn from the photos that are not `held_out`. Those that are only draw the curves.

    `pixels` is uint8 [photos, side * side * 3], `truth` [photos, classes] and `weights` [photos].
    """
    place, random = choose_device(device), np.random.default_rng(seed)
    photos = _Photos(pixels, truth, weights, task)
    learned, watched = photos.subset(~held_out), photos.subset(held_out)
    with seeded(seed, place), explaining_memory(plan, place), torch.enable_grad():
        progress("Memorising a few photos", 0, None)
        body, dense = _fresh_network(plan, truth.shape[1])
        if place.type == "cpu":
            check_room(body, plan, len(learned))
        memorising = _memorise(body, dense, plan, learned, place, random)
        learner = Learner(body, dense, plan, plan.epochs * _batch_count(len(learned), plan), place)
        epochs = tuple(_epochs(learner, plan, learned, watched, random, progress))
        features = np.empty((len(photos), body.width), np.float32)
        for rows in chunks(len(photos), plan.batch_size):
            progress("Running the trained network", rows.start, len(photos))
            features[rows] = learner.features(photos.framed(rows)).numpy()
        progress("Saving the network", 0, None)
        network = body.cpu().eval().export()
    matrix, bias = (values.detach().cpu().numpy() for values in dense.parameters())
    linear = Linear(centre=np.zeros(body.width, np.float32), weights=matrix.T.copy(), bias=bias)
    logits = linear.scores(FeatureRows.of(features))
    learner.check_finite(torch.from_numpy(logits))
    log = TrainingLog(
        memorising=memorising,
        epochs=epochs,
        overfits=bool(held_out.any()) and _overfits(logits, photos, held_out),
        device=place.type,
        parameters=sum(values.numel() for values in (*body.parameters(), *dense.parameters())),
    )
    return Trained(network=network, linear=linear, features=features, log=log)


def _fresh_network(plan: NetworkPlan, classes: int) -> tuple["SmallNetwork | TimmNetwork", nn.Linear]:
    if not plan.pretrained:
        small = SmallNetwork(plan)
        return small, nn.Linear(small.width, classes)
    from tellapart.models.training.timm_networks import TimmNetwork  # timm takes seconds to import.

    pretrained = TimmNetwork(plan.architecture, plan.side_px)
    if (size := sum(values.nbytes for values in pretrained.parameters())) > MOST_LEARNED_BYTES:
        raise SettingError(
            f"{plan.architecture} has {size / 1e9:.1f} GB of weights, and a project keeps up to "
            f"{MOST_LEARNED_BYTES / 1e9:g} from a run: leave it frozen, or fine-tune a smaller network."
        )
    dense = nn.Linear(pretrained.width, classes)
    for values in dense.parameters():
        nn.init.zeros_(values)  # A random layer's first gradients would be noise to the pretrained ones.
    return pretrained, dense


def _memorise(
    body: nn.Module,
    dense: nn.Linear,
    plan: NetworkPlan,
    photos: _Photos,
    device: torch.device,
    random: np.random.Generator,
) -> Memorising:
    """On a copy, with no augmentation or dropout, until every answer is right."""
    order = random.permutation(len(photos))
    # One photo of each class comes first: a few from one class are learned without looking.
    firsts = order[photos.truth[order].argmax(0)]
    rows = np.array(list(dict.fromkeys([*firsts, *order])))
    few = photos.subset(rows[: min(_PHOTOS_TO_MEMORISE, plan.batch_size)])
    framed, objective = few.framed(), few.objective()
    learner = Learner(*copy.deepcopy((body, dense)), replace(plan, dropout=0), _STEPS_TO_MEMORISE, device)
    for steps in range(_STEPS_TO_MEMORISE + 1):
        loss, accuracy = objective.measure(learner.logits(framed, learning=True))
        if steps == _STEPS_TO_MEMORISE or _share(accuracy) == 1:
            break
        learner.step(loss)
    return Memorising(photos=len(few), steps=steps, accuracy=_share(accuracy))


def _epochs(
    learner: Learner,
    plan: NetworkPlan,
    learned: _Photos,
    watched: _Photos,
    random: np.random.Generator,
    progress: Progress,
) -> Iterator[Epoch]:
    objective, batches = learned.objective(), _batch_count(len(learned), plan)
    for epoch in range(plan.epochs):
        totals = torch.zeros(2, dtype=torch.float64)
        for batch, rows in enumerate(np.array_split(random.permutation(len(learned)), batches)):
            progress("Training the network", epoch * batches + batch, plan.epochs * batches)
            logits = learner.logits(augmented(learned.framed(rows), plan.augment, random), learning=True)
            loss, accuracy = objective.measure(logits, rows)
            learner.step(loss)
            totals += torch.stack([loss.detach(), accuracy]).cpu() * len(rows)
        held_out_loss, held_out_accuracy = _watch(learner, watched, plan) if len(watched) else (None, None)
        yield Epoch(
            number=epoch + 1,
            training_loss=float(totals[0] / len(learned)),
            training_accuracy=_share(totals[1] / len(learned)),
            held_out_loss=held_out_loss,
            held_out_accuracy=held_out_accuracy,
        )


def _batch_count(photos: int, plan: NetworkPlan) -> int:
    """Batches are made equal, since batch normalisation fails on a last photo by itself."""
    return max(1, min(math.ceil(photos / plan.batch_size), photos // 2))


def _watch(learner: Learner, photos: _Photos, plan: NetworkPlan) -> tuple[float, float]:
    logits = torch.cat([learner.logits(batch, learning=False) for batch in photos.batches(plan.batch_size)])
    loss, accuracy = photos.objective().measure(logits)
    learner.check_finite(loss)
    return float(loss), _share(accuracy)


def _overfits(logits: Floats, photos: _Photos, held_out: Mask) -> bool:
    """The gap must also be over two standard errors: a few held-out photos can be unlucky."""
    on_learned, on_held_out = (
        _share(photos.subset(side).objective().measure(torch.from_numpy(logits[side]))[1])
        for side in (~held_out, held_out)
    )
    largest_error = 0.5 / math.sqrt(held_out.sum())
    return on_learned - on_held_out > max(_OVERFITTING_GAP, 2 * largest_error)


def _share(accuracy: torch.Tensor) -> float:
    """Without float32's last digits, so that all right is exactly 1."""
    return round(float(accuracy), 5)
