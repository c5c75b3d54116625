import base64
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from bs4 import BeautifulSoup
from pages.made_up import catch, finding, made_up, thumbnail, with_test

from tellapart.pages import advice, sentences
from tellapart.pages.audit import render_audit
from tellapart.pages.outcomes import accuracy_by_share, outcomes_of
from tellapart.pages.report import render_report
from tellapart.pages.run_words import group_sentences
from tellapart.records.findings import Kind
from tellapart.records.samples import Skipped

# As large as a 160-pixel JPEG of pure noise.
HEAVY_JPEG = bytes(18_000)


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def report(run, answers):
    return parsed(render_report(run, answers, thumbnail))


def rows_in(element):
    """The held-out photos that an element shows, checking that each picture is its caption's."""
    rows = []
    for figure in element.select("figure"):
        name = "".join(figure.small.find_all(string=True))
        assert base64.b64decode(figure.img["src"].split(",")[1]) == thumbnail(f"/home/someone/pets/{name}")
        rows.append(int(name.removesuffix(".jpg")))
    return rows


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_the_report_says_all_that_the_terminal_says(task):
    run, answers = made_up(
        task=task,
        catches=(catch(),),
        notes=("Two spellings were one class.",),
        skipped=(Skipped(path="broken.jpg", reason="it is empty", row=7),),
        findings=(finding("off_topic", "cat"),),
    )
    run = with_test(run, 1)
    text = report(run, answers).text
    said = [*sentences.summary(run), *group_sentences(run), *sentences.catch_sentences(run)]
    said += [step.replace("`", "") for step in advice.next_steps(run)]
    said += [sentences.opening_sentence(run.test), *run.notes, run.findings[0].reason]
    for expected in [*said, "broken.jpg", "it is empty", "site 1", "Apache-2.0", "168 × 168"]:
        assert expected in text


def test_each_cell_holds_its_own_photos():
    run, answers = made_up(skill=1.0)
    page = report(run, answers)
    assert len(page.select(".matrix button")) == len(run.validation.confusion)
    for button in page.select(".matrix button"):
        truth, said = map(int, button["data-opens"].split("-")[1:])
        belong = np.flatnonzero(answers.truth[:, truth] & (answers.probabilities.argmax(1) == said))
        shown = rows_in(page.find(id=button["data-opens"]))
        assert int(button.text) == len(belong)
        assert shown
        assert set(shown) <= set(belong)


def test_a_tags_cells_agree_with_its_recall():
    run, answers = made_up(task="tags", skill=1.0)
    for tag, row in zip(run.validation.tags, report(run, answers).select(".matrix tbody tr"), strict=True):
        found, missed, false_alarms, absent = (int(cell.text or 0) for cell in row.select("td"))
        assert found / (found + missed) == pytest.approx(tag.recall)
        assert found / (found + false_alarms) == pytest.approx(tag.precision)
        assert found + missed + false_alarms + absent == 120


def test_the_surest_mistakes_come_first():
    run, answers = made_up(skill=1.0)
    wrong = np.flatnonzero(answers.probabilities.argmax(1) != answers.truth.argmax(1))
    surest = sorted(wrong, key=lambda row: -answers.probabilities[row].max())
    assert rows_in(report(run, answers).find(id="mistakes")) == surest[:12]


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_the_acceptance_curve_passes_through_the_reported_point(task):
    run, answers = made_up(task=task)
    shares, accuracies = accuracy_by_share(outcomes_of(answers, task), answers.unfamiliar, points=1000)
    acceptance = run.validation.acceptance
    assert accuracies[np.isclose(shares, acceptance.accepted)] == pytest.approx(
        [acceptance.accepted_right.value]
    )
    assert shares[-1] == pytest.approx(1 - acceptance.unfamiliar)


def test_a_second_look_and_inherited_scores_are_marked_wherever_they_appear():
    run, answers = made_up(inherited_from=1)
    page = report(with_test(run, 2), answers)
    for place in ("summary", "scores", "methods"):
        assert "second look" in page.find(id=place).text
        assert "inherited from run 1" in page.find(id=place).text
    assert "second look" not in report(with_test(run, 1), answers).text


def test_methods_describe_the_calibration_of_the_task():
    classes, tags = (report(*made_up(task=task)).find(id="methods").text for task in ("classes", "tags"))
    assert ("temperature" in classes, "Platt" in classes) == (True, False)
    assert ("temperature" in tags, "Platt" in tags) == (False, True)


def test_a_class_without_a_score_keeps_its_row():
    rows = report(*made_up(unscored=1)).select("#labels tbody tr")
    assert ["Not scored" in row.text for row in rows] == [False, False, True]


@pytest.mark.parametrize("skill", [0.01, 30.0])
def test_a_tiny_run_with_no_curve_and_missing_photos_still_has_a_report(skill):
    run, answers = made_up(("a", "b"), photos=4, skill=skill, learning_curve=(), group_rules=())
    page = render_report(run, replace(answers, unfamiliar=np.ones(4, bool)), lambda path: None)
    assert "Photo is missing" in page
    assert "too few groups" in page


def test_a_file_name_that_is_not_unicode_can_be_written():
    page = render_audit("set", 1, [finding("off_topic", "cat", name="caf\udce9")], thumbnail)
    assert b"caf\\xe9" in page.encode()


def many_findings():
    return tuple(
        finding(kind, *["a", "b"] * 3, name=f"{kind}{index}", strength=index / 500)
        for kind in get_args(Kind)
        for index in range(500)
    )


@pytest.mark.parametrize(("classes", "photos"), [(30, 50_000), (1000, 5000)])
def test_a_huge_run_stays_under_10_mb_and_says_what_it_leaves_out(classes, photos):
    run, answers = made_up(
        [f"{'a long name ' * 6}{index}" for index in range(classes)],
        photos=photos,
        skill=1.0,
        findings=many_findings(),
        skipped=tuple(Skipped(path=f"{index}.jpg", reason="it is empty") for index in range(5000)),
    )
    asked = []
    page = render_report(with_test(run, 1), answers, lambda path: asked.append(path) or HEAVY_JPEG)
    assert len(page.encode()) < 10_000_000
    assert len(asked) < 1000
    assert "of 500;" in page
    assert "The first 200;" in page
    assert ("970 more are not shown" in page) == (classes == 1000)


def test_a_huge_audit_shows_the_strongest_of_every_kind():
    page = render_audit("set", 50_000, many_findings(), lambda path: HEAVY_JPEG)
    assert len(page.encode()) < 10_000_000
    for kind in get_args(Kind):
        assert page.index(f"for {kind}499,") < page.index(f"for {kind}498,")
        assert f"for {kind}0," not in page


def test_a_conflict_among_many_copies_shows_both_labels_side_by_side():
    page = parsed(render_audit("set", 9, [finding("conflict", *["cat"] * 8, "dog")], thumbnail, "mine.csv"))
    assert [label.text for label in page.select(".finding figcaption b")[:2]] == ["cat", "dog"]
    assert "5 more photos" in page.text
    assert "mine.csv" in page.text
