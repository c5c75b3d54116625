import numpy as np
import pytest
import torch
from sklearn.metrics import balanced_accuracy_score

from tellapart.models.plans import default_plan
from tellapart.models.training.augmenting import augmented
from tellapart.models.training.objective import Objective


@pytest.mark.parametrize(
    ("augment", "ways", "places"), [("none", 1, 1), ("shift", 1, 9), ("flip", 2, 9), ("full", 8, 9)]
)
def test_augmentation_moves_a_photo_only_as_asked(augment, ways, places):
    photo = np.zeros((17, 17, 3), np.uint8)
    photo[8, 8, 0] = photo[8, 11, 1] = photo[10, 8, 2] = 255  # The centre, then right of it and below it.
    moved = augmented(np.repeat(photo[None], 300, 0), augment, np.random.default_rng(0))
    marks = np.stack(np.divmod(moved.reshape(300, -1, 3).argmax(1), 17), axis=-1)
    turns = np.unique(marks[:, 1:] - marks[:, :1], axis=0).tolist()
    assert (len(turns), len(np.unique(marks[:, 0], axis=0))) == (ways, places)
    assert [[0, 3], [2, 0]] in turns
    assert augment == "full" or all(below == [2, 0] for _, below in turns)


def test_accuracy_is_scikit_learns_balanced_one():
    random = np.random.default_rng(0)
    labels, weights = random.choice(3, 200, p=[0.8, 0.15, 0.05]), random.uniform(0.2, 1, 200)
    truth = np.eye(3, dtype=bool)[labels]
    logits = (truth + random.normal(size=(200, 3))).astype(np.float32)
    _, of_classes = Objective(truth, weights, "classes").measure(torch.tensor(logits))
    _, of_tags = Objective(truth, weights, "tags").measure(torch.tensor(logits))
    each_tag = [
        balanced_accuracy_score(truth[:, t], logits[:, t] > 0, sample_weight=weights) for t in range(3)
    ]
    assert float(of_classes) == pytest.approx(
        balanced_accuracy_score(labels, logits.argmax(1), sample_weight=weights)
    )
    assert float(of_tags) == pytest.approx(np.mean(each_tag))


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_the_loss_does_not_favour_a_common_class(task):
    truth = np.eye(2, dtype=bool)[[0] * 19 + [1]]
    undecided = torch.zeros(2, requires_grad=True)
    Objective(truth, np.ones(20), task).measure(undecided.expand(20, 2))[0].backward()
    assert undecided.grad.abs().max() < 1e-6


def test_small_photos_are_not_enlarged_unless_asked():
    sides = [
        default_plan("cnn", *given).side_px for given in [(None, 50, 32), (None, 50, 4000), (96, 50, 32)]
    ]
    assert sides == [32, 64, 96]
