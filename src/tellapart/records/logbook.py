"""A project's experiment log."""

from dataclasses import dataclass

from tellapart.records.runs import AnyRun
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
                "photos": run.counts.training,
                "score": run.validation.value,
                "interval": run.validation.interval,
                "test_score": run.test and run.test.score.value,
                "inherited_from": run.inherited_from,
                "seconds": run.seconds,
            }
            for run in self.runs
        ]
