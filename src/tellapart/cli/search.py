from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options
from tellapart.cli.search_options import Exact, Stride, Window, windows_given
from tellapart.errors import NothingReadError


def search(
    model: options.ModelPath,
    pictures: Annotated[list[Path], Argument(help="Pictures, and folders of them.")],
    window: Window = None,
    stride: Stride = None,
    exact: Exact = False,
    threshold: Annotated[
        float | None, Option(metavar="P", help="Report objects from this probability. [default: the model's]")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the windows.")] = False,
    raw: Annotated[bool, Option("--raw", help="Give every window's scores, in place of objects.")] = False,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row for each object. '-' prints the rows.")
    ] = None,
    counts: Annotated[
        Path | None, Option(metavar="FILE", help="Write a CSV of each picture's counts.")
    ] = None,
    coco: Annotated[Path | None, Option(metavar="FILE", help="Write the objects as COCO JSON.")] = None,
    annotate: Annotated[
        Path | None, Option(metavar="DIR", help="Write each picture with its boxes, and its score map.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Find and count the objects in large pictures."""
    from tellapart.cli import showing_searches, terminal
    from tellapart.workflows.loading import load
    from tellapart.workflows.searching.running import asked_for, plan_search

    outputs = showing_searches.Outputs(csv=csv, counts=counts, coco=coco, json=json, raw=raw)
    outputs.check(model, *pictures)
    asked = asked_for(windows_given(window), stride)
    with terminal.showing_progress() as progress:
        hunt = plan_search(load(model), pictures, asked, exact=exact, threshold=threshold, progress=progress)
        progress("Planning", 0, 0)
        result = hunt.planned()
        if not dry_run:
            showing_searches.announce(result, aside=outputs.prints)
            result = hunt.run(raw=raw, annotate=annotate)
    if dry_run:
        showing_searches.show_plan(result, json=json)
    else:
        outputs.deliver(result, annotate)
    if result.skipped and not result.pictures:
        raise NothingReadError(result.skipped[0].path, result.skipped[0].reason)
