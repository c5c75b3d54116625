"""A search's plan, objects and scores, in the terminal and in files."""

import io
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from tellapart.cli import terminal
from tellapart.cli.showing_predictions import check_csv
from tellapart.cli.showing_scores import flat_json, show_caveats
from tellapart.errors import SettingError
from tellapart.pages import search_words
from tellapart.pages.album import shared_folder
from tellapart.photos.tables import write_csv
from tellapart.records.runs import AnyRun, Opening
from tellapart.records.scores import AnyScore
from tellapart.records.search import (
    BOX_COLUMNS,
    FOUND_COLUMNS,
    Search,
    SearchEvaluation,
    SearchScore,
    box_row,
)
from tellapart.records.tabular import Row
from tellapart.storage import write_whole
from tellapart.wording import counted, interval_text, listed, percent, probability_text
from tellapart.workflows.outputs import check_output
from tellapart.workflows.predicting.tables import STDOUT

_ROWS_SHOWN = 40


@dataclass(frozen=True, kw_only=True)
class Outputs:
    csv: Path | None
    counts: Path | None = None
    coco: Path | None = None
    json: bool
    raw: bool = False

    @property
    def prints(self) -> bool:
        """Whether stdout holds data, and so nothing else."""
        return self.json or self.csv == STDOUT or (self.raw and not self.csv)

    def check(self, *inputs: Path) -> None:
        check_csv(self.csv, self.json, *inputs)
        for path in filter(None, [self.counts, self.coco]):
            if path == STDOUT:
                raise SettingError("Only --csv can print with '-': give --counts and --coco a file's name.")
            check_output(path, *inputs)
        if len({path.resolve() for path in self._files}) < len(self._files):
            raise SettingError("Two of --csv, --counts and --coco name the same file: give each its own.")

    def write(self, search: Search) -> None:
        if self.csv or (self.raw and not self.json):
            if isinstance(sys.stdout, io.TextIOWrapper) and self.csv in (None, STDOUT):
                sys.stdout.reconfigure(encoding="utf-8")
            target = sys.stdout if self.csv is None or self.csv == STDOUT else self.csv
            write_csv(target, *(_window_table(search) if self.raw else (FOUND_COLUMNS, search.rows())))
        if self.counts:
            write_csv(self.counts, ("path", "label", "count"), search.count_rows())
        if self.coco:
            write_whole(self.coco, msgspec.json.encode(search.coco()))

    def deliver(self, search: Search, annotated: Path | None) -> None:
        self.write(search)
        if self.json:
            terminal.print_json(search_json(search))
        elif self.prints:
            for skipped in search.skipped:
                terminal.warn(f"Skipped {skipped.path}: {skipped.reason}")
        else:
            show_search(search, objects=not self._files)
            show_caveats(search.skipped, ())
            if written := [str(path) for path in (*self._files, annotated) if path]:
                terminal.say(f"\nWrote {listed(written)}.")

    @property
    def _files(self) -> list[Path]:
        return [path for path in (self.csv, self.counts, self.coco) if path and path != STDOUT]


def search_json(search: Search) -> dict[str, Any]:
    return {"windows": search.windows, "counts": search.counts, **vars(search)}


def announce(plan: Search, *, aside: bool) -> None:
    for line in (search_words.plan_sentence(plan), *plan.notes):
        (terminal.warn if aside else terminal.say)(line)
    sys.stdout.flush()


def show_plan(plan: Search, *, json: bool) -> None:
    if json:
        terminal.print_json(search_json(plan) | {"counts": {}})
        return
    terminal.say(search_words.plan_sentence(plan), "bold")
    if plan.pictures:
        first = plan.pictures[0]
        terminal.say(f"\nIn {first.path}, which is {first.width_px:,}×{first.height_px:,}:")
        headers = ["window", "stride", "across × down", "windows"]
        rows = (
            [
                f"{grid.width_px}×{grid.height_px}",
                "×".join(dict.fromkeys(f"{step:.0f}" for step in (grid.stride_x_px, grid.stride_y_px))),
                f"{grid.across:,} × {grid.down:,}",
                f"{grid.count:,}",
            ]
            for grid in first.grids
        )
        terminal.table(headers, rows, numbers=headers)
    show_caveats(plan.skipped, plan.notes)


def show_search(search: Search, *, objects: bool) -> None:
    """With `objects`, those of a lone picture are listed."""
    pictures = search.pictures
    if len(pictures) > 1:
        folder = shared_folder(picture.path or "" for picture in pictures)
        terminal.say(f"\nIn {folder}" if folder else "")
        rows = [
            [str(picture.path).removeprefix(folder), *(f"{count:,}" for count in picture.counts.values())]
            for picture in pictures
        ]
        _table(["picture", *search.classes], rows, "--counts")
    elif objects and pictures and pictures[0].found:
        terminal.say()
        rows = [[f.label, probability_text(f.probability), *map(str, f.box_xyxy)] for f in pictures[0].found]
        _table(["label", "probability", *BOX_COLUMNS], rows, "--csv")
    terminal.say(f"\n{search_words.found_sentence(search)}", "bold")


def show_search_run(run: AnyRun) -> None:
    assert run.search and run.windows
    terminal.say(f"Run {run.number}. {search_words.counts_sentence(run)}", "bold")
    terminal.section("How good it is", search_words.summary(run))
    if run.search.validation:
        _show_classes(run.search.validation)
    terminal.section("Windows", [search_words.windows_sentence(run.windows)])
    terminal.section(
        "Test", search_words.score_sentences(run.test.search) if run.test and run.test.search else []
    )
    show_caveats(run.skipped, run.notes)
    terminal.section("What to do next", search_words.next_steps(run))


def show_search_score(score: SearchScore, look: int | None = None) -> None:
    headline, *rest = search_words.score_sentences(score)
    terminal.say(headline, "bold")
    terminal.say("\n".join([*rest, *search_words.look_sentences(look)]))
    _show_classes(score)


def deliver_evaluation(evaluation: SearchEvaluation, outputs: Outputs) -> None:
    outputs.write(evaluation.search)
    if outputs.json:
        terminal.print_json(flat_json(evaluation) | {"search": search_json(evaluation.search)})
    elif not outputs.prints:
        show_search_score(evaluation.score)
        show_caveats(evaluation.skipped, evaluation.notes)


def deliver_opening(opening: Opening[AnyScore], *, json: bool) -> None:
    assert opening.search
    if json:
        own = {"run": opening.run, "opened_at": opening.opened_at, "look": opening.look}
        terminal.print_json(vars(opening.search) | own | {"crops": opening.score})
    else:
        show_search_score(opening.search, opening.look)


def _show_classes(score: SearchScore) -> None:
    headers = [
        "class",
        "boxes",
        "found",
        "AP50",
        "95% interval",
        "precision",
        "recall",
        "count off by",
        "threshold",
    ]
    rows = [
        [
            one.label,
            f"{one.boxes:,}",
            f"{one.found:,}",
            percent(one.ap50),
            interval_text(one.ap50_interval),
            "none found" if one.precision is None else percent(one.precision),
            percent(one.recall),
            f"{one.count_error:.2f}",
            f"{one.threshold:.2f}",
        ]
        for one in score.classes
    ]
    terminal.say()
    _table(headers, rows, "--json")


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]], option: str) -> None:
    terminal.table(headers, rows[:_ROWS_SHOWN], numbers=headers[1:])
    if len(rows) > _ROWS_SHOWN:
        terminal.say(f"and {counted(len(rows) - _ROWS_SHOWN, 'more row')}, which {option} gives")


def _window_table(search: Search) -> tuple[Sequence[str], Iterable[Row]]:
    first = next((score for picture in search.pictures for score in picture.scores), None)
    rows = (box_row(picture.path, score) for picture in search.pictures for score in picture.scores)
    return list(box_row(None, first)) if first else FOUND_COLUMNS, rows
