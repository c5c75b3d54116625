"""Exact nearest neighbours beside faiss, on CIFAR-10's pixels.

python benchmarks/nearest.py CIFAR [--queries N]

CIFAR holds train/ and test/, each of class folders. Each search finds 25 neighbours on every core, in
a process of its own. Its time leaves out reading the photos, and includes imports and compiling.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from processes import measure, print_table

K = 25
ROW = np.dtype((np.uint8, 32 * 32 * 3))


def read(folder: Path, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    paths = sorted(folder.glob("*/*.png"))
    if most and most < len(paths):
        paths = [paths[place * len(paths) // most] for place in range(most)]
    rows = (np.asarray(Image.open(path).convert("RGB")).ravel() for path in paths)
    return np.fromiter(rows, ROW, len(paths)), np.array([path.parent.name for path in paths])


def search(scratch: Path, side: str, metric: str) -> None:
    examples, queries = np.load(scratch / "examples.npy"), np.load(scratch / "queries.npy")
    if side == "faiss":
        examples, queries = examples.astype(np.float32), queries.astype(np.float32)
    started = time.perf_counter()
    if side == "faiss":
        import faiss

        _, neighbours = faiss.knn(queries, examples, K, getattr(faiss, f"METRIC_{metric.upper()}"))
    else:
        from tellapart.learning.nearest import nearest

        neighbours = nearest(examples, queries, K, metric)
    np.savez(scratch / "found.npz", neighbours=neighbours, seconds=time.perf_counter() - started)


def distances(examples: np.ndarray, queries: np.ndarray, neighbours: np.ndarray, metric: str) -> np.ndarray:
    """[queries, K], in whole numbers."""
    gaps = (examples[rows].astype(np.int32) - query for query, rows in zip(queries, neighbours, strict=True))
    return np.array([(abs(gap) if metric == "l1" else gap * gap).sum(1) for gap in gaps])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--queries", type=int)
    parser.add_argument("--search", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.search:
        search(arguments.folder, *arguments.search)
        return
    examples, labels = read(arguments.folder / "train")
    queries, truth = read(arguments.folder / "test", arguments.queries)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        np.save(Path(scratch, "examples.npy"), examples)
        np.save(Path(scratch, "queries.npy"), queries)
        for metric in ("l1", "l2"):
            exact = {}
            for side in ("tellapart", "faiss"):
                peak_mb = measure(sys.executable, __file__, scratch, "--search", side, metric).peak_mb
                with np.load(Path(scratch, "found.npz")) as found:
                    neighbours, seconds = found["neighbours"], found["seconds"]
                exact[side] = distances(examples, queries, neighbours, metric)
                accuracy = np.mean(labels[neighbours[:, 0]] == truth)
                rows.append(
                    [metric.upper(), side, f"{seconds:.1f} s", f"{peak_mb:,.0f} MB", f"{accuracy:.2%}"]
                )
            # faiss rounds to float32, so it may swap near ties, but it must never find a nearer example.
            ours, theirs = exact["tellapart"], np.sort(exact["faiss"])
            if (ours > theirs).any() or not np.allclose(ours, theirs, rtol=1e-3):
                sys.exit(f"The {metric.upper()} distances disagree.")
            print(f"{metric.upper()}: {np.sum(ours == theirs):,} of {ours.size:,} distances are the same.")
    print_table(["Metric", "Search", "Time", "Peak memory", "1-NN accuracy"], rows)


if __name__ == "__main__":
    main()
