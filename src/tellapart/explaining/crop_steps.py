"""The crop experiment on one photo: three steps that each change one thing, and the whole grid."""

from typing import Literal

from tellapart.explaining.crops import OpenPhoto, frame_types, region_notes
from tellapart.models.model import Model
from tellapart.networks.graph import cut
from tellapart.networks.runtime import in_streams, open_session
from tellapart.records.arrays import Floats
from tellapart.records.crops import GRID, BoxXYXY, Crop, PhotoCrops, Step
from tellapart.records.progress import Progress, no_progress
from tellapart.wording import probability_text

_MIDDLE, _FULL = 50, 100


def crop_photo(
    model: Model,
    photo: OpenPhoto,
    *,
    focus_x: float,
    crop_size: float,
    truth: int | None = None,
    path: str | None = None,
    progress: Progress = no_progress,
) -> PhotoCrops:
    """`truth` is the true label's column."""
    session = open_session(cut(model.file, frame_types(model.metadata), ["probabilities", "status"]))
    steps = [(_MIDDLE, _FULL), (_MIDDLE, crop_size), (focus_x, crop_size)]
    boxes = list(dict.fromkeys(photo.box(*setting) for setting in (*steps, *GRID)))
    answers: dict[BoxXYXY, tuple[Floats, int]] = {}
    outputs = in_streams(lambda box: session.run(None, photo.frames(box)), boxes)
    for box, (probabilities, status) in zip(boxes, outputs, strict=True):
        answers[box] = probabilities, int(status)
        progress("Trying crops", len(answers), len(boxes))
    reference, shrunk, shifted, *grid = (
        photo.crop(focus, size, *answers[photo.box(focus, size)], truth) for focus, size in (*steps, *GRID)
    )
    opening = f"The largest square in the middle gives {_answer(reference)}.{_truth_rank(reference)}"
    return PhotoCrops(
        path=path,
        model=model.metadata.model,
        task=model.task,
        width_px=photo.width_px,
        height_px=photo.height_px,
        steps=(
            Step(**vars(reference), name="reference", changed=None, sentence=opening),
            compare(reference, shrunk, "shrink"),
            compare(shrunk, shifted, "shift"),
        ),
        grid=tuple(grid),
        notes=region_notes(model.metadata),
    )


def compare(before: Crop, after: Crop, name: Literal["shrink", "shift"]) -> Step:
    if before.box_xyxy == after.box_xyxy:
        sentence = f"This step changes nothing: {_why_the_same(after, name)}."
        return Step(**vars(after), name=name, changed="nothing", sentence=sentence)
    doing = (
        f"Shrinking the square to {after.crop_size:g}%"
        if name == "shrink"
        else f"Shifting the square {'right' if after.focus_x > _MIDDLE else 'left'} to {after.focus_x:g}%"
    )
    winner = "winner" if after.other is not None else "tags"
    if before.label != after.label:
        sentence = f"{doing} changes the {winner}, from {_answer(before)} to {_answer(after)}."
    elif (was := probability_text(before.probability)) == (now := probability_text(after.probability)):
        sentence = f"{doing} keeps the {winner}, {_named(after)}, and its confidence stays at about {now}."
    else:
        sentence = f"{doing} changes only the confidence: {_named(after)} goes from {was} to {now}."
    return Step(
        **vars(after),
        name=name,
        changed="winner" if before.label != after.label else "confidence",
        sentence=sentence + _truth_rank(after),
    )


def _why_the_same(crop: Crop, name: str) -> str:
    if name == "shrink":
        capped = f"{crop.crop_size:g}% of the height is still as wide as the photo"
        return "a size of 100% is the reference itself" if crop.crop_size == _FULL else capped
    no_room = "the square is as wide as the photo, so it cannot move"
    return "a focus of 50% leaves the square in the middle" if crop.focus_x == _MIDDLE else no_room


def _named(crop: Crop) -> str:
    return f"'{crop.label}'" if crop.label else "no tags"


def _answer(crop: Crop) -> str:
    return f"{_named(crop)} at {probability_text(crop.probability)}"


def _truth_rank(crop: Crop) -> str:
    if not crop.truth or crop.truth.label == crop.label:
        return ""
    truth = crop.truth
    return (
        f" The true label, '{truth.label}', has rank {truth.rank:,} at {probability_text(truth.probability)}."
    )
