"""Tables that give each feature a name: the user's own, or a GEO platform's."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.genes.identifiers import SEPARATOR, split_symbols, stable_id
from omicsieve.data.genes.settings import Annotation
from omicsieve.data.read.cells import choose, fold
from omicsieve.data.read.feature_keys import as_names, name_columns
from omicsieve.data.read.input_file import InputFile


class _Ambiguous(InputError):
    """The table lists the features, with several columns that could name them."""


def names_from_file(features: Sequence[str], annotation: Annotation) -> list[str]:
    """Of a workbook, take the sheet that names the features, wherever it stands."""
    from omicsieve.data.read import excel
    from omicsieve.data.read.formats import format_of
    from omicsieve.data.read.sheets import read_sheets

    file = InputFile(path=annotation.path, sheet=annotation.sheet, object=annotation.object)
    is_open = file.sheet is None and format_of(file) is excel.EXCEL
    found, faults = {}, []
    for title in excel.sheet_titles(file) if is_open else [file.sheet]:
        source = f'{file.path} (sheet "{title}")' if title else file.path
        try:
            table = read_sheets(file.model_copy(update={"sheet": title}))[0].frame
            found[title] = annotated_symbols(features, table, source, annotation.column)
        except InputError as fault:
            faults.append(fault)
    if not found:
        raise max(faults, key=lambda fault: isinstance(fault, _Ambiguous))
    if len(set(map(tuple, found.values()))) > 1:
        raise InputError(
            f"{file.path}: the sheets {quoted(found)} give the features different names. Choose "
            f"one, as genes: {{annotation: {{path: ..., sheet: {next(iter(found))}}}}}."
        )
    return next(iter(found.values()))


def annotated_symbols(
    features: Sequence[str], table: pd.DataFrame, source: Path | str, column: str | None = None
) -> list[str]:
    """Look each feature up in a table of text. The column of features is found by its content."""
    columns = {str(name): cells.tolist() for name, cells in table.items()}
    keys = list(map(_exact, features))
    key_column = _key_column(keys, columns, _exact) or _key_column(features, columns, _loose)
    if key_column is None:
        raise InputError(
            f"{source}: no column holds the matrix's features, such as {quoted(features, 3)}. "
            "Give the annotation of the platform that measured them."
        )
    listed = columns[key_column]
    if column is None:
        column = _name_column({k: v for k, v in columns.items() if k != key_column}, source)
    column = choose(column, columns, kind="column", source=str(source))
    rows = list(zip(listed, as_names(column, columns[column]), strict=True))
    if _exact(key_column) in keys:  # The table has no header.
        rows.append((key_column, column))
    exact: dict[str, list[str]] = {}
    spellings: dict[str, set[str]] = {}
    for key, cell in rows:
        exact.setdefault(_exact(key), []).extend(split_symbols(cell))
        spellings.setdefault(_loose(key), set()).add(_exact(key))
    # A row that is one feature's own, or that two rows could be, names no other feature.
    taken = set(keys)
    alike = {form: own.pop() for form, own in spellings.items() if len(own) == 1 and own - taken}
    matches = (key if key in exact else alike.get(_loose(key), "") for key in keys)
    return [SEPARATOR.join(dict.fromkeys(exact.get(key, ()))) if key else "" for key in matches]


def _exact(name: str) -> str:
    return stable_id(name) or name.strip()


def _loose(name: str) -> str:
    """R writes `1007_s_at` as `X1007_s_at`, and `HLA-A` as `HLA.A`."""
    return re.sub(r"^x_?(?=\d)", "", fold(name))


def _key_column(
    features: Sequence[str], columns: dict[str, list[str]], form: Callable[[str], str]
) -> str | None:
    wanted = set(map(form, features)) - {""}
    shared = {name: len(wanted.intersection(map(form, cells))) for name, cells in columns.items()}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


def _name_column(columns: dict[str, list[str]], source: Path | str) -> str:
    headers = list(columns) if len(columns) == 1 else name_columns(columns)
    if len(headers) != 1:
        which = f"any of {quoted(headers, 10)}" if headers else f"none of {quoted(columns, 10)}"
        raise (_Ambiguous if headers else InputError)(
            f"{source}: {which} could hold the names. Choose the column, as "
            f"genes: {{annotation: {{path: ..., column: {next(iter(headers), 'Label')}}}}}."
        )
    return headers[0]
