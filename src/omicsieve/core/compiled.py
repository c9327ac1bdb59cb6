"""numba's `njit`, with a cache that many processes can share."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        try:
            dispatcher = numba.njit(**options)(function)
        except RuntimeError:
            uncached: dict[str, Any] = options | {"cache": False}
            dispatcher = numba.njit(**uncached)(function)
            _warn_of_no_cache()
        if hasattr(dispatcher, "stats") and (folder := dispatcher.stats.cache_path):
            _compile_in_turn(dispatcher, Path(folder, f"{function.__module__}.{function.__name__}"))
            _expire_with_callees(dispatcher, function)
        return dispatcher

    return decorate


def start_compiler() -> None:
    cpu_target.target_context.refresh()


def _expire_with_callees(dispatcher: Any, function: Callable[..., Any]) -> None:
    """numba watches only a function's own file, so an update elsewhere would leave old code."""
    imported: list[Any] = [
        one
        for one in function.__globals__.values()
        if isinstance(one, Dispatcher) and one.stats.cache_path
        if one.py_func.__module__ != function.__module__
    ]
    stamps = [one._cache._cache_file._source_stamp for one in (dispatcher, *imported)]
    dispatcher._cache._cache_file._source_stamp = stamps


def _compile_in_turn(dispatcher: Any, name: Path) -> None:
    """The first process compiles, and the others wait and load its code.

    Two that save at once could also file one's code under the other's types or processor.
    """
    load_or_compile = dispatcher.compile

    def compile(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as held:
            # numba's slow start is no reason for others to wait.
            start_compiler()
            # Some shared file systems have no locks.
            with suppress(OSError, NotImplementedError):
                held.enter_context(FileLock(f"{name}.lock"))
            return load_or_compile(signature)

    dispatcher.compile = compile


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger("omicsieve").warning(
        "Compiled code cannot be kept in the installation or your home folder, so each start "
        "compiles it again. Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
