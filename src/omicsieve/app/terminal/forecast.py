"""The time that a run has left, from what its jobs should cost and what like jobs have taken."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

Kind = tuple[str, ...]
_Totals = defaultdict[Kind, float]
# The first jobs mostly load libraries, and say little about the pace of the long ones.
_PRIOR_SECONDS = 20
# A job that has outlasted its forecast is taken to need this much of its time so far again.
_OVERRUN = 0.25


@dataclass(frozen=True)
class Work:
    kind: Kind
    """From the general to the particular. Jobs that share more of it are more alike in pace."""
    cost: float
    """The seconds that it takes in a middling study."""


@dataclass
class _Running:
    work: Work
    start: float
    projected: float | None = None
    """Its whole time, going by its own count of rounds."""


class Forecast:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._waiting: dict[Hashable, Work] = {}
        self._running: dict[Hashable, _Running] = {}
        self._seconds: _Totals = defaultdict(float)
        self._costs: _Totals = defaultdict(float)

    def expect(self, unfinished: Mapping[Hashable, Work]) -> None:
        self._waiting = {job: work for job, work in unfinished.items() if job not in self._running}

    def start(self, job: Hashable, now: float) -> None:
        self._running[job] = _Running(self._waiting.pop(job), now)

    def advance(self, job: Hashable, share: float, when: float) -> None:
        if share > 0 and (running := self._running.get(job)):
            running.projected = max(when - running.start, 0) / share

    def finish(self, job: Hashable, now: float) -> None:
        if running := self._running.pop(job, None):
            _record(running.work, now - running.start, self._seconds, self._costs)

    def abandon(self, job: Hashable) -> None:
        self._running.pop(job, None)

    def seconds_left(self, now: float) -> float:
        seconds, costs = self._seconds.copy(), self._costs.copy()
        for one in self._running.values():
            if one.projected is not None:
                _record(one.work, one.projected, seconds, costs)

        def expected(work: Work) -> float:
            pace = 1.0
            for kind in _generalisations(work.kind):
                weight = min(_PRIOR_SECONDS, work.cost)
                pace = (seconds[kind] + weight * pace) / (costs[kind] + weight)
            return pace * work.cost

        left = [expected(work) for work in self._waiting.values()]
        for one in self._running.values():
            spent = now - one.start
            if one.projected is None:
                left.append(max(expected(one.work) - spent, _OVERRUN * spent))
            else:
                left.append(max(one.projected - spent, (spent - one.projected) * _OVERRUN))
        return max([sum(left) / self._workers, *left])


def _record(work: Work, taken: float, seconds: _Totals, costs: _Totals) -> None:
    for kind in _generalisations(work.kind):
        seconds[kind] += taken
        costs[kind] += work.cost


def _generalisations(kind: Kind) -> Iterator[Kind]:
    return (kind[:length] for length in range(len(kind) + 1))
