"""Refusing a file that is too large before reading it, and a study before its long jobs."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import psutil

from omicsieve.core.errors import InputError

MAX_VALUES = 2_000_000_000
MAX_NAMES = 20_000_000
MAX_ANALYSED = 2_000_000
"""The most samples of a study, and the most features that may pass its filters."""
# What every study holds beside the matrix as read. Features count if they pass the filters.
_BYTES_PER_FEATURE, _BYTES_PER_SAMPLE, _BYTES_PER_VALUE = 2_000, 3_500, 20
# The default methods, groups and repetitions take so many more, but a study may do without them.
_SELECTION_BYTES_PER_VALUE, _REPEATED_BYTES_PER_SAMPLE = 80, 8_000
# The file's form, the numbers and their sorted copy are in memory together.
_COPIES = 3
_BYTES_PER_LINE = 150
_HEADER_LINES = 1_000
_BLOCK = 1 << 18
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_bytes(held: int = 0) -> int:
    """Return the machine's memory, or less where a container, a scheduler or ulimit caps it.

    Of what this process already uses, `held` bytes are part of the need that is being checked.
    """
    by_ulimit = (left + held for left in _left_by_ulimit())
    return min([psutil.virtual_memory().total, *by_ulimit, *_cgroup_limits()])


def _left_by_ulimit() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for kind, n_used in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield max(limit - n_used, 0)


def _cgroup_limits() -> Iterator[int]:
    """Yield the limit of this process's group and of each above it, in cgroup v2 or v1."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, own = line.split(":", 2)
        group = Path(own.lstrip("/"))
        for level in (group, *group.parents):
            name = "memory.limit_in_bytes" if controller else "memory.max"
            file = _CGROUPS / controller / level / name
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                yield int(limit)


def check_bytes(name: str, n_bytes: int) -> None:
    if _COPIES * n_bytes > (memory := memory_bytes()):
        raise InputError(
            f"{name}: too large. Reading it needs at least {_COPIES * n_bytes / 1e9:,.1f} GB of "
            f"memory, and this process may use {memory / 1e9:,.1f} GB. Allow it more, "
            "keep fewer samples or features, or save single cells as a sparse h5ad file."
        )


def check_shape(name: str, shape: tuple[int, ...], n_stored: int | None = None) -> None:
    """Check a dense matrix, or a sparse one that stores `n_stored` values."""
    rows, columns = (int(size) for size in shape)
    n_values = rows * columns if n_stored is None else int(n_stored)
    if n_values > MAX_VALUES or max(rows, columns) > MAX_NAMES:
        raise _beyond_limits(name, f"at {rows:,} × {columns:,} with {n_values:,} values")
    check_bytes(name, 8 * n_values)


def check_study(bytes_read: int, n_samples: int, n_features: int) -> None:
    """`n_features` counts those that pass the filters."""
    size = f"{n_samples:,} samples by {n_features:,} features"
    remedy = "keep fewer samples, or fewer features with `preprocess: {most_variable: 100000}`."
    if max(n_samples, n_features) > MAX_ANALYSED:
        raise InputError(
            f"too large for a study, at {size} after the filters. The limit is {MAX_ANALYSED:,} "
            f"of each, so {remedy}"
        )
    # On a cluster, this job's memory says nothing of what the later ones are given.
    if "SLURM_JOB_ID" in os.environ:
        return
    needed = bytes_read + n_features * (_BYTES_PER_FEATURE + _BYTES_PER_VALUE * n_samples)
    needed += _BYTES_PER_SAMPLE * n_samples
    if needed > (memory := memory_bytes(bytes_read)):
        raise InputError(
            f"too large. A study of {size} needs at least {needed / 1e9:,.1f} GB of memory, and "
            f"this process may use {memory / 1e9:,.1f} GB. Allow it more, or {remedy}"
        )
    more = n_samples * (_REPEATED_BYTES_PER_SAMPLE + _SELECTION_BYTES_PER_VALUE * n_features)
    if (usual := needed + more) > memory:
        logging.getLogger("omicsieve").warning(
            f"Selection among {size} usually needs about {usual / 1e9:,.1f} GB of memory, and this "
            f"process may use {memory / 1e9:,.1f} GB. If it runs out, allow it more, or {remedy}"
        )


def check_text(name: str, stream: IO[bytes]) -> None:
    """Count the rows, columns and bytes of a text, keeping none of it."""
    n_bytes = n_lines = n_columns = 0
    most_bytes = memory_bytes() // _COPIES
    while n_bytes <= most_bytes and (block := stream.read(_BLOCK)):
        n_bytes += len(block)
        n_ends = _count(block, b"\n") or _count(block, b"\r")
        n_lines += n_ends
        # Only a line that fills whole blocks can have too many cells.
        n_columns = 0 if n_ends else n_columns + (_count(block, b"\t") or _count(block, b",; "))
        if n_lines > MAX_NAMES + _HEADER_LINES or n_columns > MAX_NAMES:
            side = "columns" if n_columns else "rows"
            raise _beyond_limits(name, f"with over {MAX_NAMES:,} {side}")
    check_bytes(name, n_bytes + _BYTES_PER_LINE * n_lines)


def _count(block: bytes, marks: bytes) -> int:
    """Count the commonest of the marks, several times as fast as `bytes.count`."""
    characters = np.frombuffer(block, np.uint8)
    return max(int(np.count_nonzero(characters == mark)) for mark in marks)


def _beyond_limits(name: str, size: str) -> InputError:
    return InputError(
        f"{name}: too large, {size}. The limits are {MAX_VALUES:,} values and {MAX_NAMES:,} rows "
        "or columns. Keep fewer samples or features."
    )
