"""One of the processes that `workers.py` starts. A failed job ends it."""

import ctypes
import gc
import json
import os
import select
import socket
import sys
from contextlib import suppress
from importlib import import_module

from omicsieve.app.jobs.process import become_job_process
from omicsieve.app.jobs.workers import DONE

# In the order of need. A worker without a job would otherwise leave its core idle.
_LOADED_WHILE_IDLE = (
    "omicsieve.app.jobs.job",
    "omicsieve.app.jobs.associations",
    "omicsieve.app.jobs.results",
    "omicsieve.app.jobs.report",
)


def main(line: socket.socket) -> None:
    become_job_process()
    requests = line.makefile("rb")
    while True:
        _load_until_asked(line)
        if not (text := requests.readline()):
            return
        from omicsieve.app.jobs.job import run_job

        request = json.loads(text)
        os.chdir(request["folder"])
        os.environ.update(request["variables"])
        run_job(**request["job"])
        line.sendall(DONE)
        _give_memory_back()


def _load_until_asked(line: socket.socket) -> None:
    watch = select.poll()
    watch.register(line, select.POLLIN)
    for module in _LOADED_WHILE_IDLE:
        if not watch.poll(0):
            # The job that needs the module will report the fault.
            with suppress(Exception):
                import_module(module)


def _give_memory_back() -> None:
    from pyarrow import default_memory_pool

    gc.collect()
    # What is left belongs to the libraries, and need not be walked again.
    gc.freeze()
    default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


if __name__ == "__main__":
    # The run may have been killed while the last job ended.
    with suppress(ConnectionError):
        main(socket.socket(fileno=int(sys.argv[1])))
