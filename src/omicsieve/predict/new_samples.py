"""Reading samples without an outcome, to score them with a frozen panel.

The study's feature names give the orientation. No sample is set aside for its name.
"""

import logging
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.labels import column_title, counted
from omicsieve.data.cohort.repeats import merge_repeated_features
from omicsieve.data.cohort.sources import as_one_matrix
from omicsieve.data.cohort.values import refuse_faults
from omicsieve.data.read.cells import are_measurements, choose, names_identifiers, number_remedy
from omicsieve.data.read.limits import check_shape
from omicsieve.data.read.table import Matrix, Table, as_dense
from omicsieve.predict.matching import Naming
from omicsieve.predict.reading import Reading

# What instruments and people write in place of a measurement.
_NO_RESULT = re.compile(
    r"n\W?[adfqst]\W?|[<>].*|b?[lu]?lo[dq]|b[dq]l|blq|oor\W*|(below|above|not?)[ _].*|und(et\w*)?"
    r"|(qc.)?fail\w*|missing|absent|none|invalid|error|pending|qns|filtered|trace|#.*|x|\W+",
    re.IGNORECASE,
)
_LEADING_COLUMNS = 12
_FEWEST_KNOWN = 0.1
_log = logging.getLogger(__name__)


def read_new_samples(
    path: Path,
    features: Collection[str],
    reading: Reading,
    *,
    naming: Naming | None = None,
    sample_column: str | None = None,
    ignore: Collection[str] = (),
    **part: str | Path | None,
) -> pd.DataFrame:
    """Return samples by all the file's features. `part` may name an object, a sheet and so on."""
    own = set(map(str, features))
    known = own.union(*naming.platforms) if naming else own
    parts = []
    for position, one in enumerate(reading.read(path, [], **part)):
        rule = reading.duplicates
        if isinstance(one, Table):
            one = _without(one, ignore)
            if naming is not None:
                known = known | _other_names(one, known, own, naming)
            if (column := None if sample_column else _feature_column(one, known)) is not None:
                if naming and column:  # Genes beside their probes, as in a validation cohort.
                    rule = rule or "highest"
                one = _samples_in_columns(one, column, known)
            else:
                column = _sample_column(one, known, sample_column)
                if column and not (one.texts["column"] == column).any():
                    # It was read as numbers, which have lost their leading zeros.
                    again = reading.read(path, [one.header[column]], **part)[position]
                    one = _without(again, ignore) if isinstance(again, Table) else one
                one = _samples_in_rows(one, column, known)
        parts.append(_with_distinct_features(one, known, rule))
    matrix = as_one_matrix(parts, [one.name for one in parts])
    if naming is not None:
        names = naming.as_in_training(matrix.features)
        matrix = replace(matrix, features=np.array(names, dtype=object))
    matrix = _with_undetected(matrix, own)
    kept = ~pd.Index(matrix.samples).isin(ignore)
    refuse_faults(matrix, kept)
    _refuse_bad_names(matrix.name, matrix.samples[kept])
    check_shape(matrix.name, matrix.values.shape)
    values = as_dense(matrix.values)
    frame = pd.DataFrame(
        values, pd.Index(matrix.samples, name="sample"), matrix.features, np.float64
    )
    return frame.drop(index=list(ignore), columns=list(ignore), errors="ignore")


def _other_names(table: Table, known: set[str], features: set[str], naming: Naming) -> set[str]:
    """Find the features in the header or the first column, if neither names them as the study."""
    sides = (table.header, table.column_text(0))
    leading = (table.column_text(at) for at in range(min(len(table.header), _LEADING_COLUMNS)))
    if not all(map(known.isdisjoint, (table.header, *leading))):
        return set()
    # The other side names samples, which may pass for a few Entrez identifiers.
    longer, shorter = sorted(sides, key=len, reverse=True)
    try:
        return naming.found(longer, sorted(features))
    except InputError:
        with suppress(InputError):
            return naming.found(shorter, sorted(features))
        raise


def _with_undetected(matrix: Matrix, known: set[str]) -> Matrix:
    """Profilers and protein searches list only what they found, which differs from run to run."""
    if matrix.unlisted is None:
        return matrix
    if np.isnan(matrix.unlisted):
        matrix = _as_known_groups(matrix, known)
    if len(known.intersection(matrix.features)) < _FEWEST_KNOWN * len(matrix.features):
        return matrix  # It names things in another way, so absence from it means nothing.
    if n_absent := len(known.difference(matrix.features)):
        _log.warning(
            "%s does not list %d of the study's %d features. They count as not detected.",
            *(matrix.name, n_absent, len(known)),
        )
    return matrix.with_unlisted(known)


def _as_known_groups(matrix: Matrix, known: set[str]) -> Matrix:
    """Another search may put a protein with other companions, so match groups by their first."""

    def by_leader(groups: set[str]) -> dict[str, str]:
        counts = Counter(group.partition(";")[0] for group in groups)
        return {first: one for one in groups if counts[first := one.partition(";")[0]] == 1}

    theirs, ours = by_leader(set(matrix.features) - known), by_leader(known - set(matrix.features))
    renamed = {theirs[first]: ours[first] for first in theirs.keys() & ours.keys()}
    features = [renamed.get(name, name) for name in matrix.features]
    return replace(matrix, features=np.array(features, dtype=object))


def _without(table: Table, names: Collection[str]) -> Table:
    kept = [at for at, name in enumerate(table.header) if name not in names]
    return table.take(np.arange(len(table.numbers)), np.array(kept, dtype=int)) if names else table


def _feature_column(table: Table, known: set[str]) -> int | None:
    """Return the column that names the study's features, or None if the header does."""
    n_rows, n_columns = table.numbers.shape
    n_texts = np.bincount(table.texts["column"], minlength=n_columns)
    columns = np.flatnonzero((np.arange(n_columns) < _LEADING_COLUMNS) | (2 * n_texts > n_rows))
    n_down = {
        at: len(known.intersection(table.column_text(at)))
        for at in columns.tolist()
        if at == 0 or table.header[at] not in known
    }
    best = max(n_down, key=n_down.__getitem__, default=0)
    across, down = len(known.intersection(table.header)), n_down.get(best, 0)
    if not across and not down:
        raise InputError(
            f"{table.name}: no row or column is named like the study's features "
            f"({quoted(sorted(known), 3)}). Its columns are {quoted(table.header, 3)}. "
            "Use the same feature names as the study's matrix."
        )
    if table.orientation is not None:
        return best if table.orientation == "samples_in_columns" else None
    if 2 * min(across, down) > max(across, down) and table.header[best] not in known:
        raise InputError(
            f"{table.name}: both its rows and its columns are named like the study's features. "
            "If the samples are in rows, give the column of their names as --sample-column. "
            "Otherwise put a letter before each sample's name."
        )
    return best if down > across else None


def _samples_in_columns(table: Table, name_column: int, known: set[str]) -> Matrix:
    """Every column is a sample, but for row numbers and for text on either side of the values."""
    features = table.column_text(name_column)
    rows = np.flatnonzero([name in known for name in features])
    words = table.texts[table.texts["is_word"] & table.texts["row"].isin(rows)]
    has_numbers = ~np.isnan(table.numbers[rows]).all(axis=0)
    is_sample = has_numbers | np.array(list(map(bool, table.header)))
    is_sample[name_column] = False
    is_sample[0] &= not _is_saved_index(table)
    if table.orientation is not None:  # cBioPortal's format has two identifiers.
        is_sample &= ~np.isin(table.header, ["Entrez_Gene_Id", "NCBI_tax_id", "clade_taxid"])
    measured = np.flatnonzero(has_numbers & is_sample)
    among_numbers = set(words.loc[words["column"].isin(measured), "text"])
    described = []
    for column, cells in words.groupby("column")["text"]:
        is_inside = len(measured) and measured[0] <= column <= measured[-1]
        distinct = set(cells)
        stand_ins = [word in among_numbers or bool(_NO_RESULT.fullmatch(word)) for word in distinct]
        # One word all the way down tells the features no more apart than a failed run does.
        is_failed = all(stand_ins) or (len(distinct) == 1 and column > measured.max(initial=0))
        if is_sample[column] and not (is_inside or is_failed or are_measurements(distinct)):
            is_sample[column] = False
            described.append(table.header[column])
    if described:
        _log.info("%s: not samples, but text on features: %s.", table.name, quoted(described, 20))
    turned = table.texts.rename(columns={"row": "column", "column": "row"})
    by_sample = replace(table, header=features, numbers=table.numbers.T, texts=turned)
    samples = np.flatnonzero(is_sample)
    by_sample = by_sample.take(samples, np.arange(len(features)))
    return _matrix(by_sample, [table.header[at] for at in samples], known)


def _samples_in_rows(table: Table, name_column: int | None, known: set[str]) -> Matrix:
    n_rows, n_columns = table.numbers.shape
    if name_column is None:
        return _matrix(table, [f"row {row + 1}" for row in range(n_rows)], known)
    _log.info("%s: samples are named by %s.", table.name, column_title(table.header[name_column]))
    fields = table.take(np.arange(n_rows), np.delete(np.arange(n_columns), name_column))
    return _matrix(fields, table.column_text(name_column), known)


def _sample_column(table: Table, known: set[str], chosen: str | None) -> int | None:
    """Return the first column if it can name the rows, and otherwise the only one that can."""
    header = table.header
    if chosen is not None:
        return header.index(choose(chosen, header, kind="column", source=table.name))
    is_whole = ~(np.abs(table.numbers - np.rint(table.numbers)) > 0).any(axis=0)
    is_whole[0] = True
    unknown = [at for at, name in enumerate(header) if is_whole[at] and name not in known]
    cells = {at: table.column_text(at) for at in unknown}
    distinct = [at for at, names in cells.items() if len(set(names) - {""}) == len(names)]
    is_index = _is_saved_index(table)
    if is_index and len(distinct) > 1:
        distinct.remove(0)
    first = int(is_index and 0 not in distinct)
    if first in distinct:
        # A header never decides, but it may show that the first column is in doubt.
        is_doubtful = header[first] and not names_identifiers(header[first])
        rivals = [at for at in distinct if is_doubtful and names_identifiers(header[at])]
        distinct = [first, *rivals]
    elif first in cells and (not distinct or 2 * len(set(cells[first])) > len(table.numbers)):
        distinct.insert(0, first)
    if len(distinct) > 1:
        raise InputError(
            f"{table.name}: the samples could be named by any of "
            f"{quoted(header[at] for at in distinct)}. Choose one with --sample-column, "
            "or put distinct names in the first column."
        )
    return distinct[0] if distinct else None


def _is_saved_index(table: Table) -> bool:
    """pandas and R write row numbers under no header."""
    numbers = table.numbers[:, 0]
    counts_up = numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
    is_plain = not table.column_text(0)[0].startswith(("00", "01"))
    return table.header[0] in ("", "Unnamed: 0") and counts_up and is_plain


def _matrix(table: Table, samples: list[str], known: set[str]) -> Matrix:
    """Turn samples by fields into numbers. Text is a fault only in one of the study's features."""
    words = table.texts[table.texts["is_word"]]
    is_known = np.array([name in known for name in table.header], dtype=bool)
    is_numeric = ~np.isnan(table.numbers).all(axis=0) & np.array(list(map(bool, table.header)))
    stray = words[is_known[words["column"]]].drop_duplicates("row")
    faults = {
        row: f'{table.name}: feature "{table.header[column]}" of sample "{samples[row]}" is '
        f'"{text}", not a number. {number_remedy(text)} If "{samples[row]}" is not a sample, '
        "leave it out with --ignore."
        for row, column, text in zip(stray["row"], stray["column"], stray["text"], strict=True)
    }
    return Matrix(
        table.name,
        samples=np.array(samples, dtype=object),
        features=np.array(table.header, dtype=object),
        values=table.numbers,
        symbols=np.full(len(table.header), "", dtype=object),
        annotations=pd.DataFrame(index=range(len(samples))),
        faults=faults,
        scale=table.scale,
        unlisted=table.unlisted,
    ).with_features(np.flatnonzero(is_known | is_numeric))


def _with_distinct_features(matrix: Matrix, known: set[str], rule: str | None) -> Matrix:
    """A repeated name matters only if the study has that feature."""
    names = pd.Index(matrix.features)
    kept = np.flatnonzero(names.isin(known) | ~names.duplicated(keep=False))
    return merge_repeated_features(matrix.with_features(kept), rule)


def _refuse_bad_names(source: str, samples: np.ndarray) -> None:
    if not len(samples):
        raise InputError(f"{source}: no sample has numbers. Check the separator and the header.")
    if "" in (counts := Counter(samples)):
        position = list(samples).index("") + 1
        raise InputError(f"{source}: sample number {position} has no name. Give it one.")
    if repeated := Counter({name: n for name, n in counts.items() if n > 1}):
        raise InputError(
            f"{source}: duplicate sample names: {counted(repeated, 5)}. Rename them. If these "
            "are not names, leave their column out with --ignore."
        )
