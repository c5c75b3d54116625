"""Whether heatmaps are faithful, and what they cost.

python benchmarks/explaining.py DATA [--photos 20] [--model NAME] [--effort standard] [--sets flowers ...]

DATA holds the suite. For each set, a model learns from `train`, and some photos of `test` are mapped.
The hottest fifth of the map's cells is then covered in grey, and so is a random fifth.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from processes import SUITE, print_table

import tellapart
from tellapart.explaining.heatmaps import Explainer
from tellapart.models.inputs import pixels_of
from tellapart.networks.extractor import IMAGE
from tellapart.networks.graph import cut
from tellapart.networks.runtime import open_session
from tellapart.photos.sources import find_photos
from tellapart.records.progress import no_progress


def covered(pixels, heatmap, values):
    """With the fifth of the cells that has the largest `values` in grey."""
    hidden = np.zeros(values.size, bool)
    hidden[np.argsort(-values, axis=None)[: round(values.size / 5)]] = True
    cells = []
    for size, count, (start, stop) in zip(
        pixels.shape, values.shape, (heatmap.box[1::2], heatmap.box[::2]), strict=False
    ):
        positions = ((np.arange(size) + 0.5) / size - start) / (stop - start) * count
        cells.append(np.where((positions >= 0) & (positions < count), positions, count).astype(int))
    mask = np.pad(hidden.reshape(values.shape), (0, 1))[np.ix_(*cells)]
    return np.where(mask[..., None], np.uint8(128), pixels)


def measure(model, folder, count):
    """Mean falls of the logit under each cover, and mean processor seconds of a map and of a prediction."""
    explainer, random = Explainer(model), np.random.default_rng(0)
    session = open_session(cut(model.file, {"image": IMAGE}, ["logits"]))
    samples, rows = find_photos([folder], no_progress), []
    for index in random.permutation(len(samples))[:count]:
        pixels = pixels_of(samples[index], model.metadata.framing)
        started = time.process_time()
        heatmap, _ = explainer.explain(pixels)
        mapped = time.process_time()
        values, column = np.array(heatmap.values), model.classes.index(heatmap.label)
        pictures = [covered(pixels, heatmap, order) for order in (values, random.random(values.shape))]
        before = time.process_time()
        falls = [heatmap.logit - session.run(None, {"image": picture})[0][0, column] for picture in pictures]
        rows.append([*falls, mapped - started, (time.process_time() - before) / len(pictures)])
    return np.mean(rows, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", type=int, default=20)
    parser.add_argument("--model")
    parser.add_argument("--effort")
    parser.add_argument("--sets", nargs="+", default=SUITE)
    arguments = parser.parse_args()
    results = {}
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as project:
            options = {"model": arguments.model, "effort": arguments.effort, "test_fraction": 0}
            tellapart.train(arguments.data / name / "train", project, **options)
            results[name] = measure(tellapart.load(project), arguments.data / name / "test", arguments.photos)
    results["Mean"] = np.mean(list(results.values()), axis=0)
    print_table(
        ["Set", "Fall, hottest fifth", "Fall, random fifth", "Ratio", "Cost in predictions"],
        (
            [
                name,
                f"{hot:.2f}",
                f"{any_:.2f}",
                f"{hot / any_:.1f}" if any_ > 0 else "",
                f"{map_s / one_s:.2f}",
            ]
            for name, (hot, any_, map_s, one_s) in results.items()
        ),
    )


if __name__ == "__main__":
    main()
