import pytest
from pages.made_up import made_up

from tellapart.cli.showing_predictions import show_mistakes, show_predictions
from tellapart.cli.showing_scores import show_tables
from tellapart.records.predictions import Other, Prediction, Ranked
from tellapart.wording import interval_text, percent


def test_no_answer_is_called_certain_or_impossible(capsys):
    top = Ranked(label="cat", probability=1.0, rank=1), Ranked(label="dog", probability=0.0, rank=2)
    sure = Prediction(
        path="a.jpg",
        label="cat",
        probability=1.0,
        status="accepted",
        labels=("cat",),
        top=top,
        other=Other(labels=3, probability=0.0),
        truth=top[1:],
    )
    show_predictions([sure], top=2)
    show_mistakes([sure])
    figures = [word.strip("()") for word in capsys.readouterr().out.split() if "%" in word]
    assert figures == [">99.9%", "<0.1%", "<0.1%", ">99.9%", "<0.1%"]


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_each_label_has_a_row_with_its_interval(task, capsys):
    score = made_up(task=task)[0].validation
    show_tables(score)
    printed = " ".join(capsys.readouterr().out.split())
    measure = "recall" if task == "classes" else "average_precision"
    for row in score.rows():
        figure = f"{percent(row[measure])} {interval_text(row[measure + '_interval'])}"
        assert f"{row['label']} {row['photos']} {figure}" in printed
