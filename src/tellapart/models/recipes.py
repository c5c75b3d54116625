"""What each effort means: which networks see which framing."""

from tellapart.networks.layout import PATCH_PX
from tellapart.records.framing import WHOLE_PHOTO, Fit, Framing, Recipe, Region, View
from tellapart.records.runs import Effort, Settings

_SIDE_PX: dict[Effort, int] = {"quick": 168, "standard": 224, "best": 224}


def recipe_for(settings: Settings, region: Region = WHOLE_PHOTO) -> Recipe:
    """`region` is the settings' region as fractions. The side is rounded to whole patches."""
    side_px = round((settings.size or _SIDE_PX[settings.effort]) / PATCH_PX) * PATCH_PX

    def view(network: str, fit: Fit) -> View:
        return View(network=network, framing=Framing(side_px=side_px, fit=fit, region=region))

    if settings.effort == "best":
        views: tuple[View, ...] = (view("dinov2-base", settings.fit), view("dinov2-small", "crop"))
    else:
        views = (view("dinov2-small", settings.fit),)
    return Recipe(views=views, white_level=settings.white_level)
