"""Folders that carry their label table: `metadata.csv` at the top, or one in each split folder."""

from dataclasses import replace
from pathlib import Path

from tellapart.photos.folders import read_class_folders
from tellapart.photos.gathering import Gathered
from tellapart.photos.label_tables import read_label_table
from tellapart.photos.labels import NoLabelsError
from tellapart.photos.names import natural_key
from tellapart.photos.splits import split_named
from tellapart.photos.walking import walk
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, SourceOptions, Split


def read_metadata(folder: Path, options: SourceOptions, progress: Progress) -> Gathered | None:
    """None if the folder has no such table."""
    if _table_in(folder):
        gathered = _read_one(folder, options, progress)
        tops = {sample.locator.partition("/")[0] for sample in gathered.samples}
        sides = {top: split_named(top) for top in tops}
        if all(sides.values()) and not any(sample.split for sample in gathered.samples):
            gathered.samples = [
                replace(sample, split=sides[sample.locator.partition("/")[0]]) for sample in gathered.samples
            ]
        return gathered
    children = sorted(folder.iterdir(), key=lambda child: natural_key(child.name))
    splits = {child: side for child in children if (side := split_named(child.name)) and child.is_dir()}
    return _read_sides(folder, splits, options, progress) if any(map(_table_in, splits)) else None


def _table_in(folder: Path) -> Path | None:
    return min(folder.glob("[Mm]etadata.[Cc][Ss][Vv]"), default=None)


def _read_one(folder: Path, options: SourceOptions, progress: Progress) -> Gathered:
    """Beside class folders, the table may hold only captions or credits. Then the folders are the labels."""
    table = _table_in(folder)
    if table is None:
        return read_class_folders(folder, walk(folder, progress))
    try:
        from_table = read_label_table(table, replace(options, root=options.root or folder), progress)
    except NoLabelsError:
        if from_folders := _class_folders_instead(table, progress):
            return from_folders
        raise
    return (from_table.guessed and _class_folders_instead(table, progress)) or from_table


def _class_folders_instead(table: Path, progress: Progress) -> Gathered | None:
    gathered = read_class_folders(table.parent, walk(table.parent, progress))
    if len({sample.labels for sample in gathered.samples}) < 2:
        return None
    gathered.notes.append(
        f"'{table}' has no column called label, so the folders are the classes. --label-column changes that."
    )
    return gathered


def _read_sides(
    folder: Path, splits: dict[Path, Split], options: SourceOptions, progress: Progress
) -> Gathered:
    whole = Gathered(root=folder)
    for child, side in splits.items():
        try:
            part = _read_one(child, replace(options, root=None), progress)
        except NoLabelsError:
            if side != "test":
                raise
            part = Gathered(root=child)
        if side == "test" and not part.samples:
            whole.notes.append(f"The photos in '{child.name}' have no labels and are not used.")
            continue
        whole.samples += [_moved(sample, child.name, side) for sample in part.samples]
        whole.skipped += [
            replace(skipped, reason=f"{skipped.reason} (in '{child.name}')") if skipped.row else skipped
            for skipped in part.skipped
        ]
        whole.notes += part.notes
        whole.declared_tags += part.declared_tags
        if part.task == "tags":  # A small side may have one tag on each photo by chance.
            whole.task = "tags"
    return whole


def _moved(sample: Sample, top: str, side: Split) -> Sample:
    return replace(sample, locator=f"{top}/{sample.locator}", split=side)
