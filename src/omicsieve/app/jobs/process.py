"""How a process that does jobs behaves, from before its libraries load."""

import gc
import os
import signal
import time
from threading import Thread


def end_quietly_on_interrupt() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def collect_seldom() -> None:
    """Full collections walk every object of the libraries, and find next to nothing."""
    gc.set_threshold(50_000)


def end_with_parent() -> None:
    """A job that outlived a killed workflow could overwrite the results of the next run."""
    Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
