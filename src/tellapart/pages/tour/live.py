"""The data from which the page's scripts draw their figures."""

import numpy as np

from tellapart.models.metadata import STATUSES
from tellapart.pages.data_urls import png_url
from tellapart.pages.tour.contents import Contents, Followed, Searched
from tellapart.pages.tour.pictures import maps_url
from tellapart.pages.tour.words import NAMES
from tellapart.records.arrays import Pixels
from tellapart.records.search import Found, WindowScore

_LARGEST_FRAME_PX = 336
_MOST_BOXES = 600


def live_data(contents: Contents) -> dict[str, object]:
    plane, lead = contents.plane, contents.lead
    return {
        "task": lead.task,
        "classes": lead.classes,
        "statuses": STATUSES,
        "temperature": lead.temperature,
        "photos": [_photo(photo, contents) for photo in contents.followed],
        "plane": {
            "classes": plane.classes,
            "points": np.column_stack([plane.points, plane.labels, plane.folds]).tolist(),
            "ownFold": plane.own_fold,
        },
        "networks": {
            role: {"name": NAMES[role], "blocks": [vars(block) for block in anatomy.blocks]}
            for role, anatomy in contents.anatomies.items()
        },
        "search": _search(contents.searched),
        "reading": contents.reading,
    }


def shown_frame(framed: Pixels) -> Pixels:
    """Of a large frame only the middle, so that every value is still the network's own."""
    start = max(len(framed) - _LARGEST_FRAME_PX, 0) // 2
    return framed[start : start + _LARGEST_FRAME_PX, start : start + _LARGEST_FRAME_PX]


def _photo(photo: Followed, contents: Contents) -> dict[str, object]:
    return {
        "truth": contents.lead.classes.index(photo.label),
        "framed": png_url(shown_frame(photo.framed)),
        "colours": photo.colours,
        "logits": (photo.logits.astype(float) * (contents.lead.temperature or 1)).round(6).tolist(),
        "outputs": {
            role: [
                {
                    "url": maps_url(output.maps),
                    "channels": output.channels.tolist(),
                    "means": output.maps.mean((1, 2)).astype(float).round(3).tolist(),
                }
                for output in outputs
            ]
            for role, outputs in photo.outputs.items()
        },
    }


def _search(searched: Searched) -> dict[str, object]:
    def boxes(found: tuple[Found, ...]) -> list[tuple[int, ...]]:
        return [(*one.box_xyxy, searched.classes.index(one.label)) for one in found[:_MOST_BOXES]]

    def answer(score: WindowScore) -> tuple[int, float]:
        """The class is -1 for a window that holds nothing."""
        column = searched.classes.index(score.label) if score.label in searched.classes else -1
        return column, round(score.probability, 4)

    return {
        "size": searched.picture.size,
        "classes": searched.classes,
        "windows": sorted({window for window, _ in searched.searches}),
        "strides": sorted({stride for _, stride in searched.searches}),
        "results": {
            f"{window} {stride}": {
                "before": boxes(search.candidates),
                "after": boxes(search.found),
                "answers": [answer(score) for score in search.scores],
                "counts": {"before": len(search.candidates), "after": len(search.found)},
            }
            for (window, stride), search in searched.searches.items()
        },
    }
