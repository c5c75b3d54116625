"""A model that names a photo's main colour, so that every crop's answer can be worked out by hand."""

import numpy as np
from PIL import Image
from ready_made.foreign_networks import PLAIN, colour_network

import tellapart

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def colour_model(folder, **options):
    settings = PLAIN | {"scores": "logits", "std": 0.5} | options
    return tellapart.adopt(colour_network(folder / "theirs.onnx"), folder / "colours.onnx", **settings).model


def green_spot(width=1280, height=853):
    """Red, with green exactly where the square of focus 70 and size 40 falls."""
    photo, half = Image.new("RGB", (width, height), RED), height * 0.2
    photo.paste(
        GREEN, tuple(round(x) for x in (width * 0.7 - half, height * 0.3, width * 0.7 + half, height * 0.7))
    )
    return photo


def colour_set(folder, each=6):
    """Red and blue photos, and one red photo that is blue in the middle."""
    random = np.random.default_rng(0)
    for label, colour in (("red", RED), ("blue", BLUE)):
        (folder / label).mkdir(parents=True)
        for number in range(each):
            pixels = np.multiply(colour, 0.7) + random.integers(0, 75, (6, 12, 3))
            photo = Image.fromarray(pixels.astype(np.uint8)).resize((120, 60))
            if (label, number) == ("red", 0):
                photo.paste(BLUE, (38, 0, 82, 60))
            photo.save(folder / label / f"{number}.png")
    return folder
