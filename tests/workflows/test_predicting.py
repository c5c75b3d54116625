import io
import json
import shutil

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from PIL import Image
from shapes import SHAPES, SIZE
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tellapart
from tellapart.errors import DataError, ModelError
from tellapart.photos.drawing import draw_part, new_batch


@pytest.fixture(scope="module")
def model(trained):
    return tellapart.load(trained[0])


def test_plain_onnx_runtime_gives_the_same_answers(model, new_photos):
    session = onnxruntime.InferenceSession(model.path)
    metadata = session.get_modelmeta().custom_metadata_map
    for prediction in model.predict(new_photos):
        probabilities, status = session.run(None, {"image": np.asarray(Image.open(prediction.path))})
        assert probabilities == pytest.approx(list(prediction.probabilities.values()), abs=1e-4)
        assert json.loads(metadata["classes"])[probabilities.argmax()] == prediction.label
        assert json.loads(metadata["statuses"])[status] == prediction.status


def test_the_file_is_valid_has_its_named_tensors_and_holds_no_path(model, photos):
    onnx.checker.check_model(model.path, full_check=True)
    tensors = {name for node in onnx.load(model.path).graph.node for name in node.output}
    assert {"framed", "feature_map", "features", "logits"} <= tensors
    assert photos.name.encode() not in model.path.read_bytes()


def test_paths_images_and_arrays_agree(model, new_photos):
    path = new_photos / "square/0.png"
    image = Image.open(path)
    array = np.asarray(Image.open(path))
    forms = [
        path,
        str(path),
        image,
        array,
        [image, image],
        np.stack([array] * 2),
        iter([path]),
        pd.Series([str(path)]),
    ]
    answers = [prediction.probabilities for form in forms for prediction in model.predict(form)]
    assert answers == [answers[0]] * 10


def test_evaluate_gives_the_answers_that_predict_gives(model, new_photos):
    evaluation = tellapart.evaluate(model.path, new_photos)
    for scored, predicted in zip(evaluation.predictions, model.predict(new_photos), strict=True):
        assert scored.probabilities == pytest.approx(predicted.probabilities, abs=1e-5)
        assert scored.status == predicted.status
        assert scored.top[scored.truth[0].rank - 1].label == scored.truth[0].label


def test_the_top_labels_are_not_renormalised(model, new_photos):
    predictions = model.predict(new_photos, top=2)
    for prediction in predictions:
        assert [ranked.probability for ranked in prediction.top] == sorted(prediction.probabilities.values())[
            :0:-1
        ]
        assert prediction.other.labels == 1
        assert prediction.other.probability == pytest.approx(min(prediction.probabilities.values()), abs=2e-6)
    assert list(pd.DataFrame(predictions.rows()))[:6] == [
        "path",
        "label",
        "probability",
        "status",
        "label_2",
        "probability_2",
    ]


def test_photos_of_something_else_are_unfamiliar(model, new_photos):
    random = np.random.default_rng(0)
    others = [draw_part("good", new_batch(random), random) for _ in range(5)]
    assert {p.status for p in model.predict(others)} == {"unfamiliar"}
    assert np.mean([p.status == "unfamiliar" for p in model.predict(new_photos)]) < 0.15


def test_an_unreadable_photo_gets_a_row_with_its_reason(model, new_photos, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a photo")
    bad, good = model.predict([tmp_path / "bad.jpg", new_photos / "circle/0.png"])
    assert (bad.status, bad.label, bad.probability, good.label) == ("unreadable", None, None, "circle")
    assert "not a picture" in bad.reason


@pytest.mark.parametrize("given", [5, None, b"bytes", np.zeros((3, 20, 20)), "no-such-folder"])
def test_what_is_not_a_photo_is_refused(model, given):
    with pytest.raises(DataError):
        model.predict(given)


def test_a_cut_off_photo_in_memory_is_refused(model, new_photos):
    with pytest.raises(DataError):
        model.predict(Image.open(io.BytesIO((new_photos / "circle/0.png").read_bytes()[:900])))


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"format_version": "99"}, "newer tellapart"),
        ({"classes": '["a"'}, "damaged"),
        ({"classes": '["a"]'}, "do not match"),
        (None, "did not write"),
    ],
)
def test_a_bad_model_file_says_which_kind_of_bad(model, tmp_path, metadata, message):
    proto = onnx.load(model.path)
    onnx.helper.set_model_props(
        proto, {p.key: p.value for p in proto.metadata_props} | metadata if metadata else {}
    )
    onnx.save(proto, tmp_path / "model.onnx")
    with pytest.raises(ModelError, match=message):
        tellapart.load(tmp_path)


def test_a_cut_off_or_missing_model_is_named(model, tmp_path):
    with pytest.raises(ModelError, match=r"holds no model\.onnx"):
        tellapart.load(tmp_path)
    with shutil.copy(model.path, tmp_path / "cut.onnx").open("r+b") as file:
        file.truncate(1_000_000)
    with pytest.raises(ModelError, match="cut off"):
        tellapart.load(tmp_path / "cut.onnx")
    with pytest.raises(ModelError, match="is not a model file"):
        tellapart.load(__file__)


def test_the_estimator_works_in_a_pipeline_and_cross_validation(photos, new_photos):
    files = sorted(photos.rglob("*.png"))
    labels = [SHAPES.index(file.parent.name) * 10 for file in files]
    assert cross_val_score(tellapart.PhotoClassifier(size=SIZE), files, labels, cv=3).min() > 0.8

    opened = FunctionTransformer(lambda paths: [Image.open(path) for path in paths])
    pipeline = clone(make_pipeline(opened, tellapart.PhotoClassifier(size=SIZE))).fit(files[::3], labels[::3])
    new = sorted((new_photos / "triangle").iterdir())
    assert pipeline.classes_.tolist() == [0, 10, 20]
    assert (pipeline.predict(new) == 20).mean() > 0.7
    assert pipeline.predict_proba(new).sum(1) == pytest.approx(1)
