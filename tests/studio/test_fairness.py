"""What may be shown, what trains, and what scores."""

import hashlib
import shutil

import pytest
from scipy.stats import binomtest
from shapes import SHAPES, draw_set, located, stored, train
from studio.using import flattened, shape_of

import tellapart
from tellapart.workflows.studio import catalogue


def names(cards):
    return {card["name"] for card in cards}


def in_draw_order(folder, some):
    return sorted(some, key=lambda name: hashlib.sha256((folder / name).read_bytes()).hexdigest())


def test_sealed_photos_come_up_only_at_random_and_without_the_models_opinion(fresh, pile):
    shown = fresh.cards()
    sealed = {file.name for file in pile.iterdir()} - names(shown)
    assert 15 <= len(sealed) <= 30
    asked = fresh.answer("learn", 60)
    assert [card["asked"] for card in asked] == (["doubt"] * 4 + ["random"]) * 12
    assert len(names(asked)) == 60
    drawn = [card for card in asked if card["name"] in sealed]
    assert drawn
    assert all(card["asked"] == "random" and card["suggested"] is None for card in drawn)

    fresh.run("train")
    fresh.run("batches/1/sort")
    one = shown[0]["id"]
    lists = (
        "clusters",
        "cluster:0",
        "unlabelled",
        f"like:{one}",
        "class:circle",
        "unsure",
        "unfamiliar",
        "off_topic",
    )
    chosen = [card for name in lists for card in fresh.cards(name)] + fresh.get(f"photos/{one}/look-alikes")
    assert not names(chosen) & sealed
    assert set(located(fresh.folder, "test")) == names(drawn)
    hidden = drawn[0]["id"]
    assert fresh.fetch(f"/pictures/{hidden}/heatmap").status_code == 422
    assert fresh.fetch(f"/api/photos/{hidden}/look-alikes").status_code == 422
    assert fresh.send("decisions", action="label", photos={hidden: ["circle"]}).status_code == 422
    assert fresh.fetch(f"/pictures/{one}/heatmap").headers["content-type"] == "image/jpeg"


def test_only_a_persons_labels_train_and_only_the_random_draw_scores(fresh, pile):
    unsealed = names(fresh.cards())
    asked = fresh.answer("learn", 50) + fresh.answer("random", 8)
    fresh.run("train")
    fresh.run("batches/1/sort")
    run = tellapart.train(fresh.folder, fresh.folder)

    assert set(stored(fresh.folder, "side", "locator")) == names(asked)
    order = in_draw_order(pile, unsealed)
    reached = order[: [name in names(asked) for name in order].index(False)]
    scores = stored(fresh.folder, "scores", "locator")
    assert {name for name in names(asked) & unsealed if scores[name]} == set(reached)
    assert names(card for card in asked if card["asked"] == "random") & unsealed <= set(reached)
    assert run.validation.photos == len(reached) < run.counts.training - 20
    assert "run 1" in fresh.get("model")["comparison"]


def test_picked_photos_alone_give_suggestions_but_no_score(fresh, pile):
    cards = fresh.cards()
    late = in_draw_order(pile, names(cards))[30:60]
    fresh.label([card for card in cards if card["name"] in late])
    guesses = [card["suggested"] == [shape_of(card["name"])] for card in fresh.cards("unlabelled")]
    assert sum(guesses) > 0.7 * len(guesses)
    assert "drawn at random" in fresh.send("train").json()["detail"]


def test_copies_and_known_groups_come_in_on_one_side(start, pile, tmp_path):
    for file in list(pile.glob("circle-*")):
        tellapart.read_photo(file).save(file.with_suffix(".jpg"), quality=95)
    studio = start(tmp_path / "project", pile, group_by=(r"(?:square|triangle)-(\d+)",))
    shown = names(studio.cards())
    assert len(shown) < 150
    for number in range(40):
        assert (f"circle-{number}.png" in shown) == (f"circle-{number}.jpg" in shown)
        assert (f"square-{number}.png" in shown) == (f"triangle-{number}.png" in shown)


def test_a_batchs_error_rate_comes_from_its_random_sample_of_accepted_photos(start, trained, tmp_path):
    studio = start(shutil.copytree(trained[0], tmp_path / "project"))
    batch = flattened(draw_set(tmp_path / "drawn", 25, seed=7), tmp_path / "week")
    (batch / "broken.jpg").write_bytes(b"not a photo")
    studio.run("batches", path=str(batch))
    said = {row["path"]: row for row in studio.table("batches/1")}
    for prediction in tellapart.predict(studio.folder, batch):
        row = said[prediction.path]
        assert (row["label"], row["status"], row["confirmed"]) == (
            prediction.label or "",
            prediction.status,
            "no",
        )
    assert studio.get("batches")[0]["errors"] is None

    # This person calls every triangle a square, so that there are errors to count.
    def seen_as(name):
        return shape_of(name).replace("triangle", "square")

    asked = studio.answer("batch:1", 200, seen_as)
    checks = [
        card["name"] for card in asked if card["asked"] != "doubt" and card["name"] in names(studio.cards())
    ]
    accepted = [
        name for name in names(studio.cards()) if said.get(str(batch / name), {}).get("status") == "accepted"
    ]
    errors = studio.get("batches")[0]["errors"]
    sample = in_draw_order(batch, accepted)[: errors["photos"]]
    wrong = sum(said[str(batch / name)]["label"] != seen_as(name) for name in sample)
    assert set(sample) <= set(checks)
    assert 0 < wrong < 30 <= errors["photos"] < len(accepted)
    assert errors["value"] == pytest.approx(wrong / len(sample))
    assert errors["interval"] == pytest.approx(binomtest(wrong, len(sample)).proportion_ci(), abs=0.01)

    confirmed = {row["path"]: row["label"] for row in studio.table("batches/1") if row["confirmed"] == "yes"}
    assert confirmed == {str(batch / card["name"]): seen_as(card["name"]) for card in asked}
    studio.run("train")
    from_batch = {at for at in stored(studio.folder, "side", "locator") if at.split("/")[0] not in SHAPES}
    assert {at.rpartition("/")[2] for at in from_batch} == names(asked)


def test_keeping_copies_and_exposures_between_runs_changes_no_model(start, source, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_FEWEST_TO_KEEP_RELATIONS", 0)
    for file in sorted(source.glob("circle/?.png")):
        photo = tellapart.read_photo(file)
        photo.save(file.with_suffix(".jpg"), quality=95)
        photo.point(lambda level: level // 2).save(file.with_stem(f"dim-{file.stem}"))
    run = train(source, tmp_path / "project")
    assert {"copies", "exposures"} <= {rule.rule for rule in run.group_rules}
    model, groups = (tmp_path / "project/model.onnx").read_bytes(), stored(tmp_path / "project", "held_group")
    studio = start(tmp_path / "project")
    studio.run("train")
    assert studio.studio.desk.catalogue.to_train_on(140).relations
    assert stored(studio.folder, "held_group") == groups
    assert (studio.folder / "model.onnx").read_bytes() == model


def test_evaluate_counts_a_look_at_photos_that_were_sealed_as_they_came_in(start, trained, tmp_path):
    studio = start(shutil.copytree(trained[0], tmp_path / "project"))
    drawn = draw_set(tmp_path / "drawn", 8, seed=7)
    studio.run("batches", path=str(drawn))
    result = tellapart.evaluate(studio.folder, drawn)
    assert (result.look, result.trained_on, result.score.photos) == (1, 0, 24)


def test_a_batchs_photos_keep_their_sides_when_they_are_saved_again(fresh, pile):
    fresh.answer("random", 60)
    fresh.run("train")
    sides = stored(fresh.folder, "side", "locator")
    for name in sides:
        with (pile / name).open("ab") as file:
            file.write(b"As when a photo manager adds a keyword.")
    for file in sorted(file for file in pile.iterdir() if file.name not in sides)[:9]:
        file.unlink()  # Or the same seed would draw the same sides again.
    fresh.run("rescan")
    shown = names(fresh.cards("unlabelled"))
    assert {name: "train" if name in shown else "test" for name in sides} == sides


def test_a_copy_of_a_photo_that_was_sealed_as_it_came_in_is_known(start, trained, tmp_path):
    studio = start(shutil.copytree(trained[0], tmp_path / "project"))
    drawn, copies = draw_set(tmp_path / "drawn", 8, seed=7), tmp_path / "copies"
    studio.run("batches", path=str(drawn))
    for file in drawn.glob("*/*"):
        (copies / file.parent.name).mkdir(parents=True, exist_ok=True)
        tellapart.read_photo(file).resize((84, 72)).save(copies / file.relative_to(drawn))
    shown = [len(tellapart.explain(studio.folder, folder).photos) for folder in (drawn, copies)]
    assert shown[0] == shown[1] < 24
    result = tellapart.evaluate(studio.folder, copies)
    assert (result.look, result.trained_on) == (1, 0)


def test_a_photo_added_to_the_source_is_hidden_until_a_run_gives_it_a_side(start, source, tmp_path):
    train(source, tmp_path / "project")
    studio = start(tmp_path / "project")
    before = names(studio.cards())
    draw_set(source, 8, seed=7, prefix="new-")
    studio.run("rescan")
    assert names(studio.cards()) == before
    assert not any("new-" in name for name in names(studio.cards("class:circle")))
    assert "24 labelled photos" in studio.summary["notices"][0]
    assert studio.get("model")["changed"] == 24
    studio.run("train")
    assert any("new-" in name for name in located(studio.folder, "test"))
    assert len(studio.cards()) == len(located(studio.folder, "train")) > len(before)
    assert not studio.summary["notices"]
