"""What a run says of its results, in as many lines as there is room for."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from omicsieve.app.terminal.screen import Screen
from omicsieve.core.files import read_json
from omicsieve.report.results import StudyResults
from omicsieve.report.terminal import SMALLEST_TABLE, shortlist_lines, summary_lines
from omicsieve.study.summary import CohortSummary

# What is left of 60 lines beside the notices and the progress. Faults may follow the shortlists.
_LINES, _SHORTLIST_LINES = 44, 30
_ENDING_LINES = 8
_RESULTS = Path("results")


class Account:
    def __init__(
        self,
        screen: Screen,
        studies: list[str],
        papers: list[Path],
        is_current: Callable[[Path], bool],
    ) -> None:
        self._screen, self._is_current = screen, is_current
        self._studies, self._papers = studies, papers
        self._listed: set[str] = set()
        # In a pipe, the studies share the lines. A terminal gives each as many as one alone has.
        sharing = 1 if screen.can_draw else max(len(studies), 1)
        each = _LINES // sharing
        self._list_room = min(each - min(each // 2 - 1, _ENDING_LINES), _SHORTLIST_LINES // sharing)
        if self._list_room < SMALLEST_TABLE:
            self._list_room = min(self._list_room, each // 2, 1)
        self._ending_room = each - self._list_room

    def say_shortlist(self, name: str, tables: Path, cohort_summary: Path) -> None:
        """The results' own folder is filled only at the end, so name the step's file."""
        place = [f"  Saved so far in {(tables / 'shortlist.parquet').absolute()}"]
        place *= self._list_room > SMALLEST_TABLE
        self._say_shortlist(name, tables, read_json(CohortSummary, cohort_summary), place)

    def _say_shortlist(
        self, name: str, tables: Path, cohort: CohortSummary, more: Sequence[str] = ()
    ) -> None:
        self._listed.add(name)
        shortlist = pd.read_parquet(tables / "shortlist.parquet")
        marginal = pd.read_parquet(tables / "marginal.parquet")
        room, width = self._list_room - len(more), self._screen.width
        self._screen.say([*shortlist_lines(name, shortlist, marginal, cohort, room, width), *more])

    def say_results(self) -> None:
        """Results that this run was not asked for may be out of date, and get no word."""
        finished = [name for name in self._studies if self._is_current(_RESULTS / name)]
        endings = []
        for name in finished[:_LINES]:
            results = StudyResults(_RESULTS / name)
            if name not in self._listed:
                self._say_shortlist(name, results.folder, results.summary.cohort)
            endings += self._result(results)
        folders = [*filter(self._is_current, self._papers), *[_RESULTS] * (len(finished) > 1)]
        pages = [f"Open {_page(folder)}" for folder in folders if _page(folder).exists()]
        self._screen.say([*endings, *[""] * bool(pages), *pages])

    def _result(self, results: StudyResults) -> list[str]:
        first, *rest = summary_lines(results, with_leaders=False)
        heading = f"{results.summary.study}: {first}"
        if self._ending_room < 3:
            return [heading]
        details = [*rest[: self._ending_room - 3], f"Report: {_page(results.folder)}"]
        return ["", heading, *(f"  {line}" for line in details)]


def _page(folder: Path) -> Path:
    return (folder / "report.html").absolute()
