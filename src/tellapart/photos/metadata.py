"""Folders that carry their label table: `metadata.csv` at the top, or one in each split folder."""

import os
from dataclasses import replace
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos import columns
from tellapart.photos.folders import read_class_folders
from tellapart.photos.gathering import Gathered
from tellapart.photos.label_tables import open_table, read_label_table
from tellapart.photos.labels import NoLabelsError, has_label_column
from tellapart.photos.locating import locate, unnamed
from tellapart.photos.names import natural_key
from tellapart.photos.splits import split_named
from tellapart.photos.tables import Table
from tellapart.photos.walking import Listing, walk
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, Skipped, SourceOptions, Split
from tellapart.records.text import printable


def read_metadata(folder: Path, options: SourceOptions, progress: Progress) -> Gathered | None:
    """None if the folder has no such table."""
    if _table_in(folder):
        return _read_one(folder, options, progress)
    children = sorted(folder.iterdir(), key=lambda child: natural_key(child.name))
    splits = {child: side for child in children if (side := split_named(child.name)) and child.is_dir()}
    return _read_sides(folder, splits, options, progress) if any(map(_table_in, splits)) else None


def _table_in(folder: Path) -> Path | None:
    return min(folder.glob("[Mm]etadata.[Cc][Ss][Vv]"), default=None)


def _read_one(folder: Path, options: SourceOptions, progress: Progress) -> Gathered:
    """Beside class folders, the table may hold only captions or credits. Then the folders are the labels."""
    listing = walk(folder, progress)
    from_folders = read_class_folders(folder, listing)
    path = _table_in(folder)
    if path is None:
        return from_folders
    classes = len({sample.labels for sample in from_folders.samples})
    folders_will_do = classes > 1 and not (options.label_column or options.tag_columns)
    if folders_will_do and not path.stat().st_size:
        return from_folders
    table = open_table(path, options)
    # With no more rows than there are classes, and no photos named, the table describes the classes.
    may_label = has_label_column(table) and (_path_headers(table, options) or len(table.rows) > classes)
    if may_label or not folders_will_do:
        try:
            gathered = read_label_table(table, replace(options, root=options.root or folder), progress)
        except NoLabelsError:
            if not folders_will_do:
                raise
        else:
            _skip_unlisted(gathered, folder, listing, path)
            return gathered
    _describe(from_folders, table, options, progress)
    from_folders.notes.append(
        f"'{path}' gives photos no label column, so the folders are the classes. --label-column changes that."
    )
    return from_folders


def _path_headers(table: Table, options: SourceOptions) -> list[str]:
    try:
        return columns.path_columns(table, options.path_columns, ())
    except DataError:
        if options.path_columns:
            raise
        return []


def _describe(gathered: Gathered, table: Table, options: SourceOptions, progress: Progress) -> None:
    """A table with no labels still gives photos their sides, groups and other cells."""
    headers = _path_headers(table, options)
    if not headers:
        return
    split_header, group_header = columns.split_column(table, ()), columns.group_column(table, ())
    names = [columns.photo_name(row, headers) for row in table.rows]
    numbers = {name: row.number for name, row in zip(names, table.rows, strict=True) if name}
    try:
        places = locate(
            numbers, table.path, labels=None, root=gathered.root, typed_here=False, progress=progress
        ).places
    except DataError:
        if split_header or group_header:
            raise
        return
    splits, groups = columns.splits_of(table, split_header), columns.groups_of(table, group_header)
    indexes = {places[name].file: index for index, name in enumerate(names) if name in places}
    for at, sample in enumerate(gathered.samples):
        if (index := indexes.get(sample.file)) is not None:
            gathered.samples[at] = replace(
                sample,
                split=splits[index] or sample.split,
                group=groups[index],
                columns=table.rows[index].cells,
            )


def _skip_unlisted(gathered: Gathered, folder: Path, listing: Listing, table: Path) -> None:
    used = {os.path.abspath(sample.file) for sample in gathered.samples}  # noqa: PTH100 (links stay as named)
    unused = [
        found.parts
        for found in listing.files
        if found.problem is None and os.path.abspath(folder.joinpath(*found.parts)) not in used  # noqa: PTH100
    ]
    gathered.skipped += [
        Skipped(path=printable(str(folder.joinpath(*parts))), reason=f"it has no row in '{table.name}'")
        for parts in unnamed(unused, [skipped.path for skipped in gathered.skipped])
    ]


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
