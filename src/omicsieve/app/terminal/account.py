"""What a run says of its results, in as many lines as there is room for."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from omicsieve.core.files import read_json
from omicsieve.report.results import StudyResults
from omicsieve.report.terminal import shortlist_lines, summary_lines
from omicsieve.study.summary import CohortSummary

# What is left of 60 lines beside the notices and the progress. Faults may follow the shortlists.
_LINES, _SHORTLIST_LINES = 44, 30
_ENDING_LINES = 8
_RESULTS = Path("results")


class Account:
    def __init__(
        self, studies: list[str], papers: list[Path], is_current: Callable[[Path], bool]
    ) -> None:
        self._studies, self._papers, self._is_current = studies, papers, is_current
        self._listed: set[str] = set()
        n_studies = max(len(studies), 1)
        each = _LINES // n_studies
        self._ending_room = min(max(each // 2 - 1, 1), _ENDING_LINES)
        self._list_room = min(each - self._ending_room, _SHORTLIST_LINES // n_studies)

    def shortlist(self, name: str, tables: Path, cohort_summary: Path, width: int) -> list[str]:
        self._listed.add(name)
        return self._shortlist(name, tables, read_json(CohortSummary, cohort_summary), width)

    def _shortlist(self, name: str, tables: Path, cohort: CohortSummary, width: int) -> list[str]:
        shortlist = pd.read_parquet(tables / "shortlist.parquet")
        marginal = pd.read_parquet(tables / "marginal.parquet")
        return shortlist_lines(name, shortlist, marginal, cohort, self._list_room, width)

    def ending(self, width: int) -> list[str]:
        """Results that this run was not asked for may be out of date, and get no word."""
        lists, endings = [], []
        finished = [name for name in self._studies if self._is_current(_RESULTS / name)]
        for name in finished[:_LINES]:
            results = StudyResults(_RESULTS / name)
            if name not in self._listed:
                lists += self._shortlist(name, results.folder, results.summary.cohort, width)
            endings += self._result(results)
        folders = [*filter(self._is_current, self._papers), *[_RESULTS] * (len(finished) > 1)]
        pages = [f"Open {_page(folder)}" for folder in folders if _page(folder).exists()]
        return [*lists, *endings, *[""] * bool(pages), *pages]

    def _result(self, results: StudyResults) -> list[str]:
        first, *rest = summary_lines(results, with_leaders=False)
        heading = f"{results.summary.study}: {first}"
        if self._ending_room < 3:
            return [heading]
        details = [*rest[: self._ending_room - 3], f"Report: {_page(results.folder)}"]
        return ["", heading, *(f"  {line}" for line in details)]


def _page(folder: Path) -> Path:
    return (folder / "report.html").absolute()
