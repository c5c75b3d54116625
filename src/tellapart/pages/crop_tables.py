"""A set's crop experiment as sentences and tables, for the terminal and the page alike."""

from tellapart.pages.score_tables import Figure, Row, Table
from tellapart.records.crops import SIZES, SMALLEST_PLAUSIBLE_SIZE, SetCrops, VariantScore
from tellapart.wording import counted, percent, rate_text


def measure_of(crops: SetCrops) -> str:
    return "Balanced accuracy" if crops.task == "classes" else "Every tag right"


def set_sentences(crops: SetCrops) -> list[str]:
    usual = crops.variants[0]
    plausible = sum(variant.plausible for variant in crops.variants)
    disturbed = [variant for variant in crops.variants if variant.kind == "disturbance"]
    worst = max(disturbed, key=lambda variant: variant.changed.value)
    return [
        f"A plausible crop flips the answer {rate_text(crops.flips)} of the time. There are {plausible} "
        f"of them, each keeping {SMALLEST_PLAUSIBLE_SIZE}% of the height or more, and at least one flips "
        f"{percent(crops.flipped.value)} of the {counted(crops.photos, 'photo')}.",
        f"{measure_of(crops)} is {rate_text(usual.headline)} as the model usually frames a photo.",
        f"The disturbance that changes most answers is '{worst.name}': {rate_text(worst.changed)}."
        if worst.changed.value
        else "Light, rotation, blur and a covered part changed no answer.",
    ]


def variants_table(crops: SetCrops) -> Table:
    """Every variant outside the grid. The tick in each bar is the usual framing's score."""
    usual = crops.variants[0]
    rows = [
        Row(
            variant.name.capitalize(),
            [
                Figure(variant.headline.value, variant.headline.interval, usual.headline.value),
                "–" if variant is usual else Figure(variant.changed.value, variant.changed.interval),
            ],
            variant.description,
        )
        for variant in crops.variants
        if variant.kind != "crop"
    ]
    return Table(headings=["Variant", measure_of(crops), "Answers changed"], rows=rows)


def grid_rows(crops: SetCrops) -> list[list[VariantScore]]:
    """From the largest crop down, each from left to right."""
    return [[variant for variant in crops.variants if variant.crop_size == size] for size in reversed(SIZES)]
