"""The main tables as one Excel workbook."""

import math
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_string_dtype
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from omicsieve.core.files import atomic_path
from omicsieve.report.glossary import Glossary, Term
from omicsieve.report.workbook_key import KEY, header, key_sheet, term_of

_CELL_LIMIT = 32_767
_CUT_MARK = " … (cut to fit a cell)"
_TIP_TITLE, _TIP_TEXT = 32, 255
_WIDEST_NUMBER, _WIDEST_TEXT, _WIDEST_MEANING = 24, 60, 130
_OF_COHORTS = re.compile("cohort|random_|replicated|heterogeneity|between_variance")


def write_workbook(
    sheets: dict[str, pd.DataFrame], path: Path, glossary: Glossary | None = None
) -> None:
    """Write one sheet per frame. Text never becomes a formula, a number, a date or a link.

    With a glossary, the key follows the first sheet, and each header explains itself.
    """
    terms: dict[str, list[Term]] = {}
    if glossary:
        sheets = {name: _as_shown(frame, glossary) for name, frame in sheets.items()}
        terms = {name: [term_of(one, name, glossary) for one in sheets[name]] for name in sheets}
        first, *rest = (
            (name, frame.rename(columns=lambda column: header(column, glossary)))
            for name, frame in sheets.items()
        )
        sheets = dict([first, (KEY, key_sheet(sheets, glossary)), *rest])
    with atomic_path(path) as scratch, Workbook(scratch, {"in_memory": True}) as workbook:
        # A fixed date makes the same results give the same bytes.
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        bold = workbook.add_format({"bold": True})
        for name, frame in sheets.items():
            sheet = workbook.add_worksheet(name)
            _write_frame(sheet, frame, bold, _WIDEST_MEANING if name == KEY else _WIDEST_TEXT)
            for column, term in enumerate(terms.get(name, ())):
                _explain(sheet, column, term)


def _as_shown(frame: pd.DataFrame, glossary: Glossary) -> pd.DataFrame:
    """The stored tables call concordance `auc` too, and have columns for cohorts in any study."""
    if "metric" in frame:
        frame = frame.assign(metric=frame["metric"].replace("auc", glossary.metric.lower()))
    blank = [one for one in frame if _OF_COHORTS.search(one) and frame[one].isna().all()]
    return frame.drop(columns=blank)


def _write_frame(sheet: Worksheet, frame: pd.DataFrame, bold: Format, widest: int) -> None:
    for column, (name, values) in enumerate(frame.items()):
        sheet.write_string(0, column, name, bold)
        longest = max(map(len, [name, *map(str, values.head(100))]))
        is_text = is_string_dtype(values.dtype)
        fits = widest if is_text else min(max(len(name) + 3, 12), _WIDEST_NUMBER)
        sheet.set_column(column, column, min(longest + 3, fits))
        for row, value in enumerate(values.tolist(), start=1):
            _write_cell(sheet, row, column, value)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)


def _explain(sheet: Worksheet, column: int, term: Term) -> None:
    """Excel shows this beside a header that is selected."""
    tip = {"input_title": term.name[:_TIP_TITLE], "input_message": term.meaning[:_TIP_TEXT]}
    # The terms hold the names of classes, and XlsxWriter escapes no control sign here.
    if term.meaning and "".join(tip.values()).isprintable():
        sheet.data_validation(0, column, 0, column, {"validate": "any", **tip})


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
