"""A project's experiment log."""

from dataclasses import dataclass

from tellapart.records.runs import AnyRun
from tellapart.records.scores import Interval
from tellapart.records.tabular import Row, Tabular


@dataclass(frozen=True, kw_only=True)
class Repeat:
    original: int
    run: int
    same: bool
    """Whether every held-out logit came out as before, to four decimals."""


@dataclass(frozen=True, kw_only=True)
class Logbook(Tabular):
    runs: tuple[AnyRun, ...]
    """Oldest first."""
    chosen: int | None
    """The run whose file is the project's model."""
    repeat: Repeat | None = None

    def rows(self) -> list[Row]:
        return [
            {
                "number": run.number,
                "chosen": run.number == self.chosen,
                "created_at": run.created_at,
                "model": run.settings.model,
                "model_settings": run.model_settings,
                "seed": run.settings.seed,
                "fingerprint": run.fingerprint,
                "photos": training_photos(run),
                "score": score,
                "interval": interval,
                "test_score": sealed_score(run),
                "inherited_from": run.inherited_from,
                "seconds": run.seconds,
            }
            for run in self.runs
            for score, interval in [held_out_score(run) or (None, None)]
        ]


def training_photos(run: AnyRun) -> int:
    return run.search.training_pictures if run.search else run.counts.training


def held_out_score(run: AnyRun) -> tuple[float, Interval] | None:
    """For a run on boxes it is the search's AP50, if that was measured: its crops score far higher."""
    if run.search is None:
        return run.validation.value, run.validation.interval
    searched = run.search.validation
    return None if searched is None else (searched.ap50, searched.interval)


def sealed_score(run: AnyRun) -> float | None:
    if run.test is None:
        return None
    if run.search is None:
        return run.test.score.value
    return None if run.test.search is None else run.test.search.ap50
