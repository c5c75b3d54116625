"""The command line, which also writes down how long the processor spent inside the network.

python benchmarks/metered.py FILE train SOURCE --out DIR

That is every call of ONNX Runtime that is given a picture, by the clock of the thread that makes it.
Building the network, opening it and running a head on cached features all count as outside.
"""

import sys
import time
from pathlib import Path

from tellapart.cli import main
from tellapart.networks.runtime import Session

seconds: list[float] = []
run = Session.run


def metered_run(session, outputs, inputs):
    started = time.thread_time()
    results = run(session, outputs, inputs)
    if "image" in inputs:
        seconds.append(time.thread_time() - started)
    return results


if __name__ == "__main__":
    Session.run, file = metered_run, Path(sys.argv.pop(1))
    try:
        main()
    finally:
        file.write_text(str(sum(seconds)))
