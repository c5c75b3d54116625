"""Which number in a photo's features comes from where."""

import numpy as np

from tellapart.records.arrays import Floats
from tellapart.records.framing import Recipe

# A view's network is one of these, a key of WIDTHS, or a name that starts with TIMM or TRAINED.
PIXELS, COLOURS, MOBILENET = "pixels", "colours", "mobilenetv2"
TIMM, TRAINED = "timm/", "trained/"

PATCH_PX = 14
TAPPED_BLOCKS = (3, 6, 9, 12)
WIDTHS = {"dinov2-small": 384, "dinov2-base": 768}

# Each part of one view, in order, with its say in the head. Giving the early blocks an equal say
# wins ordinary cross-validation, because they recognise the shoot, and loses on new shoots.
PARTS = {
    "class_3": 0.3,
    "mean_3": 0.3,
    "class_6": 0.3,
    "mean_6": 0.3,
    "class_9": 0.3,
    "mean_9": 0.3,
    "class_12": 1.0,
    "mean_12": 0.3,
    "max_12": 0.5,
    "min_12": 0.5,
}


def uses_dinov2(recipe: Recipe) -> bool:
    """Only then do the features have the parts that are named here."""
    return recipe.views[0].network in WIDTHS


def is_frozen(recipe: Recipe) -> bool:
    """Whether the recipe and published weights alone decide the features."""
    network = recipe.views[0].network
    return network in (*WIDTHS, PIXELS, COLOURS, MOBILENET) or network.startswith(TIMM)


def direction_columns(recipe: Recipe) -> slice | None:
    """The features whose direction says what a photo shows. None where no network looks at it."""
    if uses_dinov2(recipe):
        return meaning_columns(recipe)
    return None if recipe.views[0].network in (PIXELS, COLOURS) else slice(None)


def feature_count(recipe: Recipe) -> int:
    return sum(WIDTHS[view.network] for view in recipe.views) * len(PARTS)


def emphasis(recipe: Recipe) -> Floats:
    """[features]: how much each counts in the head, once standardised."""
    return np.concatenate([np.repeat(list(PARTS.values()), WIDTHS[view.network]) for view in recipe.views])


def appearance_columns(recipe: Recipe) -> slice:
    """Early blocks, which see light, texture and background: they tell one shoot from another."""
    return _columns(recipe, "class_3", "mean_6")


def texture_columns(recipe: Recipe) -> slice:
    """The part that best knows an object again in another light."""
    return _columns(recipe, "mean_6", "mean_6")


def meaning_columns(recipe: Recipe) -> slice:
    """The last class token, which says what the photo shows."""
    return _columns(recipe, "class_12", "class_12")


def subject_columns(recipe: Recipe) -> slice:
    """The last class token, then the last mean patch."""
    return _columns(recipe, "class_12", "mean_12")


def _columns(recipe: Recipe, first: str, last: str) -> slice:
    width, names = WIDTHS[recipe.views[0].network], list(PARTS)
    return slice(names.index(first) * width, (names.index(last) + 1) * width)
