"""The one error that users see without a traceback, and helpers for its wording."""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from types import ModuleType

# Compiled libraries report a lack of memory in words, under many classes of error.
_NO_GPU_MEMORY = re.compile(r"CUDA (error: )?out of memory|CU(BLAS|DNN)_STATUS_ALLOC_FAILED")
_NO_MEMORY = re.compile(
    r"can(no|')t allocate memory|out of memory|bad_alloc|can't start new thread"
    r"|failed to (map segment|launch worker thread)|cannot map zero-fill pages"
    r"|error return without exception set|returned NULL without setting an exception",
    re.IGNORECASE,
)


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the input, fault and remedy."""


def outside_fault(error: BaseException) -> str | None:
    """Describe a fault that the user can remedy. Libraries may wrap it in errors of their own."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    # A shortage comes first, because a reader that meets one blames its file.
    faults = [*map(_shortage, chain), *(str(one) for one in chain if isinstance(one, InputError))]
    return next(filter(None, faults), None)


def _shortage(error: BaseException) -> str | None:
    code = error.errno if isinstance(error, OSError) else None
    words = "" if isinstance(error, InputError) else str(error)
    if code in (errno.ENOSPC, errno.EDQUOT):
        place = getattr(error, "filename", None) or Path.cwd()
        return (
            f"The disk is full, or your quota is used up ({place}). "
            "Free some space, and run the same command to continue."
        )
    if _NO_GPU_MEMORY.search(words):
        return (
            "The GPU ran out of memory. Run again when no other program uses it, "
            'or set "device: cpu".'
        )
    if isinstance(error, MemoryError) or code == errno.ENOMEM or _NO_MEMORY.search(words):
        return (
            "omicsieve ran out of memory. Raise the limit (ulimit -v, or on a cluster this rule's "
            "mem_mb), run with fewer --cores, or use a larger machine."
        )
    return None


def quoted(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names in quotes, and count the rest."""
    names = list(names)
    shown = ", ".join(f'"{name}"' for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest choice, or lists the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if closest := get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[closest[0]]}"?'
    return f"Choose from {quoted(by_folded.values(), limit=20)}."


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or stop with its install command."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'This study needs the "{extra}" extra, for {module}. '
            f'In the omicsieve folder, run: pip install ".[{extra}]"'
        ) from error


@contextmanager
def naming_source(source: str) -> Iterator[None]:
    """Put a file's or a cohort's name before errors from steps that no longer know it."""
    try:
        yield
    except InputError as error:
        error.args = (f"{source}: {error}",)
        raise


def naming_cohort(name: str) -> AbstractContextManager[None]:
    return naming_source(f'cohort "{name}"')


def naming_layer(name: str) -> AbstractContextManager[None]:
    return naming_source(f'layer "{name}"')
