import numpy as np
import onnxruntime
import pytest
from shapes import SHAPES, command, draw, train

import tellapart


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("tagged"), np.random.default_rng(0)
    rows = ["path,circle,square,triangle,never,always"]
    for number, has in enumerate(random.random((160, 3)) < 0.4):
        draw([shape for shape, yes in zip(SHAPES, has, strict=True) if yes], random).save(
            folder / f"{number}.png"
        )
        rows.append(",".join([f"{number}.png", *map(str, has.astype(int)), "0", "1"]))
    (folder / "tags.csv").write_text("\n".join(rows))
    return folder, train(folder / "tags.csv", folder / "project", size=112)


def test_each_tag_is_learned_and_scored(tagged):
    folder, run = tagged
    assert (run.task, run.classes) == ("tags", SHAPES)
    assert run.validation.mean_average_precision > 0.85 > 0.5 > run.validation.baseline_mean_average_precision
    assert run.validation.calibration_error < 0.1
    assert tellapart.test(folder / "project").score.mean_average_precision > 0.85
    assert "average precision" in (folder / "project/report.html").read_text("utf-8")


def test_a_tag_on_no_photo_or_on_every_photo_is_named_and_left_out(tagged):
    notes = tagged[1].notes
    assert any("no examples" in note and "'never'" in note for note in notes)
    assert any("every photo" in note and "'always'" in note for note in notes)


def test_a_photo_may_have_several_tags_or_none_in_any_runtime(tagged):
    random, model = np.random.default_rng(1), tellapart.load(tagged[0] / "project")
    images = [draw([], random), draw(["circle", "triangle"], random)]
    predictions = model.predict(images)
    assert [p.label for p in predictions] == ["", "circle; triangle"]
    for image, prediction in zip(images, predictions, strict=True):
        probabilities, status = onnxruntime.InferenceSession(model.path).run(
            None, {"image": np.asarray(image)}
        )
        assert probabilities == pytest.approx(list(prediction.probabilities.values()), abs=1e-4)
        assert status in (2, int(prediction.probability < 0.9))


def test_the_table_of_predictions_has_a_column_a_tag_and_reads_back(tagged, tmp_path):
    folder = tagged[0]
    assert command("predict", folder / "project", folder, "--csv", tmp_path / "answers.csv").returncode == 0
    header = (tmp_path / "answers.csv").read_text("utf-8-sig").splitlines()[0]
    assert header.startswith(
        "path,label,probability,status,probability_circle,probability_square,probability_triangle"
    )
    (tmp_path / "alone.onnx").write_bytes((folder / "project/model.onnx").read_bytes())
    assert tellapart.evaluate(tmp_path / "alone.onnx", tmp_path / "answers.csv").accuracy == 1


def test_a_tags_threshold_moves_in_the_file_as_it_does_in_the_scores(tagged, tmp_path):
    run = train(tagged[0] / "tags.csv", tmp_path, size=42, catch={"square": 1})
    assert run.catches[0].lean > 0
    assert run.validation.tags[1].recall == 1
    scored = tellapart.evaluate(tmp_path, tagged[0] / "tags.csv").predictions
    for twin, prediction in zip(scored, tellapart.predict(tmp_path, [p.path for p in scored]), strict=True):
        assert prediction.probabilities == pytest.approx(twin.probabilities, abs=1e-5)
