"""Features and samples that occur more than once."""

import hashlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import Column, counted, plural
from omicsieve.data.read.table import Matrix, as_dense

_COMPARED_FEATURES = 256
# Two samples never share this many distinct values by chance.
_TELLING_VALUES = 30


def merge_repeated_features(matrix: Matrix, rule: str | None) -> Matrix:
    codes, names = pd.factorize(matrix.features)
    if len(names) == len(codes):
        return matrix
    sizes = np.bincount(codes)
    repeated = Counter(dict(zip(names[sizes > 1], sizes[sizes > 1].tolist(), strict=True)))
    if rule is None:
        raise InputError(
            f"{matrix.name}: duplicate feature names: {counted(repeated, limit=5)}. Rename them, "
            'or set "duplicates" to sum (for counts), mean or highest.'
        )
    values = matrix.values
    chosen = np.unique(codes, return_index=True)[1]
    if issparse(values) and rule != "highest":
        weights = np.ones(len(codes)) if rule == "sum" else 1 / sizes[codes]
        merging = csr_array((weights.astype(values.dtype), (np.arange(len(codes)), codes)))
        values = values @ merging
    else:
        members = pd.Series(codes).groupby(codes).indices
        merged = {}
        for code in np.flatnonzero(sizes > 1):
            block = pd.DataFrame(as_dense(values[:, members[code]]))
            if rule == "highest":
                # The values break a tie, so that the order of the rows does not.
                means = block.mean().fillna(-np.inf)
                chosen[code] = members[code][
                    max(block, key=lambda at: (means[at], np.sort(block[at]).tobytes()))
                ]
            else:
                ordered = pd.DataFrame(np.sort(block.to_numpy(), axis=1))
                merged[code] = (
                    ordered.sum(axis=1, min_count=1) if rule == "sum" else ordered.mean(axis=1)
                )
        values = values[:, chosen]
        for code, column in merged.items():
            values[:, code] = column
    note = f'Merged duplicate features by "{rule}": {quoted(sorted(repeated))}.'
    return replace(
        matrix,
        features=names,
        symbols=matrix.symbols[chosen],
        values=values,
        notes=(*matrix.notes, note),
    )


def drop_repeated_samples(
    matrix: Matrix, info: SampleInfo, columns: list[Column], *, by_values: bool
) -> None:
    """Keep one of a sample's exact repeats, which would otherwise be on both sides of a split.

    With `by_values`, a repeat may be under another name.
    """
    rows = np.flatnonzero(info.kept)
    names = pd.Series(info.samples[rows])
    for name, members in names[names.duplicated(keep=False)].groupby(names).groups.items():
        if len({_contents(matrix, columns, row) for row in rows[members]}) > 1:
            raise InputError(
                f'{matrix.name}: duplicate sample name "{name}", with different values. Give each '
                'sample its own name. To link the samples of one person, set "subject".'
            )
        info.kept[rows[members[1:]]] = False
    if n_repeats := len(rows) - int(info.kept.sum()):
        info.notes.append(
            f"Dropped {plural(n_repeats, 'exact repeat')} of a sample's name and values."
        )
    if not by_values or issparse(matrix.values):
        return
    rows = np.array(sorted(np.flatnonzero(info.kept), key=info.samples.__getitem__))
    glimpses = matrix.values[:, :: max(1, len(matrix.features) // _COMPARED_FEATURES)][rows]
    is_alike = pd.Series([glimpse.tobytes() for glimpse in glimpses]).duplicated(keep=False)
    first_with: dict[bytes, int] = {}
    for row in rows[is_alike]:
        first = first_with.setdefault(_contents(matrix, columns, row), row)
        if first != row and len(np.unique(matrix.values[row])) >= _TELLING_VALUES:
            info.leave_out(
                np.arange(len(info.samples)) == row, f"an exact copy of {info.samples[first]}"
            )


def names_by_contents(*matrices: Matrix) -> np.ndarray:
    """Put a digest before each row number, so that sorting by name ignores the order of rows."""
    ordered = [(one.values, np.argsort(one.features)) for one in matrices]
    names = []
    for row, number in enumerate(matrices[0].samples):
        contents = b"".join(values[row][order].tobytes() for values, order in ordered)
        names.append(f"{hashlib.sha256(contents).hexdigest()[:8]} ({number})")
    return np.array(names, dtype=object)


def _contents(matrix: Matrix, columns: list[Column], row: int) -> bytes:
    digest = hashlib.sha256(as_dense(matrix.values[[row]]).tobytes())
    digest.update(repr([column.cells[row] for column in columns]).encode())
    return digest.digest()
