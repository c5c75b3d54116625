"""Searching: AP50 on a set's test side, the fast way against --exact, and a very large picture.

python benchmarks/search.py BOXES [--parts accuracy exact large trays] [--project DIR] [--megapixels 25 100]

BOXES is a set of boxes with a test side, such as blood/boxes.csv. Without --project, it is trained on
with an empty cache. `exact` compares the two ways on --pictures test pictures, with one size of window.
"""

import argparse
import contextlib
import io
import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from processes import TELLAPART, measure, print_table
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import tellapart
from tellapart.photos.boxes.placing import place_boxes
from tellapart.photos.drawing import new_batch
from tellapart.photos.reading import decode
from tellapart.photos.sources import open_source
from tellapart.photos.tables import write_csv
from tellapart.photos.trays import draw_tray
from tellapart.records.progress import no_progress
from tellapart.records.samples import SourceOptions
from tellapart.records.search import BOX_COLUMNS
from tellapart.workflows.drawn import tray_files

PARTS = ("accuracy", "exact", "large", "trays")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("boxes", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--project", type=Path)
    parser.add_argument("--megapixels", nargs="+", type=float, default=[25, 100])
    parser.add_argument("--pictures", type=int, default=20)
    parser.add_argument("--window", type=int, default=190)
    parser.add_argument("--stride", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, pictures = Path(folder), test_side(arguments.boxes)
        project = arguments.project or scratch / "project"
        if not arguments.project and set(arguments.parts) != {"trays"}:
            cost = measure(
                *TELLAPART, "train", arguments.boxes, "--out", project, TELLAPART_CACHE=scratch / "cache"
            )
            print_table(
                ["`train`, cold cache", "Peak memory"], [[f"{cost.seconds:.0f} s", f"{cost.peak_mb:.0f} MB"]]
            )
        if "accuracy" in arguments.parts:
            accuracy(project, arguments.boxes, pictures)
        if "exact" in arguments.parts:
            against_exact(
                project, pictures[: arguments.pictures], arguments.window, arguments.stride, scratch
            )
        if "large" in arguments.parts:
            large(project, pictures, arguments.megapixels, scratch)
        if "trays" in arguments.parts:
            trays(scratch)


def test_side(boxes):
    samples = [s for s in open_source(boxes, SourceOptions(), no_progress).samples if s.split == "test"]
    headers = [decode(sample, min_side_px=1, white_level=None).header for sample in samples]
    return list(filter(None, place_boxes(samples, headers)[0]))


def by_pycocotools(results, pictures):
    """AP50 by class, from what `search --coco` writes."""
    ids = {category["name"]: category["id"] for category in results["categories"]}
    boxes = {picture.path: picture.boxes for picture in pictures}
    marked = [
        {"image_id": image["id"], "category_id": ids[box.label], "iscrowd": int(box.ignored), "area": 1}
        | {"bbox": [*box.box_xyxy[:2], *np.subtract(box.box_xyxy[2:], box.box_xyxy[:2])]}
        for image in results["images"]
        for box in boxes[image["file_name"]]
        if box.label in ids
    ]
    if not results["annotations"]:
        return dict.fromkeys(ids, 0.0)
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = results | {
            "info": {},
            "annotations": [m | {"id": n} for n, m in enumerate(marked, 1)],
        }
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(results["annotations"]), "bbox")
        evaluation.params.maxDets = [10_000]
        evaluation.evaluate()
        evaluation.accumulate()
    return dict(zip(ids, evaluation.eval["precision"][0, :, :, 0, -1].mean(0), strict=True))


def accuracy(project, boxes, pictures):
    evaluation = tellapart.evaluate(project, boxes)
    theirs = by_pycocotools(evaluation.search.coco(), pictures)
    rows = [
        [
            c.label,
            c.boxes,
            f"{c.ap50:.3f}",
            "{:.2f} to {:.2f}".format(*c.ap50_interval),
            f"{theirs[c.label]:.3f}",
        ]
        + [f"{figure or 0:.2f}" for figure in (c.precision, c.recall, c.count_error)]
        for c in evaluation.score.classes
    ]
    print_table(
        ["Class", "Boxes", "AP50", "95% interval", "pycocotools", "Precision", "Recall", "Count off by"], rows
    )


def against_exact(project, pictures, window, stride, scratch):
    paths, plan, rows = [picture.file for picture in pictures], ("--window", window, "--stride", stride), []
    windows = tellapart.search(project, paths, window=window, stride=stride, dry_run=True).windows
    for name, flags in (("default", ()), ("`--exact`", ("--exact",))):
        cost = measure(*TELLAPART, "search", project, *paths, *plan, *flags, "--coco", scratch / "found.json")
        scores = by_pycocotools(json.loads((scratch / "found.json").read_bytes()), pictures)
        shown = ", ".join(f"{label} {score:.3f}" for label, score in scores.items())
        rows.append([name, f"{windows:,}", f"{cost.seconds:.1f} s", shown])
    print_table(["Search", "Windows", "Time", "AP50"], rows)


def large(project, pictures, sizes, scratch):
    """A mosaic of the test pictures."""
    tiles, rows = [tellapart.read_photo(picture.file) for picture in pictures], []
    for megapixels in sizes:
        side = round(1000 * megapixels**0.5)
        mosaic = Image.new("RGB", (side, side))
        corners = itertools.product(range(0, side, tiles[0].width), range(0, side, tiles[0].height))
        for corner, tile in zip(corners, itertools.cycle(tiles)):
            mosaic.paste(tile, corner)
        mosaic.save(scratch / "large.jpg", quality=90)
        del mosaic  # A child's peak memory starts from its parent's.
        cost = measure(*TELLAPART, "search", project, scratch / "large.jpg", "--csv", scratch / "large.csv")
        found = len((scratch / "large.csv").read_text("utf-8").splitlines()) - 1
        rows.append([f"{megapixels:g}", f"{found:,}", f"{cost.seconds:.0f} s", f"{cost.peak_mb:.0f} MB"])
    print_table(["Megapixels", "Objects", "Time", "Peak memory"], rows)


def trays(scratch):
    """`tiny-cnn`, trained on the demo's trays, on 50 new ones."""
    for name, content in tray_files():
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).write_bytes(content)
    tellapart.train(scratch / "trays/boxes.csv", scratch / "tiny", model="tiny-cnn")
    rng, rows = np.random.default_rng(7), []
    for number in range(50):
        tray, boxes = draw_tray(new_batch(rng), rng)
        tray.save(scratch / f"{number}.jpg", quality=90)
        rows += [[f"{number}.jpg", box.label, *box.box_xyxy] for box in boxes]
    write_csv(scratch / "new.csv", ["path", "label", *BOX_COLUMNS], rows)
    score = tellapart.evaluate(scratch / "tiny", scratch / "new.csv").score
    alarms = (1 - score.precision) * sum(one.found for one in score.classes) / score.pictures
    print_table(
        ["Parts", "Found", "False alarms and duplicates a tray"],
        [[len(rows), f"{score.recall:.1%}", f"{alarms:.2f}"]],
    )


if __name__ == "__main__":
    main()
