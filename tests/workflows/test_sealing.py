import shutil

import pytest
from PIL import Image
from shapes import SHAPES, draw_set, located, stored, train

import tellapart
from tellapart.errors import DataError, ProjectError


@pytest.fixture
def project(trained, tmp_path):
    return shutil.copytree(trained[0], tmp_path / "project")


def relabel(file, prefix="was-"):
    other = SHAPES[SHAPES.index(file.parent.name) - 1]
    file.rename(file.parent.with_name(other) / f"{prefix}{file.parent.name}-{file.name}")


def test_about_a_fifth_of_each_class_is_sealed_and_not_shown(trained):
    project, run = trained
    assert all(6 <= count.test <= 10 for count in run.class_counts)
    assert run.test is None
    page = (project / "report.html").read_text("utf-8")
    assert not [locator for locator in located(project, "test") if f"/{locator}" in page]


def test_the_first_opening_is_recorded_and_repeated_and_later_runs_are_second_looks(photos, project):
    first = tellapart.test(project)
    assert (first.run, first.look, first.score.photos) == (1, 1, len(located(project, "test")))
    assert tellapart.test(project) == first
    assert "Sealed test of run 1" in (project / "report.html").read_text("utf-8")

    assert train(photos, project, accept_at=0.8).test is None
    assert tellapart.test(project).look == 2
    assert "second look" in (project / "report.html").read_text("utf-8")


def test_the_test_score_is_that_of_the_model_file(photos, project):
    sealed = located(project, "test")
    answers = tellapart.predict(project, [photos / locator for locator in sealed])
    opening = tellapart.test(project, report_by="folder")
    assert opening.accuracy == pytest.approx(
        sum(at.startswith(p.label) for at, p in zip(sealed, answers, strict=True)) / len(sealed)
    )
    assert opening.score.acceptance.accepted == pytest.approx(
        sum(p.status == "accepted" for p in answers) / len(sealed)
    )
    assert [part.score for part in opening.score.slices] == pytest.approx(
        [c.recall for c in opening.score.classes]
    )


def test_the_labels_of_sealed_photos_change_nothing_in_the_model(source, project):
    before = (project / "model.onnx").read_bytes()
    for locator in located(project, "test"):
        relabel(source / locator)
    train(source, project)
    assert (project / "model.onnx").read_bytes() == before
    assert tellapart.test(project).accuracy < 0.2


def test_adding_renaming_relabelling_and_editing_never_move_a_photo(source, project):
    before, (edited, copied, *_) = stored(project, "side"), located(project, "test")
    Image.open(source / copied).resize((90, 77)).save(source / "circle/resized.jpg", quality=95)
    Image.open(source / edited).rotate(40).save(source / edited)
    for file in sorted(source.rglob("1?.png")):
        if file != source / edited:
            relabel(file)
    run = train(draw_set(source, 15, seed=10, prefix="new"), project, seed=3)

    after = stored(project, "side")
    assert [content for content in before if after.get(content, before[content]) != before[content]] == []
    assert {edited, "circle/resized.jpg"} <= set(located(project, "test"))
    assert 0 < sum("new" in locator for locator in located(project, "test")) < 20
    assert run.counts.found == run.counts.training + run.counts.test + run.counts.left_out


def test_a_photo_that_was_trained_on_is_never_sealed_later(source, tmp_path):
    assert train(source, tmp_path / "out", test_fraction=0).counts.test == 0
    assert train(source, tmp_path / "out", test_fraction=0.3).counts.test == 0
    with pytest.raises(ProjectError, match="no sealed test photos"):
        tellapart.test(tmp_path / "out")


def test_a_new_photo_follows_its_group_and_one_that_links_both_sides_is_left_out(source, project, tmp_path):
    draw_set(source, 2, seed=11, shapes=["circle"], prefix="new")
    (test, other_test, *_), training = located(project, "test"), located(project, "train")[0]
    shutil.copy(source / other_test, source / "circle/bridge.png")
    Image.open(source / other_test).save(source / "circle/bridge.png", compress_level=1)
    groups = {test: "a", "circle/new0.png": "a", training: "b", "circle/bridge.png": "b"}
    rows = [(file.relative_to(source).as_posix(), file.parent.name) for file in sorted(source.rglob("*.png"))]
    (source / "labels.csv").write_text(
        "path,label,group\n" + "".join(f"{at},{label},{groups.get(at, '')}\n" for at, label in rows)
    )
    train(source / "labels.csv", project)
    assert {"circle/new0.png", test, other_test} <= set(located(project, "test"))
    assert located(project, "left_out") == ["circle/bridge.png"]


def test_the_sources_own_test_side_is_the_seal_less_its_leaks(photos, new_photos, tmp_path):
    source = tmp_path / "set"
    shutil.copytree(photos, source / "train")
    shutil.copytree(new_photos, source / "test")
    shutil.copy(photos / "circle/0.png", source / "test/circle/same.png")
    Image.open(photos / "circle/1.png").save(source / "test/circle/resaved.jpg", quality=95)
    for number in (1, 2):
        run = train(source, tmp_path / "out")
        assert (run.number, run.counts.training, run.counts.test, run.counts.left_out) == (number, 120, 24, 2)
    assert sum(finding.kind == "leak" for finding in run.findings) == 2

    for file in sorted((source / "test").rglob("*.png")):
        relabel(file)
    (source / "test/circle").rename(source / "test/unheard-of")
    relabelled = train(source, tmp_path / "fresh")
    assert (tmp_path / "fresh/model.onnx").read_bytes() == (tmp_path / "out/model.onnx").read_bytes()
    assert not [
        f
        for f in relabelled.findings
        if f.kind != "leak" and any("test" in p.removeprefix(str(source)) for p in f.paths)
    ]


def test_a_final_run_learns_from_everything_and_inherits_its_scores(photos, trained, project):
    opening = tellapart.test(project)
    final = tellapart.train(photos, project, final=True)
    assert (final.number, final.inherited_from, final.counts.training, final.counts.test) == (2, 1, 120, 0)
    assert (final.validation, final.recipe, final.test) == (trained[1].validation, trained[1].recipe, opening)
    assert (project / "model.onnx").read_bytes() != (trained[0] / "model.onnx").read_bytes()
    assert tellapart.test(project) == opening
    assert "inherited from run 1" in (project / "report.html").read_text("utf-8")
    with pytest.raises(DataError, match="trained on them"):
        tellapart.evaluate(project, photos)
    assert train(photos, project).counts.test == trained[1].counts.test


def test_a_final_run_with_no_run_before_it_records_the_one_it_inherits_from(photos, tmp_path):
    final = train(photos, tmp_path, final=True)
    assert (final.number, final.inherited_from, tellapart.test(tmp_path).run) == (2, 1, 1)


def test_evaluate_leaves_out_trained_photos_and_names_unknown_labels(photos, new_photos, project, tmp_path):
    source = shutil.copytree(new_photos, tmp_path / "set")
    same, resaved = located(project, "train")[:2]
    shutil.copy(photos / same, source / "circle/same.png")
    Image.open(photos / resaved).save(source / "circle/resaved.jpg", quality=95)
    (source / "square").rename(source / "SQUARE")
    (source / "triangle").rename(source / "cat")
    evaluation = tellapart.evaluate(project, source)
    assert (evaluation.trained_on, evaluation.unknown_labels, evaluation.look) == (2, {"cat": 8}, None)
    assert [(c.label, c.photos) for c in evaluation.score.classes] == [("circle", 8), ("square", 8)]


def test_evaluating_sealed_photos_counts_as_a_look(photos, project):
    evaluation = tellapart.evaluate(project, photos)
    assert (evaluation.look, evaluation.score.photos) == (1, len(located(project, "test")))
    train(photos, project)
    assert tellapart.test(project).look == 2


def test_evaluating_sealed_photos_that_left_the_source_is_still_a_look(source, project, tmp_path):
    tellapart.test(project)
    for locator in located(project, "test"):
        (tmp_path / "aside" / locator).parent.mkdir(parents=True, exist_ok=True)
        (source / locator).rename(tmp_path / "aside" / locator)
    assert train(source, project).earlier_looks == 1
    assert tellapart.evaluate(project, tmp_path / "aside").look == 2


def converted(source, target):
    """Every photo as a JPEG under another name. Returns the old locator of each new one."""
    was = {}
    for number, file in enumerate(sorted(source.rglob("*.png"), reverse=True)):
        was[locator := f"{file.parent.name}/x{number}.jpg"] = file.relative_to(source).as_posix()
        (target / locator).parent.mkdir(parents=True, exist_ok=True)
        Image.open(file).save(target / locator, quality=95)
    return was


def test_converting_and_renaming_every_photo_moves_none(photos, project, tmp_path):
    sealed, was = located(project, "test"), converted(photos, tmp_path / "jpegs")
    train(tmp_path / "jpegs", project)
    assert sorted(was[locator] for locator in located(project, "test")) == sealed


def test_evaluate_knows_copies_without_the_photos_or_the_cache(source, tmp_path, monkeypatch):
    train(source, tmp_path / "out", test_fraction=0)
    converted(source, tmp_path / "jpegs")
    shutil.rmtree(source)
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path / "cold"))
    with pytest.raises(DataError, match="trained on them"):
        tellapart.evaluate(tmp_path / "out", tmp_path / "jpegs")


def test_groups_are_remembered_so_that_new_photos_follow_them(source, tmp_path):
    train(source, tmp_path / "out", group_by=r"(\w+/)\d*(\d)\.png")
    new = draw_set(tmp_path / "new", 10, seed=13, prefix="7")
    assert any("your groups" in note for note in tellapart.evaluate(tmp_path / "out", new).notes)

    run = train(shutil.copytree(new, source, dirs_exist_ok=True), tmp_path / "out")
    sides = stored(tmp_path / "out", "side", "locator")
    assert run.counts.test == 30
    assert len({(locator.split("/")[0], locator[-5], side) for locator, side in sides.items()}) == 30
    assert train(source, tmp_path / "out", group_by="none").settings.group_by == ()


def test_one_class_alone_is_never_the_test_set(source, tmp_path):
    shutil.rmtree(source / "triangle")
    for file in sorted((source / "square").iterdir())[10:]:
        file.unlink()
    run = train(source, tmp_path / "out")
    assert run.counts.test == 0
    assert any("No test set" in note and "'square'" in note for note in run.notes)
