"""A class keeps its meaning through a rename, whichever run answers."""

import shutil

import pytest
from shapes import draw_set
from studio.using import flattened

import tellapart


@pytest.fixture
def renamed(start, trained, tmp_path):
    """A trained project whose circles have since been called round."""
    studio = start(shutil.copytree(trained[0], tmp_path / "project"))
    studio.post("renames", old="circle", new="round")
    return studio


def sort_week(studio, tmp_path):
    studio.run("batches", path=str(flattened(draw_set(tmp_path / "drawn", 8, seed=7), tmp_path / "week")))
    return {row["label"] for row in studio.table("batches/1")}


def test_a_run_that_is_repeated_after_a_rename_answers_in_todays_names(renamed, tmp_path):
    tellapart.runs(renamed.folder, again=1)
    tellapart.runs(renamed.folder, use=2)
    assert sort_week(renamed, tmp_path) == {"round", "square", "triangle"}


def test_undoing_a_rename_that_a_run_has_learned_gives_no_false_error_rate(renamed, tmp_path):
    renamed.run("train")
    renamed.post("undo")
    sort_week(renamed, tmp_path)
    renamed.answer("batch:1", 30)
    batch = renamed.get("batches")[0]
    assert batch["errors"] is None
    assert "'round'" in batch["sentence"]


def test_evaluate_knows_a_class_by_its_old_name_and_its_new_one(renamed, new_photos, tmp_path):
    anew = shutil.copytree(new_photos, tmp_path / "anew")
    (anew / "circle").rename(anew / "Round")
    before = [tellapart.evaluate(renamed.folder, photos) for photos in (new_photos, anew)]
    renamed.run("train")
    after = [tellapart.evaluate(renamed.folder, photos) for photos in (new_photos, anew)]
    assert [result.unknown_labels for result in before + after] == [{}] * 4
    assert len({result.score.value for result in before + after}) == 1


def test_a_catch_follows_its_class(renamed):
    tellapart.train(renamed.folder, renamed.folder, catch={"round": 0.8})
    renamed.post("renames", old="round", new="disc")
    assert tellapart.train(renamed.folder, renamed.folder).settings.catch == {"disc": 0.8}


def test_a_tags_name_cannot_hold_what_separates_tags_in_a_table(start, pile, tmp_path):
    studio = start(tmp_path / "project", pile, tags=True)
    assert studio.send("classes", name="red;ripe").status_code == 422
