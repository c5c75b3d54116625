from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from tellapart.cli import options


def fetch(
    to: Annotated[
        Path | None, Option(metavar="DIR", help="Also copy them here, for a machine with no network.")
    ] = None,
    effort: Annotated[
        Literal["quick", "standard", "best"] | None, Option(help="Fetch only what this effort needs.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Fetch what this model needs, such as mobilenet or imagenet/squeezenet1.1. Can be repeated. "
            "[default: dinov2]",
        ),
    ] = None,
    json: options.Json = False,
) -> None:
    """Download the pretrained weights ahead of time."""
    from tellapart.cli import terminal
    from tellapart.workflows.fetching import fetch

    paths = [str(path) for path in fetch(to, effort=effort, model=model, warn=terminal.warn)]
    if json:
        terminal.print_json({"weights": paths})
        return
    terminal.say("\n".join(f"Ready: {path}" for path in paths))
    if to:
        terminal.say(f"Copy '{to}' to the other machine, and set TELLAPART_WEIGHTS there to its path.")
