"""Templates to one self-contained page that may make no request."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tellapart import wording
from tellapart.records.text import printable

_FOLDER = Path(__file__).parent


def render_page(
    template: str, *, styles: Sequence[str] = (), scripts: Sequence[str] = (), **context: object
) -> str:
    """`template` extends `page.html`, which inlines the shared stylesheet and script.

    `styles` and `scripts` name more files in `static`. The scripts are joined into one module.
    """
    script = _static("page.js", *scripts)
    page = (
        _environment()
        .get_template(template)
        .render(
            stylesheet=_static("page.css", *styles),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **context,
        )
    )
    return printable(page)


def _static(*names: str) -> Markup:
    return Markup("".join((_FOLDER / "static" / name).read_text(encoding="utf-8") for name in names))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # Each template is rendered once, so folding constants only costs time.
    )
    environment.filters.update(
        percent=wording.percent,
        probability=wording.probability_text,
        interval=wording.interval_text,
        counted=wording.counted,
        clipped=wording.clipped,
        number="{:,}".format,
        position="{:.1%}".format,
    )
    return environment
