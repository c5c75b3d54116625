from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options


def predict(
    model: options.ModelPath,
    photos: Annotated[list[Path], Argument(help="Photos, and folders of them.")],
    top: Annotated[int | None, Option(metavar="N", help="Give the N likeliest labels of each photo.")] = None,
    csv: options.Csv = None,
    json: options.Json = False,
) -> None:
    """Label photos, and say how far each answer can be trusted."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_predictions import STDOUT, check_csv, deliver_predictions
    from tellapart.workflows.loading import load

    check_csv(csv, json, *photos)
    loaded = load(model)
    with terminal.showing_progress(silent=csv == STDOUT) as progress:
        predictions = loaded.stream(photos, top=top, progress=progress)
        deliver_predictions(predictions, loaded.columns(top), csv=csv, json=json)
