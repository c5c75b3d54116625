from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options


def tour(
    source: Annotated[Path, Argument(help="A project folder, or labelled photos.")],
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("tour.html"),
    classes: Annotated[
        list[str] | None, Option(metavar="A,B", help="Use only these classes of a set.")
    ] = None,
    group_by: options.GroupBy = None,
    root: options.Root = None,
    label_column: options.LabelColumn = None,
    path_column: options.PathColumn = None,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Write a page that teaches how classifiers work, with your own photos and models."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_tours import announce, show_tour
    from tellapart.workflows.touring import tour

    with terminal.showing_progress() as progress:
        result = tour(
            source,
            out,
            classes=classes,
            group_by=group_by,
            root=root,
            label_column=label_column,
            path_column=path_column,
            device=device,
            announce=announce,
            progress=progress,
        )
    if json:
        terminal.print_json(result)
    else:
        show_tour(result)
