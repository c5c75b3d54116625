import csv
import shutil
from pathlib import Path

import pytest
from shapes import SIZE, command, located, stored, train

import tellapart
from tellapart.errors import DataError


@pytest.fixture
def source(photos, tmp_path):
    """With one triangle filed as a circle, and one file there twice."""
    source = shutil.copytree(photos, tmp_path / "set")
    (source / "triangle/0.png").rename(source / "circle/wrong.png")
    shutil.copy(source / "square/1.png", source / "square/twin.png")
    return source


def fill_in(table, decisions):
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"decision": decisions.get(row["path"], "")} for row in csv.DictReader(file)]
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def test_the_loop_from_a_finding_to_a_correction_that_stays(source, tmp_path):
    project = tmp_path / "project"
    suspect = next(f for f in train(source, project, test_fraction=0).findings if f.kind == "suspect_label")
    assert (Path(suspect.paths[0]).name, suspect.suggested_label) == ("wrong.png", "triangle")

    fill_in(project / "decisions.csv", {"circle/wrong.png": "Triangle", "square/twin.png": "exclude"})
    filled = (project / "decisions.csv").read_bytes()
    run = train(source, project, corrections=project / "decisions.csv")
    assert ([count.training for count in run.class_counts], run.counts.excluded) == ([40, 40, 40], 1)
    assert (project / "decisions.csv").read_bytes() == filled
    assert (source / "circle/wrong.png").exists()

    (source / "circle/wrong.png").rename(source / "circle/renamed.png")
    (source / "square/twin.png").unlink()
    assert [count.training for count in train(source, project).class_counts] == [40, 40, 40]
    assert stored(project, "labels", "locator")["circle/renamed.png"] == '["triangle"]'


def test_a_photo_that_the_user_keeps_is_not_asked_about_again(source, tmp_path):
    (tmp_path / "keep.csv").write_text("path,decision\ncircle/wrong.png,keep\n")
    run = train(source, tmp_path / "project", test_fraction=0, corrections=tmp_path / "keep.csv")
    assert not [f for f in run.findings if any("wrong.png" in path for path in f.paths)]


def test_one_bad_row_applies_nothing(source, tmp_path):
    train(source, tmp_path / "project", test_fraction=0)
    (tmp_path / "table.csv").write_text("path,decision\ncircle/wrong.png,triangle\ncircle/gone.png,exclude\n")
    with pytest.raises(DataError, match="Row 3"):
        train(source, tmp_path / "project", corrections=tmp_path / "table.csv")
    assert train(source, tmp_path / "project").class_counts[0].training == 41


def test_sealed_photos_are_spared_by_the_audit_and_by_decisions(photos, trained, tmp_path):
    project, source = (
        shutil.copytree(trained[0], tmp_path / "project"),
        shutil.copytree(photos, tmp_path / "set"),
    )
    sealed = next(locator for locator in located(project, "test") if locator.startswith("triangle"))
    (source / sealed).rename(source / "circle/sealed.png")

    def flagged(audit):
        return any("sealed.png" in path for finding in audit.findings for path in finding.paths)

    assert flagged(tellapart.audit(source, effort="quick"))
    assert not flagged(tellapart.audit(source, project=project, html=tmp_path / "audit.html"))
    assert "sealed.png" not in (tmp_path / "audit.html").read_text("utf-8")

    (tmp_path / "table.csv").write_text("path,decision\ncircle/sealed.png,exclude\n")
    run = tellapart.train(source, project, size=SIZE, corrections=tmp_path / "table.csv")
    assert run.counts.excluded == 0
    assert any("sealed test photos" in note for note in run.notes)


def test_an_audit_before_any_run_warns_that_decisions_will_not_reach_the_test(source, tmp_path):
    told = command("audit", source, "--effort", "quick", cwd=tmp_path).stdout
    assert "change it in the source" in told
    assert told.endswith("--out project --corrections decisions.csv\n")


def test_a_single_class_can_still_be_audited(source, tmp_path):
    (tmp_path / "one/square").mkdir(parents=True)
    for name in ("1.png", "2.png", "twin.png"):
        shutil.copy(source / "square" / name, tmp_path / "one/square")
    assert "duplicate" in {finding.kind for finding in tellapart.audit(tmp_path / "one").findings}


@pytest.mark.parametrize("given_sides", [False, True])
def test_decisions_made_before_the_first_run_do_not_shape_its_test(photos, new_photos, tmp_path, given_sides):
    source = tmp_path / "set"
    shutil.copytree(photos, source / "train" if given_sides else source)
    if given_sides:
        shutil.copytree(new_photos, source / "test")
    circles = sorted(file.relative_to(source).as_posix() for file in source.rglob("circle/*.png"))
    rows = [f"{locator},{('exclude', 'square', 'keep')[n % 3]}" for n, locator in enumerate(circles)]
    (tmp_path / "table.csv").write_text("\n".join(["path,decision", *rows]))
    train(source, tmp_path / "plain")
    run = train(source, tmp_path / "corrected", corrections=tmp_path / "table.csv")

    sealed = located(tmp_path / "plain", "test")
    plain, corrected = (stored(tmp_path / name, "labels", "locator") for name in ("plain", "corrected"))
    assert located(tmp_path / "corrected", "test") == sealed
    assert [corrected[locator] for locator in sealed] == [plain[locator] for locator in sealed]
    assert f"corrections relabelled {run.relabelled} photos" in (
        tmp_path / "corrected/report.html"
    ).read_text("utf-8")

    disputed = sum(locator in sealed for n, locator in enumerate(circles) if n % 3 < 2)
    assert tellapart.test(tmp_path / "corrected").uncorrected == disputed > 1
    assert f"corrections to {disputed} test photos" in (tmp_path / "corrected/report.html").read_text("utf-8")

    final = tellapart.train(source, tmp_path / "corrected", final=True)
    assert (final.counts.excluded, final.relabelled) == (len(circles[::3]), len(circles[1::3]))
    assert final.counts.found == final.counts.training + final.counts.excluded
