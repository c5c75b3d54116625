"""The studio beside the command line, another tab, a rename and a kill."""

import hashlib
import io
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
from shapes import SIZE, located, stored, train
from studio.using import shape_of

import tellapart
from tellapart.errors import SettingError
from tellapart.project.folder import open_project
from tellapart.records.progress import no_progress
from tellapart.workflows.studio.intake import Offer, Wishes
from tellapart.workflows.studio.session import Studio


def labels_of(studio, name="all"):
    return {card["name"]: card["labels"] for card in studio.cards(name)}


def is_sound(project):
    with closing(sqlite3.connect(project / "project.db")) as database:
        return database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_trained_project_opens_with_its_findings_and_the_next_train_follows_the_studio(
    start, source, tmp_path
):
    project = tmp_path / "project"
    train(source, project)
    moved, twice = located(project, "train")[:2]
    (source / moved).rename(source / "square/wrong.png")
    shutil.copy(source / twice, source / "triangle/twice.png")
    left_out = located(project, "train")[-1]
    (tmp_path / "decisions.csv").write_text(f"path,decision\n{left_out},exclude\n")
    train(source, project, corrections=tmp_path / "decisions.csv")
    before = {file: file.read_bytes() for file in source.glob("*/*")}

    studio = start(project)
    assert set(labels_of(studio)) == set(located(project, "train"))
    assert list(labels_of(studio, "excluded")) == [left_out]
    suspect = next(card for card in studio.cards("suspect_label") if card["name"] == "square/wrong.png")
    assert suspect["suggested"] == ["circle"]
    conflict = {card["name"]: card for card in studio.cards("conflict")}
    assert set(conflict) == {twice, "triangle/twice.png"}

    studio.post("renames", old="circle", new="round")
    studio.label([suspect], "round")
    studio.exclude([conflict["triangle/twice.png"]])
    studio.post("renames", old="triangle", new="SQUARE")
    assert studio.summary["counts"]["conflict"] == 0
    run = train(source, project)
    labels = stored(project, "labels", "locator")
    assert run.classes == ("round", "square")
    assert labels["square/wrong.png"] == labels[twice] == '["round"]'
    assert not {"triangle/twice.png", left_out} & set(labels)
    assert studio.summary["run"] == 3
    assert "merged" in studio.get("model")["comparison"]
    assert {file: file.read_bytes() for file in source.glob("*/*")} == before


def test_each_decision_can_be_undone_in_turn_even_after_a_restart(fresh, start):
    cards, states = fresh.cards(), []
    changes = [
        lambda: fresh.label(cards[:30]),
        lambda: fresh.label(cards[:2], "square"),
        lambda: fresh.exclude(cards[1:40:20]),
        lambda: fresh.post("renames", old="circle", new="square"),
        lambda: fresh.post("decisions", action="pass", photos={cards[1]["id"]: []}),
    ]
    for change in changes:
        states.append((labels_of(fresh), fresh.summary["classes"]))
        change()
        assert (labels_of(fresh), fresh.summary["classes"]) != states[-1]
    again = start(fresh.folder)
    for state in reversed(states):
        again.post("undo")
        assert (labels_of(fresh), fresh.summary["classes"]) == state


def test_labels_survive_a_rename_a_move_and_a_missing_file(fresh, pile, start, tmp_path):
    kept, gone = fresh.cards()[:2]
    fresh.label([kept, gone], "triangle")
    (pile / kept["name"]).rename(pile / "renamed.png")
    (pile / gone["name"]).rename(tmp_path / "away.png")
    assert next(card for card in fresh.cards() if card["id"] == gone["id"])["missing"]
    assert fresh.fetch(f"/pictures/{gone['id']}/large").status_code == 404
    fresh.run("rescan")
    assert labels_of(fresh)["renamed.png"] == ["triangle"]
    assert labels_of(fresh, "missing") == {gone["name"]: ["triangle"]}

    (tmp_path / "away.png").rename(pile / "back.png")
    moved = start(fresh.folder, pile.rename(tmp_path / "elsewhere"))
    assert set(labels_of(moved, "class:triangle")) == {"renamed.png", "back.png"}
    assert (moved.summary["counts"]["missing"], moved.summary["counts"]["batches"]) == (0, 1)


def test_a_source_that_has_gone_keeps_its_labels_and_is_not_trained_without(start, source, tmp_path):
    studio = start(tmp_path / "project", source)
    labels = labels_of(studio)
    source.rename(tmp_path / "moved")
    studio.post("train")
    studio.studio.jobs.wait()
    assert "There is no folder" in studio.get("state")["job"]["error"]
    assert labels_of(studio, "missing") == labels
    studio.run("batches", path=str(tmp_path / "moved"), labelled=True)
    assert (labels_of(studio), studio.cards("missing"), studio.summary["run"]) == (labels, [], 1)


def test_labelling_goes_on_while_a_job_waits_for_the_lock_and_the_job_can_be_cancelled(fresh):
    fresh.answer("random", 20)
    with open_project(fresh.folder, no_progress):
        fresh.post("train")
        assert len(fresh.answer("learn", 5)) == 5
        assert fresh.send("rescan").status_code == 409
        fresh.post("cancel")
        fresh.wait()
    state = fresh.get("state")
    assert (state["job"]["cancelled"], state["summary"]["run"]) == (True, None)


def test_two_studios_and_a_run_beside_them_lose_nothing(fresh, start):
    fresh.answer("random", 30)
    other, cards = start(fresh.folder), fresh.cards("unlabelled")
    with ThreadPoolExecutor(4) as pool:
        run = pool.submit(tellapart.train, fresh.folder, fresh.folder)
        list(pool.map(lambda place: (fresh, other)[place % 2].label([cards[place]]), range(len(cards))))
    assert run.result().number == fresh.summary["run"] == 1
    assert all(labels == [shape_of(name)] for name, labels in labels_of(other).items())
    assert is_sound(fresh.folder)


def test_a_kill_loses_no_decision_that_was_acknowledged(fresh):
    cards, acknowledged, enough = fresh.cards(), [], threading.Event()
    command = [sys.executable, "-m", "tellapart", "studio", fresh.folder, "--no-browser", "--size", str(SIZE)]

    def label(address):
        root, token = address.split("/?token=")
        with (
            httpx.Client(params={"token": token}, timeout=60, trust_env=False) as http,
            suppress(httpx.HTTPError),
        ):
            while http.get(f"{root}/api/state").json()["summary"] is None:
                enough.wait(0.2)
            for card in cards:
                body = {"action": "label", "photos": {card["id"]: ["square"]}}
                http.post(f"{root}/api/decisions", json=body).raise_for_status()
                acknowledged.append(card["name"])
                if len(acknowledged) == 20:
                    enough.set()
        enough.set()

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as server:
        labelling = threading.Thread(target=label, args=[server.stdout.readline().strip()])
        labelling.start()
        enough.wait()
        server.kill()
        labelling.join()
    assert len(acknowledged) >= 20
    assert set(acknowledged) <= set(labels_of(fresh, "class:square"))
    assert is_sound(fresh.folder)


def test_the_downloads_treat_labels_as_text(fresh, pile):
    odd = ["../../up", "=1+1", "CON", "a/b", "a_b"]
    cards = fresh.cards()
    for name, card in zip(odd, cards, strict=False):
        fresh.post("classes", name=name)
        fresh.label([card], name)
    fresh.label(cards[5:7], "circle")
    fresh.exclude(cards[6:7])
    assert [row["label"] for row in fresh.table("labels")] == [n.replace("=", "'=") for n in odd] + ["circle"]

    archive = zipfile.ZipFile(io.BytesIO(fresh.fetch("/downloads/photos").content))
    folders = [name.split("/") for name in archive.namelist()]
    assert len({folder for folder, _ in folders}) == 6
    assert not {"..", "CON"} & {folder for folder, _ in folders}
    copied = {hashlib.sha256(archive.read(name)).digest() for name in archive.namelist()}
    assert copied == {hashlib.sha256((pile / card["name"]).read_bytes()).digest() for card in cards[:6]}


def test_tags_from_nothing(start, pile, tmp_path):
    studio = start(tmp_path / "project", pile, tags=True)
    tags = {"circle": [], "square": ["corners", "four"], "triangle": ["corners"]}
    for name in tags["square"]:
        studio.post("classes", name=name)
    for _ in range(16):
        for card in studio.get("questions", queue="learn")["cards"]:
            photos = {card["id"]: tags[shape_of(card["name"])]}
            studio.post("decisions", action="label", photos=photos, asked=card["asked"])
    assert all(card["suggested"] == tags[shape_of(card["name"])] for card in studio.cards("unlabelled")[:3])
    studio.run("train")
    model = tellapart.load(studio.folder)
    assert (model.task, model.classes) == ("tags", ("corners", "four"))
    (tmp_path / "labels.csv").write_bytes(studio.fetch("/downloads/labels").content)
    assert tellapart.audit(tmp_path / "labels.csv", project=studio.folder).photos == 80


def test_tags_are_refused_where_the_photos_have_classes(fresh, trained, photos, start, tmp_path):
    fresh.label(fresh.cards()[:1])
    for project in (fresh.folder, trained[0]):
        with pytest.raises(SettingError, match="--tags"):
            start(project, tags=True)
    with Studio(tmp_path / "new", Offer(photos, labelled=True), Wishes(tags=True)) as studio:
        studio.jobs.wait()
        assert "--tags" in studio.jobs.latest.error


def test_a_failed_start_is_told_in_the_terminal_too(tmp_path):
    (tmp_path / "empty").mkdir()
    command = [sys.executable, "-m", "tellapart", "studio", "project", "--photos", "empty", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        told = server.stderr.readline() + server.stderr.readline()
        server.kill()
    assert "Error: " in told
    assert "empty" in told


def test_a_project_from_before_the_studio_opens_with_its_table_and_its_own_rung(
    start, source, new_photos, tmp_path, monkeypatch
):
    rows = "".join(f"{file.parent.name}/{file.name},{file.parent.name}\n" for file in source.glob("*/?.png"))
    (source / "table.csv").write_text(f"path,kind\n{rows}")
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        tellapart.train("source/table.csv", "project", label_column="kind", model="pixel-knn", effort="quick")
    with closing(sqlite3.connect(tmp_path / "project/project.db")) as database, database:
        database.execute("DELETE FROM setup")

    studio = start(tmp_path / "project", size=None)
    studio.label(studio.cards("class:circle")[:1], "square")
    studio.run("train")
    studio.run("batches", path=str(new_photos))
    assert studio.summary["run"] == 2
    assert tellapart.load(studio.folder).metadata.model == "pixel-knn"
    said = {prediction.path: prediction.label for prediction in tellapart.predict(studio.folder, new_photos)}
    assert {row["path"]: row["label"] for row in studio.table("batches/1")} == said
