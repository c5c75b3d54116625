"""What a user should know about a plan before it runs."""

from collections.abc import Sequence

from tellapart.records.search import NO_TARGET, PictureSearch
from tellapart.searching.searcher import Searcher
from tellapart.searching.windows import Asked
from tellapart.wording import counted, listed

_NO_BACKGROUND = (
    f"This model has no '{NO_TARGET}' class, so it must give every window one of its classes, and will "
    f"find objects in empty background. Add a folder called '{NO_TARGET}', with crops of background and of "
    "half-seen objects, and train again; or train on boxes, which adds it for you."
)
_SIZES_OF_CROPS = (
    "The windows have the sizes of the crops that the model learned from. If those were resized, give "
    "--window."
)


def plan_notes(pictures: Sequence[PictureSearch], searcher: Searcher, asked: Asked) -> tuple[str, ...]:
    settings = searcher.settings
    notes = {
        _NO_BACKGROUND: searcher.background is None,
        _SIZES_OF_CROPS: bool(settings and not settings.from_boxes and not asked.windows),
    }
    return (*(note for note, applies in notes.items() if applies), *_unseen(pictures))


def _unseen(pictures: Sequence[PictureSearch]) -> list[str]:
    notes = []
    if missed := [(picture, strips) for picture in pictures if (strips := _strips(picture))]:
        picture, strips = missed[0]
        where = f"'{picture.path}'" if picture.path else "the picture"
        others = f", as in {counted(len(missed) - 1, 'other picture')}" if len(missed) > 1 else ""
        notes.append(
            f"A strip at the edge is left unseen: {listed(strips)} of {where}{others}. Leave out --stride, "
            "and the windows reach every edge."
        )
    grids = (grid for picture in pictures for grid in picture.grids)
    if any(
        (grid.across > 1 and grid.stride_x_px > grid.width_px)
        or (grid.down > 1 and grid.stride_y_px > grid.height_px)
        for grid in grids
    ):
        notes.append("The stride is longer than a window, so the gaps between windows are left unseen.")
    return notes


def _strips(picture: PictureSearch) -> list[str]:
    """The widest that any one size of window leaves, since the others look for other objects."""
    widths = {
        "on the right": max(grid.unseen_right_px for grid in picture.grids),
        "at the bottom": max(grid.unseen_bottom_px for grid in picture.grids),
    }
    return [f"{counted(width, 'pixel')} {side}" for side, width in widths.items() if width]
