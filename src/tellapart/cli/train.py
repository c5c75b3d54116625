import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from tellapart.cli import options
from tellapart.cli.ray_option import Ray
from tellapart.errors import SettingError


def train(
    source: options.Source,
    out: Annotated[
        Path, Option(metavar="DIR", help="The project folder: new, empty, or one to add a run to.")
    ],
    effort: options.Effort = None,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="colour-knn, pixel-knn, pixel-linear, tiny-cnn, cnn, mobilenet, timm/<name> or dinov2. "
            "[default: dinov2]",
        ),
    ] = None,
    set: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUE", help="A setting of the model, such as k=5 or epochs=20. Can be repeated."
        ),
    ] = None,
    device: options.Device = "auto",
    test_fraction: options.TestFraction = None,
    group_by: options.GroupBy = None,
    report_by: options.ReportBy = None,
    accept_at: Annotated[
        float | None, Option(metavar="P", help="Answers under this probability are unsure. [default: 0.9]")
    ] = None,
    catch: Annotated[
        list[str] | None,
        Option(
            metavar="CLASS=RECALL",
            help="Accept false alarms to miss fewer, as in cracked=0.95. Can be repeated.",
        ),
    ] = None,
    corrections: Annotated[
        Path | None, Option(metavar="FILE", help="A filled-in decisions table. The project remembers it.")
    ] = None,
    final: Annotated[
        bool,
        Option("--final", help="Refit the current run on every photo, the sealed ones too, for shipping."),
    ] = False,
    fit: Annotated[
        Literal["stretch", "pad", "crop"] | None,
        Option(help="How a photo becomes a square. [default: stretch]"),
    ] = None,
    size: options.Size = None,
    region: Annotated[
        str | None,
        Option(
            metavar="L,T,R,B",
            help="Look only at this part of every frame: its edges, as fractions or pixels.",
        ),
    ] = None,
    white_level: options.WhiteLevel = None,
    classes: options.Classes = None,
    boxes: Annotated[
        bool | None,
        Option(
            "--boxes/--no-boxes",
            help="Learn to search for a table's boxes, or learn its whole photos. "
            "[default: as the project's last run; boxes in a new one]",
        ),
    ] = None,
    root: options.Root = None,
    label_column: options.LabelColumn = None,
    path_column: options.PathColumn = None,
    tag_column: options.TagColumn = None,
    seed: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Decides which groups are sealed, the folds, and how a network starts. [default: 0]",
        ),
    ] = None,
    ray: Ray = None,
    json: options.Json = False,
) -> None:
    """Train a classifier, score it, and write a report."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_runs import run_json, show_run
    from tellapart.workflows import training

    with terminal.showing_progress() as progress:
        run = training.train(
            source,
            out,
            effort=effort,
            model=model,
            set=_assignments(set or ()),
            device=device,
            test_fraction=test_fraction,
            seed=seed,
            fit=fit,
            size=size,
            region=None if region is None else _edges(region),
            white_level=white_level,
            group_by=group_by,
            report_by=report_by,
            accept_at=accept_at,
            catch=dict(map(_class_and_recall, catch or ())),
            corrections=corrections,
            final=final,
            classes=classes,
            boxes=boxes,
            root=root,
            label_column=label_column,
            path_column=path_column,
            tag_column=tag_column,
            ray=ray,
            progress=progress,
        )
    if json:
        terminal.print_json(run_json(run, out))
    else:
        show_run(run, out)


def _number(text: str) -> float:
    text = text.strip()
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _assignments(given: Sequence[str]) -> dict[str, str]:
    pairs = [part.partition("=") for text in given for part in re.split(r"[,;\s]+(?=[\w-]+\s*=)", text)]
    for key, equals, _ in pairs:
        if not equals:
            raise SettingError(f"--set is '{key}': give a key and a value, such as k=5.")
    return {key: value for key, _, value in pairs}


def _edges(region: str) -> list[float]:
    try:
        return [_number(edge) for edge in region.replace(",", " ").split()]
    except ValueError:
        raise SettingError(
            f"--region is '{region}': give left,top,right,bottom, such as 0.25,0,0.75,1."
        ) from None


def _class_and_recall(catch: str) -> tuple[str, float]:
    label, _, recall = catch.rpartition("=")
    try:
        if label:
            return label, _number(recall)
    except ValueError:
        pass
    raise SettingError(f"--catch is '{catch}': give a class and a recall, such as cracked=0.95.")
