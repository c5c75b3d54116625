"""The table in which the user says what to do about flagged photos."""

import io
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tellapart.auditing.matching import SampleFinder
from tellapart.auditing.verdicts import Verdict, VerdictReader
from tellapart.errors import DataError, StorageError
from tellapart.photos.columns import PATH_HEADERS, columns_called
from tellapart.photos.labels import LABEL_HEADERS
from tellapart.photos.names import name_key, quoted
from tellapart.photos.tables import Table, TableRow, read_table, write_csv
from tellapart.records.findings import NOTHING_TO_DECIDE, Finding
from tellapart.records.samples import PhotoSet, Sample
from tellapart.records.text import printable

_COLUMNS = ("path", "current_label", "decision", "suggested_label", "finding", "reason")


@dataclass(frozen=True, kw_only=True)
class Decision:
    sample: Sample
    exclude: bool
    labels: tuple[str, ...]
    """The labels to use: its own, unless the table gives others."""


def write_decisions(path: Path, findings: Iterable[Finding], root: Path) -> Path:
    """One row for each flagged photo, with no decision. Returns `path`, or a new name if that was in use."""
    flagged: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.kind not in NOTHING_TO_DECIDE:
            for photo in zip(finding.paths, finding.labels, strict=True):
                flagged[photo].append(finding)
    rows = [
        (
            _relative(photo, root),
            label,
            None,
            next((finding.suggested_label for finding in found if finding.suggested_label), None),
            "; ".join(dict.fromkeys(finding.kind for finding in found)),
            " ".join(dict.fromkeys(finding.reason for finding in found)),
        )
        for (photo, label), found in flagged.items()
    ]
    names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    for target in filter(_may_be_replaced, names):
        try:
            write_csv(target, _COLUMNS, rows)
            break
        except StorageError:
            if not target.is_file():  # One that exists may only be open in Excel, which locks it.
                raise
    return target


def read_decisions(path: Path, photo_set: PhotoSet) -> list[Decision]:
    """What the filled-in rows ask for. Every bad row is reported in one error, so none is applied."""
    table = read_table(path, [*_COLUMNS, *PATH_HEADERS, *LABEL_HEADERS])
    path_header, decision_header = _columns(table)
    verdicts = VerdictReader(photo_set, holds_labels=decision_header != table.header("decision"))
    finder = SampleFinder(photo_set)
    decided: dict[int, tuple[int, Decision]] = {}
    problems = []
    for row in table.rows:
        if not (cell := row.cells[decision_header]):
            continue
        samples, faults = [], []
        try:
            samples = _as_labelled(finder.named(row.cells[path_header]), table, row)
        except DataError as error:
            faults.append(str(error))
        try:
            verdict = verdicts.read(cell)
            for sample in samples:
                _record(_decision(sample, verdict), row.number, decided)
        except DataError as error:
            faults.append(str(error))
        if faults:
            problems.append(f"Row {row.number}: {' '.join(faults)}")
    if problems:
        raise DataError(
            "\n  ".join([f"Nothing in '{path}' is applied until these rows are right:", *problems])
        )
    return [decision for _, decision in decided.values()]


def _relative(photo: str, root: Path) -> str:
    try:
        return printable(os.path.relpath(photo, printable(str(root))).replace(os.sep, "/"))
    except ValueError:  # On another drive.
        return printable(photo)


def _may_be_replaced(path: Path) -> bool:
    """Only a table that is still just as it was written, which a spreadsheet's save is not."""
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises where `write_csv` explains)
        return True
    try:
        table, text = read_table(path, _COLUMNS), path.read_bytes().decode("utf-8-sig")
    except (DataError, OSError, UnicodeDecodeError):
        return path.stat().st_size == 0
    untouched = io.StringIO()
    write_csv(untouched, _COLUMNS, ({**row.cells, "decision": None} for row in table.rows))
    return text == untouched.getvalue()


def _columns(table: Table) -> tuple[str, str]:
    if table.headers == ("column 1", "column 2"):
        return "column 1", "column 2"
    paths = columns_called(table, PATH_HEADERS)
    decisions = columns_called(table, ("decision", "newlabel", *LABEL_HEADERS))
    if not paths or not decisions:
        raise DataError(
            f"'{table.path}' needs a column 'path', and a column 'decision' or 'label'. "
            f"It has {quoted(table.headers)}."
        )
    return paths[0], decisions[0]


def _as_labelled(samples: list[Sample], table: Table, row: TableRow) -> list[Sample]:
    """A label table may list one file under two classes. Each then has a row of its own."""
    header = table.header("current_label")
    label = name_key(row.cells[header]) if header else None
    return [sample for sample in samples if name_key(";".join(sample.labels)) == label] or samples


def _decision(sample: Sample, verdict: Verdict) -> Decision:
    labels = sample.labels if isinstance(verdict, str) else verdict
    return Decision(sample=sample, exclude=verdict == "exclude", labels=labels)


def _record(decision: Decision, number: int, decided: dict[int, tuple[int, Decision]]) -> None:
    first, earlier = decided.setdefault(id(decision.sample), (number, decision))
    if (earlier.exclude, set(earlier.labels)) != (decision.exclude, set(decision.labels)):
        raise DataError(f"It contradicts row {first} about '{decision.sample.locator}'. Remove one of them.")
