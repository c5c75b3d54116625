"""The pictures and files that `everything.py` times, each of a given size.

python benchmarks/inputs.py KIND SIZE PATH

They are made in a process of their own, since on Linux a command's peak memory starts from its parent's.
"""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save
from PIL import Image

from tellapart.workflows.drawn import NEW_TRAY, tray_files, write_missing

PHONE_SIZE = (4032, 3024)
MOST_CLASSES = 1000
ADOPTED_SIDE_PX = 64


def patterns(photos: int, classes: int, folder: Path):
    """Each class is a pattern of colours, and each photo that pattern under a pattern of its own."""
    random = np.random.default_rng(list(folder.name.encode()))
    shared = np.random.default_rng(0).integers(0, 128, (classes, 4, 4, 3)).repeat(2, 1).repeat(2, 2)
    for label in range(min(classes, photos)):
        (folder / f"class {label}").mkdir(parents=True)
    for number in range(photos):
        levels = (shared[number % classes] + random.integers(0, 128, (8, 8, 3))).astype(np.uint8)
        yield Image.fromarray(levels), folder / f"class {number % classes}" / f"IMG_{number:06}"


def many_classes(photos: int, folder: Path) -> None:
    for pattern, name in patterns(photos, min(MOST_CLASSES, photos // 10), folder):
        pattern.resize((32, 32), Image.Resampling.BICUBIC).save(name.with_suffix(".bmp"))


def phone(photos: int, folder: Path) -> None:
    """Grain is added, since a smooth JPEG decodes faster than a camera's."""
    grain = np.random.default_rng(0).integers(0, 16, (*PHONE_SIZE[::-1], 1), np.uint8).repeat(3, 2)

    def enlarge(pattern: Image.Image, name: Path) -> None:
        smooth = pattern.point(lambda level: level * 0.9).resize((504, 378), Image.Resampling.BICUBIC)
        levels = np.asarray(smooth.resize(PHONE_SIZE, Image.Resampling.NEAREST)) + grain
        Image.fromarray(levels).save(name.with_suffix(".jpg"), quality=90)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(enlarge, *zip(*patterns(photos, 2, folder), strict=True)))


def trays(_: int, folder: Path) -> None:
    write_missing(folder, tray_files())


def scene(count: int, folder: Path) -> None:
    """One picture of so many trays, up to ten in a row."""
    trays(count, folder / "drawn")
    tray = np.asarray(Image.open(folder / "drawn" / NEW_TRAY))
    shutil.rmtree(folder / "drawn")
    across = min(count, 10)
    Image.fromarray(np.tile(tray, (count // across, across, 1))).save(folder / "scene.jpg", quality=90)


def foreign(classes: int, folder: Path) -> None:
    """A linear classifier, as another tool would write it."""
    side = ADOPTED_SIDE_PX
    weights = np.random.default_rng(0).standard_normal((3 * side**2, classes), np.float32) / side
    graph = helper.make_graph(
        [helper.make_node("Flatten", ["x"], ["row"]), helper.make_node("MatMul", ["row", "weights"], ["y"])],
        "linear",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, side, side])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, classes])],
        [numpy_helper.from_array(weights, "weights")],
    )
    folder.mkdir()
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        folder / "net.onnx",
    )
    (folder / "labels.txt").write_text("".join(f"class {number}\n" for number in range(classes)))


KINDS = {make.__name__: make for make in (many_classes, phone, trays, scene, foreign)}

if __name__ == "__main__":
    KINDS[sys.argv[1]](int(sys.argv[2]), Path(sys.argv[3]))
