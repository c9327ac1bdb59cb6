"""Local jobs share a process, and nothing else."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from omicsieve.app.jobs.job import Job
from omicsieve.app.jobs.logs import fault_in
from omicsieve.app.jobs.workers import Workers, hand_over


def write_index(name, stage="index"):
    files = {"page": f"{name}/report.html"}
    return hand_over(
        description=Job(stage=stage).model_dump_json(), files=files, log=name + ".log", title=""
    )


def workers():
    return {one.pid for one in psutil.Process().children() if "jobs.worker" in str(one.cmdline())}


@pytest.mark.slow
def test_a_worker_does_one_job_after_another_and_a_failed_one_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ | {"OMICSIEVE_QUIET_JOBS": "1"})
    assert write_index("none") is None
    (pool := Workers()).start_ahead(1)
    pool.serve()
    monkeypatch.chdir(tmp_path)
    (first,) = workers()
    assert write_index("one") and write_index("two")
    assert workers() == {first}
    assert write_index("bad", stage="absent") is False
    assert write_index("three") and first not in workers()
    assert [log.stem for log in tmp_path.glob("*.log") if fault_in(log)] == ["bad"]
    assert len(list(Path().glob("*/report.html"))) == 3
    pool.end()
    assert not workers()


@pytest.mark.slow
def test_a_worker_whose_run_was_killed_ends_without_a_traceback(tmp_path):
    job = {"description": Job(stage="index").model_dump_json(), "log": "index.log", "title": ""}
    job["files"] = {"page": "report.html"}
    line, its_end = socket.socketpair()
    with its_end:
        with line:
            request = {"job": job, "folder": str(tmp_path), "variables": {}}
            line.sendall(f"{json.dumps(request)}\n".encode())
        command = [sys.executable, "-m", "omicsieve.app.jobs.worker", str(its_end.fileno())]
        done = subprocess.run(command, pass_fds=[its_end.fileno()], capture_output=True, text=True)
    assert (tmp_path / "report.html").exists()
    assert "Traceback" not in done.stderr
