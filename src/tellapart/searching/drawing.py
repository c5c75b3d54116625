"""A searched picture with its boxes, and with a map of its windows' scores."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tellapart.records.search import Found
from tellapart.searching.searcher import Sweep
from tellapart.searching.windows import boxes_of
from tellapart.wording import clipped, probability_text

_LONG_SIDE_PX = 4096
_MAP_SIDE_PX = 1024
_ROOM_FOR_A_LABEL_PX = 20
# Okabe and Ito's, which stay apart in the common kinds of colour blindness.
_COLOURS = ("#F0E442", "#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#FFFFFF")
_HEAT = (255, 196, 0)


def shrunk(picture: Image.Image, long_side_px: int) -> Image.Image:
    """Always a copy."""
    scale = min(1, long_side_px / max(picture.size))
    width, height = (max(1, round(side * scale)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def annotated(picture: Image.Image, found: Sequence[Found], classes: Sequence[str]) -> Image.Image:
    drawn = shrunk(picture, _LONG_SIDE_PX)
    scale, draw = drawn.width / picture.width, ImageDraw.Draw(drawn)
    font = ImageFont.load_default(13 if len(found) > 200 else max(13, max(drawn.size) // 70))
    for one in reversed(found):
        left, top, right, bottom = (edge * scale for edge in one.box_xyxy)
        colour = _COLOURS[classes.index(one.label) % len(_COLOURS)]
        width = max(1, min(2 + max(drawn.size) // 1000, round((right - left) / 8)))
        draw.rectangle((left - 1, top - 1, right + 1, bottom + 1), outline="black", width=width + 2)
        draw.rectangle((left, top, right, bottom), outline=colour, width=width)
        if right - left >= _ROOM_FOR_A_LABEL_PX:
            text = f"{clipped(one.label, 30)} {probability_text(one.probability)}"
            _, _, across, down = draw.textbbox((2, 1), text, font)
            x, y = max(0, min(left, drawn.width - across - 2)), max(0, top - down - 2)
            draw.rectangle((x, y, x + across + 2, y + down + 2), colour)
            draw.text((x + 2, y + 1), text, "black", font)
    return drawn


def score_map(picture: Image.Image, sweep: Sweep) -> Image.Image:
    """Each place is as bright as the likeliest window whose middle half covers it."""
    assert sweep.probabilities is not None
    base = shrunk(picture, _MAP_SIDE_PX)
    heat, best = np.zeros(base.size[::-1], np.float32), sweep.probabilities.max(1)
    boxes = np.concatenate([some.astype(np.float32) for some in boxes_of(sweep.grids)])[best > 0.02]
    middles = (0.75 * boxes + 0.25 * np.roll(boxes, 2, 1)) * (base.width / picture.width)
    for (left, top, right, bottom), value in zip(
        middles.astype(int).tolist(), best[best > 0.02], strict=True
    ):
        covered = heat[top : bottom + 1, left : right + 1]
        np.maximum(covered, value, out=covered)
    dimmed = base.convert("L").point(lambda level: level // 2).convert("RGB")
    dimmed.paste(_HEAT, mask=Image.fromarray((heat * 215).astype(np.uint8)))
    return dimmed
