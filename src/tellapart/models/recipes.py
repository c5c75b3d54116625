"""What settings mean for the features: which networks see which framing."""

from dataclasses import replace

from tellapart.models.ladder import DEFAULT_MODEL
from tellapart.networks import layout
from tellapart.networks.convnext import STRIDE_PX
from tellapart.records.framing import WHOLE_PHOTO, Framing, Recipe, Region, View, middle_of
from tellapart.records.runs import Effort, Settings

MOST_PHOTOS_SURVEYED = 5000
_SIDE_PX: dict[Effort, int] = {"quick": 140, "standard": 168, "best": 224}
_TILE_SIDE_PX: dict[Effort, int] = {"quick": 168, "standard": 224, "best": 224}
_UNSURVEYED_SIDE_PX = 64
_MIDDLE_SHARE = 0.75
_LARGEST_DETAIL_PX = 672  # Attention grows with the fourth power of the side.
_PATCHES_PER_SPOT, _MOST_SPOTS = 7, 48


def recipe_for(settings: Settings, region: Region = WHOLE_PHOTO) -> Recipe:
    """The default model's. `region` is the settings' region as fractions."""
    side_px = _rounded(settings.size or _SIDE_PX[settings.effort], layout.PATCH_PX)

    def whole(network: str, side_px: int, *, spots: bool) -> View:
        count = min((side_px // layout.PATCH_PX) ** 2 // _PATCHES_PER_SPOT, _MOST_SPOTS) if spots else 0
        framing = Framing(side_px=side_px, fit=settings.fit, region=region)
        # A second network that sees only the middle makes a centred mean needless.
        return View(network=network, framing=framing, centred=settings.effort == "quick", spots=count)

    if settings.effort == "best":
        detail_px = max(side_px, min(2 * side_px, _LARGEST_DETAIL_PX))
        views = [whole("dinov2-base", side_px, spots=False), whole("dinov2-small", detail_px, spots=True)]
    else:
        views = [whole("dinov2-small", side_px, spots=settings.effort == "standard")]
    if settings.effort != "quick":
        middle = Framing(
            side_px=_rounded(side_px, STRIDE_PX), fit="crop", region=middle_of(region, _MIDDLE_SHARE)
        )
        views.append(View(network=layout.CONVNEXT, framing=middle))
    return Recipe(views=tuple(views), white_level=settings.white_level)


def box_recipe(settings: Settings, region: Region) -> Recipe:
    """The default model's for boxes: one network, since a crop is all subject and has no middle to seek."""
    side_px = _rounded(settings.size or _TILE_SIDE_PX[settings.effort], layout.PATCH_PX)
    return single_view(
        "dinov2-base" if settings.effort == "best" else "dinov2-small", side_px, settings, region
    )


def _rounded(side_px: float, step_px: int) -> int:
    return max(round(side_px / step_px), 1) * step_px


def single_view(network: str, side_px: int, settings: Settings, region: Region) -> Recipe:
    framing = Framing(side_px=side_px, fit=settings.fit, region=region)
    return Recipe(views=(View(network=network, framing=framing),), white_level=settings.white_level)


def survey_recipe(settings: Settings, region: Region, photos: int, *, boxes: bool = False) -> Recipe:
    """The features that find copies and groups, and audit.

    Every rung gets the default model's, and so its split, unless that would take far longer than the rung.
    """
    default = box_recipe if boxes else recipe_for
    if settings.model == DEFAULT_MODEL:
        return default(settings, region)
    whole = replace(settings, size=None, fit="stretch")
    if photos <= MOST_PHOTOS_SURVEYED:
        return default(whole, region)
    return single_view(layout.COLOURS, _UNSURVEYED_SIDE_PX, whole, region)


def once_trained(recipe: Recipe, model: str) -> Recipe:
    """The recipe of a file whose network was trained on `recipe`'s pixels."""
    return replace(recipe, views=tuple(replace(v, network=layout.TRAINED + model) for v in recipe.views))
