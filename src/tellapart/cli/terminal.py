"""Results to stdout and progress to stderr. Users' text is never read as markup or control codes."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from rich import box
from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

from tellapart.records.progress import Progress, no_progress

_CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_LOG_EVERY_S = 5
_REDRAW_EVERY_S = 0.1


def inert(text: str) -> str:
    return _CONTROL_CODES.sub(lambda code: repr(code[0])[1:-1], text)


def argument(path: object) -> str:
    """A path as it would be typed in a command."""
    return subprocess.list2cmdline([str(path)]) if os.name == "nt" else shlex.quote(str(path))


def say(text: str = "", style: str = "") -> None:
    console = _console()
    console.print(Text(inert(text), style), soft_wrap=not console.is_terminal)


def warn(sentence: str) -> None:
    """On stderr, so that it is never a part of the result."""
    print(inert(sentence), file=sys.stderr)


def commands(title: str, lines: Sequence[str]) -> None:
    """Never wrapped by us, so that they can be pasted."""
    say(f"\n{title}", "bold")
    for line in lines:
        _console().print(Text(f"  {inert(line)}"), soft_wrap=True)


def section(title: str, lines: Sequence[str]) -> None:
    if not lines:
        return
    say(f"\n{title}", "bold")
    if not _console().is_terminal:
        say("\n".join(f"  - {line}" for line in lines))
        return
    grid = Table.grid()
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row("  - ", Text(inert(line)))
    _console().print(grid)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Sequence[str] = ()) -> None:
    """The columns named in `numbers` are aligned right."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        drawn.add_column(
            Text(inert(header)), justify="right" if header in numbers else "left", overflow="fold"
        )
    for row in rows:
        drawn.add_row(*(Text(inert(cell)) for cell in row))
    _console().print(drawn)


def print_json(result: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(result), indent=2) + b"\n")


@contextmanager
def showing_progress(*, silent: bool = False) -> Iterator[Progress]:
    """A bar in a terminal. Elsewhere, a line every few seconds."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeRemainingColumn(),
    )
    bars = Bars(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
    task, current, shown_at = bars.add_task("", total=None, count=""), "", time.monotonic()

    def report(stage: str, done: int, total: int | None, /) -> None:
        nonlocal task, current, shown_at
        wait_s = _REDRAW_EVERY_S * (stage == current) if console.is_terminal else _LOG_EVERY_S
        if done == total:
            bars.live.stop()  # What comes next, such as a download, may draw its own bar.
        elif time.monotonic() - shown_at >= wait_s:
            count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
            if not console.is_terminal:
                print(stage, count, file=sys.stderr)
            elif stage == current:
                bars.update(task, completed=done, count=count)
            else:
                bars.remove_task(task)
                task = bars.add_task(stage, total=total, completed=done, count=count)
                bars.start()
            current, shown_at = stage, time.monotonic()

    try:
        yield no_progress if silent else report
    finally:
        bars.live.stop()


def _console() -> Console:
    # In a pipe or a file, a long path stays on one line.
    return Console(width=None if sys.stdout.isatty() else 1000)
