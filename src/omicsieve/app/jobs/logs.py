"""A job's log: how the job writes it, and what the terminal reads from it."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from omicsieve.core.progress import last_share

FAULT_MARK = "Error: "
BUG = "This is a fault in omicsieve. Please report it, with its log."
_WARNING_MARK = "Warning: "
_QUIET = "OMICSIEVE_QUIET_JOBS"


def keep_jobs_quiet() -> None:
    """Have the jobs of this process write to their logs alone."""
    os.environ[_QUIET] = "1"


class _Marked(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        if record.levelno == logging.WARNING:
            record.message = f"{_WARNING_MARK}{record.message}"
        return super().formatMessage(record)


@contextmanager
def log_to(log: Path, title: str) -> Iterator[logging.Logger]:
    logger = logging.getLogger("omicsieve")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # The log may be on the very disk that is full.
    logging.raiseExceptions = False
    log.write_text("")
    with ExitStack() as undo:
        file = logging.FileHandler(log, encoding="utf-8", errors="backslashreplace")
        file.setFormatter(_Marked())
        screen = undo.enter_context(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
        terminal = logging.StreamHandler(screen)
        terminal.setFormatter(_Marked("[%(title)s] %(message)s", defaults={"title": title}))
        logger.handlers = [file, terminal]
        undo.callback(_quietly, file.close)
        undo.callback(logger.handlers.clear)
        if _QUIET in os.environ and file.stream:
            terminal.addFilter(lambda record: record.levelno >= logging.ERROR and not fault_in(log))
            for stream in (sys.stdout, sys.stderr):
                undo.callback(os.close, before := os.dup(stream.fileno()))
                undo.callback(os.dup2, before, stream.fileno())
                undo.callback(_quietly, stream.flush)
                os.dup2(file.stream.fileno(), stream.fileno())
        yield logger


def _quietly(write: Callable[[], object]) -> None:
    with suppress(OSError):
        write()


def fault_in(log: Path) -> str | None:
    """Return the message of a job that failed. Of a traceback, that is the last line."""
    text = f"\n{_read(log)}".rstrip()
    if BUG in text:
        return f"{FAULT_MARK}{BUG}\n  {text.splitlines()[-1]}"
    _, mark, fault = text.partition(f"\n{FAULT_MARK}")
    return f"{FAULT_MARK}{fault}" if mark else None


def warnings_in(log: Path) -> list[str]:
    return [line for line in _read(log).splitlines() if line.startswith(_WARNING_MARK)]


def share_done(log: Path, since: float) -> tuple[float, float] | None:
    """Return how far the job had come at its last line, and the time of that line."""
    with suppress(OSError):
        if (written := log.stat().st_mtime) >= since:
            return last_share(_read(log)), written
    return None


def _read(log: Path) -> str:
    with suppress(OSError):
        return log.read_text(encoding="utf-8", errors="replace")
    return ""
