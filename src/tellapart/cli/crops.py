from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options


def crops(
    model: options.ModelPath,
    source: Annotated[Path, Argument(metavar="PHOTO|SOURCE", help="One photo, or a labelled set.")],
    truth: Annotated[str | None, Option(metavar="LABEL", help="What the photo really shows.")] = None,
    focus_x: Annotated[
        float | None,
        Option(metavar="PERCENT", help="For one photo, the crop's centre across the width. [default: 60]"),
    ] = None,
    crop_size: Annotated[
        float | None,
        Option(metavar="PERCENT", help="For one photo, the crop's side, of the height. [default: 40]"),
    ] = None,
    sample: Annotated[
        str | None,
        Option(
            "--sample", "--photos", metavar="N|all", help="How many photos of a set to try. [default: 100]"
        ),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Draws the sample, and the covered parts.")] = 0,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a page that shows the crops.")] = None,
    group_by: options.GroupBy = None,
    root: options.Root = None,
    label_column: options.LabelColumn = None,
    path_column: options.PathColumn = None,
    tag_column: options.TagColumn = None,
    json: options.Json = False,
) -> None:
    """See whether another crop of a photo changes the answer."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_crops import show_photo_crops, show_set_crops
    from tellapart.records.crops import PhotoCrops
    from tellapart.workflows.cropping import crops

    with terminal.showing_progress() as progress:
        result = crops(
            model,
            source,
            truth=truth,
            focus_x=focus_x,
            crop_size=crop_size,
            sample=sample,
            seed=seed,
            html=html,
            group_by=group_by,
            root=root,
            label_column=label_column,
            path_column=path_column,
            tag_column=tag_column,
            announce=terminal.warn,
            progress=progress,
        )
    if json:
        terminal.print_json(result)
        return
    if isinstance(result, PhotoCrops):
        show_photo_crops(result)
    else:
        show_set_crops(result)
    terminal.say(f"\nWrote {html}." if html else "\nTo see the crops on a page, add --html crops.html.")
