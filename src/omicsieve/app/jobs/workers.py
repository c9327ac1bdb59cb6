"""Processes that do a local run's jobs one after another, so that the libraries load once.

Snakemake still starts a script for each job. That script hands its job over and waits, and imports
only this file, so nothing slow may be imported here.
"""

import atexit
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any

DONE = b"\n"
PID_BYTES = 4
_ADDRESS = "OMICSIEVE_WORKERS"
# As Snakemake sets them for a job of one thread.
_ONE_THREAD = dict.fromkeys(
    [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
    + ["VECLIB_MAXIMUM_THREADS"],
    "1",
)
# Arrow would start a thread as it loads, and only a process without threads forks safely.
_ONE_THREAD["JE_ARROW_MALLOC_CONF"] = "background_thread:false"
# Within a job, glibc would hand freed arrays to the system, and fault their pages in again.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def hand_over(**job: Any) -> bool | None:
    """Have a worker call `run_job`. Return whether that succeeded, or None without workers."""
    with socket.socket(socket.AF_UNIX) as line:
        try:
            line.connect(os.environ[_ADDRESS])
        except ConnectionRefusedError:
            # The run was killed while this script started, so the job must not begin.
            return False
        except (KeyError, OSError):
            return None
        request = {"job": job, "folder": str(Path.cwd()), "variables": dict(os.environ)}
        with suppress(OSError):
            line.sendall(f"{json.dumps(request)}\n".encode())
            return line.recv(1) == DONE
        return False


class _Worker:
    def __init__(self, line: socket.socket, pid: int) -> None:
        self.line, self._pid = line, pid

    def has_ended(self) -> bool:
        """An idle worker says nothing, unless its line closes."""
        return bool(ready(self.line, timeout=0))

    def does(self, script: socket.socket) -> bool:
        """A job ends with its script, and a script with its worker."""
        with suppress(OSError), script.makefile("rb") as requests:
            self.line.sendall(requests.readline())
            return self.line in ready(self.line, script) and self.line.recv(1) == DONE
        return False

    def end(self) -> None:
        if not self.has_ended():
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
        self.line.close()


class _Origin:
    """The process that loads the libraries, and from which the workers are forked."""

    def __init__(self) -> None:
        self._has_workers = False
        self.line, its_end = socket.socketpair()
        with its_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(its_end.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[its_end.fileno()],
                env=_KEEP_FREED_MEMORY | os.environ | _ONE_THREAD,
            )

    def fork(self) -> _Worker:
        line, its_end = socket.socketpair()
        with its_end:
            socket.send_fds(self.line, [DONE], [its_end.fileno()])
        if not (pid := line.recv(PID_BYTES, socket.MSG_WAITALL)):
            raise ConnectionError
        self._has_workers = True
        return _Worker(line, int.from_bytes(pid))

    def end(self) -> None:
        """It ends its workers once its line closes, but may first finish loading a library."""
        self.line.close()
        if not self._has_workers:
            self.process.kill()
        self.process.wait()


def ready(*lines: socket.socket, timeout: int | None = None) -> list[socket.socket]:
    """Wait until some of the lines have something to read, or have closed."""
    watch = select.poll()
    for line in lines:
        watch.register(line, select.POLLIN)
    found = dict(watch.poll(timeout))
    return [line for line in lines if line.fileno() in found]


class Workers:
    """A new worker starts only when all are busy, so there are no more than jobs ran at once."""

    def __init__(self) -> None:
        self._origin: _Origin | None = None
        self._idle: list[_Worker] = []
        self._starting = Lock()
        atexit.register(self.end)

    def load_ahead(self) -> _Origin:
        """Have the libraries load before there is a job."""
        with self._starting:
            if self._origin is None or self._origin.process.poll() is not None:
                self._origin = _Origin()
            return self._origin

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
        if origin := self._origin:
            origin.end()
        self._origin = None

    def _admit(self, door: socket.socket) -> None:
        # Should this thread fail, no script is left waiting, and later ones do their own jobs.
        with door, ExitStack() as on_failure:
            on_failure.callback(os.unlink, door.getsockname())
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
        """The one that has been idle longest has loaded the most."""
        with suppress(IndexError):
            while (worker := self._idle.pop(0)).has_ended():
                worker.end()
            return worker
        return self.load_ahead().fork()


WORKERS = Workers()
