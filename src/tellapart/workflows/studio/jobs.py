"""Slow work, one piece at a time, on a thread of its own so that labelling goes on."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace

from tellapart.errors import ProjectError, TellapartError
from tellapart.records.progress import Progress
from tellapart.records.text import printable
from tellapart.workflows.studio.views import JobView


class _Cancelled(BaseException):
    """Raised from a progress report. No handler for a photo's errors may take it for one of those."""


class Jobs:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.latest: JobView | None = None
        self._warn = warn
        self._starting = threading.Lock()
        self._cancelled = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return bool(self.latest and self.latest.running)

    def start(self, kind: str, work: Callable[[Progress], object]) -> None:
        with self._starting:
            if self.latest and self.latest.running:
                raise ProjectError(
                    f"The studio is busy ({self.latest.stage.lower()}): wait for that, or cancel it."
                )
            self._cancelled.clear()
            self.latest = JobView(number=self.latest.number + 1 if self.latest else 1, kind=kind)
            self._thread = threading.Thread(target=self._run, args=(self.latest, work), daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        """The work stops at its next report. What it had not committed is undone."""
        self._cancelled.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, job: JobView, work: Callable[[Progress], object]) -> None:
        def report(stage: str, done: int, total: int | None, /) -> None:
            if self._cancelled.is_set():
                raise _Cancelled
            self.latest = replace(job, stage=stage, done=done, total=total)

        ended = replace(job, running=False)
        try:
            work(report)
        except _Cancelled:
            ended = replace(ended, cancelled=True)
        except (TellapartError, OSError) as error:
            ended = replace(ended, error=printable(str(error)))
            self._warn(f"Error: {ended.error}")
        except Exception:
            logging.getLogger(__name__).exception("The studio's work failed.")
            ended = replace(ended, error="Something went wrong: the terminal that runs the studio says what.")
        self.latest = ended
