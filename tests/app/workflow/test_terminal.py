"""What a run prints to a pipe and to a terminal."""

import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pandas as pd
import psutil
import pytest

from omicsieve.files import project_file
from tests.app.cluster.support import COMMAND
from tests.app.workflow.support import (
    BINARY,
    omicsieve,
    run_logs,
    simulate,
    write_config,
    write_files,
)

pytestmark = pytest.mark.slow
MARKUP, ESCAPE = "[bold red]:smile:[/]", "\x1b]0;title\x07"
QUICK = {"outcome": BINARY, "methods": [], "repetitions": 0, "groups": False}
RUN = ["run", "config.yaml", "--cores", "1"]


def write_quick_study(folder, **settings):
    x, sheet = simulate()
    files = write_files(folder, x.rename(columns={"G001": MARKUP, "G003": f"a{ESCAPE}"}), sheet)
    write_config(folder, {"tiny": files | QUICK | settings})


def on_a_terminal(command, folder, on_text=lambda text, process: None):
    """Return the exit status and all that was written. `on_text` sees it as it grows."""
    reader, writer = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": writer, "stderr": writer}
    variables = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    written = b""
    # A shell's background job ignores Ctrl-C, and its children would too.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(
        command, cwd=folder, env=variables, start_new_session=True, preexec_fn=listen, **streams
    ) as process:
        os.close(writer)
        with suppress(OSError), os.fdopen(reader, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                written += chunk
                on_text(written.decode(errors="replace"), process)
    return process.wait(), written.decode()


def left_on_screen(written):
    """Each line is drawn over the bar, which is erased first. Its last state is gone back over."""
    written = re.sub(r"[^\n]*\n[^\n]*\x1b\[1A", "", written)
    lines = [line.rpartition("\x1b[2K")[2] for line in written.split("\r\n")]
    return re.sub(r"\x1b\[[?\d;]*\w|\r", "", "\n".join(lines)).strip().splitlines()


def is_calibrating(folder):
    return any(log.stat().st_size for log in folder.glob("logs/tiny/*/calibration.*"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terminal")
    write_quick_study(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORCE_COLOR", "1")
        return folder, omicsieve(*RUN, folder=folder)


def test_a_pipe_gets_the_shortlist_and_the_result_as_plain_text(finished):
    folder, printed = finished
    lines = printed.splitlines()
    assert len(lines) < 20
    assert all(map(str.isprintable, lines))
    assert printed.count("tiny: the shortlist") == 1
    assert MARKUP in printed and r"a\x1b]0;title\x07" in printed
    assert lines[-1] == f"  Report: {folder}/results/tiny/report.html"
    assert "rule test_associations" in run_logs(folder)
    assert "samples match" in next(folder.glob("logs/tiny/read_cohort.*.log")).read_text()


def test_with_nothing_to_do_plain_snakemake_gives_the_same_answer(finished):
    folder, first = finished
    command = [sys.executable, "-m", "snakemake", "-s", project_file("Snakefile"), "--cores=1"]
    again = subprocess.run(
        [*command, "--configfile", "config.yaml"], cwd=folder, capture_output=True, text=True
    )
    _, answer = again.stderr.split("up to date).\n")
    assert "tiny: the shortlist" in answer
    assert set(answer.splitlines()) <= set(first.splitlines())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--dry-run", "--forceall"], "rule test_associations:"),
        (["--dag", "dot"], "digraph snakemake_dag"),
        (["--summary"], "results/tiny/report.html"),
        (["--lint", "text"], "good condition"),
    ],
)
def test_listings_keep_their_output_and_get_no_result(finished, options, words):
    printed = omicsieve(*RUN, *options, folder=finished[0])
    assert words in printed
    assert printed.count("Building DAG of jobs") <= 1
    assert "Report:" not in printed and "stopped" not in printed


def test_verbose_shows_the_jobs_and_still_ends_with_the_result(finished):
    folder, first = finished
    printed = omicsieve(*RUN, "--verbose", "--forcerun", "report_index", folder=folder)
    assert "rule report_index:" in printed
    assert printed.splitlines()[-1] == first.splitlines()[-1]


def test_a_terminal_gets_the_shortlist_first_and_a_bar_until_ctrl_c(tmp_path):
    write_quick_study(tmp_path, methods=["knockoffs"], repetitions=1000)
    sent = []

    def interrupt(text, process):
        if not sent and is_calibrating(tmp_path):
            sent.append(os.killpg(process.pid, signal.SIGINT))

    status, written = on_a_terminal([*COMMAND, *RUN], tmp_path, interrupt)
    assert status != 0
    assert re.search(r"\d+%, about \d+ (s|min) left, tiny: ", written)
    assert ESCAPE not in written
    rules = re.findall(r"rule (\w+):", run_logs(tmp_path))
    assert rules[rules.index("check_inputs") + 1] == "test_associations"
    lines = list(filter(None, left_on_screen(written)))
    heading, *rows, place, last = lines[lines.index("tiny: the shortlist") + 1 :]
    assert heading.split()[0] == "Feature" and {len(row) for row in rows} == {len(heading)}
    assert len(heading) <= 80 and MARKUP in "".join(rows)
    assert len(pd.read_parquet(place.removeprefix("  Saved so far in "))) == len(rows)
    assert last.startswith("Stopped.")


def test_ctrl_c_before_the_first_job_shows_no_traceback(tmp_path):
    write_quick_study(tmp_path)
    sent = []

    def interrupt(text, process):
        if not sent:
            sent.append(os.kill(process.pid, signal.SIGINT))

    status, written = on_a_terminal([*COMMAND, *RUN], tmp_path, interrupt)
    assert status != 0
    assert "Traceback" not in written


def test_a_killed_job_is_named_with_its_log(tmp_path):
    write_quick_study(tmp_path, methods=["knockoffs"], repetitions=1000)

    def kill_the_job(text, process):
        if is_calibrating(tmp_path):
            with suppress(psutil.NoSuchProcess):
                for job in process.children(recursive=True):
                    job.kill()

    status, written = on_a_terminal([*COMMAND, *RUN], tmp_path, kill_the_job)
    screen = "\n".join(left_on_screen(written))
    assert status != 0
    assert screen.count("Error: A job ended without a message") == 1
    assert f"Log (tiny: checking error rates): {tmp_path}/logs/tiny/knockoffs/calibration" in screen


def test_bad_input_is_told_once_however_often_it_is_met(tmp_path):
    study = write_files(tmp_path, *simulate()) | {"outcome": BINARY | {"column": "statsu"}}
    write_config(tmp_path, {"one": study, "two": study})
    printed = omicsieve(*RUN, "--retries", "1", "--keep-going", folder=tmp_path, ok=False)
    assert printed.count("Error") == printed.count("tried again") == 1
    assert '"statsu"' in printed and f"{tmp_path}/logs/" in printed
    assert len(printed.splitlines()) < 10
