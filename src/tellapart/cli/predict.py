from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options
from tellapart.cli.ray_option import Ray
from tellapart.errors import NothingReadError


def predict(
    model: options.ModelPath,
    photos: Annotated[list[Path], Argument(help="Photos, and folders of them.")],
    top: Annotated[int | None, Option(metavar="N", help="Give the N likeliest labels of each photo.")] = None,
    exif: Annotated[bool, Option("--exif", help="Give each photo's time and camera too.")] = False,
    csv: options.Csv = None,
    jsonl: Annotated[Path | None, Option(metavar="FILE", help="As --csv, but in JSON Lines.")] = None,
    sort_into: Annotated[
        Path | None, Option(metavar="DIR", help="Copy the photos into a folder for each label.")
    ] = None,
    link: Annotated[bool, Option("--link", help="With --sort-into, make links and not copies.")] = False,
    device: options.Device = "auto",
    ray: Ray = None,
    json: options.Json = False,
) -> None:
    """Label photos, and say how far each answer can be trusted.

    A job with --csv, --jsonl or --sort-into that was stopped goes on when you run it again.
    """
    from tellapart.cli import terminal
    from tellapart.cli.showing_predictions import Spool, check_csv, show_job
    from tellapart.workflows.predicting import load_on
    from tellapart.workflows.predicting.job import Request, run_job
    from tellapart.workflows.predicting.tables import STDOUT

    request = Request(top=top, exif=exif, csv=csv, jsonl=jsonl, sort_into=sort_into, link=link, ray=ray)
    check_csv(request.table, json, *photos, option="--csv" if csv else "--jsonl")
    loaded = load_on(model, device)
    with Spool() as spool:
        shown = spool if json or not (request.table or sort_into) else None
        with terminal.showing_progress(silent=request.table == STDOUT) as progress:
            job = run_job(loaded, photos, request, progress, shown.add if shown else None)
        if request.table != STDOUT:
            show_job(job, shown, loaded.columns(top, exif), json=json)
    if set(job.counts) == {"unreadable"}:
        raise NothingReadError(job.unreadable[0].path, job.unreadable[0].reason)
