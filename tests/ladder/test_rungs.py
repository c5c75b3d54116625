import json
import shutil
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from shapes import command, draw, draw_set, stored, train

import tellapart
from tellapart.errors import SettingError, TellapartError
from tellapart.models import recipes
from tellapart.project.folder import open_project
from tellapart.records.progress import no_progress

RUNGS = {
    "colour-knn": {"model": "colour-knn", "size": None},
    "pixel-knn": {"model": "pixel-knn", "size": None},
    "pixel-linear": {"model": "pixel-linear", "size": None},
    "tiny-cnn": {"model": "tiny-cnn", "size": None, "set": {"epochs": 3}},
    "cnn": {"model": "cnn", "size": 32, "set": {"epochs": 2, "width": 0.5}},
    "mobilenet": {"model": "mobilenet", "size": 96},
    "timm": {"model": "timm/resnet18.a1_in1k", "size": 64},
    "finetuned": {"model": "timm/resnet18.a1_in1k", "size": 32, "set": {"finetune": True, "epochs": 1}},
    "dinov2-knn": {"set": {"head": "knn"}},
}

WITHOUT_PYTORCH = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "timm") else find(name, *rest)
from tellapart.cli import main
from tellapart.models import recipes
recipes._SIDE_PX["standard"] = 70
main()
"""


@pytest.fixture(autouse=True)
def small_survey(monkeypatch):
    monkeypatch.setitem(recipes._SIDE_PX, "standard", 70)


@pytest.mark.parametrize("name", RUNGS)
def test_a_rung_has_the_same_split_and_one_file_that_the_log_can_write_again(name, photos, trained, tmp_path):
    run = train(photos, tmp_path, **RUNGS[name])
    for column in ("side", "held_group", "fold"):
        assert stored(tmp_path, column) == stored(trained[0], column)
    assert (run.fingerprint, run.findings) == (trained[1].fingerprint, trained[1].findings)

    with open_project(tmp_path, no_progress) as project:
        samples, answers = project.database.samples(1), project.database.answers(1, "test")
    files = [samples[position].sample.file for position in answers.positions]
    predictions = tellapart.load(tmp_path).predict(files)
    plain = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for file, prediction, logits in zip(files, predictions, answers.logits, strict=True):
        probabilities = plain.run(["probabilities"], {"image": np.asarray(Image.open(file))})[0]
        assert list(prediction.probabilities.values()) == pytest.approx(probabilities, abs=1e-3)
        assert np.exp(logits) / np.exp(logits).sum() == pytest.approx(probabilities, abs=1e-3)
    assert (
        tellapart.evaluate(tmp_path, photos).balanced_accuracy == tellapart.test(tmp_path).balanced_accuracy
    )

    written = (tmp_path / "model.onnx").read_bytes()
    (tmp_path / "model.onnx").unlink()
    assert tellapart.runs(tmp_path, use=1).chosen == 1
    assert (tmp_path / "model.onnx").read_bytes() == written


@pytest.mark.parametrize("name", ["pixel-knn", "pixel-linear", "tiny-cnn"])
def test_tags_and_final_runs(name, tmp_path):
    random, rows = np.random.default_rng(0), ["path,circle,square"]
    for number in range(60):
        has = [number % 2, number // 2 % 2]
        draw([s for s, yes in zip(("circle", "square"), has, strict=True) if yes], random).save(
            tmp_path / f"{number}.png"
        )
        rows.append(f"{number}.png,{has[0]},{has[1]}")
    (tmp_path / "tags.csv").write_text("\n".join(rows))
    first = train(tmp_path / "tags.csv", tmp_path / "project", **RUNGS[name])
    final = tellapart.train(tmp_path / "tags.csv", tmp_path / "project", final=True)
    assert (first.task, final.inherited_from, final.settings, final.counts.training) == (
        "tags",
        1,
        first.settings,
        60,
    )
    assert list(tellapart.predict(tmp_path / "project", tmp_path / "3.png")[0].probabilities) == [
        "circle",
        "square",
    ]


def test_colours_are_the_shares_of_mostly_blue_and_mostly_green_pixels(tmp_path):
    random = np.random.default_rng(0)
    for label, channel in (("sea", 2), ("field", 1)):
        (tmp_path / "set" / label).mkdir(parents=True)
        for number in range(12):
            pixels = random.integers(0, 150, (8, 8, 3), dtype=np.uint8)
            pixels[: random.integers(4, 8), :, channel] += 100
            Image.fromarray(pixels).resize((64, 64), 0).save(tmp_path / "set" / label / f"{number}.png")
    run = tellapart.train(tmp_path / "set", tmp_path / "project", model="Color_KNN")
    assert run.validation.balanced_accuracy == 1
    plain = [np.full((5, 9, 3), colour, np.uint8) for colour in ((10, 20, 30), (10, 30, 20))]
    assert [p.label for p in tellapart.predict(tmp_path / "project", plain)] == ["sea", "field"]


def test_choosing_k_does_not_lift_shuffled_labels_above_chance(photos, tmp_path):
    files, scores = sorted(photos.glob("*/*.png")), []
    for seed in range(4):
        labels = np.random.default_rng(seed).permutation(len(files)) % 2
        table = tmp_path / "labels.csv"
        table.write_text(
            "path,label\n" + "".join(f"{f},{'ab'[y]}\n" for f, y in zip(files, labels, strict=True))
        )
        run = tellapart.train(table, tmp_path / str(seed), model="pixel-knn", test_fraction=0)
        assert len(run.trials) == 26
        scores.append((run.validation.value, max(trial.score for trial in run.trials)))
    claimed, peak = np.mean(scores, axis=0)
    assert claimed < min(0.55, peak - 0.02)


def test_a_large_set_needs_no_pretrained_network(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "MOST_PHOTOS_SURVEYED", 100)
    monkeypatch.setenv("TELLAPART_WEIGHTS", str(tmp_path / "none"))
    shutil.copytree(photos, tmp_path / "set")
    Image.open(photos / "circle/0.png").save(tmp_path / "set/circle/copy.jpg", quality=90)
    run = tellapart.train(tmp_path / "set", tmp_path / "project", model="pixel-linear")
    assert [rule.rule for rule in run.group_rules if rule.rule != "copies"] == []
    assert "duplicate" in {finding.kind for finding in run.findings}
    assert any("known groups alone" in note for note in run.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "pixel-kn"}, "one of colour-knn, .*timm/<name>, dinov2. Did you mean pixel-knn"),
        ({"model": "pixel-knn", "set": {"kk": 3}}, "no setting 'kk': it takes k and metric"),
        ({"model": "pixel-knn", "set": {"k": 4}}, "give one of 1, 3, 5"),
        ({"model": "cnn", "set": {"epochs": "1.5"}}, "a whole number from 1"),
        ({"model": "cnn", "set": {"learning_rate": "nan"}}, "a number from"),
        ({"set": {"k": 3}}, "add --set head=knn"),
        ({"model": "timm/resnet18", "set": {"epochs": 3}}, "add --set finetune=true"),
        ({"model": "pixel-knn", "size": 1}, "give 2 to"),
        ({"device": "tpu"}, "one of auto, cpu"),
    ],
)
def test_a_bad_choice_lists_the_good_ones_and_leaves_nothing(options, message, photos, tmp_path):
    with pytest.raises(SettingError, match=message):
        tellapart.train(photos, tmp_path / "project", **options)
    assert not (tmp_path / "project").exists()


def test_examples_that_cannot_be_kept_are_refused_before_they_are_read(photos, tmp_path, monkeypatch):
    monkeypatch.setattr("tellapart.models.learners.neighbours.MOST_LEARNED_BYTES", 10_000)
    stages = set()
    with pytest.raises(TellapartError, match="smaller --size"):
        train(photos, tmp_path, model="pixel-knn", progress=lambda stage, *_: stages.add(stage))
    assert "Fitting and scoring" not in stages


def test_a_network_that_blows_up_leaves_the_model_as_it_was(photos, trained, tmp_path):
    project = shutil.copytree(trained[0], tmp_path / "project")
    with pytest.raises(TellapartError, match="learning_rate"):
        tellapart.train(photos, project, model="tiny-cnn", set={"learning_rate": 1e6})
    assert (project / "model.onnx").read_bytes() == (trained[0] / "model.onnx").read_bytes()
    assert len(tellapart.runs(project).runs) == 1


def test_without_pytorch_the_other_rungs_run_and_its_models_predict(tmp_path):
    photos, project = draw_set(tmp_path / "set", 8, seed=3), tmp_path / "project"
    train(photos, project, **RUNGS["tiny-cnn"])

    def without(*arguments):
        return subprocess.run(
            [sys.executable, "-c", WITHOUT_PYTORCH, *map(str, arguments)], capture_output=True, text=True
        )

    assert len(json.loads(without("predict", project, photos, "--json").stdout)["predictions"]) == 24
    refused = without("train", photos, "--out", project, "--model", "cnn")
    assert (refused.returncode, '".[torch]"' in refused.stderr) == (1, True)
    comparison = json.loads(without("compare", project, "--json").stdout)
    assert {s["model"] for s in comparison["standings"]} == {
        "colour-knn",
        "pixel-knn",
        "pixel-linear",
        "tiny-cnn",
        "mobilenet",
        "dinov2",
    }
    assert '".[torch]"' in comparison["notes"][0]


def test_settings_as_people_type_them(photos, tmp_path):
    done = command(
        "train",
        photos,
        "--out",
        tmp_path,
        "--size",
        70,
        "--set",
        "Head=KNN, k=3",
        "--set",
        "metric = L1",
        "--json",
    )
    assert json.loads(done.stdout)["model_settings"] == {"head": "knn", "k": 3, "metric": "l1"}
