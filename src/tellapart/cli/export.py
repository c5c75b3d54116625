from pathlib import Path
from typing import Annotated

from typer import Option

from tellapart.cli import options


def export(
    model: options.ModelPath,
    web: Annotated[
        Path | None, Option(metavar="FILE", help="Write one page that labels photos in a browser, offline.")
    ] = None,
    check: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write a picture and its expected outputs, to test a port against."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Make a web page of a model, or a test for running it elsewhere."""
    from tellapart.cli import terminal
    from tellapart.workflows.exporting import export

    exported = export(model, web=web, check=check)
    if json:
        terminal.print_json(exported)
        return
    if exported.page_bytes:
        terminal.say(
            f"Wrote {exported.web}, {exported.page_bytes / 1e6:,.0f} MB. "
            "Open it in a browser, or put it on any static host. Whoever has the page has the model."
        )
    if check:
        picture, answer = exported.files[-2:]
        terminal.say(f"Wrote {picture} and {answer}, which has the outputs that your program should get.")
    terminal.section("Notes", exported.notes)
