"""A table that the page sorts and searches."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from jinja2.utils import htmlsafe_json_dumps
from pandas.api.types import is_bool_dtype, is_float_dtype

from omicsieve.report.number_formats import three_digits

Links = tuple[tuple[str, str], ...]
"""Features with their labels. Each opens its view."""
Cell = str | Links

_NUMBER = re.compile(r"(-?([\d,.]+(e[-+]\d+)?|inf)%?( \(.*\))?)?")
_LONGEST_WORD = 24
_PAGE, _LONGEST_UNPAGED, _LONGEST_PRINTED = 10, 25, 200


@dataclass(frozen=True)
class Table:
    name: str
    """The element's identifier. Never the user's text."""
    title: str
    note: str
    headers: list[str]
    kinds: list[str]
    """Each column's style: `number`, `text`, or `long` for words that may have to break."""
    rows: list[tuple[Cell, ...]]
    n_left_out: int = 0
    page_size: int = _LONGEST_UNPAGED
    n_printed: int = _LONGEST_PRINTED


def make_table(
    name: str,
    title: str,
    frame: pd.DataFrame,
    note: str = "",
    max_bytes: int = 1_000_000,
    n_printed: int = _LONGEST_PRINTED,
) -> Table:
    """Show a frame, without its blank columns and without the rows past a size limit."""
    columns = {header: cells for header in frame if any(cells := _cells(frame[header]))}
    rows, size = [], 0
    for row in zip(*columns.values(), strict=True):
        size += len(htmlsafe_json_dumps(row, json.dumps, separators=(",", ":")))
        if size > max_bytes:
            break
        rows.append(row)
    kinds = [_kind(cells[: len(rows)]) for cells in columns.values()]
    page_size = _LONGEST_UNPAGED if len(rows) <= _LONGEST_UNPAGED else _PAGE
    n_left_out = len(frame) - len(rows)
    return Table(name, title, note, list(columns), kinds, rows, n_left_out, page_size, n_printed)


def _kind(cells: Sequence[Cell]) -> str:
    if all(isinstance(cell, str) and _NUMBER.fullmatch(cell) for cell in cells):
        return "number"
    texts = (cell if isinstance(cell, str) else " ".join(dict(cell).values()) for cell in cells)
    is_long = any(len(word) > _LONGEST_WORD for text in texts for word in text.split())
    return "long" if is_long else "text"


def _cells(column: pd.Series) -> list[Cell]:
    if is_bool_dtype(column):
        return ["yes" if value else "no" for value in column]
    text = three_digits if is_float_dtype(column) else str
    return [
        "" if missing else value if isinstance(value, tuple) else text(value)
        for value, missing in zip(column, column.isna(), strict=True)
    ]
