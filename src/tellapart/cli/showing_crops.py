"""The crop experiment in the terminal."""

from collections.abc import Iterator

from tellapart.cli import terminal
from tellapart.cli.showing_scores import show_caveats
from tellapart.pages.album import shared_folder
from tellapart.pages.crop_tables import grid_rows, measure_of, set_sentences
from tellapart.records.crops import FOCUSES, Crop, PhotoCrops, SetCrops
from tellapart.records.scores import Rate
from tellapart.wording import counted, interval_text, percent, probability_text

_HEADINGS = {"reference": "1. Reference", "shrink": "2. Shrink only", "shift": "3. Shift only"}
_BAR_CELLS = 20
_FALLS_SHOWN = 5


def show_photo_crops(crops: PhotoCrops) -> None:
    for step in crops.steps:
        left, top, right, bottom = step.box_xyxy
        terminal.say(f"{_HEADINGS[step.name]}: focus {step.focus_x:g}%, size {step.crop_size:g}%", "bold")
        terminal.say(f"x {left:.1f} to {right:.1f}, y {top:.1f} to {bottom:.1f}. {step.sentence}")
        scale = "0".ljust(_BAR_CELLS + 1) + "1"
        terminal.table(["label", "probability", scale], _answer_rows(step), numbers=["probability"])
        terminal.say()
    differing = sum(crop.label != crops.steps[0].label for crop in crops.grid)
    terminal.say(f"Crops with another answer than the reference: {differing} of {len(crops.grid)}.")
    terminal.section("Notes", crops.notes)


def _answer_rows(crop: Crop) -> Iterator[list[str]]:
    def row(name: str, probability: float) -> list[str]:
        return [
            name,
            probability_text(probability),
            f"|{'#' * round(probability * _BAR_CELLS):<{_BAR_CELLS}}|",
        ]

    for ranked in crop.top:
        yield row(ranked.label + " (true label)" * (ranked == crop.truth), ranked.probability)
    if crop.other is not None and crop.other_labels:
        yield row(counted(crop.other_labels, "other label"), crop.other)
    if crop.truth and crop.truth not in crop.top:
        yield row(f"{crop.truth.label} (true label, rank {crop.truth.rank:,})", crop.truth.probability)


def show_set_crops(crops: SetCrops) -> None:
    terminal.say("\n".join(set_sentences(crops)) + "\n")
    rows = (
        [v.name, _with_interval(v.headline), "" if v.kind == "usual" else _with_interval(v.changed)]
        for v in crops.variants
        if v.kind != "crop"
    )
    terminal.table(["variant", measure_of(crops).lower(), "answers changed"], rows)
    terminal.say(f"\n{measure_of(crops)} for each crop", "bold")
    terminal.table(
        ["size", *(f"focus {focus}" for focus in FOCUSES)],
        ([str(row[0].crop_size), *(_brief(variant.headline) for variant in row)] for row in grid_rows(crops)),
    )
    if falls := crops.falls[:_FALLS_SHOWN]:
        terminal.say("\nWhere the true label falls furthest", "bold")
        if folder := shared_folder(fall.path for fall in falls):
            terminal.say(f"In {folder}")
        fallen = (
            [
                fall.path.removeprefix(folder),
                fall.usual.label,
                " to ".join(
                    probability_text(ranked.probability) for ranked in (fall.usual, *fall.crop.truths)
                ),
                f"{fall.crop.focus_x:g}, {fall.crop.crop_size:g}",
                fall.crop.label or "(no tags)",
            ]
            for fall in falls
        )
        terminal.table(["photo", "true label", "falls", "focus, size", "answer"], fallen)
    show_caveats(crops.skipped, crops.notes)


def _with_interval(rate: Rate) -> str:
    return f"{percent(rate.value):>4} ({interval_text(rate.interval)})"


def _brief(rate: Rate) -> str:
    """Five of these fit a line of 80."""
    low, high = (percent(end).removesuffix("%") for end in rate.interval)
    return f"{percent(rate.value)} ({low}-{high})"
