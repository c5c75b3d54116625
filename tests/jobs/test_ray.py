import ipaddress
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from jobs.archives import Stopped, draw_archive, stop_at
from shapes import Counting, train

import tellapart
from tellapart.cli.ray_option import with_ray_address
from tellapart.errors import DataError, SettingError
from tellapart.workflows.cluster import addresses, spreading


@pytest.fixture(scope="module", autouse=True)
def own_ray_folder():
    # Short, since Ray keeps sockets in it.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))  # Or Ray would write one in the home folder.
        yield


@pytest.fixture(scope="module")
def cluster():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, Path(__file__).with_name("two_nodes.py")], **pipes) as process:
        process.address = process.stdout.readline().strip()
        yield process


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = draw_archive(tmp_path_factory.mktemp("archive"), 120)
    (folder / "card 1/broken.jpg").write_text("no")
    return folder


def test_a_worker_that_cannot_see_a_photo_is_an_error(model, archive, cluster, tmp_path):
    with (archive / "card 0/0.png").open("rb") as file:
        only_here = os.dup2(file.fileno(), 200, inheritable=False)
    try:
        with pytest.raises(DataError, match="same path on every node"):
            tellapart.predict(model, f"/dev/fd/{only_here}", csv=tmp_path / "a.csv", ray=cluster.address)
    finally:
        os.close(only_here)
    assert not list(tmp_path.iterdir())


def test_training_on_the_cluster_gives_the_same_model(new_photos, cluster, tmp_path, monkeypatch):
    train(new_photos, tmp_path / "here")
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path / "cold"))
    train(new_photos, tmp_path / "there", ray=cluster.address, progress=(counting := Counting()))
    assert counting.read == 0
    assert (tmp_path / "there/model.onnx").read_bytes() == (tmp_path / "here/model.onnx").read_bytes()


def test_the_rows_are_one_process_s_though_a_worker_and_then_a_node_die(
    model, archive, cluster, tmp_path, monkeypatch
):
    monkeypatch.setattr(spreading, "_PHOTOS_A_TASK", 8)
    monkeypatch.setattr(spreading, "_TASKS_A_CORE", 4)
    killed = []

    def kill(stage, done, total):
        if (stage, done) == ("Predicting", 12):
            for process in psutil.Process(cluster.pid).children(recursive=True):
                with suppress(psutil.Error):
                    if any("onnxruntime" in mapped.path for mapped in process.memory_maps()):
                        process.kill()
                        killed.append(process.pid)
        if (stage, done) == ("Predicting", 76):
            print(file=cluster.stdin, flush=True)
            killed.append(cluster.stdout.readline())

    table, options = tmp_path / "ray.csv", {"top": 2, "exif": True}
    with pytest.raises(Stopped):
        tellapart.predict(model, archive, csv=table, progress=stop_at(10), **options)
    job = tellapart.predict(model, archive, csv=table, ray=cluster.address, progress=kill, **options)
    tellapart.predict(model, archive, csv=tmp_path / "one.csv", **options)
    assert (job.resumed, len(killed) > 1, killed[-1]) == (10, True, "killed\n")
    assert table.read_bytes() == (tmp_path / "one.csv").read_bytes()


def test_a_local_ray_keeps_to_loopback_and_is_stopped_again(model, archive):
    before, commands, ends = set(psutil.Process().children(recursive=True)), [], []

    def started():
        return set(psutil.Process().children(recursive=True)) - before

    def look(stage, done, total):
        for process in started() if (stage, done) == ("Predicting", 1) else ():
            with suppress(psutil.Error):
                commands.extend(process.cmdline())
                ends.extend(
                    end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end
                )

    photos = sorted(archive.glob("*/?.png"))
    assert list(tellapart.predict(model, photos, ray=True, progress=look)) == list(model.predict(photos))
    assert ends
    assert all(ipaddress.ip_address(end.removeprefix("::ffff:")).is_loopback for end in ends)
    assert not [word for word in commands if word.endswith("dashboard.py")]
    assert not psutil.wait_procs(started(), timeout=30)[1]


def test_a_cluster_that_is_not_there_is_refused(model, archive, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(SettingError, match="Cannot join"):
            tellapart.predict(
                model, archive, csv=tmp_path / "a.csv", ray=f"127.0.0.1:{closed.getsockname()[1]}"
            )
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_error_gives_the_install_command(model, archive, monkeypatch):
    monkeypatch.setattr(addresses, "find_spec", lambda name: None)
    with pytest.raises(SettingError, match="needs the ray extra"):
        tellapart.predict(model, archive, ray=True)


@pytest.mark.parametrize(
    ("given", "parsed"),
    [
        ("m --ray photos more", "m --ray=local photos more"),
        ("m photos --ray", "m photos --ray=local"),
        ("m photos --ray --json", "m photos --ray=local --json"),
        ("m --ray head:6379 photos", "m --ray head:6379 photos"),
        ("m --ray auto photos", "m --ray auto photos"),
        ("m -- --ray", "m -- --ray"),
    ],
)
def test_a_bare_option_swallows_no_argument(given, parsed):
    assert with_ray_address(given.split()) == parsed.split()


def test_a_folder_named_like_an_address_is_not_guessed_at(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("local").mkdir()
    with pytest.raises(SettingError, match="address or a path"):
        with_ray_address(["model", "--ray", "local", "more"])
