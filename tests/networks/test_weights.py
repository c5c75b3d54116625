import socket
import subprocess
import sys

import pytest
from shapes import SIZE, command, train

import tellapart
from tellapart.errors import WeightsError

# The hook sees every socket that Python opens, and ends the process so that nothing can swallow it.
WITHOUT_A_NETWORK = f"""
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments, flush=True)
        os._exit(3)

sys.addaudithook(refuse)
import tellapart

photos, new, out = sys.argv[1:]
tellapart.train(photos, out, size={SIZE})
tellapart.predict(out, new), tellapart.evaluate(out, new), tellapart.test(out), tellapart.audit(new)
tellapart.fetch(effort="quick")
assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"
assert not {{"torch", "transformers"}} & set(sys.modules)
"""


def test_nothing_touches_the_network_once_the_weights_are_here(photos, new_photos, tmp_path):
    tellapart.fetch(effort="quick")
    result = subprocess.run(
        [sys.executable, "-c", WITHOUT_A_NETWORK, photos, new_photos, tmp_path],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture
def no_network(tmp_path):
    """The environment of a machine with no weights, whose hub is a port of ours that refuses connections."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield {"HF_HUB_CACHE": tmp_path / "hub", "HF_ENDPOINT": f"http://127.0.0.1:{port.getsockname()[1]}"}


def test_no_network_on_first_use_says_what_to_do(photos, tmp_path, no_network):
    result = command("train", photos, "--out", tmp_path / "out", "--size", SIZE, **no_network)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "tellapart fetch --to DIR" in result.stderr
    assert not (tmp_path / "out").exists()


def test_fetched_weights_serve_a_machine_with_no_network(photos, trained, tmp_path, no_network):
    assert command("fetch", "--to", tmp_path / "usb", "--effort", "standard").returncode == 0
    result = command(
        "train",
        photos,
        "--out",
        tmp_path / "out",
        "--size",
        SIZE,
        TELLAPART_WEIGHTS=tmp_path / "usb",
        **no_network,
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out/model.onnx").read_bytes() == (trained[0] / "model.onnx").read_bytes()


def test_a_model_file_needs_no_weights(trained, new_photos, tmp_path, no_network):
    (tmp_path / "alone.onnx").write_bytes((trained[0] / "model.onnx").read_bytes())
    for verb in ("predict", "evaluate"):
        result = command(
            verb, tmp_path / "alone.onnx", new_photos, TELLAPART_CACHE=tmp_path / "cache", **no_network
        )
        assert result.returncode == 0, result.stderr


def test_other_weights_are_refused(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("TELLAPART_WEIGHTS", str(tmp_path))
    with pytest.raises(WeightsError, match=r"has no dinov2-small\.safetensors"):
        train(photos, tmp_path / "out")
    (tmp_path / "dinov2-small.safetensors").write_bytes(b"something else")
    with pytest.raises(WeightsError, match="SHA-256 differs"):
        train(photos, tmp_path / "out")
