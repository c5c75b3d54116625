"""Predictions as a readable table, CSV or JSON."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Self

import msgspec

from tellapart.cli import terminal
from tellapart.errors import SettingError
from tellapart.models.answering import TOP_SHOWN
from tellapart.pages.album import shared_folder
from tellapart.photos.tables import write_csv
from tellapart.records.jobs import Job
from tellapart.records.predictions import TAG_SEPARATOR, Prediction, PredictionColumns
from tellapart.wording import counted, probability_text
from tellapart.workflows.outputs import check_output
from tellapart.workflows.predicting.tables import STDOUT

_FEW_PHOTOS = 3
_NAMED_AT_MOST = 10
_PHOTOS_A_TABLE = 500
_SPOOLED_IN_MEMORY_BYTES = 1_000_000


class Spool:
    """Predictions that wait on disk until the job has ended well, so that a failure prints nothing."""

    def __enter__(self) -> Self:
        self._file = SpooledTemporaryFile(_SPOOLED_IN_MEMORY_BYTES)
        return self

    def __exit__(self, *failure: object) -> None:
        self._file.close()

    def add(self, prediction: Prediction) -> None:
        self._file.write(msgspec.json.encode(prediction) + b"\n")

    def lines(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(self._file)


def check_csv(csv: Path | None, json: bool, *inputs: Path, option: str = "--csv") -> None:
    if csv == STDOUT and json:
        raise SettingError(f"{option} - and --json both print their result: give {option} a file.")
    if csv and csv != STDOUT:
        check_output(csv, *inputs)


def write_predictions(predictions: Iterable[Prediction], columns: PredictionColumns, csv: Path) -> bool:
    """True if the rows went to stdout, where nothing else may then go."""
    if csv == STDOUT and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_csv(sys.stdout if csv == STDOUT else csv, columns.headers(), map(columns.row, predictions))
    return csv == STDOUT


def show_job(job: Job, spool: Spool | None, columns: PredictionColumns, *, json: bool) -> None:
    """Without a `spool` of every prediction, only the first unreadable photos are shown."""
    if spool and json:
        _print_json(job, spool, columns)
        return
    predictions = (msgspec.json.decode(line, type=Prediction) for line in spool.lines()) if spool else None
    waiting = predictions or iter(job.unreadable)
    top = TOP_SHOWN if columns.top == 1 and job.photos <= _FEW_PHOTOS else columns.top
    while some := list(islice(waiting, _PHOTOS_A_TABLE)):
        show_predictions(some, top=top, exif=columns.exif and spool is not None)
        terminal.say()
    tally = ", ".join(f"{number:,} {status}" for status, number in job.counts.items())
    sentences = [
        f"{counted(job.photos, 'photo')}: {tally}.",
        job.resumed and f"Went on from an unfinished run, which had answered {job.resumed:,}.",
        job.table and f"Wrote {job.table}.",
        job.sorted_into and f"Sorted them into {job.sorted_into}.",
    ]
    terminal.say(" ".join(sentence for sentence in sentences if sentence))
    terminal.section("Notes", job.notes)


def _print_json(job: Job, spool: Spool, columns: PredictionColumns) -> None:
    """As `terminal.print_json` would, but one prediction at a time."""
    summary: dict[str, object] = {"task": columns.task, "classes": columns.classes, "counts": job.counts}
    summary |= {"resumed": job.resumed, "notes": job.notes, "predictions": []}
    opening, _, closing = msgspec.json.format(msgspec.json.encode(summary), indent=2).rpartition(b"[]")
    write = sys.stdout.buffer.write
    write(opening + b"[")
    for number, line in enumerate(spool.lines()):
        entry = b"\n" + msgspec.json.format(line, indent=2)
        write(b"," * bool(number) + entry.replace(b"\n", b"\n    "))
    write(b"\n  ]" + closing + b"\n")


def show_predictions(predictions: Sequence[Prediction], *, top: int, exif: bool = False) -> None:
    folder = _shown_folder(predictions)
    rows = []
    for prediction in predictions:
        first, *others = _rows(prediction, folder, top)
        rows += [first + [str(prediction.taken_at or ""), prediction.camera or ""] * exif, *others]
    headers = ["photo", "label", "probability", "status"] + ["taken at", "camera"] * exif
    terminal.table(headers, rows, numbers=["probability"])


def _shown_folder(predictions: Sequence[Prediction]) -> str:
    """The folder that the photos share, said once so that their names fit a line."""
    folder = (
        shared_folder(prediction.path or "" for prediction in predictions) if len(predictions) > 1 else ""
    )
    if folder:
        terminal.say(f"In {folder}")
    return folder


def show_mistakes(predictions: Sequence[Prediction]) -> None:
    wrong = [p for p in predictions if set(p.labels) != {ranked.label for ranked in p.truth}]
    if not wrong:
        return
    terminal.say(f"\nThe most confident of {counted(len(wrong), 'mistake')}", "bold")
    folder = _shown_folder(wrong)
    rows = (
        [
            str(p.path).removeprefix(folder),
            p.label or "(no tags)",
            probability_text(p.probability or 0),
            TAG_SEPARATOR.join(
                f"{t.label} (rank {t.rank}, {probability_text(t.probability)})" for t in p.truth
            )
            or "(no tags)",
        ]
        for p in sorted(wrong, key=lambda p: -(p.probability or 0))[:_NAMED_AT_MOST]
    )
    terminal.table(["photo", "answer", "probability", "true label"], rows, numbers=["probability"])


def _rows(prediction: Prediction, folder: str, top: int) -> Iterator[list[str]]:
    path = (prediction.path or "").removeprefix(folder)
    if prediction.probability is None:
        yield [path, "", "", f"unreadable: {prediction.reason}"]
        return
    yield [path, prediction.label or "(no tags)", probability_text(prediction.probability), prediction.status]
    if top == 1:
        return
    for ranked in prediction.top[1 if prediction.other else 0 :]:
        yield ["", f"  {ranked.label}", probability_text(ranked.probability), ""]
    if prediction.other and prediction.other.labels:
        yield [
            "",
            f"  {counted(prediction.other.labels, 'other label')}",
            probability_text(prediction.other.probability),
            "",
        ]
