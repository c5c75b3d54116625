import subprocess
import sys
from dataclasses import replace

import pytest
from pages.made_up import catch, curve, finding, made_up, with_test

from tellapart.pages import advice, sentences
from tellapart.pages.kinds import findings_sentence
from tellapart.records.runs import Settings


def summary(run):
    return " ".join(sentences.summary(run))


def steps(run):
    return " ".join(advice.next_steps(run))


@pytest.mark.parametrize(
    ("fraction", "text"),
    [(0, "0%"), (1, "100%"), (0.874, "87%"), (0.996, "99.6%"), (0.004, "0.4%"), (1e-9, "<0.1%")],
)
def test_percent(fraction, text):
    assert sentences.percent(fraction) == text


def test_only_all_is_100_percent_and_only_none_is_0():
    for step in range(1, 20_000):
        assert sentences.percent(step / 20_000) not in ("0%", "0.0%", "100%", "100.0%")


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_summary_gives_the_score_with_its_interval_and_what_is_accepted(task):
    run, _ = made_up(task=task)
    score = run.validation
    for text in (summary(run), sentences.score_sentence(score)):
        assert (
            f"{sentences.percent(score.value)} (95% interval {sentences.interval_text(score.interval)})"
            in text
        )
        assert "120" in text
    assert f"accepts {sentences.percent(score.acceptance.accepted)}" in summary(run)


def test_summary_names_the_commonest_mistake():
    run, _ = made_up(skill=1.0)
    mistakes = [cell for cell in run.validation.confusion if cell.label != cell.predicted]
    worst = max(mistakes, key=lambda cell: cell.photos)
    assert f"taking '{worst.label}' for '{worst.predicted}' ({worst.photos} of 40" in summary(run)
    assert "no mistake" in summary(made_up(skill=9.0)[0])


def test_nothing_accepted_is_not_given_an_accuracy():
    assert "accepts none" in summary(made_up(skill=0.1)[0])


def test_a_final_run_inherits_its_scores_and_has_no_test_to_open():
    run, _ = made_up(inherited_from=1)
    assert "inherited from run 1" in summary(run)
    assert "test" not in steps(run)


def test_unequal_and_unscored_classes_are_mentioned_only_where_there_are_some():
    plain, uneven = summary(made_up()[0]), summary(made_up(unscored=1)[0])
    for phrase in ("equally common", "'fox' is learned but not scored"):
        assert phrase in uneven
        assert phrase not in plain


def test_a_later_look_at_the_test_is_marked():
    run, _ = made_up()
    marked = ["second look" in sentences.opening_sentence(with_test(run, look).test) for look in (1, 2, 3)]
    assert marked == [False, True, True]
    assert "`tellapart test`" in steps(run)
    assert "`tellapart test`" not in steps(with_test(run, 1))


def test_groups_are_asked_for_when_scores_are_far_apart_or_photos_few():
    run, _ = made_up(skill=1.0)
    apart = replace(run, validation_similar=made_up(skill=3.0)[0].validation)
    small, _ = made_up(photos=60)
    assert "--group-by" not in steps(run)
    for doubtful in (apart, small):
        assert "--group-by" in steps(doubtful)
        assert "--group-by" not in steps(replace(doubtful, settings=Settings(group_by=("day",))))


def test_a_test_score_that_contradicts_the_estimate_is_pointed_out():
    run, _ = made_up()
    contradicted = replace(run, test=with_test(made_up(skill=0.5)[0], 1).test)
    assert "too high" in summary(contradicted)
    assert "--group-by" in steps(contradicted)
    assert "too high" not in summary(with_test(run, 1))


def test_the_decisions_table_is_offered_only_where_it_has_rows():
    run, _ = made_up(findings=(finding("off_topic", "cat"),), decisions="decisions-2.csv")
    assert "decisions-2.csv" in steps(run)
    assert "decisions.csv" not in steps(made_up(findings=(finding("small_class", "cat"),))[0])


def test_more_photos_are_asked_for_only_while_the_curve_rises():
    assert "More photos" in steps(made_up(learning_curve=curve(0.6, 0.7, 0.8))[0])
    assert "More photos" not in steps(made_up(learning_curve=curve(0.6, 0.8, 0.8))[0])
    assert "More photos" not in steps(made_up(learning_curve=())[0])


def test_a_model_at_chance_is_called_that_first():
    assert "better than guessing" in advice.next_steps(made_up(photos=3000, skill=0.001)[0])[0]
    assert "guessing" not in steps(made_up()[0])


def test_a_catch_gives_its_cost_and_promises_only_with_enough_examples():
    run, _ = made_up(catches=(catch(), catch(lean=0, enough_examples=False)))
    moved, few = sentences.catch_sentences(run)
    assert "20% (95% interval 12% to 31%)" in moved
    assert "too few" not in moved
    assert "too few" in few
    assert "59" in few
    assert "moved" not in few


def test_findings_are_counted_by_kind():
    found = [finding("off_topic", "cat"), finding("suspect_label", "cat"), finding("suspect_label", "dog")]
    assert findings_sentence(found) == "The audit found 2 suspect labels and 1 off-topic photo."
    assert "nothing" in findings_sentence([])


def test_sentences_need_no_heavy_import():
    check = "import sys, tellapart.pages.sentences; print({'jinja2', 'scipy', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
