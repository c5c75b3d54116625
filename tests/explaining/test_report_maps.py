import base64
import io

import numpy as np
import pytest
from explaining.scenes import MARK, save_scenes, scene
from pages.made_up import made_up
from PIL import Image
from shapes import draw_set, located, train

from tellapart.explaining.tracing import Tracer
from tellapart.pages.report_maps import pick_photos


def maps_in(show, project):
    page = show((project / "report.html").read_text("utf-8"))
    return page.locator("#heatmaps"), page.locator("#heatmaps figure").all()


def test_every_class_gets_maps_of_training_photos(trained, show):
    section, cards = maps_in(show, trained[0])
    assert {card.locator("b").inner_text() for card in cards} == set(trained[1].classes)
    assert {card.locator("small").inner_text() for card in cards} <= set(located(trained[0], "train"))
    assert len(cards) <= 12
    assert "never saw the photo" in section.inner_text()


def test_a_mistakes_map_shows_what_caused_it_and_is_drawn_once(show, tmp_path, monkeypatch):
    source = save_scenes(tmp_path / "photos", {"passed": (None, True), "failed": (None, False)}, 8)
    scene(None, np.random.default_rng(3), marked=True)[0].save(source / "failed/marked.png")
    train(source, tmp_path / "project", size=112)
    monkeypatch.delattr(Tracer, "trace")
    train(source, tmp_path / "project", size=112)
    (card,) = [card for card in maps_in(show, tmp_path / "project")[1] if "marked.png" in card.inner_text()]
    jpeg = base64.b64decode(card.get_by_alt_text("Heatmap").get_attribute("src").partition(",")[2])
    drawn = np.asarray(Image.open(io.BytesIO(jpeg)).resize((240, 180)), int)
    y, x = np.unravel_index((drawn[..., 0] - drawn[..., 2]).argmax(), drawn.shape[:2])
    assert "Taken for passed" in card.inner_text()
    assert (x <= MARK[2], y <= MARK[3]) == (True, True)


@pytest.mark.parametrize(
    ("model", "sentence"),
    [("pixel-linear", "come from the finished model"), ("pixel-knn", "report has none")],
)
def test_the_report_says_what_it_could_not_do(model, sentence, show, tmp_path):
    train(draw_set(tmp_path / "photos", 5, seed=2), tmp_path / "project", model=model, size=None)
    assert sentence in maps_in(show, tmp_path / "project")[0].inner_text()


def test_many_classes_share_a_few_maps():
    run, answers = made_up(classes=[f"kind {number}" for number in range(40)], skill=2)
    picks = pick_photos(run, answers)
    assert len(picks) <= 60
    assert len({pick.label for pick in picks}) == 30
    for pick in picks:
        assert answers.truth[pick.row, pick.label]
        assert pick.column == answers.probabilities[pick.row].argmax()
        assert pick.mistake == (pick.column != pick.label)
