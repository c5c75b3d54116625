"""Every feature, through each of its interfaces, at a usual size and at ten times that.

python benchmarks/everything.py CIFAR10/train [--only WORD...] [--skip WORD...] [--scale 0.1]

The table shows what surrounds the network and how it grows, so the default model runs at `--size 28`,
where it keeps no spots, and photos are CIFAR's, drawn at random, unless a row says otherwise. The command
line and Python are timed as whole processes. The one cache is cold for each set until a row has read it.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from statistics import median

import browser
import serving
import studio
from playwright.sync_api import sync_playwright
from processes import TELLAPART, Cost, measure, print_row, reap

HERE = Path(__file__).resolve().parent
USUAL = 300
CLIENTS = 4
STUDIO_PATIENCE_S = 90
ADOPTING = {"fit": "stretch", "channels": "rgb", "scale": 1, "mean": 0, "std": 1, "scores": "logits"}


@cache
def unused_photos() -> Iterator[Path]:
    files = sorted(Path("cifar").glob("*/*.*"))
    return iter(random.Random(0).sample(files, len(files)))


@cache
def sampled(name: str, count: int) -> str:
    folder = Path(f"{name}-{count}")
    for file in islice(unused_photos(), count):
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / file.parent.name)
    return str(folder)


@cache
def drawn(kind: str, size: int) -> str:
    measure(sys.executable, HERE / "inputs.py", kind, size, f"{kind}-{size}")
    return f"{kind}-{size}"


@cache
def once(command: str, size: int) -> Cost:
    """For a command whose results other rows need. The network's share of its time is measured too."""
    cost = measure(sys.executable, HERE / "metered.py", "network.txt", *filled(command, size).split())
    return replace(cost, network_cpu_seconds=float(Path("network.txt").read_text()))


def after(command: str, result: str, size: int) -> str:
    once(command, size)
    return filled(result, size)


def copy_of_project(size: int) -> str:
    """For a command that changes it."""
    shutil.rmtree("copy", ignore_errors=True)
    return shutil.copytree(INPUTS["project"](size), "copy")


TRAIN = "train {photos} --out project-{size} --size 28"
TRAIN_REAL = "train {photos} --out real-project-{size}"
PREDICT = "predict {model} {new} --csv answers.csv"
EVALUATE = "evaluate {model} {new}"
TRAIN_TRAYS = "train {trays}/trays/boxes.csv --out trays-project --size 112"
TRAIN_PHONE = "train {phone} --out phone-project-{size} --size 28"
TRAIN_MANY = "train {many_classes} --out many-project-{size} --size 28 --test-fraction 0"
TRAIN_LIGHT = "train {many_classes} --out light-project-{size} --model mobilenet --size 32 --test-fraction 0"
TOUR = "tour {toured} --out tour.html"
INPUTS: dict[str, Callable[[int], object]] = {
    "size": int,
    "photos": partial(sampled, "photos"),
    "new": partial(sampled, "new"),
    **{kind: partial(drawn, kind) for kind in ("many_classes", "phone", "trays", "scene", "foreign")},
    "project": partial(after, TRAIN, "project-{size}"),
    "real_project": partial(after, TRAIN_REAL, "real-project-{size}"),
    "copy": copy_of_project,
    "model": lambda size: INPUTS["project"](USUAL),
    "predicted": partial(after, PREDICT, "{new}"),
    "evaluated": partial(after, EVALUATE, "{new}"),
    "searcher": lambda size: after(TRAIN_TRAYS, "trays-project", 1),
    "toured": cache(lambda size: shutil.copytree(INPUTS["project"](size), f"toured-{size}")),
    "toured_before": partial(after, TOUR, "{toured}"),
    "page": lambda size: after("export {model} --web page.html", "page.html", 1),
    "light_model": lambda size: after(TRAIN_LIGHT, "light-project-{size}", min(size, 10_000)),
}


def filled(text: str, size: int) -> str:
    """Each input that the text names is made, before any clock starts."""
    return text.format_map({name: make(size) for name, make in INPUTS.items() if f"{{{name}}}" in text})


def command_line(command: str, size: int) -> Cost:
    return measure(*TELLAPART, *filled(command, size).split())


def python(call: str, size: int) -> Cost:
    return measure(sys.executable, "-c", f"import tellapart; tellapart.{filled(call, size)}")


def http(route: str, model: str, pictures: str, size: int) -> Cost:
    """One picture a request, from a few clients at once. Starting the service is not timed."""
    bodies = [serving.FORM % file.read_bytes() for file in Path(filled(pictures, size)).rglob("*.*")]
    with serving.served(filled(model, size)) as (server, address), ThreadPoolExecutor(CLIENTS) as pool:
        started = time.perf_counter()
        shares = [bodies[first::CLIENTS] for first in range(CLIENTS)]
        statuses = set().union(*pool.map(partial(serving.client, address, route), shares))
        seconds = time.perf_counter() - started
        assert statuses == {200}, statuses
        server.terminate()
        return reap(server, seconds)


def exported_page(size: int) -> Cost:
    page, photos = (Path(filled(name, size)).resolve() for name in ("{page}", "{new}"))
    started = time.perf_counter()
    rows, _ = browser.label_in_browser(page, photos)
    assert len(rows) == size
    return Cost(time.perf_counter() - started)


@cache
def studio_visit(steps: Callable, size: int) -> dict[str, list[float]]:
    INPUTS["project"](size)  # Its features are then in the cache.
    flags = ["--unlabelled"] if steps is studio.labelling else []
    arguments = (f"{steps.__name__}-{size}", "--photos", INPUTS["photos"](size), "--size", 28, *flags)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with studio.opened(chromium, *arguments, patience_s=STUDIO_PATIENCE_S) as page:
            return dict(steps(page, 2))


def in_studio(steps: Callable, step: str, size: int) -> Cost:
    return Cost(median(studio_visit(steps, size)[step]) / 1000)


@dataclass(frozen=True)
class Row:
    feature: str
    interface: str
    time: Callable[[int], Cost]
    usual: int = USUAL
    unit: str = "photos"


def cold(feature: str, command: str, *size) -> Row:
    return Row(feature, "CLI", partial(once, command), *size)


def both(feature: str, command: str, call: str, *size) -> list[Row]:
    return [
        Row(feature, "CLI", partial(command_line, command), *size),
        Row(feature, "Python", partial(python, call), *size),
    ]


ROWS = [
    cold("`train`, cold", TRAIN),
    *both(
        "`train` again",
        "train {photos} --out {copy} --size 28",
        "train('{photos}', '{copy}', size=28)",
    ),
    cold("`predict`, cold", PREDICT),
    *both(
        "`predict`, cached",
        "predict {model} {predicted} --csv again.csv",
        "predict('{model}', '{predicted}')",
    ),
    Row("`predict`", "HTTP", partial(http, "/predict", "{model}", "{new}"), 100),
    Row("The exported page, from opening it", "Browser", exported_page, 10),
    *both("`test`", "test {copy}", "test('{copy}')"),
    cold("`evaluate`, cold", EVALUATE),
    *both("`evaluate`, cached", "evaluate {model} {evaluated}", "evaluate('{model}', '{evaluated}')"),
    *both("`audit`, cached", "audit {photos} --project {project}", "audit('{photos}', project='{project}')"),
    *both("`runs`", "runs {project}", "runs('{project}')"),
    *both(
        "`compare`, adding `colour-knn`",
        "compare {copy} --model colour-knn",
        "compare('{copy}', model='colour-knn')",
    ),
    *both(
        "`explain`", "explain {model} {new} --html e.html", "explain('{model}', '{new}', html='e.html')", 10
    ),
    Row("`explain`", "HTTP", partial(http, "/explain", "{model}", "{new}"), 10),
    *both("`crops`", "crops {model} {new} --sample all", "crops('{model}', '{new}', sample='all')", 10),
    *both(
        "`search`, one picture", "search {searcher} {scene}", "search('{searcher}', '{scene}')", 2, "trays"
    ),
    Row("`search`, one picture", "HTTP", partial(http, "/search", "{searcher}", "{scene}"), 2, "trays"),
    *both("`export --web`", "export {project} --web web.html", "export('{project}', web='web.html')"),
    *both(
        "`adopt`",
        "adopt {foreign}/net.onnx --out adopted.onnx --labels {foreign}/labels.txt "
        + " ".join(f"--{name} {value}" for name, value in ADOPTING.items()),
        "adopt('{foreign}/net.onnx', 'adopted.onnx', labels='{foreign}/labels.txt', "
        + ", ".join(f"{name}={value!r}" for name, value in ADOPTING.items())
        + ")",
        100,
        "classes",
    ),
    Row("`studio`, a grid page", "Browser", partial(in_studio, studio.labelling, studio.GRID_PAGE)),
    Row("`studio`, a key until it is on disk", "Browser", partial(in_studio, studio.labelling, studio.SAVED)),
    Row("`studio`, retraining", "Browser", partial(in_studio, studio.retraining, studio.RETRAINED)),
    cold("`train`, cold, at its real size", TRAIN_REAL),
    Row(
        "`train` again, at its real size", "CLI", partial(command_line, "train {photos} --out {real_project}")
    ),
    cold("`train`, cold, drawn at 12 megapixels", TRAIN_PHONE, 10),
    cold("`predict`, cold, drawn at 12 megapixels", "predict {model} {phone} --csv phone.csv", 10),
    cold("`tour`, with its training", TOUR, 60),
    Row("`tour`, once its runs exist", "Python", partial(python, "tour('{toured_before}')"), 60),
    cold("`train`, cold, drawn in 100 and 1,000 classes", TRAIN_MANY, 1000),
    cold("`train`, cold, MobileNet at 32 pixels, drawn in 1,000 classes", TRAIN_LIGHT, 10_000),
    cold(
        "`predict`, cold, with the smaller of those models",
        "predict {light_model} {many_classes} --csv many.csv",
        10_000,
    ),
]


def cells(row: Row, scale: float) -> list[str]:
    usual = max(1, round(row.usual * scale))
    small, large = row.time(usual), row.time(10 * usual)
    outside = ""
    if large.network_cpu_seconds and row.unit == "photos" and "cold" in row.feature:
        outside = f"{(large.cpu_seconds - large.network_cpu_seconds) / (10 * usual) * 1000:.1f} ms"
    return [
        f"{usual:,} and {10 * usual:,} {row.unit}",
        *(f"{cost.seconds:.{2 if cost.seconds < 1 else 1}f} s" for cost in (small, large)),
        f"{large.seconds / small.seconds:.1f}×",
        f"{small.peak_mb:,.0f} and {large.peak_mb:,.0f} MB" if large.peak_mb else "",
        outside,
    ]


def print_rows(rows: list[Row], scale: float) -> bool:
    """Whether they all ran. The last column is processor time, of all cores together, at the larger size."""
    headers = ["Feature", "Through", "Sizes", "Usual", "Ten times", "Ratio", "Peak memory"]
    print_row([*headers, "A photo, outside the network"])
    print_row(["---"] * (len(headers) + 1))
    all_ran = True
    for row in rows:
        try:
            print_row([row.feature, row.interface, *cells(row, scale)])
        except (Exception, SystemExit):  # One failure must not lose the rest of the table.
            traceback.print_exc(limit=-1)
            print_row([row.feature, row.interface, "Failed"])
            all_ran = False
    return all_ran


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cifar", type=Path, help="Class folders of 10,000 or more small pictures.")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="Rows with one of these in their first two cells."
    )
    parser.add_argument("--skip", nargs="+", default=[])
    parser.add_argument("--scale", type=float, default=1, help="Multiplies every size.")
    given = parser.parse_args()

    def named(row: Row, words: list[str]) -> bool:
        return any(word in f"{row.feature} {row.interface}".replace("`", "") for word in words)

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "cifar").symlink_to(given.cifar.resolve())
        os.environ["TELLAPART_CACHE"] = str(Path(scratch, "cache"))
        rows = [row for row in ROWS if named(row, given.only) and not named(row, given.skip)]
        with chdir(scratch):
            return 0 if print_rows(rows, given.scale) else 1


if __name__ == "__main__":
    sys.exit(main())
