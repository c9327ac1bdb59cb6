"""Local jobs share a process, and nothing else."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from omicsieve.app.jobs.job import Job
from omicsieve.app.jobs.logs import fault_in
from omicsieve.app.jobs.workers import PID_BYTES, Workers, hand_over


def write_index(name, stage="index"):
    files = {"page": f"{name}/report.html"}
    return hand_over(
        description=Job(stage=stage).model_dump_json(), files=files, log=name + ".log", title=""
    )


def workers():
    origins = [one for one in living(psutil.Process()) if "jobs.worker" in str(one.cmdline())]
    return {one for origin in origins for one in living(origin)}


def living(parent):
    return [one for one in parent.children() if one.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.slow
def test_a_worker_does_one_job_after_another_and_a_failed_one_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ | {"OMICSIEVE_QUIET_JOBS": "1"})
    assert write_index("none") is None
    (pool := Workers()).load_ahead()
    pool.serve()
    monkeypatch.chdir(tmp_path)
    assert write_index("one")
    (first,) = workers()
    assert write_index("two")
    assert workers() == {first}
    assert write_index("bad", stage="absent") is False
    assert write_index("three") and first not in workers()
    assert [log.stem for log in tmp_path.glob("*.log") if fault_in(log)] == ["bad"]
    (second,) = workers()
    second.parent().kill()
    while second.is_running() and second.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    assert write_index("four")
    assert len(list(Path().glob("*/report.html"))) == 4
    (last,) = workers()
    pool.end()
    assert not last.is_running()


@pytest.mark.slow
def test_a_worker_whose_run_was_killed_ends_without_a_traceback(tmp_path):
    line, its_end = socket.socketpair()
    command = [sys.executable, "-m", "omicsieve.app.jobs.worker", str(its_end.fileno())]
    with its_end:
        origin = subprocess.Popen(command, pass_fds=[its_end.fileno()], stderr=subprocess.PIPE)
    to_worker, its_end = socket.socketpair()
    with its_end:
        socket.send_fds(line, [b" "], [its_end.fileno()])
    with line, to_worker:
        worker = psutil.Process(int.from_bytes(to_worker.recv(PID_BYTES)))
        job = {"description": Job(stage="index").model_dump_json(), "log": "index.log", "title": ""}
        job["files"] = {"page": "report.html"}
        request = {"job": job, "folder": str(tmp_path), "variables": {}}
        to_worker.sendall(f"{json.dumps(request)}\n".encode())
        to_worker.close()
        while worker.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    assert (tmp_path / "report.html").exists()
    assert origin.communicate()[1] == b""


def test_a_script_that_starts_as_its_run_is_killed_leaves_its_job_undone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMICSIEVE_WORKERS", "door")
    assert write_index("without_workers") is None
    with socket.socket(socket.AF_UNIX) as door:
        door.bind("door")
    assert write_index("too_late") is False
