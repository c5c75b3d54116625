"""How a run was made: the facts to reproduce it, and a methods paragraph."""

from tellapart.models.ladder import model_text
from tellapart.networks.layout import direction_columns, uses_dinov2
from tellapart.pages.methods import method_sentences
from tellapart.pages.sentences import (
    baseline,
    correction_sentences,
    measure_name,
    only_class,
    unscored_sentences,
)
from tellapart.photos.names import quoted
from tellapart.records.framing import WHOLE_PHOTO, Fit, View
from tellapart.records.runs import AnyRun, HeldOutBy
from tellapart.records.scores import Score
from tellapart.wording import clipped, counted, estimate_text, listed, percent, setting_text

_FITS: dict[Fit, str] = {"stretch": "stretched", "pad": "padded with grey", "crop": "centre-cropped"}
_VALIDATIONS: dict[HeldOutBy, str] = {
    "groups": "by leave-one-group-out cross-validation on",
    "folds": "by grouped five-fold cross-validation on",
    "one_fold": "on one grouped fold of five, which the network did not learn from:",
}


def facts(run: AnyRun) -> list[tuple[str, str]]:
    settings, white_level = run.settings, run.recipe.white_level
    rows = [
        ("Source", clipped(run.source, 300)),
        ("Trained", f"{run.created_at:%Y-%m-%d %H:%M %Z}".strip() + f", in {run.seconds:,.1f} seconds"),
        ("Model", model_text(settings.model, run.model_settings)),
        ("Effort", settings.effort if uses_dinov2(run.recipe) else ""),
        ("Device", run.training.device if run.training else ""),
        ("Preprocessing", f"Turned upright, converted to sRGB, and {_framings(run)}"),
        ("White level", f"{white_level:g}" if white_level is not None else ""),
    ]
    for weights in run.weights:
        origin = f"{weights.repository} at revision {weights.revision}"
        rows.append(("Weights", f"{origin}, under the {weights.licence} licence. SHA-256 {weights.sha256}"))
    rows += [
        ("Temperature", f"{run.temperature:.3g}" if run.temperature is not None else "A scale for each tag"),
        ("Accepts at", f"A probability of {setting_text(settings.accept_at)}"),
        ("Grouped by", ", ".join(settings.group_by)),
        ("Data fingerprint", run.fingerprint),
        ("Seed", str(settings.seed)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in run.versions.items())),
        ("Limits", f"The scores hold for photos taken as these were. {_limit_of_status(run)}"),
    ]
    return [(term, text) for term, text in rows if text]


def methods(run: AnyRun) -> str:
    return " ".join([*_model(run), *_validation(run), *_results(run)])


def _limit_of_status(run: AnyRun) -> str:
    if uses_dinov2(run.recipe):
        return (
            "The status 'unfamiliar' catches most photos of other subjects, but seldom a new class of the "
            "same kind."
        )
    if direction_columns(run.recipe):
        return "With this network, the status 'unfamiliar' may miss photos of other subjects."
    return "This model never answers 'unfamiliar'."


def _framing(view: View) -> str:
    framing = view.framing
    fitted = f"{_FITS[framing.fit]} to {framing.side_px} × {framing.side_px} pixels"
    if framing.region == WHOLE_PHOTO:
        return fitted
    left, top, right, bottom = map(percent, framing.region)
    return f"cut to {left}–{right} of the width and {top}–{bottom} of the height, then {fitted}"


def _framings(run: AnyRun) -> str:
    views = run.recipe.views
    if len(views) == 1:
        return _framing(views[0])
    return listed([f"{_framing(view)} for {view.network}" for view in views])


def _model(run: AnyRun) -> list[str]:
    version = f" {run.versions['tellapart']}" if "tellapart" in run.versions else ""
    if run.task == "classes":
        job = f"tell {counted(len(run.classes), 'class', 'classes')} apart"
    else:
        job = f"assign {counted(len(run.classes), 'independent tag')}"
    return [
        f"We used tellapart{version} (seed {run.settings.seed}) to train a model on "
        f"{counted(run.counts.training, 'photo')} to {job}.",
        f"Photos were turned upright, converted to sRGB and {_framings(run)}.",
        *method_sentences(run),
        "Copies of one picture with the same label counted once, in the fit and in the scores.",
        *(
            f"The threshold for '{clipped(catch.label)}' was moved on the same held-out predictions "
            f"to reach a recall of {setting_text(catch.target_recall)}."
            for catch in run.catches
            if catch.lean
        ),
    ]


def _validation(run: AnyRun) -> list[str]:
    score = run.validation
    rules = [rule.description for rule in run.group_rules if rule.groups]
    kept = f"Related photos were kept in one group ({'; '.join(rules)})." if rules else ""
    inherited = (
        "This final model was refitted on every photo, so the scores that follow are inherited from "
        f"run {run.inherited_from}, which used the same settings."
    )
    held_out = "by grouped cross-validation on" if run.reads_spots else _VALIDATIONS[run.held_out_by]
    sentences = [
        inherited if run.inherited_from is not None else "",
        kept,
        f"Performance was estimated {held_out} "
        f"{counted(score.photos, 'photo')} in {counted(score.groups, 'group')}.",
        *correction_sentences(run),
        *unscored_sentences(run),
        "Intervals are Clopper–Pearson intervals at an effective sample size that allows for the groups "
        "and, in cross-validation, for its correlated errors.",
    ]
    return [sentence for sentence in sentences if sentence]


def _results(run: AnyRun) -> list[str]:
    score, similar = run.validation, run.validation_similar
    name = measure_name(score)
    chance = "chance" if isinstance(score, Score) else "a random ranking"
    ungrouped = (
        f", and {estimate_text(similar.value, similar.interval)} when look-alike photos were not grouped"
    )
    sentences = [
        f"{name.capitalize()} was {estimate_text(score.value, score.interval)}, against "
        f"{percent(baseline(score))} for {chance}{'' if run.held_out_by == 'one_fold' else ungrouped}."
    ]
    if run.test is not None:
        test = run.test.score
        if only := only_class(test):
            name = f"the recall of '{clipped(only)}', its only class,"
        elif test.absent:
            name = f"{name} without {quoted(test.absent)}, of which it had no photos,"
        earlier = counted(run.test.look - 1, "earlier run")
        caveat = (
            f"; this was a second look, after {earlier} had been tested on it" if run.test.look > 1 else ""
        )
        sentences.append(
            f"On a test set of {counted(test.photos, 'photo')} that was held out from "
            f"{'training' if run.inherited_from is None else 'that run'}, {name} was "
            f"{estimate_text(test.value, test.interval)}{caveat}."
        )
    return sentences
