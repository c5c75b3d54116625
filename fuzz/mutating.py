"""Small changes to valid files, which keep enough of their structure to get past the first check."""

import copy
import io
import json
import re
import zipfile
from random import Random

NUMBERS = (0, 1, -1, 2, 0.5, 1.5, -0.5, 1e-9, 1e-300, 255, 10**5, 10**9, 2**63, 10**30, 1e308, -1e308)
WORDS = (
    *("", " ", "nan", "NaN", "inf", "-inf", "1e999", "1_0", "0x10", "1,5", "1 2", "²", "٣", "9" * 5000),
    *(
        "circle",
        "Circle",
        "no-target",
        "train",
        "test",
        "exclude",
        "keep",
        "path",
        "label",
        "0.png",
        "0.png#9",
    ),
    *(
        "\0",
        "\u200b",
        "\ufeff",
        "é",
        "\n",
        "\r",
        '"',
        "'",
        ",",
        ";",
        "|",
        "\t",
        "=1+1",
        "[",
        "[]",
        "[[]]",
        "{}",
    ),
    *(
        ".",
        "..",
        "~",
        "~nobody",
        "a\\b",
        "C:",
        "a/" * 300,
        "a" * 300,
        "a" * 140_000,
        "[" + " " * 40_000 + "]",
    ),
    *("&a", "*a", "&amp;", "&#0;", "<a>", "sep=\n", 'sep="\n', "," * 30_000),
)
_VALUES = (*NUMBERS, *WORDS[:40], None, True, [], {}, [[]], [0, 0], float("nan"))
_CELLS = ("A1", "A0", "C2", "A1048576", "XFD1", "XFD1048576", "ZZ99999", "A9999999999")
_TOKEN = re.compile(r"[\w.+-]+|.", re.DOTALL)


def text(data: bytes, random: Random) -> bytes:
    """Replaces a word, or drops, repeats or moves a line."""
    if random.random() < 0.15:
        return raw(data, random)
    whole = data.decode("utf-8", "surrogateescape")
    by_line = random.random() < 0.25
    parts = (whole.splitlines(keepends=True) if by_line else _TOKEN.findall(whole)) or [""]
    place, other = random.randrange(len(parts)), random.choice(parts)
    if by_line:
        parts[place] = random.choice(["", parts[place] * 2, other, other + parts[place]])
    else:
        place = random.choice([at for at, part in enumerate(parts) if part[-1:].isalnum()] + [place])
        word = random.choice([other, str(random.choice(NUMBERS)), *random.sample(WORDS, 2)])
        parts[place] = random.choice([word, word, word + parts[place], parts[place] + word])
    return "".join(parts).encode("utf-8", "surrogateescape")


def raw(data: bytes, random: Random) -> bytes:
    """Cuts the file short, or changes a byte."""
    place = random.randrange(len(data) + 1)
    if random.random() < 0.2:
        return data[:place]
    return data[:place] + bytes([random.choice([0, 1, 255, random.randrange(256)])]) + data[place + 1 :]


def value(tree: object, random: Random) -> object:
    """Replaces, drops or repeats one part of some JSON."""
    if not (isinstance(tree, list | dict) and tree) or random.random() < 0.08:
        if type(tree) in (int, float) and random.random() < 0.8:
            return random.choice([*NUMBERS, tree * 2, tree + 1, -tree])
        return random.choice(WORDS if isinstance(tree, str) and random.random() < 0.8 else _VALUES)
    tree = copy.copy(tree)
    keys = list(tree) if isinstance(tree, dict) else range(len(tree))
    key, chance = random.choice(keys), random.random()
    if chance < 0.07:
        del tree[key]
    elif chance < 0.14:
        tree[key] = tree[random.choice(keys)]
    elif chance < 0.2 and isinstance(tree, list):
        tree += [tree[key]] * random.choice([1, 1, 1000])
    else:
        tree[key] = value(tree[key], random)
    return tree


def json_file(data: bytes, random: Random) -> bytes:
    try:
        tree = json.loads(data)
    except ValueError:
        return text(data, random)
    return json.dumps(value(tree, random)).encode() if random.random() < 0.8 else text(data, random)


def sheet_part(data: bytes, random: Random) -> bytes:
    """Also moves a cell, perhaps to the sheet's far corner."""
    if (cells := re.findall(rb'(?<=[":])[A-C]\d(?=[":])', data)) and random.random() < 0.25:
        return data.replace(random.choice(cells), random.choice(_CELLS).encode())
    return text(data, random)


def array_part(data: bytes, random: Random) -> bytes:
    """Changes the type or the shape that an .npy header declares."""
    header, newline, values = data.partition(b"\n")
    kind = random.choice(
        ["|u1", "<f4", "<f8", "<c8", "|b1", "<M8", "|V1", "|V0", "<U0", "|S1", "|O", "<U999999"]
    )
    side = random.choice([0, 1, 3, -1, 10**7, 10**9, 10**30])
    pattern, new = random.choice(
        [(rb"[<|][a-zA-Z]\d*", kind), (rb"(?<=\()\d+", side), (rb"(?<=, )\d+", side)]
    )
    if random.random() < 0.3 or len(header) < 10:
        return raw(data, random)
    fields = re.sub(pattern, str(new).encode(), header[10:], count=1) + newline
    return header[:8] + len(fields).to_bytes(2, "little") + fields + values


def zipped(mutate_part):
    def mutate(data: bytes, random: Random) -> bytes:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                parts = {name: archive.read(name) for name in archive.namelist()}
        except Exception:  # An earlier change broke the archive.
            parts = {}
        if not parts or random.random() < 0.2:
            return raw(data, random)
        name = random.choice([*parts, *[name for name in parts if "sheet1" in name] * 12])
        parts[name] = mutate_part(parts[name], random)
        with zipfile.ZipFile(changed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, part in parts.items():
                archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
        return changed.getvalue()

    return mutate


BY_SUFFIX = {".json": json_file, ".xlsx": zipped(sheet_part), ".npz": zipped(array_part), ".bin": raw}
