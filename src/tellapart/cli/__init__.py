"""One module a command: parse, call one workflow, render.

The modules import their workflows and renderers when they run, so that `--help` is instant.
"""

import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from tellapart.cli import (
    adopt,
    audit,
    compare,
    crops,
    demo,
    evaluate,
    explain,
    export,
    fetch,
    predict,
    runs,
    search,
    serve,
    studio,
    test,
    tour,
    train,
)
from tellapart.cli.ray_option import Command
from tellapart.errors import TellapartError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    train.train,
    predict.predict,
    test.test,
    evaluate.evaluate,
    audit.audit,
    runs.runs,
    compare.compare,
    explain.explain,
    crops.crops,
    search.search,
    studio.studio,
    tour.tour,
    export.export,
    serve.serve,
    adopt.adopt,
    demo.demo,
    fetch.fetch,
):
    app.command(cls=Command)(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"tellapart {version('tellapart')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn a folder of photos into a classifier, with a score that you can defend.

    New here? Run `tellapart demo`.
    """


def main() -> None:
    # NumPy and SciPy each have BLAS threads, which otherwise spin when idle and starve the other's.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.set_threshold(50_000)  # Imports and large sets make many objects, and few of them are garbage.
    warnings.filterwarnings("ignore", module="PIL")  # An unreadable photo gets its reason from us.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A narrow encoding must not lose the result.
    try:
        try:
            app(prog_name="tellapart")
        finally:
            gc.freeze()  # Or Python looks through every object for garbage on its way out.
            sys.stdout.flush()
    except (TellapartError, OSError) as error:
        from tellapart.cli.terminal import inert

        typer.echo(f"Error: {inert(str(error))}", err=True)
        sys.exit(1)
    except MemoryError:
        sys.exit("Error: Memory ran out: close other programs, or use a smaller --size or fewer photos.")
