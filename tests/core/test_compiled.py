"""Processes compile a function once between them, wherever its code can be kept."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

MODULE = """
from omicsieve.core.compiled import njit

@njit(cache=True)
def double(x):
    return 2 * x

@njit(cache=True)
def total(x):
    return double(x).sum()
"""
CALL = """
import numpy, sums
print(flush=True)
input()
print(sums.total(numpy.ones(3)), len(sums.total.stats.cache_misses))
"""


def call_together(folder, count, **variables):
    """Return each process's answer and whether it compiled, and all that they complained of."""
    (folder / "sums.py").write_text(MODULE)
    own = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | variables
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-c", CALL]
    jobs = [
        subprocess.Popen(command, cwd=folder, env=own, text=True, **pipes) for _ in range(count)
    ]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        print(file=job.stdin, flush=True)
    answers, complaints = zip(*(job.communicate() for job in jobs), strict=True)
    return sorted(map(str.strip, answers)), "".join(complaints)


def test_jobs_that_start_together_compile_once_beside_an_unwritable_install(tmp_path):
    # A file in the folder's place stops root too.
    (tmp_path / "__pycache__").touch()
    found = call_together(tmp_path, 3, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert found == (["6.0 0", "6.0 0", "6.0 1"], "")


def test_with_no_place_for_compiled_code_it_runs_and_names_the_remedy(tmp_path):
    (blocked := tmp_path / "__pycache__").touch()
    answers, complaints = call_together(tmp_path, 1, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert answers == ["6.0 1"]
    assert complaints.count("NUMBA_CACHE_DIR") == 1


def test_an_update_reaches_compiled_code_that_calls_it_from_another_file(tmp_path):
    head, _, total = MODULE.split("\n\n")
    (tmp_path / "sums.py").write_text(f"{head}\nfrom parts import double\n{total}")
    for product, expected in (("2 * x", "6.0 1"), ("10 * x", "30.0 1"), (None, "30.0 0")):
        if product:
            (tmp_path / "parts.py").write_text(MODULE.replace("2 * x", product))
        command = [sys.executable, "-c", CALL]
        done = subprocess.run(command, cwd=tmp_path, input="\n", text=True, capture_output=True)
        assert done.stdout.strip() == expected, done.stderr


def test_a_forked_process_compiles_what_its_parent_imported(tmp_path):
    (tmp_path / "sums.py").write_text(MODULE)
    call = "import os, numpy, sums\nos.wait() if os.fork() else print(sums.total(numpy.ones(3)))"
    done = subprocess.run(
        [sys.executable, "-c", call], cwd=tmp_path, text=True, capture_output=True
    )
    assert done.stdout.strip() == "6.0", done.stderr
