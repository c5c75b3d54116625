"""Sentences about searches, which the terminal and the report share."""

from tellapart.records.runs import AnyRun
from tellapart.records.search import Search, SearchScore, SearchSettings
from tellapart.wording import counted, estimate_text, interval_text, listed, percent

AP50 = (
    "AP50 is high when the objects are found and false alarms rank below them. An object counts as found "
    "when a box overlaps its own by half. Only what passes the threshold counts."
)
_WHERE = {"validation": "held-out picture", "test": "sealed picture"}
_FEW_BOXES = 30
_WEAK = 0.8


def plan_sentence(plan: Search) -> str:
    how = "each classified by itself" if plan.exact else "pooled from shared feature maps"
    return f"{counted(plan.windows, 'window')} in {counted(len(plan.pictures), 'picture')}, {how}."


def found_sentence(search: Search) -> str:
    counts = [
        f"{count:,} {label}" for label, count in search.counts.items() if count or len(search.classes) < 9
    ]
    total, pictures = sum(search.counts.values()), counted(len(search.pictures), "picture")
    return f"Found {counted(total, 'object')} in {pictures}" + (f": {listed(counts)}." if counts else ".")


def score_sentences(score: SearchScore) -> list[str]:
    pictures = counted(score.pictures, _WHERE.get(score.measured_on, "picture"))
    found = f"It finds {estimate_text(score.recall, score.recall_interval)} of the objects"
    if score.precision is not None and score.precision_interval:
        right = f"{percent(score.precision)} ({interval_text(score.precision_interval)})"
        found += f", and {right} of what it finds is right"
    low, high = score.count_error_interval
    return [
        f"AP50 is {estimate_text(score.ap50, score.interval)} on {pictures}.",
        f"{found}.",
        f"A picture's counts are off by {score.count_error:.2f} on average ({low:.2f} to {high:.2f}).",
    ]


def look_sentences(look: int | None) -> list[str]:
    again = "This is a second look at the test set, so choices made since the first may flatter it."
    return [again] if look and look > 1 else []


def counts_sentence(run: AnyRun) -> str:
    assert run.search
    search, sealed = run.search, run.search.test_pictures
    boxes = counted(sum(search.boxes.values()), "box", "boxes")
    learned = f"Learned from {boxes} in {counted(search.training_pictures, 'picture')}"
    if run.inherited_from:
        return f"{learned}, and from the {sealed:,} sealed ones." if sealed else f"{learned}."
    return (
        f"{learned}; {sealed:,} more {'is' if sealed == 1 else 'are'} sealed for the test."
        if sealed
        else f"{learned}."
    )


def summary(run: AnyRun) -> list[str]:
    assert run.search
    score = run.search.validation
    inherited = [f"This is a final model. Its scores are those of run {run.inherited_from}."]
    crops = (
        "On single crops, as `tellapart predict` takes them, its held-out balanced accuracy is "
        f"{estimate_text(run.validation.value, run.validation.interval)}."
    )
    return [*(inherited if run.inherited_from else []), *(score_sentences(score) if score else []), crops]


def windows_sentence(settings: SearchSettings) -> str:
    sides = [side for window in settings.windows for side in window]
    shapes = f"It slides {counted(len(settings.windows), 'shape')} of window"
    if settings.relative:
        return (
            f"{shapes}, from {min(sides):.0%} to {min(max(sides), 1):.0%} of a picture across, since the "
            "objects' sizes follow their pictures'."
        )
    return (
        f"{shapes}, from {min(sides):,.0f} to {max(sides):,.0f} pixels across, so new pictures need the same "
        "magnification."
    )


def next_steps(run: AnyRun) -> list[str]:
    """They hold no user's text, so a backtick always marks a command."""
    assert run.search
    search, score = run.search, run.search.validation
    steps = {
        f"A class has under {_FEW_BOXES} boxes: mark more of it.": min(search.boxes.values()) < _FEW_BOXES,
        "Look at the false alarms in the report. If they are real objects, add their boxes: whatever has "
        "none is learned as background.": bool(
            score and any((c.precision or 1) < _WEAK for c in score.classes)
        ),
        "Use `tellapart search` on new pictures. With `--annotate` it draws what it finds.": True,
        "Once you have stopped changing things, run `tellapart test` for the score to report.": bool(
            search.test_pictures and not run.test
        ),
    }
    return [step for step, applies in steps.items() if applies]
