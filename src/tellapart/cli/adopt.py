from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tellapart.cli import options


def adopt(
    file: Annotated[Path, Argument(help="An ONNX classifier that was trained elsewhere.")],
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write, ending in .onnx.")],
    labels: Annotated[
        str | None,
        Option(
            metavar="FILE", help="The outputs' names in order: a file with one a line, a,b,c or imagenet."
        ),
    ] = None,
    size: Annotated[int | None, Option(metavar="PX", help="The side of the square input.")] = None,
    fit: Annotated[
        Literal["stretch", "pad", "crop"] | None, Option(help="How a photo becomes a square.")
    ] = None,
    crop_fraction: Annotated[
        float, Option(metavar="F", help="Keep this much of the square's side: 0.875 for 224 of 256.")
    ] = 1.0,
    resampling: Annotated[
        Literal["bicubic", "bilinear"], Option(help="The filter that resizes.")
    ] = "bicubic",
    channels: Annotated[
        Literal["rgb", "bgr", "grey"] | None, Option(help="The order of the colours.")
    ] = None,
    layout: Annotated[Literal["nchw", "nhwc"] | None, Option(help="Channels first or last.")] = None,
    scale: Annotated[
        float | None,
        Option(metavar="WHITE", help="The value of white before the mean is taken off: 1 or 255."),
    ] = None,
    mean: Annotated[
        str | None, Option(metavar="A,B,C", help="Taken off each channel, in the order of --channels.")
    ] = None,
    std: Annotated[str | None, Option(metavar="A,B,C", help="What each channel is then divided by.")] = None,
    scores: Annotated[
        Literal["logits", "probabilities"] | None, Option(help="What the network gives.")
    ] = None,
    tags: Annotated[bool, Option("--tags", help="Each output is a yes or no of its own.")] = False,
    output_name: Annotated[
        str | None, Option(metavar="NAME", help="The output with the scores, if there are several.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Make a model file of anyone's ONNX classifier.

    Nothing is guessed. Run it with only --out, and it lists what the network's graph does not state.
    """
    from tellapart.cli import terminal
    from tellapart.models.settling import shown
    from tellapart.workflows.adopting import adopt

    adoption = adopt(
        file,
        out,
        labels=labels,
        size=size,
        fit=fit,
        crop_fraction=crop_fraction,
        resampling=resampling,
        channels=channels,
        layout=layout,
        scale=scale,
        mean=mean,
        std=std,
        scores=scores,
        tags=tags,
        output_name=output_name,
    )
    if json:
        terminal.print_json(adoption)
        return
    terminal.say(f"Wrote {adoption.model}, for {len(adoption.classes):,} {adoption.task}.\n", "bold")
    rows = (
        [
            row["setting"].replace("_", "-"),
            shown(row["value"]),
            "the graph" if row["from_graph"] else "options",
        ]
        for row in adoption.rows()
    )
    terminal.table(["setting", "value", "from"], rows)
    terminal.commands(
        "Wrong preprocessing gives wrong answers and no error, so check the score that you expect:",
        [f"tellapart evaluate {terminal.argument(out)} LABELLED-PHOTOS"],
    )
