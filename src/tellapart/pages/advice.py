"""What a run's numbers say that its user should do next."""

from collections.abc import Sequence
from typing import Literal

from tellapart.pages.kinds import findings_sentence
from tellapart.pages.sentences import baseline, fell_short_on_test
from tellapart.records.findings import NOTHING_TO_DECIDE, Finding
from tellapart.records.runs import AnyRun
from tellapart.records.scores import AnyScore, CurvePoint
from tellapart.wording import (
    counted,
    percent,
)

_SCORES_FAR_APART = 0.08
_SMALL_SET_PHOTOS = 65
_RISING_GAIN = 0.02


def _last_stretch(curve: Sequence[CurvePoint]) -> tuple[CurvePoint, CurvePoint]:
    """The point nearest half the photos, and the last. Neighbouring points differ mostly by noise."""
    *earlier, last = sorted(curve, key=lambda point: point.photos)
    return min(earlier, key=lambda point: abs(2 * point.photos - last.photos)), last


def _curve_trend(curve: Sequence[CurvePoint]) -> Literal["unknown", "rising", "level"]:
    if len(curve) < 2:
        return "unknown"
    half, last = _last_stretch(curve)
    return "rising" if last.score - half.score >= _RISING_GAIN else "level"


def curve_sentence(curve: Sequence[CurvePoint]) -> str:
    """Whether more photos would help."""
    trend = _curve_trend(curve)
    if trend == "unknown":
        return "There are too few groups of photos to tell whether more would help."
    half, last = _last_stretch(curve)
    evidence = (
        f"the score was {percent(half.score)} with {counted(half.photos, 'photo')} "
        f"and {percent(last.score)} with {last.photos:,}"
    )
    if trend == "rising":
        return f"More photos would probably help: {evidence}."
    return f"There is little sign that more photos of the same kind would raise the score: {evidence}."


def next_steps(run: AnyRun) -> list[str]:
    """What to do next, most pressing first."""
    steps = [*_guessing_step(run.validation), *_grouping_step(run), *_audit_step(run.findings, run.decisions)]
    if _curve_trend(run.learning_curve) == "rising":
        steps.append(curve_sentence(run.learning_curve))
    return [*steps, *_test_step(run)]


def _guessing_step(score: AnyScore) -> list[str]:
    if score.interval[0] > baseline(score):
        return []
    verdict = (
        "no better than guessing" if score.value <= baseline(score) else "not clearly better than guessing"
    )
    return [
        f"Do not rely on this model yet: it is {verdict}. Check the labels, add photos, "
        "and make sure that the difference can be seen in them."
    ]


def _grouping_step(run: AnyRun) -> list[str]:
    if run.settings.group_by or any(rule.rule == "given" for rule in run.group_rules):
        return []
    if fell_short_on_test(run):
        reason = "The test fell short of the held-out score, so related photos may have gone unnoticed"
    elif run.validation_similar.value - run.validation.value >= _SCORES_FAR_APART:
        reason = "The two scores are far apart, so look-alike photos matter in this set"
    elif run.counts.training <= _SMALL_SET_PHOTOS:
        reason = f"With only {counted(run.counts.training, 'photo')}, related shots are hard to detect"
    else:
        return []
    return [
        f"{reason}. If several photos show one object, place or day, say which with `--group-by`, "
        "or the score may be too high."
    ]


def _audit_step(findings: Sequence[Finding], decisions: str | None) -> list[str]:
    kinds = {finding.kind for finding in findings} - {"duplicate"}
    if not kinds:
        return []
    if all(kind in NOTHING_TO_DECIDE for kind in kinds):
        return [f"{findings_sentence(findings)} The report's audit says what to do."]
    return [
        f"{findings_sentence(findings)} Look at the findings, fill in the project's "
        f"`{decisions or 'decisions.csv'}`, and pass it to `tellapart train --corrections`."
    ]


def _test_step(run: AnyRun) -> list[str]:
    if run.inherited_from is not None:
        return []
    if run.test is not None:
        ship = "To ship a model that learns from the test photos too, run `tellapart train --final`."
        return [] if _guessing_step(run.validation) or _guessing_step(run.test.score) else [ship]
    if not run.counts.test:
        return [
            "There is no sealed test set. Check the model on new labelled photos with `tellapart evaluate`."
        ]
    again = (
        " They have been opened before, so that will be marked as a second look." if run.earlier_looks else ""
    )
    return [
        f"This run has not been scored on the {counted(run.counts.test, 'sealed test photo')}. "
        f"When you have finished making changes, run `tellapart test`.{again}"
    ]
