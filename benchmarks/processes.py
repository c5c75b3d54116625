"""Timing whole processes, and printing what was measured. Needs Linux or macOS."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

SUITE = ("flowers", "trash", "fruit", "leaves", "coins", "dogs")
TELLAPART = (sys.executable, "-m", "tellapart")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float = 0
    """Of the largest process, where a command starts several."""
    cpu_seconds: float = 0
    network_cpu_seconds: float = 0


def measure(*command: object, **environment: object) -> Cost:
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=log,
            stderr=log,
            env=os.environ | {name: str(value) for name, value in environment.items()},
        )
        cost = replace(reap(process), seconds=time.perf_counter() - started)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read().decode(errors='replace')[-2000:]}")
    return cost


def reap(process: subprocess.Popen, seconds: float = 0) -> Cost:
    """Waits for it to end."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    peak_mb = usage.ru_maxrss / 1e6 * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, peak_mb, usage.ru_utime + usage.ru_stime)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, for the docs."""
    for row in (headers, ["---"] * len(headers), *rows):
        print_row(row)
    print(flush=True)


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
