"""The main tables as one Excel workbook."""

import math
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from omicsieve.core.files import atomic_path

_CELL_LIMIT = 32_767
_CUT_MARK = " … (cut to fit a cell)"


def write_workbook(sheets: dict[str, pd.DataFrame], path: Path) -> None:
    """Write one sheet per frame. Text never becomes a formula, a number, a date or a link."""
    with atomic_path(path) as scratch, Workbook(scratch, {"in_memory": True}) as workbook:
        # A fixed date makes the same results give the same bytes.
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        bold = workbook.add_format({"bold": True})
        for name, frame in sheets.items():
            sheet = workbook.add_worksheet(name)
            for column, header in enumerate(frame):
                sheet.write_string(0, column, header, bold)
                sheet.set_column(column, column, _width(frame[header]))
                for row, value in enumerate(frame[header].tolist(), start=1):
                    _write_cell(sheet, row, column, value)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)


def _width(column: pd.Series) -> int:
    texts = [str(column.name), *map(str, column.head(100))]
    return min(max(map(len, texts)) + 3, 60 if column.dtype == object else 16)


def _write_cell(sheet: Worksheet, row: int, column: int, value: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float):
        if math.isfinite(value):
            sheet.write_number(row, column, value)
        elif math.isinf(value):
            sheet.write_string(row, column, str(value))
    elif value is not None:
        _write_text(sheet, row, column, value if isinstance(value, str) else ", ".join(value))


def _write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    if len(text) > _CELL_LIMIT:
        text = text[: _CELL_LIMIT - len(_CUT_MARK)] + _CUT_MARK
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich-text markup, and not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
