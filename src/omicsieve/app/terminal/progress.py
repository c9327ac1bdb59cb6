"""How far a run has come. The bar's thread reads it while Snakemake's threads change it."""

import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from threading import Lock

from snakemake.jobs import Job

from omicsieve.app.jobs.logs import share_done
from omicsieve.app.terminal.forecast import Forecast
from omicsieve.app.terminal.screen import Status
from omicsieve.app.terminal.work import title_of, work_of


class Progress:
    def __init__(self, workers: int) -> None:
        self._forecast, self._lock = Forecast(workers), Lock()
        self._work_of = cache(work_of)
        self._began = time.time()
        self._running: dict[Job, float] = {}
        self._share = 0.0
        self._is_planned = False

    def start(self, started: Iterable[Job], unfinished: list[Job]) -> None:
        with self._lock:
            self._forecast.expect({job: self._work_of(job) for job in unfinished})
            # The jobs after a checkpoint are planned only when it has run.
            self._is_planned = not any(job.is_checkpoint for job in unfinished)
            if not self._is_planned:
                self._began = time.time()
            for job in started:
                self._running[job] = time.time()
                self._forecast.start(job, self._running[job])

    def finish(self, job: Job) -> None:
        with self._lock:
            self._running.pop(job, None)
            self._forecast.finish(job, time.time())

    def abandon(self, job: Job) -> None:
        with self._lock:
            self._running.pop(job, None)
            self._forecast.abandon(job)

    def status(self) -> Status:
        with self._lock:
            doing = next(filter(None, map(title_of, self._running)), "")
            if not self._is_planned:
                return Status(None, 0, doing)
            for job, start in self._running.items():
                if job.log and (found := share_done(Path(job.log[0]), since=start)):
                    self._forecast.advance(job, *found)
            now = time.time()
            spent, left = now - self._began, self._forecast.seconds_left(now)
            self._share = min(max(self._share, spent / (spent + left + 1)), 0.99)
            return Status(self._share, left, doing)
