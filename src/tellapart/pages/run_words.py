"""Sentences about what a run learned from, and how."""

from tellapart.models.ladder import model_text
from tellapart.records.runs import AnyRun, PhotoCounts
from tellapart.wording import counted, listed, percent


def run_line(run: AnyRun) -> str:
    words = ("class", "classes") if run.task == "classes" else ("tag", "tags")
    return " · ".join(
        [
            f"Run {run.number}" + (", final" if run.inherited_from is not None else ""),
            model_text(run.settings.model, run.settings.set),
            f"{run.created_at.day} {run.created_at:%B %Y}",
            counted(len(run.classes), *words),
            counted(run.counts.training, "training photo"),
        ]
    )


def counts_sentence(counts: PhotoCounts) -> str:
    """Where every photo went."""
    fates = {
        "for training": counts.training,
        "sealed for the test": counts.test,
        "left out for linking the two sides": counts.left_out,
        "excluded by your corrections": counts.excluded,
        "skipped": counts.skipped,
    }
    if counts.training == counts.found:
        return f"All {counted(counts.found, 'photo')} were used for training."
    parts = [f"{number:,} {fate}" for fate, number in fates.items() if number]
    return f"Found {counted(counts.found, 'photo')}: {listed(parts)}."


def group_sentences(run: AnyRun) -> list[str]:
    """Which rule made how many groups."""
    sentences = [
        f"{rule.description[:1].upper()}{rule.description[1:]}: {counted(rule.photos, 'photo')} "
        f"kept together in {counted(rule.groups, 'group')}."
        for rule in run.group_rules
        if rule.groups
    ]
    return sentences or ["No photos were found to belong together, so each is a group of its own."]


def model_sentences(run: AnyRun) -> list[str]:
    """What was chosen for a model, and how its training went."""
    chosen = {key: value for key, value in run.model_settings.items() if key not in run.settings.set}
    how = "Cross-validation chose" if run.trials else "It trained with"
    examples = (
        "Its file holds the training photos, in the reduced form that it compares: share it as "
        "you would them."
    )
    return [
        *([f"{how}{model_text('', chosen)}."] if chosen else []),
        *training_sentences(run),
        *([examples] if "k" in run.model_settings else []),
    ]


def training_sentences(run: AnyRun) -> list[str]:
    log = run.training
    if log is None:
        return []
    check, last = log.memorising, log.epochs[-1]
    first = (
        f"First it learned {counted(check.photos, 'photo')} by heart, in {counted(check.steps, 'step')}, so "
        "it can learn."
    )
    if check.accuracy < 1:
        first = (
            f"It could not learn even {counted(check.photos, 'photo')} by heart "
            f"({percent(check.accuracy)} after "
            f"{counted(check.steps, 'step')}): check the labels and the learning rate."
        )
    if not log.overfits or last.held_out_accuracy is None:
        return [first]
    return [
        first,
        f"It overfits: it ended at {percent(last.training_accuracy)} on its training photos and "
        f"{percent(last.held_out_accuracy)} on held-out ones. More photos, more augmentation or a frozen "
        "pretrained network would help.",
    ]
