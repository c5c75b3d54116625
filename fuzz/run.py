"""Feeds tellapart's readers changed copies of valid files. Not for Windows, which lacks these timers.

Anything but a sound result or a TellapartError is a fault, and so is a small file that takes long or
takes much memory. Each fault's files are kept. If the process dies, the target's own folder has the case.
"""

import argparse
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

import model_files
import sources

from tellapart.errors import TellapartError

TARGETS = sources.TARGETS | model_files.TARGETS
_MOST_CPU_SECONDS = {"sources": 1, "models": 6}
_MOST_ADDRESSES_BYTES = 4 << 30


class Hang(BaseException):
    """No `except Exception` in the product can swallow it."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"Of {', '.join(TARGETS)}. All by default.")
    parser.add_argument("--seconds", type=float, default=10, help="CPU time for each target.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="A folder to work in, and to keep faults in.")
    arguments = parser.parse_args()
    out = arguments.out or Path(tempfile.mkdtemp(prefix="tellapart-fuzz-"))
    signal.signal(signal.SIGPROF, _hang)
    warnings.simplefilter("error", RuntimeWarning)  # NumPy's word for a NaN or an overflow.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_ADDRESSES_BYTES,) * 2)
    faults = [_fuzz(name, out, arguments.seed, arguments.seconds) for name in arguments.targets or TARGETS]
    sys.exit(any(faults))


def _fuzz(name: str, out: Path, seed: int, seconds: float) -> int:
    folder = out / name / "case"
    folder.mkdir(parents=True, exist_ok=True)
    case, faults = TARGETS[name](folder), Counter()
    case(None)  # Unchanged, it must not be refused.
    limit = _MOST_CPU_SECONDS["sources" if name in sources.TARGETS else "models"]
    number, end = 0, time.process_time() + seconds
    while time.process_time() < end:
        number += 1
        if fault := _fault_in(case, Random(f"{seed} {name} {number}"), limit):
            kind, message = fault
            faults[kind] += 1
            if faults[kind] == 1:
                kept = out / name / f"{seed}-{number}"
                shutil.copytree(folder, kept, ignore=shutil.ignore_patterns("project"), dirs_exist_ok=True)
                print(f"  {kept}: {kind}: {message[:100]!a}", flush=True)
    print(f"{name}: {number:,} cases, {faults.total():,} faults of {len(faults)} kinds", flush=True)
    return faults.total()


def _fault_in(case: Callable[[Random], None], random: Random, seconds: float) -> tuple[str, str] | None:
    """Its type and place, and its message."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        with suppress(TellapartError):
            case(random)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        frames = traceback.extract_tb(error.__traceback__)
        asserted = isinstance(error, AssertionError)
        frame = next(
            (f for f in reversed(frames) if "/tellapart/" in f.filename and not asserted), frames[-1]
        )
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}", str(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def _hang(*_: object) -> None:
    raise Hang


if __name__ == "__main__":
    main()
