"""`adopt`: making a model file of an ONNX classifier that was trained elsewhere."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import onnx

from tellapart.errors import ModelError, SettingError
from tellapart.models.adopted import Foreign
from tellapart.models.model import Model
from tellapart.models.outside import finished, framed_graph
from tellapart.models.settling import settle
from tellapart.networks.foreign import read_foreign
from tellapart.networks.signature import signature_of
from tellapart.records.adoption import Adoption, Channels, Layout, Preprocessing, Resampling, Scores
from tellapart.records.framing import Fit
from tellapart.records.samples import Task
from tellapart.records.text import printable
from tellapart.storage import write_whole
from tellapart.wording import counted
from tellapart.workflows.label_lists import label_file, read_labels
from tellapart.workflows.settings import PathLike


def adopt(
    file: PathLike,
    out: PathLike,
    *,
    labels: PathLike | Sequence[str] | None = None,
    size: int | None = None,
    fit: Fit | None = None,
    crop_fraction: float = 1.0,
    resampling: Resampling = "bicubic",
    channels: Channels | None = None,
    layout: Layout | None = None,
    scale: float | None = None,
    mean: str | float | Sequence[float] | None = None,
    std: str | float | Sequence[float] | None = None,
    scores: Scores | None = None,
    tags: bool = False,
    output_name: str | None = None,
) -> Adoption:
    """Write `out`: the network in `file`, with its preprocessing and labels, as an ordinary model file.

    The network gets (pixels from 0 to `scale` − `mean`) / `std`. Whatever its graph does not state
    must be given, and the error lists what is missing. `file` is left as it is.
    """
    path, target = Path(file), Path(out)
    task: Task = "tags" if tags else "classes"
    _check_target(target, path, None if labels is None else label_file(labels))
    original = read_foreign(path)
    if any(entry.key == "format_version" for entry in original.metadata_props):
        raise SettingError(f"'{path}' is already a tellapart model: give it to `tellapart predict` as it is.")
    signature = signature_of(original, path, output_name)
    given = {
        "labels": None if labels is None else (classes := read_labels(labels, tags=tags)),
        "size": size,
        "fit": fit,
        "crop_fraction": crop_fraction,
        "resampling": resampling,
        "channels": channels,
        "layout": layout,
        "scale": scale,
        "mean": mean,
        "std": std,
        "scores": scores,
    }
    steps, stated = settle(signature, given, task)
    foreign = Foreign(original, path, signature, steps, task)
    del original
    _check_count(len(classes), foreign.width, path, task)

    graph = framed_graph(steps.sizing)
    foreign.add_to(graph)
    model = finished(graph, steps.sizing, model="adopted", classes=classes, weights=(), task=task)
    write_whole(target, model + _recorded(steps))
    return Adoption(
        model=printable(str(target)), task=task, classes=classes, preprocessing=steps, stated=stated
    )


def _check_target(target: Path, *inputs: Path | None) -> None:
    if target.suffix.lower() != ".onnx" or target.is_dir():
        raise SettingError(f"--out is '{target}': give the name of a file that ends in .onnx.")
    if not target.exists():
        return
    if any(given and given.exists() and target.samefile(given) for given in inputs):
        raise SettingError(f"Will not write over '{target}', which is being read: give --out another name.")
    if not _was_adopted(target):
        raise SettingError(
            f"Will not write over '{target}', which `tellapart adopt` did not write: give --out another name."
        )


def _was_adopted(path: Path) -> bool:
    """Only such a file can be made again, so only such a file is replaced."""
    try:
        return Model(path).metadata.model == "adopted"
    except ModelError:
        return False


def _check_count(labels: int, outputs: int, path: Path, task: Task) -> None:
    if outputs == 1 and task == "classes":
        raise SettingError(
            f"'{path}' gives one score, which is a yes or no: give --tags, and as --labels what yes means."
        )
    if labels != outputs:
        hint = " Some networks have an extra first output for the background." * (outputs == labels + 1)
        raise SettingError(
            f"'{path}' gives {counted(outputs, 'score')}, and --labels has {labels:,}: "
            f"give one label for each, in the order of the outputs.{hint}"
        )


def _recorded(steps: Preprocessing) -> bytes:
    """One more entry of metadata, for people to read. Protobuf reads joined messages as one."""
    entry = onnx.StringStringEntryProto(key="preprocessing", value=msgspec.json.encode(steps).decode())
    return onnx.ModelProto(metadata_props=[entry]).SerializeToString()
