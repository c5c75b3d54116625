import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shapes import SHAPES, SIZE, command, train

from tellapart.photos.walking import DEMO_MARKER

# The command on a computer without PyTorch, with few trays and a short tour. tests/touring makes a whole one.
BRIEF_TOUR = """
import sys
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "timm") else find(name, *rest)
from tellapart.cli import app
from tellapart.workflows import demonstrating, drawn
from tellapart.workflows.touring import casting, gathering, searching
drawn._TRAYS, drawn._TEST_TRAYS = 5, 1
gathering._portable = lambda *_: ({}, [])
casting._FOLLOWED, casting._MISTAKES = 1, 0
searching._WINDOWS, searching._STRIDES = (1,), (1,)

demo, made = demonstrating.demo, []
demonstrating.demo = lambda *given, **options: made.append(demo(*given, **options)) or made[0]
app([*sys.argv[1:], "--json"], standalone_mode=False)
demonstrating.demo = lambda *given, **options: made[0]
app(sys.argv[1:])
"""


def as_json(*arguments, **options):
    result = command(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_the_main_job_in_json(photos, new_photos, tmp_path):
    run = as_json("train", photos, "--out", "out", "--size", SIZE, "--catch", "circle=90%", cwd=tmp_path)
    low, high = run["validation"]["interval"]
    assert 0.5 < low < run["validation"]["balanced_accuracy"] <= high <= 1
    assert (run["skipped"], run["settings"]["catch"]) == ([], {"circle": 0.9})
    assert (tmp_path / run["model"]).is_file()

    answers = as_json("predict", "out", new_photos, cwd=tmp_path)["predictions"]
    assert len(answers) == 24
    assert {"path", "label", "probability", "status", "top", "other"} <= set(answers[0])
    for result in (
        as_json("test", "out", cwd=tmp_path),
        as_json("evaluate", "out", new_photos, cwd=tmp_path),
    ):
        assert result["interval"][0] < result["balanced_accuracy"] <= 1
        assert result["accuracy"] > 0.7


def test_the_terminal_gives_scores_and_the_remaining_mass(photos, new_photos, tmp_path):
    shown = command("train", photos, "--out", tmp_path, "--size", SIZE).stdout
    assert all(words in shown for words in (*SHAPES, "new day", "95% interval", "look alike", "accepts"))
    assert "1 other label" in command("predict", tmp_path, new_photos / "circle/0.png", "--top", 2).stdout
    assert "Sealed test of run 1" in command("test", tmp_path).stdout
    assert "recall" in command("evaluate", tmp_path, new_photos).stdout


def test_awkward_labels_stay_text_and_the_table_reads_back(new_photos, tmp_path):
    labels = dict(zip(SHAPES, ["=1+1", "[red]<b>é", "../x"], strict=True))
    source = shutil.copytree(new_photos, tmp_path / "set")
    rows = [f"{file.relative_to(source)},{labels[file.parent.name]}" for file in source.rglob("*.png")]
    (source / "labels.csv").write_text("\n".join(["path,label", *rows]), "utf-8")
    (source / "broken.png").write_text("no")
    shown = command("train", "set/labels.csv", "--out", "out", "--size", SIZE, cwd=tmp_path).stdout
    assert all(label in shown for label in labels.values())
    assert "[red]<b>" not in (tmp_path / "out/report.html").read_text("utf-8")

    assert "broken.png" in command("predict", "out", "set", "--csv", "answers.csv", cwd=tmp_path).stdout
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.DictReader(file))
    assert list(written[0])[:4] == ["path", "label", "probability", "status"]
    assert {row["label"] for row in written} == {"'=1+1", "[red]<b>é", "../x", ""}
    assert [bool(row["reason"]) for row in written] == [row["status"] == "unreadable" for row in written]
    again = as_json("train", "answers.csv", "--out", "again", "--size", SIZE, cwd=tmp_path)
    assert (set(again["classes"]), again["counts"]["training"]) == (set(labels.values()), 24)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train missing --out out", "There is no folder"),
        ("train empty --out out", "empty"),
        ("train one --out out", "only one class"),
        ("train one --out one", "something other than a project"),
        ("train one --out out --catch circle", "such as cracked=0.95"),
        ("train one --out out --region top", "left,top,right,bottom"),
        ("predict missing one", "no project or model file"),
        ("predict PROJECT missing", "no file or folder"),
        ("predict PROJECT one --top 0", "1 or more"),
        ("predict PROJECT --csv one/circle/0.png one/circle/1.png", "Will not write"),
        ("audit one --html one/circle/0.png", "Will not write"),
        ("predict PROJECT one --csv report.html", "Will not write"),
        (f"predict PROJECT one --csv {'x' * 300}", "xxx"),
        ("test empty", "not a project"),
        ("demo --out one", "something other than the demo"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(trained, new_photos, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    shutil.copytree(new_photos / "circle", tmp_path / "one/circle")

    def everything():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = everything()
    result = command(*(trained[0] if word == "PROJECT" else word for word in arguments.split()), cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
    assert message in result.stderr
    assert everything() == before


def test_control_codes_in_a_file_name_do_not_reach_the_terminal(new_photos, tmp_path):
    table = tmp_path / "labels.csv"
    rows = [f"{file},{file.parent.name}" for file in new_photos.rglob("*.png")]
    table.write_text("\n".join(["path,label", *rows, "gone\x1b[2J.png,circle"]))
    result = command("train", table, "--out", tmp_path / "out", "--size", SIZE)
    assert "Row 26" in result.stdout
    assert "\x1b" not in result.stdout


def test_two_runs_into_one_project_take_turns(photos, tmp_path):
    arguments = [
        sys.executable,
        "-m",
        "tellapart",
        "train",
        photos,
        "--out",
        tmp_path,
        "--size",
        str(SIZE),
        "--json",
    ]
    both = [subprocess.Popen(arguments, stdout=subprocess.PIPE) for _ in range(2)]
    assert {json.loads(process.communicate()[0])["number"] for process in both} == {1, 2}
    assert train(photos, tmp_path).number == 3


def test_help_loads_no_heavy_library():
    program = "import sys, tellapart.cli; print({'numpy', 'PIL', 'onnxruntime', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
    assert "--test-fraction" in command("train", "--help").stdout


def brief_demo(*arguments, cwd):
    """One demo, as JSON and as text."""
    result = subprocess.run(
        [sys.executable, "-c", BRIEF_TOUR, "demo", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
    )
    assert result.returncode == 0, result.stderr
    answer, end = json.JSONDecoder().raw_decode(result.stdout)
    return answer, result.stdout[end:]


def test_the_demo_trains_predicts_and_finds_what_it_planted(tmp_path):
    demo, text = brief_demo(cwd=tmp_path)
    *parts, stray = demo["predictions"]
    assert demo["validation"]["balanced_accuracy"] > 0.9
    assert all(Path(part["path"]).stem[2:] == part["label"] for part in parts)
    assert stray["status"] == "unfamiliar"
    assert (tmp_path / demo["tour"]["page"]).stat().st_size == demo["tour"]["page_bytes"]
    assert '".[torch]"' in demo["tour"]["notes"][0]

    findings = as_json("audit", "tellapart-demo/parts", "--html", "audit.html", cwd=tmp_path)["findings"]
    found = {(finding["kind"], Path(path).stem) for finding in findings for path in finding["paths"]}
    assert {
        ("duplicate", "planted-copy"),
        ("suspect_label", "planted-wrong-label"),
        ("off_topic", "planted-stray"),
    } <= found
    assert "planted-copy" in (tmp_path / "decisions.csv").read_text("utf-8")
    assert "Try next" in text


def test_the_demo_runs_on_the_users_own_photos(new_photos, tmp_path, monkeypatch):
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path / "cache"))  # Other tours must not get its few trays.
    (tmp_path / "tellapart-demo").mkdir()
    (tmp_path / "tellapart-demo" / DEMO_MARKER).touch()  # As an earlier demo leaves it.
    (tmp_path / "tellapart-demo/tour.html").touch()
    demo, text = brief_demo("--photos", new_photos, cwd=tmp_path)
    assert "The page holds your photos" in text
    assert demo["classes"] == list(SHAPES)
    assert all(Path(photo).is_relative_to(new_photos) for photo in demo["tour"]["photos"])


def test_a_score_on_one_class_is_called_recall_and_absent_classes_are_named(trained, new_photos, tmp_path):
    shutil.copytree(new_photos / "circle", tmp_path / "circle")
    assert "Recall of 'circle'" in command("evaluate", trained[0], tmp_path).stdout
    shutil.copytree(new_photos / "square", tmp_path / "square")
    assert "No photo has 'triangle'" in command("evaluate", trained[0], tmp_path).stdout
