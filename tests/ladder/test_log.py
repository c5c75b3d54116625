import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from shapes import command, draw_set, train

import tellapart
from tellapart.errors import ProjectError, SettingError
from tellapart.learning.comparing import headline, paired_difference
from tellapart.records.logbook import Logbook

MODELS = ["colour-knn", "pixel-linear"]


@pytest.fixture(scope="module")
def compared(photos, trained, tmp_path_factory):
    project = shutil.copytree(trained[0], tmp_path_factory.mktemp("compared") / "project")
    return project, tellapart.compare(project, model=[*MODELS, "tiny-cnn"])


def test_compare_ranks_the_ladder_and_keeps_the_model(compared, trained):
    project, comparison = compared
    verdicts = {standing.model: standing.verdict for standing in comparison.standings}
    assert verdicts == {
        "dinov2": "best",
        "colour-knn": "worse",
        "pixel-linear": "worse",
        "tiny-cnn": verdicts["tiny-cnn"],
    }
    by_model = {standing.model: standing for standing in comparison.standings}
    assert by_model["colour-knn"].difference.value == pytest.approx(
        by_model["colour-knn"].score - by_model["dinov2"].score
    )
    assert (
        by_model["tiny-cnn"].difference.photos == by_model["tiny-cnn"].photos < by_model["dinov2"].photos / 3
    )
    assert (project / "model.onnx").read_bytes() == (trained[0] / "model.onnx").read_bytes()
    assert not any(run.test or run.earlier_looks for run in tellapart.runs(project).runs)


def test_the_report_gains_the_table_the_curves_and_the_templates(compared, show):
    page = show((compared[0] / "report.html").read_text("utf-8"))
    assert page.locator("#models tbody tr").count() == 4
    assert page.locator("#models .legend").all_inner_texts() == ["L1\nL2", "Training photos\nHeld-out photos"]
    assert page.locator("#models .templates img").count() == 3


def test_comparing_again_trains_nothing_and_splits_show_a_spread(trained, tmp_path):
    project = shutil.copytree(trained[0], tmp_path / "project")
    tellapart.compare(project, model=MODELS)
    result = json.loads(command("compare", project, "--model", "colour-knn", "--splits", 4, "--json").stdout)
    assert len(tellapart.runs(project).runs) == 3
    for standing in result["standings"]:
        assert len(standing["splits"]) == 4
        assert np.mean(standing["splits"]) == pytest.approx(standing["score"], abs=0.15)
    assert len(set(result["standings"][-1]["splits"])) > 1


def test_a_network_run_again_gives_the_same_numbers(compared, tmp_path):
    project = shutil.copytree(compared[0], tmp_path / "project")
    logbook = tellapart.runs(project, again=4)
    assert logbook.repeat.same
    assert (logbook.chosen, logbook.runs[4].training) == (1, logbook.runs[3].training)


def test_a_run_with_other_groups_or_the_same_name_is_no_rival(photos, tmp_path):
    options = {"model": "pixel-knn", "size": 8, "test_fraction": 0}
    loose = train(photos, tmp_path, **options)
    train(photos, tmp_path, **options | {"model": "colour-knn"}, group_by=r"(\d)\.png", effort="quick")
    train(photos, tmp_path, **options | {"model": "colour-knn"})
    final = train(photos, tmp_path, size=None, final=True)
    assert loose.fingerprint == tellapart.runs(tmp_path).runs[2].fingerprint
    with pytest.raises(SettingError, match="give fewer"):
        tellapart.compare(tmp_path, model="pixel-linear", splits=20)
    comparison = tellapart.compare(tmp_path, model="pixel-linear")
    assert sorted(standing.run for standing in comparison.standings) == [3, 5]
    assert comparison.chosen == final.inherited_from == 3


def test_the_log_gives_a_search_its_own_score(trained):
    score = SimpleNamespace(ap50=0.25, interval=(0.1, 0.4))
    run = replace(trained[1], search=SimpleNamespace(validation=score, training_pictures=12))
    (row,) = Logbook(runs=(run,), chosen=1).rows()
    assert (row["score"], row["interval"], row["photos"]) == (0.25, (0.1, 0.4), 12)


def test_a_run_is_repeated_on_the_photos_that_it_had(photos, tmp_path, monkeypatch):
    source, project = shutil.copytree(photos, tmp_path / "set"), tmp_path / "project"
    first, final = train(source, project), train(source, project, final=True)
    shipped = (project / "model.onnx").read_bytes()
    draw_set(source, 3, seed=9, prefix="later")
    train(source.rename(tmp_path / "moved"), project)
    logbook = tellapart.runs(project, again=1)
    assert (logbook.repeat.same, logbook.chosen) == (True, 3)
    assert (logbook.runs[3].fingerprint, logbook.runs[3].counts) == (first.fingerprint, first.counts)
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path / "empty"))  # So the photos have to be found.
    assert tellapart.runs(project, again=final.number).runs[-1].fingerprint == final.fingerprint
    assert tellapart.runs(project, use=5).chosen == 5
    assert (project / "model.onnx").read_bytes() == shipped
    assert tellapart.runs(project, use=2).chosen == 2
    assert "*2" in command("runs", project).stdout
    with pytest.raises(ProjectError, match="give one from 1 to 5"):
        tellapart.runs(project, use=6)


@pytest.mark.parametrize(("groups", "group_size"), [(30, 1), (12, 5), (60, 5)])
def test_equal_models_tie_and_a_real_gap_shows(groups, group_size):
    random = np.random.default_rng(0)
    group_of = np.arange(groups).repeat(group_size)
    truth = np.eye(2, dtype=bool)[group_of % 2]

    def model(skill):
        luck = random.normal(size=(groups, 2))[group_of] + random.normal(size=truth.shape)
        return headline(skill * truth + luck, truth, "classes")

    assert np.mean([paired_difference(model(2), model(2), group_of).is_tie for _ in range(100)]) >= 0.95
    assert paired_difference(model(9), model(0), group_of).interval[0] > 0


def test_a_sealed_photo_that_is_edited_after_a_repeat_stays_sealed(tmp_path, monkeypatch):
    monkeypatch.setattr("tellapart.models.recipes.MOST_PHOTOS_SURVEYED", 1)  # Quicker, with no network.
    source, project = draw_set(tmp_path / "set", 30, seed=1), tmp_path / "project"
    options = {"model": "pixel-linear", "size": 8}
    train(source, project, **options)
    before = train(draw_set(source, 15, seed=2, prefix="later"), project, **options)
    tellapart.runs(project, again=1)
    for locator in located(project, "test", before.number):
        Image.open(source / locator).crop((20, 10, 100, 90)).rotate(20).save(source / locator)
    after = train(source, project, **options)
    assert located(project, "test", before.number) <= located(project, "test", after.number)


def test_a_final_run_keeps_the_test_of_a_model_that_was_written_as_other_bytes(trained, photos, tmp_path):
    project = shutil.copytree(trained[0], tmp_path / "project")
    opening = tellapart.test(project)
    with closing(sqlite3.connect(project / "project.db")) as database, database:
        database.execute("UPDATE runs SET model_sha256 = 'from an earlier release'")
    assert train(photos, project, final=True).test == opening


def located(project, side, run):
    with closing(sqlite3.connect(project / "project.db")) as database:
        query = "SELECT locator FROM samples WHERE side = ? AND run = ?"
        return {locator for (locator,) in database.execute(query, (side, run))}
