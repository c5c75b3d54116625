"""The head on spots, from drawn plates to the model file."""

import numpy as np
import pytest
from PIL import Image
from plates import FLAWS, SIDE, plate
from shapes import train

import tellapart
from tellapart.explaining.heatmaps import Explainer
from tellapart.models import recipes
from tellapart.models.development import Development
from tellapart.models.head_storage import head_from_bytes
from tellapart.models.learners import spots
from tellapart.models.learners.ridge import RidgeLearner
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import feature_count, meaning_columns, spot_layout
from tellapart.project.folder import open_project
from tellapart.records.arrays import FeatureRows
from tellapart.records.progress import no_progress
from tellapart.records.runs import Settings


@pytest.fixture(scope="module")
def plates(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("plates"), np.random.default_rng(0)
    for flaw in FLAWS:
        (folder / flaw).mkdir()
        for number in range(20):
            Image.fromarray(plate(flaw, random)[0]).save(folder / flaw / f"{number}.png")
    return folder


@pytest.fixture(scope="module")
def inspector(plates, tmp_path_factory):
    project = tmp_path_factory.mktemp("inspector")
    return project, train(plates, project, size=SIDE, test_fraction=0)


@pytest.fixture(scope="module")
def unseen():
    random = np.random.default_rng(1)
    return [(flaw, *plate(flaw, random)) for flaw in FLAWS * 10]


def test_spots_find_a_flaw_that_pooled_features_miss(inspector, plates, unseen, tmp_path, monkeypatch):
    project, run = inspector
    monkeypatch.setattr(spots, "_FEWEST_PHOTOS", 1000)
    pooled = train(plates, tmp_path, size=SIDE, test_fraction=0)
    assert (run.reads_spots, pooled.reads_spots) == (True, False)
    assert run.validation.value > pooled.validation.value + 0.05
    answers = tellapart.predict(project, [pixels for _, pixels, _ in unseen])
    assert sum(answer.label == flaw for answer, (flaw, _, _) in zip(answers, unseen, strict=True)) >= 26
    assert "multiple-instance" in (project / "report.html").read_text("utf-8")


def test_the_file_gives_the_stored_heads_answers(inspector, unseen):
    project, run = inspector
    with open_project(project, no_progress) as opened:
        scorer = head_from_bytes(opened.database.head(1), run).scorer
    photos = [pixels for _, pixels, _ in unseen[:6]] + [np.zeros((9, 9, 3), np.uint8)]
    logits = scorer.scores(FeatureRows.of(np.array(list(map(Extractor(run.recipe).features, photos)))))
    expected = np.exp(logits - logits.max(1, keepdims=True))
    answers = tellapart.predict(project, photos)
    assert [answer.probability for answer in answers] == pytest.approx(1 / expected.sum(1), abs=1e-4)


def test_the_heatmap_peaks_on_the_flaw(inspector, unseen):
    explainer, distances = Explainer(tellapart.load(inspector[0])), []
    for flaw, pixels, place in unseen[:15]:
        if flaw != "none":
            values = np.array(explainer.explain(pixels, flaw)[0].values)
            peak = (np.array(np.unravel_index(values.argmax(), values.shape))[::-1] + 0.5) * 14
            distances.append(np.abs(peak - place).max())
    assert np.mean(np.array(distances) <= 21) >= 0.8


def test_a_run_is_repeated_and_made_final_with_its_own_recipe_when_the_default_has_changed(
    photos, tmp_path, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(recipes, "recipe_for", recipes.box_recipe)
        earlier.setattr("tellapart.models.choice.recipe_for", recipes.box_recipe)
        first = train(photos, tmp_path)
    log = tellapart.runs(tmp_path, again=1)
    assert log.repeat.same
    assert log.runs[1].recipe == first.recipe != recipes.recipe_for(first.settings)
    final = tellapart.train(photos, tmp_path, final=True)
    assert (final.recipe, final.inherited_from in (1, 2)) == (first.recipe, True)
    assert any("other networks" in note for note in train(photos, tmp_path).notes)


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_only_a_head_that_knows_something_gets_a_say(task):
    """The middle and the spots are noise, and one class is all in one group."""
    random, recipe = np.random.default_rng(0), recipes.recipe_for(Settings(size=70))
    labels = np.repeat([0, 1, 2], [60, 60, 3])
    features = random.standard_normal((len(labels), feature_count(recipe))).astype(np.float32)
    features[:, meaning_columns(recipe)] += 0.5 * labels[:, None]
    features[:, spot_layout(recipe).weights] = 0.5
    groups = np.minimum(np.arange(len(labels)), 120)
    development = Development(
        task=task,
        classes=FLAWS,
        recipe=recipe,
        features=FeatureRows.of(features),
        truth=labels[:, None] == np.arange(3),
        repeats=np.arange(len(labels)),
        known=groups,
        groups=groups,
    )
    learner = RidgeLearner().validate(development, development.folds(0), 0).learner
    assert (learner.says[0] > 0.8, learner.spot_say) == (True, 0)
