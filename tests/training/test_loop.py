import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from scipy.special import expit, softmax
from shapes import SHAPES, draw

from tellapart.errors import SettingError
from tellapart.models.plans import default_plan
from tellapart.models.training import memory
from tellapart.models.training.learner import Learner
from tellapart.models.training.loop import train_network
from tellapart.networks.graph import UINT8, cut
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import FeatureRows


@pytest.fixture(autouse=True)
def one_thread():
    """Batches this small gain nothing from more, and on a busy machine threads wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def drawn(count, side_px):
    random, labels = np.random.default_rng(0), np.arange(count) % 3
    photos = np.array([draw(SHAPES[label], random).resize((side_px, side_px)) for label in labels])
    return photos, np.eye(3, dtype=bool)[labels]


def train(architecture, photos, truth, *, held=0, task="classes", seed=0, device="cpu", **settings):
    """The first `held` photos are held out."""
    count, side_px = photos.shape[:2]
    plan = replace(default_plan(architecture, side_px, count, side_px), **settings)
    pixels, held_out = FeatureRows.of(photos.reshape(count, -1)), np.arange(count) < held
    return train_network(plan, pixels, truth, np.ones(count), held_out, task=task, seed=seed, device=device)


def logits(trained, features):
    return trained.linear.scores(FeatureRows.of(features))


def tensors(trained, photo, *names):
    part = cut(trained.network.onnx, {"framed": (UINT8, [1, *photo.shape])}, names)
    return open_session(part).run(names, {"framed": photo[None]})


@pytest.mark.parametrize(("architecture", "epochs"), [("tiny-cnn", 40), ("cnn", 15)])
def test_a_network_learns_shapes_from_a_few_hundred_crops(architecture, epochs):
    photos, truth = drawn(300, 24)
    trained = train(architecture, photos, truth, held=60, epochs=epochs)
    right = logits(trained, trained.features).argmax(1) == truth.argmax(1)
    log, last = trained.log, trained.log.epochs[-1]
    assert right[:60].mean() > 0.9
    assert last.held_out_accuracy == pytest.approx(right[:60].mean(), abs=0.04)
    assert (last.number, log.memorising.accuracy, log.overfits) == (epochs, 1, False)
    assert last.training_loss < log.epochs[0].training_loss


@pytest.mark.parametrize(
    ("architecture", "side_px"),
    [("tiny-cnn", 8), ("tiny-cnn", 35), ("cnn", 8), ("cnn", 37), ("timm/resnet18", 64)],
)
def test_the_graph_agrees_with_the_trained_network(architecture, side_px, capfd):
    photos, truth = drawn(17, side_px)
    trained = train(architecture, photos, truth, epochs=3, dropout=0.3)
    session = open_session(trained.network.onnx)
    features = np.vstack([session.run(["features"], {"framed": photo[None]})[0] for photo in photos])
    from_graph, from_torch = (softmax(logits(trained, f), axis=1) for f in (features, trained.features))
    assert np.abs(from_graph - from_torch).max() < 0.001 < from_torch.std(0).min()
    onnx.checker.check_model(trained.network.onnx, full_check=True)
    if architecture == "tiny-cnn":
        assert trained.network.width == tensors(trained, photos[0], "block_2")[0].size == 216
    else:
        assert tensors(trained, photos[0], "feature_map")[0].mean((0, 1, 2)) == pytest.approx(
            features[0], abs=1e-5
        )
    assert capfd.readouterr() == ("", "")


def test_tags_are_learned_each_by_itself_even_a_rare_one():
    random = np.random.default_rng(0)
    truth = random.random((300, 3)) < [0.5, 0.5, 0.08]
    photos = random.integers(0, 120, (300, 16, 16, 3), dtype=np.uint8)
    photos[:, 4:12, 4:12] += 100 * truth[:, None, None].astype(np.uint8)
    trained = train("tiny-cnn", photos, truth, held=100, task="tags", epochs=10)
    assert np.array_equal(expit(logits(trained, trained.features)) > 0.5, truth)


def test_the_seed_decides_everything_and_held_out_photos_nothing():
    photos, truth = drawn(40, 16)
    settings = {"held": 10, "epochs": 2, "dropout": 0.2, "augment": "full"}
    state = torch.get_rng_state()
    first = train("cnn", photos, truth, **settings)
    assert torch.equal(state, torch.get_rng_state())
    torch.rand(1)
    assert train("cnn", photos, truth, **settings).log == first.log
    assert train("cnn", photos, truth, seed=1, **settings).network != first.network
    photos[:10], truth[:10] = 255 - photos[:10], truth[1:11]
    changed = train("cnn", photos, truth, **settings)
    assert changed.network == first.network
    assert np.array_equal(changed.linear.weights, first.linear.weights)


def test_meaningless_labels_are_called_overfitting():
    photos, truth = drawn(120, 16)
    shuffled = np.random.default_rng(1).permutation(truth)
    assert train("tiny-cnn", photos, shuffled, held=60, augment="none").log.overfits


def test_a_network_that_cannot_learn_fails_to_memorise():
    log = train("tiny-cnn", *drawn(12, 16), epochs=1, learning_rate=1e-12).log
    assert log.memorising.accuracy < 1
    assert (log.epochs[0].held_out_loss, log.overfits) == (None, False)


@pytest.mark.parametrize("rate", [1e6, 1e300])
def test_a_loss_of_nan_ends_with_advice(rate):
    with pytest.raises(SettingError, match=r"NaN.*learning_rate=0.001"):
        train("cnn", *drawn(12, 16), learning_rate=rate)


def test_memory_that_runs_out_ends_with_advice(monkeypatch):
    monkeypatch.setattr(Learner, "logits", lambda *_, **__: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(SettingError, match=r"ran out of memory.*batch_size"):
        train("cnn", *drawn(12, 16))


def test_a_batch_that_cannot_fit_is_refused_before_it_is_tried(monkeypatch):
    monkeypatch.setattr(memory, "_free_bytes", lambda: 20e6)
    photos, truth = drawn(48, 64)
    with pytest.raises(SettingError, match=r"needs about.*batch_size"):
        train("cnn", photos, truth, batch_size=48)
    assert train("cnn", photos, truth, batch_size=4, epochs=1).log.epochs


def test_an_absent_device_is_named():
    absent = "mps" if torch.cuda.is_available() else "cuda"
    with pytest.raises(SettingError, match=f"--device is {absent}.*--device cpu"):
        train("cnn", *drawn(6, 16), device=absent)


def test_without_pytorch_the_error_gives_the_install_command():
    script = (
        "import sys; sys.modules['torch'] = None; import tellapart.models.plans; "
        "from tellapart.models.training import require_torch; require_torch('--model cnn')"
    )
    message = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "SettingError: --model cnn needs" in message
    assert 'pip install ".[torch]"' in message
