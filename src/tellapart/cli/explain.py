from pathlib import Path
from typing import Annotated

from typer import Option

from tellapart.cli import options
from tellapart.errors import SettingError
from tellapart.storage import explaining_failure

_PAGE = Path("explain.html")
_OUR_TITLE, _TITLE_WITHIN_BYTES = b": tellapart explain</title>", 4096
_LISTED_AT_MOST = 20


def explain(
    model: options.ModelPath,
    photos: options.Photos,
    label: Annotated[
        str | None,
        Option("--class", metavar="LABEL", help="Map this class or tag, and not each photo's likeliest."),
    ] = None,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="The page to write. [default: explain.html, unless --png or --json]"),
    ] = None,
    png: Annotated[
        Path | None, Option(metavar="DIR", help="Write each heatmap as a picture in this folder.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Show where a model looked, and similar training photos."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_predictions import show_predictions
    from tellapart.pages.heatmap_words import METHODS
    from tellapart.wording import counted, listed
    from tellapart.workflows.explaining import explain

    html = html or (None if png or json else _default_page())
    with terminal.showing_progress() as progress:
        result = explain(model, photos, label=label, html=html, png=png, progress=progress)
    if json:
        terminal.print_json(result)
        return
    predictions = [photo.prediction for photo in result.photos]
    show_predictions(predictions[:_LISTED_AT_MOST], top=5 if len(predictions) == 1 else 1)
    if len(predictions) > _LISTED_AT_MOST:
        terminal.say(f"and {len(predictions) - _LISTED_AT_MOST:,} more")
    terminal.section("Notes", result.notes)
    pictures = sum(photo.picture is not None for photo in result.photos)
    written = [*([str(html)] if html else []), *([f"{counted(pictures, 'PNG')} in {png}"] if png else [])]
    terminal.say(f"\n{METHODS[result.method].name}. {METHODS[result.method].meaning}")
    terminal.say(f"Wrote {listed(written)}.")


def _default_page() -> Path:
    """Nobody named it, so it may replace only an earlier one of ours."""
    if _PAGE.is_file():
        with explaining_failure(_PAGE), _PAGE.open("rb") as file:
            if _OUR_TITLE not in file.read(_TITLE_WITHIN_BYTES):
                raise SettingError(
                    f"Will not write over '{_PAGE}', which tellapart did not write: give --html a name."
                )
    return _PAGE
