"""Drawn pictures whose deciding part is known."""

import numpy as np
from PIL import Image, ImageDraw

from tellapart.explaining.overlays import heat_of

WIDTH, HEIGHT = 240, 180
EMBLEMS = ("ring", "cross")
MARK = (0, 0, 48, 36)


def scene(emblem, random, *, marked=False):
    """An emblem among three squares, which every class has, and the emblem's box."""
    ground = Image.fromarray(random.integers(20, 110, (5, 6, 3), dtype=np.uint8))
    image = ground.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    places = random.permutation([(x, y) for x in (40, 120, 200) for y in (45, 135)][1:])[:4]
    for number, place in reversed(list(enumerate(places))):
        x, y = (place + random.integers(-8, 9, 2)).tolist()
        colour = tuple(random.integers(150, 256, 3).tolist())
        if number or emblem is None:
            pen.regular_polygon((x, y, 28), 4, random.uniform(0, 90), colour)
        elif emblem == "ring":
            pen.circle((x, y), 28, outline=colour, width=9)
        else:
            pen.line((x - 24, y - 24, x + 24, y + 24), colour, 10)
            pen.line((x - 24, y + 24, x + 24, y - 24), colour, 10)
    if marked:
        pen.rectangle(MARK, "white")
        pen.text((4, 2), "OK", "red", font_size=28)
    return image, (x - 30, y - 30, x + 30, y + 30)


def save_scenes(folder, kinds, each):
    """`kinds` gives each class's arguments for `scene`."""
    random = np.random.default_rng(0)
    for label, (emblem, marked) in kinds.items():
        (folder / label).mkdir(parents=True)
        for number in range(each):
            scene(emblem, random, marked=marked)[0].save(folder / label / f"{number}.png")
    return folder


def peaks_in(heatmap, box, size=(WIDTH, HEIGHT)):
    """Whether the hottest pixel, as it is drawn, is in the box."""
    heat, _ = heat_of(heatmap, *size)
    y, x = np.unravel_index(heat.argmax(), heat.shape)
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
