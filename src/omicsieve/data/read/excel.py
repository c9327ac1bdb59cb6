"""Excel workbooks. A worksheet becomes lines of text, so it is read like any other table."""

import csv
import datetime
import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import Any

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.read.cells import as_text, choose, fold
from omicsieve.data.read.columns import Text
from omicsieve.data.read.feature_keys import find_key
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.kinds import TABLE_KEYS, ByName
from omicsieve.data.read.layout import Layout
from omicsieve.data.read.limits import check_bytes
from omicsieve.data.read.text import readable, unpacked

_HEADER_ROWS = 30
# A worksheet with less than this share of the largest one's cells is notes, not the matrix.
_RIVAL_SHARE = 0.5
_WIDEST_KEY = 50

_Worksheets = dict[str, list[list[str]]]


class _Fraction(str):
    """The text of a cell that is stored as a number, so that its mark is surely decimal."""


def _matrix_text(file: InputFile, wanted: list[str]) -> Text:
    """Return the named worksheet, or the one that is much the largest."""
    sheets, others = _read_worksheets(file, (), with_others=True)
    sizes = {
        title: sum(bool(cell) for row in rows for cell in row) for title, rows in sheets.items()
    }
    large = [title for title, size in sizes.items() if size >= _RIVAL_SHARE * max(sizes.values())]
    if len(large) > 1:
        raise InputError(
            f"{file.path.name}: the matrix could be in the sheets {quoted(large)}. "
            f"Name one, as {{path: {file.path.name}, sheet: {large[0]}}}."
        )
    rows = sheets.pop(large[0])
    text = _as_text(file, large[0], rows)
    names = {cell for row in rows[:_HEADER_ROWS] for cell in row} | {row[0] for row in rows if row}
    keys = {title: find_key(other, names) for title, other in (sheets | others).items()}
    # A sheet may list the samples in the same way. Nothing looks those names up.
    offers: dict[str, set[str]] = defaultdict(set)
    notes = [text.note or ""]
    for title, key in keys.items():
        if key and len(key.columns) == 1:
            for code, name in zip(key.codes, *key.columns.values(), strict=True):
                offers[code].add(name)
            notes.append(f'The sheet "{title}" has names for {quoted(key.codes[:1])} and the like.')
        elif key and key.columns:
            notes.append(
                f'In the sheet "{title}", any of {quoted(key.columns)} could name '
                f"{quoted(key.codes[:1])} and the like. If those are features, choose with genes: "
                f"{{annotation: {{path: {file.path.name}, column: {next(iter(key.columns))}}}}}."
            )
    labels = {code: own.pop() for code, own in offers.items() if len(own) == 1}
    return replace(text, labels=labels, note=" ".join(notes))


def sheet_titles(file: InputFile) -> list[str]:
    with _opened(file) as workbook:
        return [worksheet.title for worksheet in workbook.worksheets]


def sheet_layout(file: InputFile, wanted: Sequence[str]) -> Layout:
    """Return the named worksheet, or the first that has the most wanted columns."""
    sheets, _ = _read_worksheets(file, wanted)
    title = max(
        sheets,
        key=lambda title: (_n_wanted(sheets[title], wanted), not wanted and len(sheets[title])),
    )
    return _as_text(file, title, sheets[title]).layout(wanted)


def _n_wanted(rows: list[list[str]], wanted: Collection[str]) -> int:
    folded = {fold(name) for name in wanted}
    return max((len(folded & set(map(fold, row))) for row in rows[:_HEADER_ROWS]), default=0)


def _read_worksheets(
    file: InputFile, enough: Collection[str], *, with_others: bool = False
) -> tuple[_Worksheets, _Worksheets]:
    """Read each worksheet in turn, up to the first that has all the columns in `enough`.

    `with_others` also returns those beside a named one, as far as they are narrow enough for a key.
    """
    name, sheets = file.path.name, {}
    with _opened(file) as workbook:
        titles = [worksheet.title for worksheet in workbook.worksheets]
        chosen = titles
        if file.sheet is not None:
            chosen = [choose(file.sheet, titles, kind="sheet", source=name)]
        for title in chosen:
            sheets[title] = list(_rows(workbook[title], file))
            if enough and _n_wanted(sheets[title], enough) == len({*map(fold, enough)}):
                break
        others = {
            title: list(
                takewhile(lambda row: len(row) <= _WIDEST_KEY, _rows(workbook[title], file))
            )
            for title in titles
            if with_others and title not in chosen
        }
    return sheets, others


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import openpyxl

    name = file.path.name
    with (
        readable(name, "an Excel workbook"),
        warnings.catch_warnings(),
        unpacked(file.path) as path,
        path.open("rb") as stream,
    ):
        warnings.simplefilter("ignore")  # About styles and extensions, which hold no data.
        check_bytes(name, sum(part.file_size for part in zipfile.ZipFile(stream).infolist()))
        yield openpyxl.load_workbook(stream, read_only=True, data_only=True)


def _rows(worksheet: Any, file: InputFile) -> Iterator[list[str]]:
    worksheet.reset_dimensions()  # Some programs write a wrong size.
    for row in worksheet.iter_rows(values_only=True):
        yield [_cell_text(value, file.decimal or ".") for value in row]


def _cell_text(value: object, decimal: str) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    text = as_text(value)
    return (
        _Fraction(text.replace(".", decimal)) if isinstance(value, float) and "." in text else text
    )


def _as_text(file: InputFile, title: str, rows: list[list[str]]) -> Text:
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [row[column] if column < len(row) else "" for column in used] for row in rows
    )
    text.seek(0)
    name = f'{file.path.name} (sheet "{title}")'
    # Numbers that are all stored as text are in as much doubt as those of a text file.
    has_fractions = any(isinstance(cell, _Fraction) for row in rows for cell in row)
    decimal = file.decimal or ("." if has_fractions else None)
    return Text(name, text.readlines(), "\t", decimal, f"Read {name}.")


EXCEL = ByName((".xlsx", ".xlsm"), _matrix_text, ("decimal", "sheet", *TABLE_KEYS))
FORMATS = (EXCEL,)
