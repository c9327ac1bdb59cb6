"""Lines of plain text, above a progress bar if there is a terminal to draw one on."""

import math
from collections.abc import Callable, Iterable
from textwrap import fill
from typing import NamedTuple, TextIO

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from omicsieve.report.terminal import printable

_PIPE_WIDTH = 160


class Status(NamedTuple):
    share: float | None
    """None while the jobs to come are unknown."""
    seconds_left: float
    doing: str

    def __str__(self) -> str:
        if self.share is None:
            return self.doing
        parts = [f"{math.floor(100 * self.share)}%", _time_left(self.seconds_left), self.doing]
        return ", ".join(filter(None, parts))


class Screen:
    def __init__(self, stream: TextIO, *, colour: bool) -> None:
        # Left to itself, rich would draw into a pipe under FORCE_COLOR.
        self._console = Console(
            file=stream,
            force_terminal=stream.isatty(),
            no_color=None if colour else True,
            markup=False,
            emoji=False,
            highlight=False,
        )
        self._bar: Live | None = None

    @property
    def can_draw(self) -> bool:
        return self._console.is_terminal and not self._console.is_dumb_terminal

    @property
    def width(self) -> int:
        return self._console.width if self.can_draw else _PIPE_WIDTH

    def say(self, lines: Iterable[str]) -> None:
        for line in map(printable, lines):
            # A path that only the terminal folds can be copied whole.
            if self.can_draw and "/" not in line:
                line = fill(line, self.width, subsequent_indent="    ", break_on_hyphens=False)
            self._console.print(Text(line), soft_wrap=True)

    def show_bar(self, status: Callable[[], Status]) -> None:
        self._bar = Live(
            console=self._console,
            get_renderable=lambda: _drawn(status()),
            refresh_per_second=2,
            transient=True,
            redirect_stdout=False,
        )
        self._bar.start()
        # A killed or suspended run could not give a hidden cursor back.
        self._console.show_cursor()

    def clear_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _drawn(status: Status) -> RenderableType:
    row = Table.grid(Column(width=20), Column(no_wrap=True, ratio=1), padding=(0, 1), expand=True)
    bar = ProgressBar(total=None if status.share is None else 1, completed=status.share or 0)
    row.add_row(bar, Text(printable(str(status))))
    return row


def _time_left(seconds: float) -> str:
    if seconds <= 50:
        return f"about {10 * max(math.ceil(seconds / 10), 1)} s left"
    if seconds < 90 * 60:
        return f"about {max(round(seconds / 60), 1)} min left"
    return f"about {seconds / 3600:.1f} h left"
