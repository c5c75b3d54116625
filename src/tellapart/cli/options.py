"""Arguments and options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Source = Annotated[
    Path, Argument(help="Labelled photos: class folders, a label table, boxes, or an array file.")
]
ModelPath = Annotated[
    Path, Argument(help="A project folder, a model file, or a name such as imagenet/mobilenetv2.")
]
Photos = Annotated[list[Path], Argument(help="Photos, and folders of them.")]
ProjectPath = Annotated[Path, Argument(help="A project folder.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"],
    Option(help="Where networks run. auto takes a GPU if there is one."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Write a row for each photo. '-' prints the rows.")]

Effort = Annotated[
    Literal["quick", "standard", "best"] | None, Option(help="Trade time for accuracy. [default: standard]")
]
Size = Annotated[
    int | None,
    Option(
        metavar="PX",
        help="The side of the square that the network sees; for dinov2, a multiple of 14. "
        "[default: set by --effort]",
    ),
]
TestFraction = Annotated[
    float | None,
    Option(metavar="F", help="The share of new photos to seal for `tellapart test`. [default: 0.2]"),
]
WhiteLevel = Annotated[
    float | None,
    Option(metavar="VALUE", help="The value that is white in 16-bit and float pictures, such as 4095."),
]
GroupBy = Annotated[
    list[str] | None,
    Option(
        metavar="KEY",
        help="Keep photos together that share a column, folder, day, camera, or a regular expression's match "
        "in their path. Can be repeated.",
    ),
]
ReportBy = Annotated[
    list[str] | None,
    Option(metavar="KEY", help="Break the score down by a key, as for --group-by. Can be repeated."),
]

Classes = Annotated[
    list[str] | None,
    Option(
        metavar="A,B",
        help="Use only these labels. Other photos are left out, and other boxes are background.",
    ),
]
Root = Annotated[Path | None, Option(metavar="DIR", help="The folder that a table's paths start from.")]
LabelColumn = Annotated[str | None, Option(metavar="NAME", help="A table's column of classes.")]
PathColumn = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A table's column of paths. Repeat it to join a folder and a name."),
]
TagColumn = Annotated[
    list[str] | None, Option(metavar="NAME", help="A table's column of tags. Can be repeated.")
]
