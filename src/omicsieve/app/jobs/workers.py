"""Processes that do a local run's jobs one after another, so that each loads the libraries once.

Snakemake still starts a script for each job. That script hands its job over and waits, and imports
only this file, so nothing slow may be imported here.
"""

import atexit
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

DONE = b"\n"
_ADDRESS = "OMICSIEVE_WORKERS"
# As Snakemake sets them for a job of one thread.
_ONE_THREAD = dict.fromkeys(
    [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
    + ["VECLIB_MAXIMUM_THREADS"],
    "1",
)
# Within a job, glibc would hand freed arrays to the system, and fault their pages in again.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def hand_over(**job: Any) -> bool | None:
    """Have a worker call `run_job`. Return whether that succeeded, or None without workers."""
    with socket.socket(socket.AF_UNIX) as line:
        try:
            line.connect(os.environ[_ADDRESS])
        except (KeyError, OSError):
            return None
        request = {"job": job, "folder": str(Path.cwd()), "variables": dict(os.environ)}
        with suppress(OSError):
            line.sendall(f"{json.dumps(request)}\n".encode())
            return line.recv(1) == DONE
        return False


class _Worker:
    def __init__(self) -> None:
        self.line, its_end = socket.socketpair()
        with its_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(its_end.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[its_end.fileno()],
                env=_KEEP_FREED_MEMORY | os.environ | _ONE_THREAD,
            )

    def does(self, script: socket.socket) -> bool:
        """A job ends with its script, and a script with its worker."""
        with suppress(OSError), script.makefile("rb") as requests:
            self.line.sendall(requests.readline())
            watch = select.poll()
            for one in (self.line, script):
                watch.register(one, select.POLLIN)
            return self.line.fileno() in dict(watch.poll()) and self.line.recv(1) == DONE
        return False

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.line.close()


class Workers:
    """A new worker starts only when all are busy, so there are no more than jobs ran at once."""

    def __init__(self) -> None:
        self._all: list[_Worker] = []
        self._idle: list[_Worker] = []
        atexit.register(self.end)

    def start_ahead(self, count: int) -> None:
        """Have this many load their libraries before there is a job."""
        self._idle += [self._start() for _ in range(count - len(self._all))]

    def serve(self) -> None:
        """Take the jobs of this process's scripts until it ends."""
        door = socket.socket(socket.AF_UNIX)
        try:
            # Only this user can enter the folder.
            folder = tempfile.mkdtemp(prefix="omicsieve-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            door.bind(address := f"{folder}/workers")
        except OSError:
            # Each script then does its own job.
            door.close()
            return self.end()
        door.listen(socket.SOMAXCONN)
        os.environ[_ADDRESS] = address
        Thread(target=self._admit, args=(door,), daemon=True).start()

    def end(self) -> None:
        for worker in self._all:
            worker.end()

    def _start(self) -> _Worker:
        self._all.append(worker := _Worker())
        return worker

    def _admit(self, door: socket.socket) -> None:
        # Should this thread fail, a closed door leaves no script waiting.
        with door:
            while True:
                Thread(target=self._assign, args=door.accept()[:1], daemon=True).start()

    def _assign(self, script: socket.socket) -> None:
        with script, suppress(OSError):
            worker = self._free_worker()
            if not worker.does(script):
                return worker.end()
            self._idle.append(worker)
            script.sendall(DONE)

    def _free_worker(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).process.poll() is not None:
                worker.end()
            return worker
        return self._start()
