"""How a run was made: the facts to reproduce it, and a methods paragraph."""

from tellapart.learning.ridge import PENALTY
from tellapart.pages.sentences import (
    baseline,
    correction_sentences,
    measure_name,
    only_class,
    unscored_sentences,
)
from tellapart.photos.names import quoted
from tellapart.records.framing import WHOLE_PHOTO, Fit, View
from tellapart.records.runs import AnyRun
from tellapart.records.scores import Score
from tellapart.wording import clipped, counted, estimate_text, listed, percent, setting_text

_FITS: dict[Fit, str] = {"stretch": "stretched", "pad": "padded with grey", "crop": "centre-cropped"}


def facts(run: AnyRun) -> list[tuple[str, str]]:
    settings, white_level = run.settings, run.recipe.white_level
    rows = [
        ("Source", clipped(run.source, 300)),
        ("Trained", f"{run.created_at:%Y-%m-%d %H:%M %Z}".strip() + f", in {run.seconds:,.1f} seconds"),
        ("Effort", settings.effort),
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
        ("Seed", str(settings.seed)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in run.versions.items())),
        (
            "Limits",
            "The scores hold for photos taken as these were. The status 'unfamiliar' catches most photos "
            "of other subjects, but seldom a new class of the same kind.",
        ),
    ]
    return [(term, text) for term, text in rows if text]


def methods(run: AnyRun) -> str:
    return " ".join([*_model(run), *_validation(run), *_results(run)])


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
    networks = listed([f"{weights.repository} (revision {weights.revision[:7]})" for weights in run.weights])
    if run.task == "classes":
        job = f"tell {counted(len(run.classes), 'class', 'classes')} apart"
        head = (
            "was fitted to one-hot targets, and its scores, corrected for class size, were calibrated "
            "with a temperature that minimised class-balanced log loss on held-out predictions"
        )
    else:
        job = f"assign {counted(len(run.classes), 'independent tag')}"
        head = "gave a score for each tag, which was calibrated by Platt scaling on held-out predictions"
    return [
        f"We used tellapart{version} (seed {run.settings.seed}) to train a model on "
        f"{counted(run.counts.training, 'photo')} to {job}.",
        f"Photos were turned upright, converted to sRGB and {_framings(run)}.",
        f"Features came from {networks}, with frozen weights: the class token and mean patch token after "
        "blocks 3, 6, 9 and 12, and the last block's maximum and minimum over patches.",
        f"Ridge regression (λ = {PENALTY:g}) on the standardised features, with fixed weights for each "
        f"block, {head}.",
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
    sentences = [
        inherited if run.inherited_from is not None else "",
        kept,
        "Performance was estimated by leave-one-group-out cross-validation on "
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
    sentences = [
        f"{name.capitalize()} was {estimate_text(score.value, score.interval)}, against "
        f"{percent(baseline(score))} for {chance}, and {estimate_text(similar.value, similar.interval)} "
        "when look-alike photos were not grouped."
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
