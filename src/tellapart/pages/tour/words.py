"""The tour's claims about a project. Each is chosen by the numbers that it quotes."""

from collections.abc import Sequence

from tellapart.pages.sentences import baseline
from tellapart.pages.tour.contents import Contents, Followed, Labelled, Role, Runs, lead_of
from tellapart.records.runs import AnyRun
from tellapart.records.scores import Score
from tellapart.wording import clipped, counted, estimate_text, percent

NAMES: dict[Role, str] = {
    "colours": "the vote on colours",
    "pixels": "the vote on pixels",
    "linear": "the linear model on pixels",
    "scratch": "the scratch network",
    "pretrained": "MobileNetV2",
    "default": "DINOv2",
}
CHAPTERS = {
    "data": "The data",
    "numbers": "A photo is numbers",
    "neighbours": "Colours and neighbours",
    "meaning": "Pixels are not meaning",
    "inside": "Inside the networks",
    "probabilities": "Scores to probabilities",
    "choosing": "Training and choosing",
    "looking": "Where it looks",
    "cropping": "The crop is the question",
    "searching": "Searching a picture",
    "mistakes": "Where it goes wrong",
    "trying": "Try your own photo",
}
_EVEN_WITHIN = 1.25
_NAME_LENGTH = 24


def heading(role: Role) -> str:
    name = NAMES[role].removeprefix("the ")
    return name[0].upper() + name[1:]


def title(classes: Sequence[str]) -> str:
    if len(classes) == 2:
        first, second = (clipped(label, _NAME_LENGTH) for label in classes)
        return f"How a computer tells {first} from {second}"
    return f"How a computer tells {len(classes):,} kinds of photo apart"


def commonest_share(run: AnyRun) -> float:
    return max(count.training for count in run.class_counts) / sum(c.training for c in run.class_counts)


def balance(run: AnyRun) -> str:
    most, least = (pick(run.class_counts, key=lambda count: count.training) for pick in (max, min))
    if most.training == least.training:
        return f"Each of the {len(run.classes):,} classes has {counted(most.training, 'training photo')}."
    evenness = "nearly even" if most.training <= _EVEN_WITHIN * least.training else "uneven"
    return (
        f"The {len(run.classes):,} classes are {evenness}: '{clipped(most.label)}' has "
        f"{counted(most.training, 'training photo')} and '{clipped(least.label)}' has {least.training:,}."
    )


def estimate(run: AnyRun) -> str:
    return estimate_text(run.validation.value, run.validation.interval)


def scores(run: AnyRun) -> str:
    """The rest of a sentence that starts with the model's name."""
    (low, high), guessing = run.validation.interval, baseline(run.validation)
    side = "above" if low > guessing else "below" if high < guessing else "too near to tell from"
    return f"scores {estimate(run)}, {side} the {percent(guessing)} that guessing gets"


def pixels_against_features(runs: Runs) -> str:
    pixels, features = runs["pixels"].validation, runs[lead_of(runs)].validation
    if features.interval[0] > pixels.interval[1]:
        return "Both had the same photos to learn from. What changed is how a photo is described."
    if features.value > pixels.value:
        return "The features are ahead, but the intervals overlap, so more photos would be needed to be sure."
    return (
        "So on this set raw pixels do at least as well. That happens when the classes differ in plain "
        "colour or layout, or when neither way of seeing finds what tells them apart."
    )


def agreeing(photo: Followed, neighbours: Sequence[Labelled]) -> str:
    same = sum(neighbour.label == photo.label for neighbour in neighbours)
    return f"{same} of {len(neighbours)} {'has' if same == 1 else 'have'} its label"


def temperature(run: AnyRun) -> str:
    fitted = run.temperature or 1
    if abs(fitted - 1) < 0.05:
        return f"Here that gave {fitted:.3g}, which leaves the logits almost as they were."
    change = "too timid, so it sharpens them" if fitted < 1 else "too bold, so it softens them"
    return f"Here that gave {fitted:.3g}: taken as they are, the logits were {change}."


def scratch_against_pretrained(contents: Contents) -> str:
    difference = contents.scratch_less_pretrained
    if difference is None:
        return ""
    gap, where = (
        f"{abs(100 * difference.value):.0f}",
        f"On the {counted(difference.photos, 'photo')} that both held out",
    )
    scratch, pretrained = (contents.runs[role].validation for role in ("scratch", "pretrained"))
    if difference.photos == scratch.photos < pretrained.photos:  # Or the log's two scores seem to disagree.
        where += f", where MobileNetV2 scores {percent(min(max(scratch.value - difference.value, 0), 1))}"
    if difference.is_tie:
        return f"{where}, the gap between the scratch network and MobileNetV2 is within what chance could do."
    if difference.value < 0:
        return (
            f"{where}, the scratch network is {gap} points behind MobileNetV2, which is more than chance "
            "explains. MobileNetV2 had already learned to see."
        )
    return (
        f"{where}, the scratch network is {gap} points ahead of MobileNetV2, which is more than chance "
        "explains. Features made for these photos can beat borrowed ones."
    )


def crop_changes(photo: Followed) -> str:
    crops, reference = photo.crops.grid, photo.crops.steps[0].label
    if changed := sum(crop.label != reference for crop in crops):
        return f"For this photo, the answer changes in {changed} of the {len(crops)} settings."
    return f"For this photo, all {len(crops)} settings give the same answer."


def commonest_mistake(score: Score) -> str:
    mistakes = score.mix_ups
    if not mistakes:
        return f"It made no mistake on these {counted(score.photos, 'photo')}, though it may on others."
    worst = mistakes[0]
    if len(mistakes) == 1:
        return (
            f"It got {worst.photos:,} of {counted(score.photos, 'photo')} wrong, by taking "
            f"'{clipped(worst.label)}' for '{clipped(worst.predicted)}'."
        )
    is_tied = sum(cell.photos == worst.photos for cell in mistakes) > 1
    return (
        f"It got {sum(cell.photos for cell in mistakes):,} of {counted(score.photos, 'photo')} wrong. "
        f"{'One of its commonest mix-ups' if is_tied else 'Its commonest mix-up'} is to take "
        f"'{clipped(worst.label)}' for '{clipped(worst.predicted)}', as it did for "
        f"{counted(worst.photos, 'photo')}."
    )
