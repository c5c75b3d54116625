import base64
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from shapes import SHAPES, command, draw, draw_set, located, stored, train
from touring.tour_pages import check_snippets, html_of, soup_of

import tellapart
from tellapart.errors import DataError, ProjectError, SettingError, WeightsError
from tellapart.models import training
from tellapart.networks.cache import Cache, cache_folder
from tellapart.pages.tour import words
from tellapart.photos.facts import thumbnail
from tellapart.photos.sources import open_source
from tellapart.project.folder import open_project
from tellapart.records.progress import no_progress
from tellapart.records.runs import Settings
from tellapart.records.samples import SourceOptions
from tellapart.workflows.opening import opened_answers
from tellapart.workflows.repeating import fold_heads
from tellapart.workflows.touring import casting, gathering, placing, rungs, searching
from tellapart.workflows.touring.guiding import Guide
from tellapart.workflows.workbench import Workbench


@pytest.fixture
def brief(monkeypatch):
    """Fewer photos and searches, on a computer with neither PyTorch nor the browser's runtime."""

    def no_runtime(package):
        raise WeightsError("Run `tellapart fetch`.")

    monkeypatch.setattr(casting, "_FOLLOWED", 2)
    monkeypatch.setattr(casting, "_MISTAKES", 1)
    monkeypatch.setattr(searching, "_WINDOWS", (1,))
    monkeypatch.setattr(searching, "_STRIDES", (0.5, 1))
    monkeypatch.setattr(training, "find_spec", lambda package: None)
    monkeypatch.setattr(gathering, "locate_package", no_runtime)


def shown_among(locators, photos, html):
    small = {name: base64.b64encode(thumbnail(tellapart.read_photo(photos / name))) for name in locators}
    return {name for name in locators if small[name].decode() in html or name in html}


def test_it_says_how_long_and_trains_what_is_lacking(toured):
    tour, announced = toured
    assert set(tour.trained) == {"colour-knn", "pixel-knn", "pixel-linear", "cnn", "mobilenet"}
    assert re.match(r"First training colour-knn, .* on 120 photos. That should take", announced[0])
    assert tour.notes == ()
    assert tour.page_bytes < 50e6


def test_the_models_never_learned_from_the_followed_photos(toured, photos):
    tour, _ = toured
    project = Path(tour.project)
    followed = [Path(path).relative_to(photos).as_posix() for path in tour.photos]
    assert len(set(followed)) == 12
    assert {Path(name).parent.name for name in followed} == set(SHAPES)
    (fold,) = {stored(project, "fold", "locator")[name] for name in followed}
    with open_project(project, no_progress) as opened, Cache() as cache:
        samples = opened.database.samples(tour.runs["cnn"])
        unseen = opened.database.answers(tour.runs["cnn"], "validation").positions
        heads = fold_heads(Workbench(opened, cache, no_progress), tour.runs["mobilenet"])
        assert heads.file(fold) == (project / "tour-models/mobilenet.onnx").read_bytes()
    assert set(followed) <= {samples[position].sample.locator for position in unseen}


def test_every_snippet_runs_and_every_number_has_a_source(toured):
    soup = soup_of(toured[0])
    check_snippets(soup)
    for part in soup.select("[data-from]"):
        assert len(part.select(".source")) == len(part["data-from"].split()) > 0
        part.extract()
    for chapter in soup.select(".chapter"):
        chapter.h2.extract()
        assert not re.search(r"\b\d", chapter.get_text())


def test_sealed_photos_show_only_among_the_mistakes_of_an_opened_test(toured, photos, brief, tmp_path):
    project = shutil.copytree(toured[0].project, tmp_path / "project")
    sealed, closed = located(project, "test"), html_of(toured[0])
    assert sealed
    assert shown_among(located(project, "train"), photos, closed)
    assert not shown_among(sealed, photos, closed)
    with open_project(project, no_progress) as opened, pytest.raises(ProjectError, match="not been opened"):
        opened_answers(opened.database, 1)

    tellapart.test(project)
    announced = []
    tour = tellapart.tour(project, tmp_path / "tour.html", announce=announced.append)
    assert (tour.trained, announced) == ((), [])
    soup = soup_of(tour)
    mistakes = soup.select_one("#mistakes").extract()
    assert "has been opened" in mistakes.get_text()
    assert shown_among(sealed, photos, str(mistakes))
    assert not shown_among(sealed, photos, str(soup))


def test_a_set_gets_a_project_of_its_own_and_its_labels_stay_text(toured, brief, show, tmp_path, monkeypatch):
    names = np.array(["</script><img src=x onerror=alert(1)>", 'it\'s """ {{ 7*7 }} \\', "other"])
    random, labels = np.random.default_rng(2), np.arange(36) % 3
    images = np.stack([np.asarray(draw(SHAPES[label], random)) for label in labels])
    np.savez(tmp_path / "set.npz", images=images, labels=names[labels])
    (tmp_path / "set-tour-project").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(placing, "MOST_PHOTOS", 30)
    monkeypatch.setattr(placing, "MOST_PHOTOS_SURVEYED", 20)
    monkeypatch.setattr(rungs, "MOST_PHOTOS_SURVEYED", 20)

    tour = tellapart.tour("set.npz")
    assert tour.project == "set-tour-project-2"
    assert not list((tmp_path / "set-tour-project").iterdir())
    assert set(tour.runs) == {"colour-knn", "pixel-knn", "pixel-linear", "mobilenet"}
    check_snippets(soup_of(tour))
    page = show(html_of(tour))
    text = page.inner_text("article")
    for said in ("random 30 of the 36", "pip install", "MobileNetV2 stands in", "tellapart fetch", *names):
        assert said in text
    page.keyboard.press("ArrowRight")
    assert tellapart.tour("set.npz").trained == ()


def test_a_search_project_is_toured_through_its_crops_and_searches_its_own_picture(
    toured, brief, tmp_path, monkeypatch
):
    monkeypatch.setattr(placing, "MOST_PHOTOS", 45)
    tour = tellapart.tour(cache_folder() / "tours/drawn/trays-project", tmp_path / "tour.html")
    soup = soup_of(tour)
    assert "crops" in tour.notes[0]
    assert "synthetic" not in soup.select_one("#sliding")["data-from"]
    check_snippets(soup)


def test_a_colour_vote_with_a_given_k_is_not_told_as_chosen(new_photos, tmp_path):
    own = train(new_photos, tmp_path, model="colour-knn", set={"k": 3})
    with open_project(tmp_path, no_progress) as opened:
        assert rungs.runs_in_log(opened.database, own) == {}


def test_a_tour_that_was_stopped_takes_up_its_own_folder_again(new_photos, tmp_path):
    def stop(stage, done, total):
        if stage.startswith("Fitting"):
            raise KeyboardInterrupt

    photos = shutil.copytree(new_photos, tmp_path / "photos")
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            tellapart.tour(photos, tmp_path / "tour.html", progress=stop, announce=(announced := []).append)
        assert "photos-tour-project'" in announced[0]


def test_a_table_with_boxes_is_toured_as_whole_photos_on_request(new_photos, tmp_path, monkeypatch):
    rows = [f"{file},{file.parent.name},10,10,40,40" for file in sorted(new_photos.glob("*/*"))]
    (table := tmp_path / "labels.csv").write_text("\n".join(["path,label,xmin,ymin,xmax,ymax", *rows]))
    with pytest.raises(DataError, match="give --no-boxes"):
        tellapart.tour(table, tmp_path / "tour.html")
    monkeypatch.setattr(Guide, "write", lambda guide, project: project)
    project = tellapart.tour(table, tmp_path / "tour.html", boxes=False)
    assert (tellapart.load(project).task, len(stored(project, "side"))) == ("classes", len(rows))


def test_its_project_is_never_among_the_photos(new_photos):
    photo_set = open_source(new_photos, SourceOptions(), no_progress)
    material = placing.Material(
        photo_set=photo_set, source=new_photos, name="", options=SourceOptions(), settings=Settings()
    )
    assert placing.place_for(material, new_photos / "circle/tour.html").is_relative_to(cache_folder())
    assert placing.place_for(material, new_photos.parent / "tour.html").parent == new_photos.parent


def test_the_same_classes_in_another_order_are_the_same_project(new_photos):
    def identity(*classes):
        options = SourceOptions(classes=classes)
        photo_set = open_source(new_photos, options, no_progress)
        return placing.Material(
            photo_set=photo_set, source=new_photos, name="", options=options, settings=Settings()
        ).identity

    assert identity("circle,square") == identity("square", "circle") != identity("circle,triangle")


def test_a_large_set_trains_the_scratch_network_for_fewer_epochs():
    usual, epochs = rungs.Workload(photos=12_000, megapixels=12, largest_side_px=4000).epochs()
    assert 0 < epochs < usual
    assert rungs.Workload(photos=200, megapixels=12, largest_side_px=4000).epochs() == (60, 60)


def test_claims_follow_the_numbers(toured):
    run = tellapart.runs(toured[0].project).runs[0]

    def scoring(low, high):
        return replace(
            run, validation=replace(run.validation, balanced_accuracy=(low + high) / 2, interval=(low, high))
        )

    poor, middling, good = scoring(0.1, 0.3), scoring(0.25, 0.6), scoring(0.7, 0.9)
    assert "below the 33%" in words.scores(poor)
    assert "too near to tell" in words.scores(middling)
    assert "above the 33%" in words.scores(good)
    assert "What changed" in words.pixels_against_features({"pixels": poor, "default": good})
    assert "overlap" in words.pixels_against_features({"pixels": poor, "default": middling})
    assert "at least as well" in words.pixels_against_features({"pixels": good, "default": poor})
    assert "softens" in words.temperature(replace(run, temperature=2))
    assert "sharpens" in words.temperature(replace(run, temperature=0.2))


def test_mistaken_requests_are_refused_before_any_work(trained, tmp_path):
    photos = draw_set(tmp_path / "photos", 2, seed=0)
    (tmp_path / "tags.csv").write_text(
        "path,a,b\nphotos/circle/0.png,1,1\nphotos/square/0.png,0,1\nphotos/square/1.png,0,0\n"
    )
    before = set(tmp_path.rglob("*"))
    with pytest.raises(DataError, match="has tags"):
        tellapart.tour(tmp_path / "tags.csv", tmp_path / "tour.html")
    with pytest.raises(DataError, match="only one class"):
        tellapart.tour(photos, tmp_path / "tour.html", classes="circle")
    with pytest.raises(SettingError, match="is a project"):
        tellapart.tour(trained[0], tmp_path / "tour.html", classes="circle,square")
    with pytest.raises(SettingError, match=r"ends in \.html"):
        tellapart.tour(photos, tmp_path / "tour.txt")
    refused = command("tour", photos, "--out", photos / "circle/0.png")
    assert (refused.returncode, refused.stderr[:21]) == (1, "Error: Will not write")
    assert set(tmp_path.rglob("*")) == before
