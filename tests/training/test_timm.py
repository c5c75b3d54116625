import hashlib
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import timm
import torch
from safetensors.torch import load_file, save_file
from shapes import draw

from tellapart.errors import SettingError, WeightsError
from tellapart.models.training.timm_networks import TimmNetwork, frozen_network, imagenet_classifier
from tellapart.models.training.timm_weights import describe, offline_file_name, weights_file
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import FeatureRows


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """Gives a network random weights, in the folder that TELLAPART_WEIGHTS names."""
    monkeypatch.setenv("TELLAPART_WEIGHTS", str(tmp_path))

    def offline(name):
        torch.manual_seed(0)
        save_file(timm.create_model(name).state_dict(), tmp_path / offline_file_name(name))

    return offline


def framed(side_px):
    return np.array(draw("circle", np.random.default_rng(0)).resize((side_px, side_px)))[None]


def timms_own_logits(name, photo):
    model = timm.create_model(name).eval()
    model.load_state_dict(load_file(weights_file(name)))
    pixels = (photo / 255 - model.pretrained_cfg["mean"]) / model.pretrained_cfg["std"]
    return model(torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)).detach().numpy()


def our_logits(network, linear, photo):
    return linear.scores(FeatureRows.of(open_session(network.onnx).run(["features"], {"framed": photo})[0]))


def test_a_published_classifier_gives_timms_own_logits_and_credits_its_weights():
    network, linear, info = imagenet_classifier("resnet18.a1_in1k")
    photo, (credit,) = framed(info.side_px), network.weights
    assert our_logits(network, linear, photo) == pytest.approx(timms_own_logits(info.name, photo), abs=1e-3)
    assert credit.sha256 == hashlib.sha256(weights_file(info.name).read_bytes()).hexdigest()
    assert (credit.repository, len(credit.revision), credit.licence) == (
        "timm/resnet18.a1_in1k",
        40,
        "Apache-2.0",
    )
    model = onnx.load_model_from_string(network.onnx)
    assert (model.ir_version, [opset.version for opset in model.opset_import]) == (9, [20])
    assert Path(sys.prefix).as_posix().encode() not in network.onnx
    assert not any(node.metadata_props for node in model.graph.node)


def test_a_transformer_works_at_another_size_and_has_no_map_of_its_class_token(offline):
    offline("test_vit")
    network = frozen_network("timm/test_vit", 64)
    assert open_session(network.onnx).run(None, {"framed": framed(64)})[0].shape == (1, network.width)
    assert b"feature_map" not in network.onnx
    assert frozen_network("test_vit", 64) == network


def test_a_classifier_with_two_heads_keeps_its_logits(offline):
    offline(name := "deit_tiny_distilled_patch16_224")
    network, photo = TimmNetwork(name, 224, classes=1000), framed(224)
    linear = network.split_off_classifier()
    features = FeatureRows.of(network(torch.tensor(photo)).detach().numpy())
    assert linear.scores(features) == pytest.approx(timms_own_logits(name, photo), abs=1e-4)


def test_missing_or_pickled_weights_and_impossible_sizes_are_explained(offline, tmp_path):
    with pytest.raises(WeightsError, match="fetch --model timm/test_vit"):
        frozen_network("test_vit", 64)
    torch.save(timm.create_model("test_vit").state_dict(), tmp_path / offline_file_name("test_vit"))
    with pytest.raises(WeightsError, match="does not load"):
        frozen_network("test_vit", 64)
    offline("test_vit")
    with pytest.raises(SettingError, match="--size 160"):
        frozen_network("test_vit", 8)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("resnet81", "try resnet18"),
        ("resnet18.a1_in1", "try resnet18.a1_in1k"),
        ("hf-hub:timm/resnet18.a1_in1k", "no network called"),
        ("local-dir:.", "no network called"),
        ("vit_huge_patch14_gap_224", "no safetensors weights"),
    ],
)
def test_only_timms_own_names_are_taken(name, message):
    with pytest.raises(SettingError, match=message):
        describe(name)


def test_a_network_with_other_classes_is_no_imagenet_classifier():
    with pytest.raises(SettingError, match="1,000 classes"):
        imagenet_classifier("vit_tiny_patch16_224.augreg_in21k")
