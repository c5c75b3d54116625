"""How often a ready-made classifier gives the top answer of timm's own pipeline, and the right one.

python benchmarks/ready_made.py PHOTOS [--model imagenet/mobilenetv2] [--timm mobilenetv2_100.ra_in1k]

PHOTOS is a folder of photos whose names start with a WordNet id, such as n01440764_tench.JPEG.
"""

import argparse
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from processes import print_table

import tellapart
from tellapart.models.imagenet import imagenet_labels


def timm_answers(name: str, files: list[Path]) -> np.ndarray:
    network = timm.create_model(name, pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    with torch.inference_mode():
        return np.array(
            [network(transform(Image.open(f).convert("RGB"))[None]).argmax().item() for f in files]
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("photos", type=Path)
    parser.add_argument("--model", default="imagenet/mobilenetv2")
    parser.add_argument("--timm", default="mobilenetv2_100.ra_in1k")
    arguments = parser.parse_args()
    files, ids = sorted(arguments.photos.glob("n[0-9]*")), list(imagenet_labels())
    truth = np.array([ids.index(file.name[:9]) for file in files])
    model = tellapart.load(arguments.model)
    ours = np.array([model.classes.index(answer.label) for answer in model.stream(files)])
    theirs = timm_answers(arguments.timm, files)
    pairs = {
        "Ours agrees with timm": (ours, theirs),
        "Ours is right": (ours, truth),
        "timm is right": (theirs, truth),
    }
    print_table(
        ["", f"Of {len(files):,} photos"],
        [[name, f"{(a == b).mean():.1%}"] for name, (a, b) in pairs.items()],
    )
    print("They differ on:", *(files[row].name for row in np.flatnonzero(ours != theirs)))


if __name__ == "__main__":
    main()
