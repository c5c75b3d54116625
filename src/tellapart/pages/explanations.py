"""The page that `explain` writes."""

from collections.abc import Sequence
from dataclasses import dataclass

from tellapart.models.metadata import Metadata
from tellapart.pages.album import Album, Photo, Thumbnail, shared_folder
from tellapart.pages.answers import status_meanings
from tellapart.pages.data_urls import jpeg_url
from tellapart.pages.heatmap_words import METHODS
from tellapart.pages.rendering import render_page
from tellapart.records.explanations import Explanation, Explanations, LookAlike, Pictures
from tellapart.records.framing import WHOLE_PHOTO

PAGE_PHOTOS = 100
PICTURE_SIDE_PX = 480

_LOOK_ALIKE_BYTES = 8_000_000


@dataclass(frozen=True, kw_only=True)
class Card:
    """One photo, as heatmaps.html draws it."""

    name: str
    explanation: Explanation
    photo_url: str | None
    heatmap_url: str | None
    look_alikes: list[tuple[str, list[Photo]]]


def render_explanations(
    result: Explanations, metadata: Metadata, pictures: Sequence[Pictures | None], thumbnail: Thumbnail
) -> str:
    """It shows the first photos, as many as `pictures` has entries. `thumbnail` is for the look-alikes."""
    shown = result.photos[: len(pictures)]
    alike_paths = (alike.path for one in shown for kind in one.look_alikes for alike in kind.photos)
    album = Album(thumbnail, shared_folder(alike_paths), _LOOK_ALIKE_BYTES)
    folder = shared_folder(one.prediction.path or "" for one in shown)
    cards = [
        card_of(one, (one.prediction.path or f"Picture {number}").removeprefix(folder), drawn, album)
        for number, (one, drawn) in enumerate(zip(shown, pictures, strict=True), 1)
    ]
    return render_page(
        "explanations.html",
        styles=["answers.css", "heatmaps.css"],
        cards=cards,
        notes=result.notes,
        method=METHODS[result.method],
        meanings=status_meanings(metadata),
        metadata=metadata,
        partly_seen=any(one.heatmap and one.heatmap.seen != WHOLE_PHOTO for one in shown),
    )


def card_of(explanation: Explanation, name: str, pictures: Pictures | None, album: Album) -> Card:
    return Card(
        name=name,
        explanation=explanation,
        photo_url=jpeg_url(pictures.photo) if pictures else None,
        heatmap_url=jpeg_url(pictures.heatmap) if pictures else None,
        look_alikes=[
            (kind.label, [album.photo(alike.path, remark=_remark(alike)) for alike in kind.photos])
            for kind in explanation.look_alikes
        ],
    )


def _remark(alike: LookAlike) -> str:
    return "This very photo" if alike.same_photo else f"Similarity {alike.similarity:.2f}"
