"""The service under load on loopback, against `predict` on the same photos.

    python benchmarks/serving.py DATA/trash

Each client sends one photo a request, and the next as soon as it has its answer. The clients share the
machine with the service. `predict` is timed without its start-up and with an empty cache, before and
after the service.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, takewhile
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil
from processes import TELLAPART, print_table

import tellapart

FORM = (
    b'--boundary\r\nContent-Disposition: form-data; name="photos"; filename="a.jpg"\r\n\r\n%s\r\n--boundary--'
)
HEADERS = {"Content-Type": "multipart/form-data; boundary=boundary"}


def predict_rate(project: Path, photos: list[Path]) -> float:
    model = tellapart.load(project)
    for some in (photos[:4], photos):  # The first only warms up.
        with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, TELLAPART_CACHE=empty):
            started = time.perf_counter()
            model.predict(some)
            seconds = time.perf_counter() - started
    return len(photos) / seconds


@contextmanager
def served(model: object):
    """The service's process, and its address."""
    command = [*TELLAPART, "serve", model, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield server, json.loads(b"".join(server.stdout.readline() for _ in range(4)))["address"]
        finally:
            server.terminate()


def client(address: str, route: str, bodies: Iterable[bytes]) -> Counter[int]:
    connection, statuses = HTTPConnection(urlsplit(address).netloc), Counter[int]()
    for body in bodies:
        connection.request("POST", route, body, HEADERS)
        with connection.getresponse() as response:
            response.read()
            statuses[response.status] += 1
    return statuses


def until(end: float, bodies: list[bytes]) -> Iterable[bytes]:
    return takewhile(lambda _: time.perf_counter() < end, cycle(bodies))


def load(project: Path, photos: list[Path], clients: int, seconds: float) -> tuple[float, int, list[float]]:
    """Photos a second, errors, and the service's memory in MB twice a second."""
    bodies = [FORM % photo.read_bytes() for photo in photos]
    with served(project) as (server, address), ThreadPoolExecutor(clients) as pool:
        client(address, "/predict", until(time.perf_counter() + 0.5, bodies))
        started, memory = time.perf_counter(), []
        running = [
            pool.submit(
                client, address, "/predict", until(started + seconds, bodies[first:] + bodies[:first])
            )
            for first in range(clients)
        ]
        while time.perf_counter() < started + seconds:
            memory.append(psutil.Process(server.pid).memory_info().rss / 1e6)
            time.sleep(0.5)
        statuses = sum((each.result() for each in running), Counter())
        return statuses[200] / (time.perf_counter() - started), statuses.total() - statuses[200], memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A set with train/ and test/.")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--photos", type=int, help="Only this many.")
    given = parser.parse_args()
    photos = sorted(given.data.glob("test/*/*.jpg"))[: given.photos]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        tellapart.train(given.data / "train", project, effort=given.effort)
        before = predict_rate(project, photos)
        rate, errors, memory = load(project, photos, given.clients, given.seconds)
        alone = (before + predict_rate(project, photos)) / 2
    quarter = max(1, len(memory) // 4)
    figures = {
        "`predict`, photos/s": f"{alone:.1f}",
        "Service, photos/s": f"{rate:.1f}",
        "Kept": f"{rate / alone:.0%}",
        "Errors": errors,
        "MB, first quarter": f"{statistics.median(memory[:quarter]):.0f}",
        "MB, last quarter": f"{statistics.median(memory[-quarter:]):.0f}",
    }
    print_table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
