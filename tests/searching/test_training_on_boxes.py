import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import Image
from shapes import command, located, stored

import tellapart
from tellapart.errors import DataError, ProjectError, SettingError

QUICK = {"model": "pixel-linear", "size": 8, "set": {"penalty": 1}}


def pictures_on(project, side):
    with closing(sqlite3.connect(project / "project.db")) as database:
        (record,) = database.execute("SELECT record FROM pictures ORDER BY run DESC").fetchone()
    return {picture["locator"] for picture in json.loads(record) if picture["side"] == side}


def test_crops_keep_their_pictures_side_and_group(searching):
    project, run = searching
    locators, groups = (stored(project, column) for column in ("locator", "held_group"))
    assert set(located(project, "test")) == {"10.png", "11.png", "12.png"}
    assert len({(locators[crop], groups[crop]) for crop in locators if locators[crop] < "10"}) == 2
    assert run.classes == ("flange", "nut", "no-target")
    assert (run.search.validation.groups, run.validation.groups) == (10, 10)
    assert run.search.validation.ap50 > 0.9


def test_the_sealed_pictures_are_scored_once_opened_and_never_shown(searching, trays, tmp_path, show):
    project = shutil.copytree(searching[0], tmp_path / "project")
    opened = json.loads(command("test", project, "--json").stdout)
    evaluation = tellapart.evaluate(project, trays)
    assert opened["interval"][0] < 0.9 < opened["ap50"] == evaluation.ap50
    assert (opened["pictures"], evaluation.trained_on, evaluation.look) == (3, 10, 1)
    page = show((project / "report.html").read_text("utf-8"))
    assert page.locator(".headline").count() == 2
    assert page.locator(".boxed image").count() > 3
    assert not any(f"{number}.png" in page.content() for number in (10, 11, 12))


def test_going_back_to_a_run_restores_its_search_and_a_final_run_inherits(searching, trays, tmp_path):
    project = shutil.copytree(searching[0], tmp_path / "project")
    before = (project / "model.onnx").read_bytes()
    final = tellapart.train(trays, project, final=True)
    assert (final.inherited_from, final.search) == (1, searching[1].search)
    assert tellapart.load(project).metadata.search.head != tellapart.load(searching[0]).metadata.search.head
    assert tellapart.test(project).search.pictures == 3
    with pytest.raises(DataError, match="new to the model"):
        tellapart.evaluate(project, trays)
    tellapart.runs(project, use=1)
    assert (project / "model.onnx").read_bytes() == before
    with pytest.raises(ProjectError, match="learned from boxes"):
        tellapart.runs(project, again=1)


def test_sealed_pictures_have_no_say_in_the_model(trays, tmp_path):
    copy = shutil.copytree(trays.parent, tmp_path / "trays") / trays.name
    tellapart.train(copy, tmp_path / "first", **QUICK)
    kept = [line for line in copy.read_text().splitlines() if not line.endswith("test")]
    copy.write_text("\n".join([*kept, "12.png,nut,0,0,300,20,test", "11.png,bolt,5,5,20,20,test"]))
    tellapart.train(copy, tmp_path / "second", **QUICK)
    assert (tmp_path / "first/model.onnx").read_bytes() == (tmp_path / "second/model.onnx").read_bytes()


def test_one_label_gets_a_sealed_side_that_outlasts_a_change_of_boxes(many_trays, tmp_path):
    table = shutil.copytree(many_trays.parent, tmp_path / "trays") / many_trays.name
    table.write_text(table.read_text().replace("flange", "part").replace("nut", "part"))
    run = tellapart.train(table, tmp_path / "project", **QUICK)
    sealed = pictures_on(tmp_path / "project", "test")
    assert run.search.test_pictures == len(sealed) > 3
    shutil.copy(many_trays, table)
    run = tellapart.train(table, tmp_path / "project", classes="nut", seed=1, **QUICK)
    assert pictures_on(tmp_path / "project", "test") == sealed
    assert run.classes == ("nut", "no-target")


def test_a_label_table_with_columns_of_boxes_can_label_whole_photos(many_trays, tmp_path):
    header, *rows = many_trays.read_text().splitlines()
    table, project = tmp_path / "labels.csv", tmp_path / "project"
    table.write_text("\n".join([header, *{row.split(",")[0]: row for row in rows}.values()]))
    shutil.copytree(many_trays.parent, tmp_path, dirs_exist_ok=True)
    tellapart.train(table, project, boxes=False, **QUICK)
    with (
        closing(sqlite3.connect(project / "project.db")) as database,
        database,
    ):  # As an older release left it.
        database.execute("UPDATE runs SET source_options = json_remove(source_options, '$.boxes')")
    again = tellapart.train(table, project, **QUICK)
    assert (again.search, again.classes) == (None, ("flange", "nut"))
    assert any("--boxes" in note for note in again.notes)
    alone = shutil.copy(project / "model.onnx", tmp_path)
    assert len(tellapart.evaluate(alone, table).predictions) == 32
    assert any("labels a whole photo" in note for note in tellapart.audit(table, project=project).notes)
    assert tellapart.train(table, project, boxes=True, **QUICK).search


def test_report_by_is_refused_on_boxes(searching, trays, tmp_path):
    with pytest.raises(SettingError, match="--report-by"):
        tellapart.test(searching[0], report_by="split")
    with pytest.raises(SettingError, match="--report-by"):
        tellapart.train(trays, tmp_path, report_by="split")


def test_sealed_pictures_without_boxes_give_no_score(trays, tmp_path):
    kept = [line for line in trays.read_text().splitlines() if not line.endswith("test")]
    (tmp_path / "boxes.csv").write_text("\n".join([*kept, "11.png,,,,,,test", "12.png,,,,,,test"]))
    tellapart.train(tmp_path / "boxes.csv", tmp_path / "project", root=trays.parent, **QUICK)
    with pytest.raises(ProjectError, match="No sealed picture has a box"):
        tellapart.test(tmp_path / "project")


def test_one_picture_is_too_few(trays, tmp_path):
    (tmp_path / "boxes.csv").write_text("\n".join(trays.read_text().splitlines()[:4]))
    with pytest.raises(DataError, match="two unrelated training pictures"):
        tellapart.train(tmp_path / "boxes.csv", tmp_path / "project", root=trays.parent, size=112)


def test_tiny_cnn_finds_the_parts_on_trays_once_each(trays, new_trays, tmp_path):
    tellapart.train(trays, tmp_path, model="tiny-cnn", set={"epochs": 8})
    evaluation = tellapart.evaluate(tmp_path, new_trays)
    score = evaluation.score
    assert evaluation.search.exact
    assert score.recall >= 0.9
    assert (1 - score.precision) * sum(one.found for one in score.classes) <= score.pictures


def test_class_folders_with_no_target_search_at_their_crops_size(tmp_path):
    for number in range(12):
        for label, colour in (("red", (200 + number, 20, 20)), ("No_Target", (20, 20 + number * 9, 90))):
            (tmp_path / "crops" / label).mkdir(parents=True, exist_ok=True)
            crop = Image.effect_mandelbrot((24, 24), (number / 9 - 2, -1, 1, 1), 9).point(
                lambda level: level // 4
            )
            Image.composite(Image.new("RGB", crop.size), Image.new("RGB", crop.size, colour), crop).save(
                tmp_path / "crops" / label / f"{number}.png"
            )
    tellapart.train(tmp_path / "crops", tmp_path / "project", accept_at=0.6, **QUICK)
    picture = Image.new("RGB", (120, 96), (20, 60, 90))
    picture.paste((205, 20, 20), (48, 24, 72, 48))
    result = tellapart.search(tmp_path / "project", picture)
    assert [one.box_xyxy for one in result.pictures[0].found] == [pytest.approx((48, 24, 72, 48), abs=4)]
    assert result.classes == ("red",)
