"""The time left goes by what jobs cost, and a job's log tells the terminal what it needs."""

import logging
import re

import pytest

from omicsieve.app.jobs.logs import BUG, fault_in
from omicsieve.app.terminal.forecast import Forecast, Work
from omicsieve.app.terminal.work import RULES
from omicsieve.core.progress import last_share, with_progress
from tests.app.cluster.support import ROOT


def forecast_of(workers=1, **jobs):
    forecast = Forecast(workers)
    forecast.expect({name: Work((study,), cost) for name, (study, cost) in jobs.items()})
    return forecast


def test_nine_short_jobs_of_ten_leave_most_of_the_time():
    forecast = forecast_of(long=("a", 91), **{f"short{n}": ("a", 1) for n in range(9)})
    for n in range(9):
        forecast.start(f"short{n}", n)
        forecast.finish(f"short{n}", n + 1)
    assert forecast.seconds_left(9) == pytest.approx(91)


def test_workers_share_the_jobs_but_not_the_longest():
    assert forecast_of(2, a=("a", 10), b=("a", 10)).seconds_left(0) == pytest.approx(10)
    assert forecast_of(8, a=("a", 50), b=("a", 10)).seconds_left(0) == pytest.approx(50)


def test_each_study_keeps_its_own_pace():
    forecast = forecast_of(slow=("a", 500), quick=("b", 500), next=("a", 100))
    for job, start, end in (("slow", 0, 5000), ("quick", 5000, 5500)):
        forecast.start(job, start)
        forecast.finish(job, end)
    assert forecast.seconds_left(5500) == pytest.approx(1000, rel=0.05)


def test_a_running_job_is_judged_by_its_own_rounds_and_never_runs_out():
    forecast = forecast_of(only=("a", 10))
    forecast.start("only", 0)
    assert forecast.seconds_left(40) > 0
    forecast.advance("only", 0.25, 50)
    assert forecast.seconds_left(60) == pytest.approx(140)
    assert forecast.seconds_left(300) > 0


def test_the_lines_of_progress_read_back(caplog, monkeypatch):
    monkeypatch.setattr("omicsieve.core.progress._SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level(logging.INFO, "omicsieve"):
        shares = [last_share(caplog.text) for _ in with_progress("abcd", "fold")]
    assert shares == [0, 0.25, 0.5, 0.75]
    assert last_share("3 of 4 samples match.\n") == 0


def test_every_rule_that_asks_for_time_has_a_cost():
    text = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    blocks = re.findall(r"rule (?:\w+ as )?(\w+)(?: with)?:\n((?: .*\n)+)", text)
    assert {name for name, body in blocks if "localrule" not in body} == set(RULES) - {"download"}


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        ("Read a.\nError: a: bad.\nFix it.\n", "Error: a: bad.\nFix it."),
        (f"{BUG}\nTraceback:\n  here\nKeyError: 1\n", f"Error: {BUG}\n  KeyError: 1"),
        ('Dropped "Error: x".\n', None),
    ],
)
def test_a_log_gives_its_fault(tmp_path, log, fault):
    (tmp_path / "job.log").write_text(log)
    assert fault_in(tmp_path / "job.log") == fault
