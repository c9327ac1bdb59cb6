"""The terminal's lines agree with the stored results, and fit their room."""

import io
import shutil
from pathlib import Path

import pytest

from omicsieve.app.terminal.account import Account
from omicsieve.app.terminal.screen import Screen
from omicsieve.report.headline import shortlist_rows
from omicsieve.report.results import StudyResults
from omicsieve.report.terminal import shortlist_lines

STORED = Path(__file__).parents[1] / "formats" / "2"


def lines_of(results, room=30, width=160):
    tables = map(results.table, ("shortlist", "marginal"))
    return shortlist_lines("a", *tables, results.summary.cohort, room, width)


def test_the_table_has_the_pages_names_and_numbers(empty_study):
    results = StudyResults(empty_study)
    rows = shortlist_rows(*map(results.table, ("shortlist", "marginal")), results.summary.cohort)
    rows = rows.drop(columns="Evidence")
    cells = [[cell.strip() for cell in line.split("  ") if cell] for line in lines_of(results)[2:]]
    assert cells == [list(rows), *rows.to_numpy().tolist()]


def test_a_narrow_terminal_loses_columns_and_little_room_loses_rows(empty_study):
    lines = lines_of(StudyResults(empty_study), room=7, width=80)
    assert lines[1] == "a: the shortlist (the first 4 of 10)"
    assert len(lines) == 7 and max(map(len, lines)) <= 80
    assert "Direction" in lines[2] and "Chance to replicate" in lines[2]


@pytest.mark.parametrize("n_studies", [1, 2, 3, 6, 12, 24, 50])
def test_any_number_of_studies_fits(tmp_path, monkeypatch, n_studies):
    monkeypatch.chdir(tmp_path)
    names = [f"study{number}" for number in range(n_studies)]
    for name in names:
        shutil.copytree(STORED, tmp_path / "results" / name)
    Path("results/report.html").touch()
    pipe = io.StringIO()
    Account(Screen(pipe, colour=True), [*names, "outdated"], [], Path.exists).say_results()
    lines = pipe.getvalue().splitlines()
    assert len(lines) <= 46
    assert lines[-1].endswith("report.html")
    assert "outdated" not in "".join(lines)
