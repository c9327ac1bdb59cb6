"""Finding which side of a table names the samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from omicsieve.core.errors import InputError, did_you_mean, quoted
from omicsieve.data.barcodes import are_sample_barcodes
from omicsieve.data.cohort.join import NoColumn, key_matches, no_shared_identifiers
from omicsieve.data.cohort.questions import Question, inline
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.read.cells import (
    are_measurements,
    choose,
    fold,
    is_missing,
    is_word,
    names_identifiers,
)
from omicsieve.data.read.input_file import Orientation
from omicsieve.data.read.table import Sheet, Table

_LONG_FORM_VALUES = 1
_ENOUGH_ROWS = 20


class LongTable(Question):
    """Its guess is the `long` block of the file."""


@dataclass(frozen=True)
class Axes:
    orientation: Orientation
    name_column: int | None
    """The column that names the rows, if there is one."""


class _Matched(NamedTuple):
    """How far one side of a table matches the keys of a sheet."""

    n_keys: int = 0
    share: float = 0.0
    has_words: bool = False

    def beats(self, other: "_Matched") -> bool:
        """Numbered features match numbered samples by accident, so a narrow lead proves nothing."""
        if other.has_words and not self.has_words and other.share > 0.5:
            return False
        if self.has_words and not other.has_words and self.share > 0.5:
            return True
        return self.n_keys >= other.n_keys and self.share > 5 * other.share


def find_axes(table: Table, sheets: Sequence[Sheet], settings: CohortInput) -> Axes:
    """Judge by the settings or the format, then by shared identifiers, then by the outcome."""
    if len(table.header) < 2:
        raise InputError(
            f'{table.name}: there is only one column, "{table.header[0]}". '
            "Separate the cells with tabs, commas or semicolons."
        )
    columns = name_columns(table, settings.columns())
    _refuse_long_form(table, columns, sheets, settings)
    orientation = settings.orientation or table.orientation
    orientation = orientation or _by_identifiers(table, columns, [*sheets, *table.sheets], settings)
    orientation = orientation or _by_outcome(table, columns, sheets, settings)
    if orientation == "samples_in_columns":
        if not columns and any(table.header[0] in sheet.cells() for sheet in sheets):
            raise InputError(
                f"{table.name}: the samples are in columns, but no column names the features. "
                "Add their names as the first column."
            )
        return Axes(orientation, _feature_name_column(table, columns or [0], settings))
    if settings.sample_column is not None and not sheets:
        named = choose(settings.sample_column, table.header, kind="column", source=table.name)
        return Axes(orientation, table.header.index(named))
    if not columns and any(key_matches(table.column_text(0), sheet) for sheet in sheets):
        return Axes(orientation, 0)
    return Axes(orientation, sample_name_column(table, _before_row_numbers(table, columns, sheets)))


def _before_row_numbers(table: Table, columns: list[int], sheets: Sequence[Sheet]) -> list[int]:
    """Saved row numbers match those of any sheet, in whatever order, so shared names come first."""
    if table.header[0] or not is_counter(table.numbers[:, 0]):
        return columns
    distinct = {at: table.column_text(at) for at in columns if _is_distinct(table, at)}
    shared = [
        at
        for at, names in distinct.items()
        if all(map(is_word, names)) and any(key_matches(names, sheet) for sheet in sheets)
    ]
    return shared or columns


def _feature_name_column(table: Table, columns: list[int], settings: CohortInput) -> int:
    """Take the likeliest column. If its names repeat and no rule merges them, seek a unique one."""
    named = [name for name in table.column_text(columns[0]) if not is_missing(name)]
    if settings.duplicates or len(set(named)) == len(named):
        return columns[0]
    distinct = (column for column in columns if _is_distinct(table, column))
    return min(distinct, key=lambda at: " " in "".join(table.column_text(at)), default=columns[0])


def sample_name_column(table: Table, columns: list[int]) -> int | None:
    """Prefer a column without repeats. One with few values, such as a site, names nothing."""
    n_distinct = {column: len(set(table.column_text(column))) for column in columns}
    varied = [column for column in columns if 2 * n_distinct[column] > len(table.numbers)]
    named = [column for column in varied if column == 0 or _is_named_as_identifiers(table, column)]
    distinct = [column for column in named if n_distinct[column] == len(table.numbers)]
    return next(iter(distinct or named or varied), None)


def _refuse_long_form(
    table: Table, columns: list[int], sheets: Sequence[Sheet], settings: CohortInput
) -> None:
    """A row for each pair of sample and feature would pass for many samples of one feature."""
    if len(table.header) - len(columns) - len(settings.columns()) > _LONG_FORM_VALUES:
        return
    for pair in combinations(columns[:4], 2):
        first, second = (table.column_text(column) for column in pair)
        sizes = len(set(first)), len(set(second))
        n_pairs = len(set(zip(first, second, strict=True)))
        if min(sizes) >= 5 and n_pairs == len(first) >= sizes[0] * sizes[1] / 2:
            long = _long_columns(table, pair, columns, sheets)
            raise LongTable(
                f"{table.name}: this is a long table, with a row for each pair of "
                f"{quoted(table.header[column] for column in pair)}. Name its columns beside the "
                f"path, as {{path: ..., long: {inline(long)}}}.",
                long,
            )


def _long_columns(
    table: Table,
    pair: tuple[int, int],
    columns: list[int],
    sheets: Sequence[Sheet],
) -> dict[str, str]:
    """Guess for the message: the samples are those that a sheet or another column describes."""

    def likeness(column: int) -> tuple[bool, bool, int]:
        names = table.column_text(column)
        n_names = len(set(names))
        describes = (
            len(set(zip(names, cells, strict=True))) == n_names > len(set(cells)) > 1
            for cells in map(table.column_text, range(len(table.header)))
        )
        return any(key_matches(names, sheet) for sheet in sheets), any(describes), -n_names

    feature, sample = sorted(pair, key=likeness)
    others = [at for at in range(len(table.header)) if at not in columns]
    value = max(others, key=lambda at: len(np.unique(table.numbers[:, at])), default=-1)
    places = {"sample": sample, "feature": feature, "value": value}
    return {role: table.header[at] for role, at in places.items()}


def name_columns(table: Table, wanted: Sequence[str]) -> list[int]:
    """Return the columns that may name the rows, the likeliest first."""
    n_rows = len(table.numbers)
    words = table.texts[table.texts["is_word"]]
    # A row of labels puts a word in every column, so names must fill most of theirs.
    is_text = 2 * np.bincount(words["column"], minlength=len(table.header)) > n_rows
    not_names = {fold(name) for name in wanted}

    def rank(column: int) -> int | None:
        header = table.header[column]
        if fold(header) in not_names and not (
            column == 0 and is_text[0] and _is_distinct(table, 0)
        ):
            return None
        if is_text[column] and (column == 0 or _is_named_as_identifiers(table, column)):
            return min(column, 1)
        if is_text[column]:
            return None if are_measurements(words["text"][words["column"] == column]) else 3
        values = table.numbers[:, column]
        if _is_named_as_identifiers(table, column) and not np.isnan(values).all():
            is_saved_index = fold(header) in ("", "unnamed_0", "index") and is_counter(values)
            return 4 if is_saved_index else 0 if column == 0 else 2
        if column == 0 and _are_numeric_names(table):
            return 2
        return None

    ranks = {
        column: found for column in range(len(table.header)) if (found := rank(column)) is not None
    }
    return sorted(ranks, key=ranks.__getitem__)


def is_counter(values: np.ndarray) -> bool:
    return len(values) > 3 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _are_numeric_names(table: Table) -> bool:
    """Say whether the first column's whole numbers are serial numbers, and not measurements."""
    if any(re.match(r"0\d", cell) for cell in table.column_text(0)):
        return True
    first, others = table.numbers[:, 0], table.numbers[:_ENOUGH_ROWS, 1:]
    if len(first) < 6 or (first != np.rint(first)).any() or len(set(first)) < len(first):
        return False
    is_fractional = (np.abs(others - np.rint(others)) > 0).any(axis=0)
    return bool(np.ptp(first) == len(first) - 1 or is_fractional.mean() > 0.5)


def _is_distinct(table: Table, column: int) -> bool:
    return len(set(table.column_text(column))) == len(table.numbers)


def _is_named_as_identifiers(table: Table, column: int) -> bool:
    header = table.header[column]
    return names_identifiers(header) or (not header and column in (0, len(table.header) - 1))


def _by_identifiers(
    table: Table, columns: list[int], sheets: Sequence[Sheet], settings: CohortInput
) -> Orientation | None:
    def matched(names: list[str]) -> _Matched:
        found = (
            _Matched(match.n_keys, np.mean(match.keys != ""), any(map(is_word, set(match.keys))))
            for sheet in sheets
            for match in key_matches(names, sheet).values()
        )
        return max(found, default=_Matched())

    if not sheets:
        return None
    across = matched([name for at, name in enumerate(table.header) if at not in columns[:1]])
    sides = [table.column_text(column) for column in {0, *columns}]
    if across.share > 0.5:  # Only an exact match can rival this, which spares respelling genes.
        listed = set().union(*(sheet.cells() for sheet in sheets))
        sides = [names for names in sides if not listed.isdisjoint(names)]
    down = max(map(matched, sides), default=_Matched())
    if across.beats(down) or down.beats(across):
        return "samples_in_columns" if across.beats(down) else "samples_in_rows"
    if across.n_keys:
        raise InputError(
            f"{table.name}: both its rows and its columns match the samples of {sheets[0].name}. "
            'Set "orientation" to samples_in_rows or samples_in_columns.'
        )
    return None


def _by_outcome(
    table: Table, columns: list[int], sheets: Sequence[Sheet], settings: CohortInput
) -> Orientation:
    across, down = table.header, table.column_text(columns[0] if columns else 0)
    if sheets:
        raise no_shared_identifiers(table.name, sheets[0], columns=across[1:], rows=down)
    outcome = fold(settings.outcome.columns()[0])
    if outcome in map(fold, across):
        return "samples_in_rows"
    if outcome in map(fold, down):
        return "samples_in_columns"
    if settings.name_pattern is not None:
        pattern = re.compile(settings.name_pattern)
        shares = [
            np.mean([bool(pattern.search(name)) for name in side]) for side in (across[1:], down)
        ]
        if shares[0] == shares[1]:
            raise InputError(
                f'{table.name}: "name_pattern" fits {shares[0]:.0%} of both the row names and the '
                f'column names, such as "{down[0]}" and "{across[-1]}". '
                'Correct it, or set "orientation".'
            )
        return "samples_in_columns" if shares[0] > shares[1] else "samples_in_rows"
    if are_sample_barcodes(across) or are_sample_barcodes(down):
        return "samples_in_columns" if are_sample_barcodes(across) else "samples_in_rows"
    wanted = settings.outcome.columns()[0]
    hint = did_you_mean(wanted, filter(None, [*table.other_names, *across, *down]))
    if not (hint.startswith("Did") or table.other_names):
        hint = f"Its columns are {quoted(across)}."
    raise NoColumn(
        f'{table.name}: no column or row is named "{wanted}". {hint} '
        'If the outcome is in another file, give that file as "samples".'
    )
