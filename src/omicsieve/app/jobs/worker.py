"""The process that `workers.py` starts, and the workers that it forks. A failed job ends one."""

import ctypes
import gc
import json
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from omicsieve.app.jobs.process import collect_seldom, end_quietly_on_interrupt, end_with_parent
from omicsieve.app.jobs.workers import DONE, PID_BYTES, ready

# A small heap costs more to fault in again than to keep.
_KEPT_BYTES = 400e6
_MILLISECONDS_BETWEEN_JOBS = 150


def fork_workers(origin: socket.socket) -> socket.socket | None:
    """Return its line in each new worker, and None here once the run and its workers have ended."""
    # Elsewhere, the system's libraries may not survive a fork.
    loading, workers = _for_all_workers() if sys.platform == "linux" else iter(()), []
    while True:
        _load_until_asked(loading, origin)
        if not (lines := socket.recv_fds(origin, 1, 1)[1]):
            break
        line = socket.socket(fileno=lines[0])
        if not (pid := os.fork()):
            origin.close()
            return line
        line.close()
        workers.append(pid)
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    for pid in workers:
        os.waitpid(pid, 0)
    return None


def work(line: socket.socket) -> None:
    end_with_parent()
    line.sendall(os.getpid().to_bytes(PID_BYTES))
    requests, loading = line.makefile("rb"), _stages("job", "results", "report")
    while True:
        ready(line, timeout=_MILLISECONDS_BETWEEN_JOBS)
        _load_until_asked(loading, line)
        if not (text := requests.readline()):
            return
        from omicsieve.app.jobs.job import run_job

        request = json.loads(text)
        os.chdir(request["folder"])
        os.environ.update(request["variables"])
        run_job(**request["job"])
        line.sendall(DONE)
        _give_memory_back()


def _for_all_workers() -> Iterator[object]:
    yield from _stages("job", "cohort", "associations", "clusters", "pack")
    yield import_module("omicsieve.select.knockoffs.bayes.scorer")
    from omicsieve.core.compiled import start_compiler

    start_compiler()


def _stages(*names: str) -> Iterator[object]:
    return (import_module(f"{__package__}.{name}") for name in names)


def _load_until_asked(loading: Iterator[object], line: socket.socket) -> None:
    """A process without a job would otherwise leave its core idle."""
    # The job that needs a module will report its fault.
    with suppress(Exception):
        while not ready(line, timeout=0) and next(loading, None):
            pass
    # What is left belongs to the libraries, and need not be walked again.
    gc.freeze()


def _give_memory_back() -> None:
    import psutil
    from pyarrow import default_memory_pool

    gc.collect()
    if psutil.Process().memory_info().rss > _KEPT_BYTES:
        default_memory_pool().release_unused()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


if __name__ == "__main__":
    end_quietly_on_interrupt()
    collect_seldom()
    # The run may have been killed while the last job ended.
    with suppress(ConnectionError):
        if own_line := fork_workers(socket.socket(fileno=int(sys.argv[1]))):
            work(own_line)
    os._exit(0)
