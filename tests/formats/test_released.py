"""What each release wrote must still open. The samples beside this file are never edited."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from plates import plate
from shapes import train

import tellapart
from tellapart.errors import ProjectError
from tellapart.models.head_storage import head_from_bytes
from tellapart.models.metadata import read_metadata
from tellapart.project.folder import open_project
from tellapart.project.ledger import Ledger
from tellapart.records.progress import no_progress

HERE = Path(__file__).parent


def write(folder, script):
    with closing(sqlite3.connect(folder / "project.db")) as database:
        database.executescript(script)


@pytest.fixture
def project(tmp_path):
    write(tmp_path, (HERE / "project-1.sql").read_text("utf-8"))
    return tmp_path


def test_a_project_of_format_1_opens_whole_and_takes_another_run(project, new_photos):
    with open_project(project, no_progress) as opened:
        database = opened.database
        run = database.run(1)
        assert (run.classes, run.settings.catch, run.test.look) == (("circle", "square"), {"square": 0.9}, 1)
        assert sorted(database.sides().values()) == ["test"] * 4 + ["train"] * 8
        assert [stored.sample.labels for stored in database.samples(1)].count(("circle",)) == 6
        assert database.answers(1, "validation").logits.shape == (8, 2)
        assert [correction.labels for correction in database.corrections().values()] == [("circle",)]
        assert [len(facts.sketch) for facts in database.facts(database.sides()).values()] == [64 * 64]
    run = train(new_photos, project)
    assert (run.number, run.earlier_looks) == (2, 1)


def test_the_metadata_of_a_model_of_format_1_is_read():
    metadata = read_metadata(json.loads((HERE / "model-1.json").read_text("utf-8")), HERE)
    assert (metadata.task, metadata.classes) == ("classes", ("circle", "square"))
    assert (metadata.framing.views[0].framing.side_px, metadata.thresholds.accept_at) == (70, 0.9)


def test_a_project_of_format_1_that_cannot_be_written_is_read_as_it_is(project, monkeypatch):
    before = (project / "project.db").read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind a superuser.
    assert [run.settings.model for run in tellapart.runs(project).runs] == ["dinov2"]
    assert (project / "project.db").read_bytes() == before


def test_a_project_of_format_2_opens_whole_and_writes_its_models_again(tmp_path):
    write(tmp_path, (HERE / "project-2.sql").read_text("utf-8"))
    first, second = tellapart.runs(tmp_path, use=1).runs
    assert (first.model_settings["k"], first.test.look, second.settings.model) == (1, 1, "pixel-linear")
    with open_project(tmp_path, no_progress) as opened:
        example = head_from_bytes(opened.database.head(1), first).scorer.vote.examples[-1]
        ledger = Ledger(opened.database.connection)
        assert [(a.side, a.answer and a.answer.status) for a in ledger.arrivals()] == [
            ("train", "unsure"),
            ("test", None),
        ]
        assert [label.labels for label in ledger.labels().values()] == [("square",)]
        assert (ledger.classes(), ledger.renames(), len(ledger.batches())) == (
            {1: "star"},
            [("circle", "disc", 2)],
            1,
        )
        assert ledger.setup().source.name == "photos"
    assert tellapart.predict(tmp_path, example.reshape(2, 2, 3))[0].label == "square"


def test_the_metadata_of_a_search_model_of_format_2_is_read():
    metadata = read_metadata(json.loads((HERE / "model-2.json").read_text("utf-8")), HERE)
    assert (metadata.model, metadata.holds_examples, "no-target" in metadata.classes) == (
        "dinov2",
        False,
        True,
    )
    assert set(metadata.search.thresholds) == set(metadata.classes) - {"no-target"}


def test_a_project_of_format_3_writes_its_model_with_spots_again(tmp_path):
    write(tmp_path, (HERE / "project-3.sql").read_text("utf-8"))
    (run,) = tellapart.runs(tmp_path, use=1).runs
    metadata = read_metadata(json.loads((HERE / "model-3.json").read_text("utf-8")), HERE)
    assert (run.reads_spots, tellapart.load(tmp_path).metadata) == (True, metadata)
    random, flaws = np.random.default_rng(5), ["none", "pit"] * 3
    assert [
        answer.label for answer in tellapart.predict(tmp_path, [plate(f, random)[0] for f in flaws])
    ] == flaws


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 99", "newer tellapart"),
        ("PRAGMA application_id = 7", "another program"),
    ],
)
def test_a_project_that_cannot_be_used_is_named_and_left_alone(project, new_photos, change, message):
    write(project, change)
    before = (project / "project.db").read_bytes()
    with pytest.raises(ProjectError, match=message):
        train(new_photos, project)
    assert (project / "project.db").read_bytes() == before


def test_a_damaged_record_is_named(project, new_photos):
    write(project, "UPDATE runs SET record = '{}'")
    with pytest.raises(ProjectError, match="damaged"):
        train(new_photos, project)
