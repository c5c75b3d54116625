"""What settings mean for the features: which networks see which framing."""

from dataclasses import replace

from tellapart.models.ladder import DEFAULT_MODEL
from tellapart.networks import layout
from tellapart.records.framing import WHOLE_PHOTO, Fit, Framing, Recipe, Region, View
from tellapart.records.runs import Effort, Settings

MOST_PHOTOS_SURVEYED = 5000
_SIDE_PX: dict[Effort, int] = {"quick": 168, "standard": 224, "best": 224}
_UNSURVEYED_SIDE_PX = 64


def recipe_for(settings: Settings, region: Region = WHOLE_PHOTO) -> Recipe:
    """The default model's. `region` is the settings' region as fractions. The side is in whole patches."""
    side_px = round((settings.size or _SIDE_PX[settings.effort]) / layout.PATCH_PX) * layout.PATCH_PX

    def view(network: str, fit: Fit) -> View:
        return View(network=network, framing=Framing(side_px=side_px, fit=fit, region=region))

    if settings.effort == "best":
        views: tuple[View, ...] = (view("dinov2-base", settings.fit), view("dinov2-small", "crop"))
    else:
        views = (view("dinov2-small", settings.fit),)
    return Recipe(views=views, white_level=settings.white_level)


def single_view(network: str, side_px: int, settings: Settings, region: Region) -> Recipe:
    framing = Framing(side_px=side_px, fit=settings.fit, region=region)
    return Recipe(views=(View(network=network, framing=framing),), white_level=settings.white_level)


def survey_recipe(settings: Settings, region: Region, photos: int) -> Recipe:
    """The features that find copies and groups, and audit.

    Every rung gets the default model's, and so its split, unless that would take far longer than the rung.
    """
    if settings.model == DEFAULT_MODEL:
        return recipe_for(settings, region)
    whole = replace(settings, size=None, fit="stretch")
    if photos <= MOST_PHOTOS_SURVEYED:
        return recipe_for(whole, region)
    return single_view(layout.COLOURS, _UNSURVEYED_SIDE_PX, whole, region)


def once_trained(recipe: Recipe, model: str) -> Recipe:
    """The recipe of a file whose network was trained on `recipe`'s pixels."""
    return replace(recipe, views=tuple(replace(v, network=layout.TRAINED + model) for v in recipe.views))
