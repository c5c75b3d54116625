from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options


def tour(
    source: Annotated[Path, Argument(help="A project folder, or labelled photos.")],
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("tour.html"),
    classes: options.Classes = None,
    no_boxes: Annotated[
        bool, Option("--no-boxes", help="Pass over a table's boxes, and follow its whole photos.")
    ] = False,
    group_by: options.GroupBy = None,
    root: options.Root = None,
    label_column: options.LabelColumn = None,
    path_column: options.PathColumn = None,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Write a lesson on classifiers, made from your own photos."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_tours import show_tour
    from tellapart.workflows.touring import tour

    with terminal.showing_progress() as progress:
        result = tour(
            source,
            out,
            classes=classes,
            boxes=False if no_boxes else None,
            group_by=group_by,
            root=root,
            label_column=label_column,
            path_column=path_column,
            device=device,
            announce=terminal.warn,
            progress=progress,
        )
    if json:
        terminal.print_json(result)
    else:
        show_tour(result)
