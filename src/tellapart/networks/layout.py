"""Which number in a photo's features comes from where: each view's pooled parts, and then any spots."""

from dataclasses import dataclass

import numpy as np

from tellapart.records.arrays import Floats
from tellapart.records.framing import Recipe, View

# A view's network is one of these, a key of WIDTHS, or a name that starts with TIMM or TRAINED.
PIXELS, COLOURS, MOBILENET, CONVNEXT = "pixels", "colours", "mobilenetv2", "convnext-tiny"
TIMM, TRAINED = "timm/", "trained/"

PATCH_PX = 14
TAPPED_BLOCKS = (3, 6, 9, 12)
DETAIL_BLOCK = 9
"""Its patches know what they show, and are not yet all about the whole photo."""
WIDTHS = {"dinov2-small": 384, "dinov2-base": 768}


@dataclass(frozen=True)
class Part:
    width: int
    say: float
    """In the head, against the other parts of its view."""


@dataclass(frozen=True, kw_only=True)
class SpotLayout:
    """From the column `start` come `count` patches of `width` numbers, and then a weight for each."""

    start: int
    count: int
    width: int

    @property
    def patches(self) -> slice:
        return slice(self.start, self.start + self.count * self.width)

    @property
    def weights(self) -> slice:
        return slice(self.patches.stop, self.patches.stop + self.count)


# Giving the early blocks an equal say wins ordinary cross-validation, because they recognise the shoot,
# and loses on new shoots.
_DINOV2_SAYS = {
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
_CENTRE_SAYS = {"centre_6": 0.5, "centre_9": 0.6, "centre_12": 0.6}
_CONVNEXT_PARTS = {
    "mean_1": Part(96, 0.3),
    "mean_2": Part(192, 0.3),
    "mean_3": Part(384, 0.6),
    "mean_4": Part(768, 1.0),
    "max_3": Part(384, 0.6),
}


def parts_of(view: View) -> dict[str, Part]:
    """In order, for a view of the default model. A name is a way of pooling, and a block or stage."""
    if view.network == CONVNEXT:
        return _CONVNEXT_PARTS
    says = _DINOV2_SAYS | (_CENTRE_SAYS if view.centred else {})
    return {name: Part(WIDTHS[view.network], say) for name, say in says.items()}


def uses_dinov2(recipe: Recipe) -> bool:
    """Only then do the features have the parts that are named here."""
    return recipe.views[0].network in WIDTHS


def is_known(recipe: Recipe) -> bool:
    """Whether its features can be laid out."""
    spotted = [view for view in recipe.views if view.spots]
    whole = recipe.views[:-1] if recipe.views[-1].network == CONVNEXT else recipe.views
    return (
        (not uses_dinov2(recipe) or all(view.network in WIDTHS for view in whole))
        and len(spotted) <= uses_dinov2(recipe)
        and all(v.network in WIDTHS and 0 < v.spots < (v.framing.side_px // PATCH_PX) ** 2 for v in spotted)
    )


def is_frozen(recipe: Recipe) -> bool:
    """Whether the recipe and published weights alone decide the features."""
    network = recipe.views[0].network
    return network in (*WIDTHS, PIXELS, COLOURS, MOBILENET) or network.startswith(TIMM)


def direction_columns(recipe: Recipe) -> slice | None:
    """The features whose direction says what a photo shows. None where no network looks at it."""
    if uses_dinov2(recipe):
        return meaning_columns(recipe)
    return None if recipe.views[0].network in (PIXELS, COLOURS) else slice(None)


def spot_layout(recipe: Recipe) -> SpotLayout | None:
    for view in recipe.views:
        if view.spots:
            return SpotLayout(start=len(emphasis(recipe)), count=view.spots, width=WIDTHS[view.network])
    return None


def feature_count(recipe: Recipe) -> int:
    spots = spot_layout(recipe)
    return spots.weights.stop if spots else len(emphasis(recipe))


def emphasis(recipe: Recipe) -> Floats:
    """[pooled features]: how much each counts, once standardised. The middle counts like the whole photo."""
    whole = [p for view in recipe.views if view.network != CONVNEXT for p in parts_of(view).values()]
    says = np.concatenate([np.full(part.width, part.say) for part in whole])
    if recipe.views[-1].network != CONVNEXT:
        return says
    middle = np.concatenate([np.full(p.width, p.say / p.width**0.5) for p in _CONVNEXT_PARTS.values()])
    return np.concatenate([says, middle * np.linalg.norm(says) / np.linalg.norm(middle)])


def framing_columns(recipe: Recipe) -> list[slice]:
    """The pooled features of the whole photo and, if ConvNeXt looks too, those of the middle."""
    stop = len(emphasis(recipe))
    if recipe.views[-1].network != CONVNEXT:
        return [slice(0, stop)]
    start = stop - sum(part.width for part in _CONVNEXT_PARTS.values())
    return [slice(0, start), slice(start, stop)]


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
    width, names = WIDTHS[recipe.views[0].network], list(_DINOV2_SAYS)
    return slice(names.index(first) * width, (names.index(last) + 1) * width)
