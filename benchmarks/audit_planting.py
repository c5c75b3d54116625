"""Faults planted in a labelled set, with a record of where they are."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

CHANGES = ("identical", "resized", "re-saved", "mirrored", "cropped", "all four")
COPIES_PER_SET = 36
FLIPPED_SHARE = 0.05
OFF_TOPIC_SHARE = 0.03


@dataclass(frozen=True)
class Copy:
    name: str
    original: str
    change: str


def photos_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*/*") if file.is_file())


def name_of(file: str | Path) -> str:
    return "/".join(Path(file).parts[-2:])


def plant_copies(source: Path, target: Path, rng: np.random.Generator) -> list[Copy]:
    files, copies = _mirror(source, target), []
    chosen = rng.choice(len(files), COPIES_PER_SET, replace=False)
    for index, change in zip(chosen, cycle(CHANGES)):
        name = f"{files[index].parent.name}/copy-{index}.jpg"
        (target / name).write_bytes(changed(files[index], change, rng))
        copies.append(Copy(name, name_of(files[index]), change))
    return copies


def plant_flips(source: Path, target: Path, rng: np.random.Generator) -> set[str]:
    files, flipped = _mirror(source, target), set()
    classes = sorted({file.parent.name for file in files})
    for index in rng.choice(len(files), round(FLIPPED_SHARE * len(files)), replace=False):
        other = rng.choice([label for label in classes if label != files[index].parent.name])
        name = f"{other}/flipped-{index}{files[index].suffix}"
        (target / name_of(files[index])).rename(target / name)
        flipped.add(name)
    return flipped


def plant_off_topic(source: Path, target: Path, others: list[Path], rng: np.random.Generator) -> set[str]:
    files, planted = _mirror(source, target), set()
    foreign = [file for other in others for file in photos_in(other)]
    for index in rng.choice(len(foreign), round(OFF_TOPIC_SHARE * len(files)), replace=False):
        name = f"{files[rng.integers(len(files))].parent.name}/foreign-{index}{foreign[index].suffix}"
        (target / name).write_bytes(foreign[index].read_bytes())
        planted.add(name)
    return planted


def changed(file: Path, change: str, rng: np.random.Generator) -> bytes:
    if change == "identical":
        return file.read_bytes()
    image, every = ImageOps.exif_transpose(Image.open(file)).convert("RGB"), change == "all four"
    if every or change == "cropped":
        left, top, right, bottom = rng.uniform(0, 0.1, 4) * (image.size * 2)
        image = image.crop(
            (round(left), round(top), round(image.width - right), round(image.height - bottom))
        )
    if every or change == "resized":
        image = ImageOps.scale(image, rng.uniform(0.4, 0.8))
    if every or change == "mirrored":
        image = ImageOps.mirror(image)
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=int(rng.integers(40, 76)) if every or change == "re-saved" else 90)
    return saved.getvalue()


def fixed_camera_frames(
    good: int, scratched: int, jitter_px: int, rng: np.random.Generator
) -> Iterator[tuple[str, Image.Image]]:
    """A washer on a belt. Frames differ by sensor noise, by where the part lies and by a scratch."""
    for number in range(good + scratched):
        x, y = 128 + rng.integers(-jitter_px, jitter_px + 1, 2)
        frame = Image.new("RGB", (256, 256), (60, 64, 70))
        draw = ImageDraw.Draw(frame)
        draw.circle((x, y), 90, fill=(170, 170, 175))
        draw.circle((x, y), 25, fill=(60, 64, 70))
        if number >= good:
            turn, (dx, dy) = rng.uniform(0, 2 * np.pi), rng.uniform(6, 12, 2) * rng.choice([-1, 1], 2)
            x, y = x + 58 * np.cos(turn), y + 58 * np.sin(turn)
            draw.line((x - dx, y - dy, x + dx, y + dy), fill=(110, 110, 110))
        noisy = np.asarray(frame) + rng.normal(0, 3, (256, 256, 3))
        label = "good" if number < good else "scratched"
        yield f"{label}/{number}.png", Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8))


def _mirror(source: Path, target: Path) -> list[Path]:
    files = photos_in(source)
    for file in files:
        (target / file.parent.name).mkdir(parents=True, exist_ok=True)
        (target / name_of(file)).write_bytes(file.read_bytes())
    return files
