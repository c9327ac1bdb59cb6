"""Local jobs do not share a GPU. A script stands in for NVIDIA's tool."""

import os
import re
import subprocess
import sys

import pytest

from omicsieve.app.jobs.gpus import local_gpus
from tests.app.workflow.support import omicsieve, write_study

HOLD_A_GPU = """
import os
from omicsieve.app.jobs.gpus import claim_gpu
claim_gpu()
print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
input()
"""


@pytest.fixture(autouse=True)
def two_gpus(tmp_path, monkeypatch):
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a\necho GPU-b\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ["GPU-a", "GPU-b"]),
        ({"CUDA_VISIBLE_DEVICES": "1"}, ["1"]),
        ({"CUDA_VISIBLE_DEVICES": ""}, []),
        ({"SLURM_JOB_ID": "7"}, []),
    ],
)
def test_only_granted_gpus_count(monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert local_gpus() == expected


@pytest.mark.slow
def test_jobs_that_run_at_once_see_different_gpus(tmp_path):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    jobs = [subprocess.Popen([sys.executable, "-c", HOLD_A_GPU], **options) for _ in range(2)]
    seen = {job.stdout.readline().strip() for job in jobs}
    for job in jobs:
        job.communicate("\n")
    assert seen == {"GPU-a", "GPU-b"}


@pytest.mark.slow
@pytest.mark.parametrize(("visible", "limit"), [("0,1,2", ["3"]), ("", [])])
def test_as_many_jobs_train_at_once_as_there_are_gpus(tmp_path, monkeypatch, visible, limit):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    # The run prints its limits, and then stops at the bad outcome.
    config = write_study(tmp_path, outcome={"type": "binary", "column": "absent"})
    printed = omicsieve("run", config, "--cores", "4", "--verbose", folder=tmp_path, ok=False)
    assert re.findall(r"Provided resources: gpu=\D*(\d+)", printed) == limit
