"""Scores in plain sentences, for the terminal and the pages alike. None claims more than its numbers."""

from tellapart.photos.names import quoted
from tellapart.records.runs import AnyRun, Opening
from tellapart.records.scores import AnyScore, Catch, Score, TagsScore
from tellapart.wording import (
    counted,
    estimate_text,
    interval_text,
    percent,
    rate_text,
    setting_text,
)

_SCORES_AGREE_WITHIN = 0.02
_UNEQUAL_CLASS_RATIO = 1.5
_WELL_CALIBRATED = 0.05


def measure_name(score: AnyScore) -> str:
    return "balanced accuracy" if isinstance(score, Score) else "mean average precision"


def baseline(score: AnyScore) -> float:
    """What guessing scores, on the scale of `score.value`."""
    if isinstance(score, Score):
        return score.baseline_balanced_accuracy
    return score.baseline_mean_average_precision


def score_sentence(score: AnyScore) -> str:
    figure = f"{estimate_text(score.value, score.interval)} on {counted(score.photos, 'photo')}"
    if only := only_class(score):
        return (
            f"Recall of '{only}' is {figure}. No photo has another class, so false alarms are not measured."
        )
    absent = f" No photo has {quoted(score.absent)}, so the score leaves that out." if score.absent else ""
    return (
        f"{measure_name(score).capitalize()} is {figure}; guessing scores {percent(baseline(score))}.{absent}"
    )


def only_class(score: AnyScore) -> str | None:
    return score.classes[0].label if isinstance(score, Score) and len(score.classes) == 1 else None


def summary(run: AnyRun) -> list[str]:
    """How good the model is, how sure that is, and what it confuses."""
    return [
        *_inheritance(run),
        _headline(run.validation),
        *([] if run.held_out_by == "one_fold" else [_two_scores(run)]),
        *_test_warning(run),
        *correction_sentences(run),
        *unscored_sentences(run),
        *_weak_spots(run.validation),
        acceptance_sentence(run.validation),
        *_unequal_classes(run),
    ]


def _inheritance(run: AnyRun) -> list[str]:
    if run.inherited_from is None:
        return []
    return [
        "This final model learned from every photo, so none is left to score it. "
        f"Its scores are inherited from run {run.inherited_from}."
    ]


def _headline(score: AnyScore) -> str:
    expected = f"On photos from a new day, expect a {measure_name(score)} of about "
    meaning = (
        "the share of photos it gets right, with every class counting equally"
        if isinstance(score, Score)
        else "how well it ranks the photos that have a tag above those that do not"
    )
    return (
        f"{expected}{estimate_text(score.value, score.interval)}. That is {meaning}, measured on "
        f"{counted(score.photos, 'held-out photo')}. Guessing scores {percent(baseline(score))}."
    )


def _two_scores(run: AnyRun) -> str:
    similar = run.validation_similar
    gap, figure = similar.value - run.validation.value, estimate_text(similar.value, similar.interval)
    if abs(gap) <= _SCORES_AGREE_WITHIN:
        return f"On more photos like these, expect much the same: {figure}."
    advice = ", so it is the safer one to quote" if gap > 0 else ""
    return (
        f"On more photos like these, expect {figure}. "
        f"The first figure hides each photo's look-alikes from the model too{advice}."
    )


def fell_short_on_test(run: AnyRun) -> bool:
    """Whether each of the two scores lies outside the other's interval, with the test below."""
    if run.test is None:
        return False
    test, held_out = run.test.score, run.validation
    return test.value < held_out.interval[0] and test.interval[1] < held_out.value


def _test_warning(run: AnyRun) -> list[str]:
    if not fell_short_on_test(run):
        return []
    return ["The sealed test scored clearly lower, so these estimates are too high for photos like its own."]


def correction_sentences(run: AnyRun) -> list[str]:
    if not run.relabelled and not run.counts.excluded:
        return []
    return [
        f"Before scoring, corrections relabelled {counted(run.relabelled, 'photo')} and excluded "
        f"{run.counts.excluded:,}. Where they followed a model's suggestions, that flatters the "
        "held-out scores."
    ]


def unscored_sentences(run: AnyRun) -> list[str]:
    missing = run.validation.absent
    if not missing:
        return []
    verb = "is" if len(missing) == 1 else "are"
    why = (
        "the held-out fold has no such photo"
        if run.held_out_by == "one_fold"
        else "scoring takes at least two groups of photos"
    )
    spread = any(count.groups > 1 for count in run.class_counts if count.label in missing)
    if spread and run.held_out_by != "one_fold":
        why += ", and one photo that was drawn at random"
    return [f"{quoted(missing)} {verb} learned but not scored: {why}."]


def _weak_spots(score: AnyScore) -> list[str]:
    if isinstance(score, TagsScore):
        weakest = min(score.tags, key=lambda tag: tag.average_precision, default=None)
        if weakest is None or len(score.tags) == 1 or weakest.average_precision == 1:
            return []
        figure = estimate_text(weakest.average_precision, weakest.average_precision_interval)
        return [f"The weakest tag is '{weakest.label}', with an average precision of {figure}."]
    if not score.mix_ups:
        return ["It made no mistake on the held-out photos."]
    worst, *others = score.mix_ups
    if others and worst.photos == 1:
        return ["No mix-up between two classes happened more than once."]
    tied = bool(others) and others[0].photos == worst.photos
    lead = "One of its commonest mistakes" if tied else "Its commonest mistake"
    class_photos = sum(cell.photos for cell in score.confusion if cell.label == worst.label)
    return [
        f"{lead} is taking '{worst.label}' for '{worst.predicted}' "
        f"({worst.photos:,} of {counted(class_photos, 'photo')})."
    ]


def acceptance_sentence(score: AnyScore) -> str:
    acceptance = score.acceptance
    lead = f"Asked to be at least {setting_text(acceptance.accept_at)} sure, it accepts"
    if acceptance.accepted_right is None:
        return f"{lead} none of the photos, so every answer needs a person's check."
    right = "were right" if isinstance(score, Score) else "had every tag right"
    rest = " The rest are marked for a person to check." if acceptance.accepted < 1 else ""
    return (
        f"{lead} {percent(acceptance.accepted)} of photos, and {percent(acceptance.accepted_right.value)} "
        f"of those {right} (95% interval {interval_text(acceptance.accepted_right.interval)}).{rest}"
    )


def _unequal_classes(run: AnyRun) -> list[str]:
    sizes = [count.training for count in run.class_counts if count.training]
    if run.task == "tags" or not sizes or max(sizes) < _UNEQUAL_CLASS_RATIO * min(sizes):
        return []
    return [
        f"Probabilities treat the classes as equally common, though they have from {min(sizes):,} "
        f"to {max(sizes):,} photos here. A rare class is less likely than its probability says."
    ]


def calibration_sentence(score: AnyScore) -> str:
    caution = ", so take them as a rough guide" if score.calibration_error > _WELL_CALIBRATED else ""
    return f"Probabilities were off by {100 * score.calibration_error:.1f} points on average{caution}."


def catch_sentences(run: AnyRun) -> list[str]:
    return [_catch_sentence(catch) for catch in run.catches]


def _catch_sentence(catch: Catch) -> str:
    target = setting_text(catch.target_recall)
    moved = f"With its threshold moved to catch {target}" if catch.lean else "With no change of threshold"
    before = f", against {percent(catch.false_alarms_before.value)} before" if catch.lean else ""
    sentence = (
        f"{moved}, the model finds {rate_text(catch.recall)} of held-out '{catch.label}' photos. "
        f"It raises a false alarm on {rate_text(catch.false_alarms)} of the others{before}."
    )
    if not catch.enough_examples:
        return (
            f"{sentence} There are too few examples to promise {target}: that takes at least "
            f"{counted(catch.photos_needed, 'independent photo')} of '{catch.label}'."
        )
    if catch.recall.value < catch.target_recall:
        return f"{sentence} That falls short of the {target} asked for."
    return sentence


def opening_sentence(opening: Opening[AnyScore]) -> str:
    sentence = score_sentence(opening.score)
    sentence = f"{sentence[0].lower()}{sentence[1:]}" + "".join(
        f" It finds {rate_text(catch.recall)} of '{catch.label}', with a false alarm on "
        f"{rate_text(catch.false_alarms)} of the others."
        for catch in opening.catches
    )
    if opening.uncorrected:
        sentence += (
            f" Your corrections to {counted(opening.uncorrected, 'test photo')} were not applied, so that no "
            "model's opinion shapes the test. A wrong label there counts as the model's mistake."
        )
    if opening.look == 1:
        return f"Sealed test of run {opening.run}: {sentence}"
    return (
        f"Sealed test of run {opening.run}, second look: {sentence} "
        f"The test set had been opened for {counted(opening.look - 1, 'earlier run')}, "
        "so choices made since may flatter this score."
    )
