"""Predictions as a readable table, CSV or JSON."""

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tellapart.cli import terminal
from tellapart.errors import SettingError
from tellapart.models.answering import TOP_SHOWN
from tellapart.pages.album import shared_folder
from tellapart.photos.tables import write_csv
from tellapart.records.predictions import TAG_SEPARATOR, Prediction, PredictionColumns
from tellapart.wording import counted, percent
from tellapart.workflows.outputs import check_output

STDOUT = Path("-")
_FEW_PHOTOS = 3
_NAMED_AT_MOST = 10


def check_csv(csv: Path | None, json: bool, *inputs: Path) -> None:
    if csv == STDOUT and json:
        raise SettingError("--csv - and --json both print their result: give --csv a file.")
    if csv and csv != STDOUT:
        check_output(csv, *inputs)


def write_predictions(predictions: Iterable[Prediction], columns: PredictionColumns, csv: Path) -> bool:
    """True if the rows went to stdout, where nothing else may then go."""
    if csv == STDOUT and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_csv(sys.stdout if csv == STDOUT else csv, columns.headers(), map(columns.row, predictions))
    return csv == STDOUT


def deliver_predictions(
    predictions: Iterable[Prediction], columns: PredictionColumns, *, csv: Path | None, json: bool
) -> None:
    statuses: Counter[str] = Counter()
    kept: list[Prediction] = []

    def tallied() -> Iterator[Prediction]:
        for prediction in predictions:
            statuses[prediction.status] += 1
            # With only a CSV to write, memory stays flat.
            if json or not csv or (prediction.reason and len(kept) < _NAMED_AT_MOST):
                kept.append(prediction)
            yield prediction

    if not csv:
        for _ in tallied():
            pass
    elif write_predictions(tallied(), columns, csv):
        return
    if json:
        terminal.print_json(
            {"task": columns.task, "classes": columns.classes, "counts": statuses, "predictions": kept}
        )
        return
    if kept:
        few = columns.top == 1 and len(kept) <= _FEW_PHOTOS
        show_predictions(kept, top=TOP_SHOWN if few else columns.top)
        terminal.say()
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    terminal.say(f"{counted(statuses.total(), 'photo')}: {tally}." + (f" Wrote {csv}." if csv else ""))


def show_predictions(predictions: Sequence[Prediction], *, top: int) -> None:
    folder = _shown_folder(predictions)
    rows = (row for prediction in predictions for row in _rows(prediction, folder, top))
    terminal.table(["photo", "label", "probability", "status"], rows, numbers=["probability"])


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
            percent(p.probability or 0),
            TAG_SEPARATOR.join(f"{t.label} (rank {t.rank}, {percent(t.probability)})" for t in p.truth)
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
    yield [path, prediction.label or "(no tags)", percent(prediction.probability), prediction.status]
    if top == 1:
        return
    for ranked in prediction.top[1 if prediction.other else 0 :]:
        yield ["", f"  {ranked.label}", percent(ranked.probability), ""]
    if prediction.other and prediction.other.labels:
        yield [
            "",
            f"  {counted(prediction.other.labels, 'other label')}",
            percent(prediction.other.probability),
            "",
        ]
