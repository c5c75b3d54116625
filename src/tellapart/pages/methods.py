"""How each kind of model learns, in the words of a paper's methods section."""

from tellapart.learning.ridge import PENALTY
from tellapart.models.ladder import model_text, rung_of
from tellapart.networks import layout
from tellapart.records.runs import AnyRun
from tellapart.wording import listed

_FROM_SCRATCH = {
    "tiny-cnn": "A network of two convolution and pooling stages and a linear layer",
    "cnn": "A network of four convolutional blocks, global average pooling and a linear layer",
}


def method_sentences(run: AnyRun) -> list[str]:
    if run.task == "classes":
        calibration = "with a temperature that minimised class-balanced log loss on held-out predictions"
    else:
        calibration = "by Platt scaling for each tag on held-out predictions"
    corrected = ", corrected for class size," if run.held_out_by == "groups" and run.task == "classes" else ""
    sentences = [
        _features(run),
        _learning(run),
        *_blend(run),
        _choice(run),
        f"Its scores{corrected} were calibrated {calibration}.",
    ]
    return list(filter(None, sentences))


def _published(run: AnyRun) -> str:
    return listed([f"{weights.repository} (revision {weights.revision[:7]})" for weights in run.weights])


def _features(run: AnyRun) -> str:
    network = run.recipe.views[0].network
    if network == layout.COLOURS:
        return "Each was described by its shares of mostly blue and of mostly green pixels."
    if network == layout.PIXELS:
        return "Their pixel values were the features."
    if run.training:
        return ""
    parts = _parts(run) if layout.uses_dinov2(run.recipe) else "its last layer, pooled"
    return f"Features came from {_published(run)}, with frozen weights: {parts}."


def _parts(run: AnyRun) -> str:
    views = run.recipe.views
    if "k" in run.model_settings:
        return f"the last class token of {views[0].network}"
    parts = [
        "DINOv2's class token and mean patch token after blocks 3, 6, 9 and 12, and its last block's maximum "
        "and minimum over patches"
    ]
    if views[0].centred:
        parts.append("a centre-weighted mean of its patches after blocks 6, 9 and 12")
    if any(view.network == layout.CONVNEXT for view in views):
        parts.append("the mean of each ConvNeXt stage and the maximum of the third")
    return "; ".join(parts)


def _blend(run: AnyRun) -> list[str]:
    if run.held_out_by != "groups" or run.recipe.views[-1].network != layout.CONVNEXT:
        return []
    count = max(view.spots for view in run.recipe.views)
    spots = (
        f"A multiple-instance logistic head was fitted to the {count} patches that stood out most in each "
        f"photo after block {layout.DETAIL_BLOCK}, and held out in five grouped folds."
    )
    return [
        "The whole photo and its middle each had such a head.",
        spots if run.reads_spots else "",
        "The heads were blended by non-negative least squares, and each fold was scored with the "
        "others' blend.",
    ]


def _learning(run: AnyRun) -> str:
    settings, method = run.model_settings, rung_of(run.settings.model, run.settings.set).method
    if method == "ridge":
        blocks = ", with fixed weights for each block," if layout.uses_dinov2(run.recipe) else ""
        return (
            f"Ridge regression (λ = {PENALTY:g}) on the standardised features{blocks} was fitted to "
            "one-hot targets."
        )
    if method == "knn":
        scaled = " between features of unit length" if layout.direction_columns(run.recipe) else ""
        return (
            f"The k = {settings['k']} nearest training photos by {str(settings['metric']).upper()} "
            f"distance{scaled} "
            "voted, and a tie went to the class with the nearest photo."
        )
    if method == "softmax":
        return (
            f"Class-balanced logistic regression was fitted, with an L2 penalty of {settings['penalty']:g}."
        )
    network = _FROM_SCRATCH.get(run.settings.model)
    trained = f"{network} was trained from random weights" if network else f"{_published(run)} was fine-tuned"
    return f"{trained}, with a class-balanced loss and{model_text('', settings)}."


def _choice(run: AnyRun) -> str:
    chosen = [key for key in run.model_settings if key not in run.settings.set]
    if not run.trials or not chosen:
        return ""
    return f"Grouped cross-validation chose {listed(chosen)}; each fold was scored with the others' choice."
