"""Checking and ordering the X, y and covariates of the Python interface."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from omicsieve.core.errors import InputError, quoted
from omicsieve.core.outcome import Outcome, as_outcome
from omicsieve.stats.covariates import CovariateCoder

# So many columns nearly always settle the order of the rows.
_FIRST_COLUMNS = 1000
_BARE_X = (
    " X came as an array, so its rows count as numbered from 0. A Pipeline keeps their labels "
    'after set_output(transform="pandas").'
)


@dataclass(frozen=True, eq=False)
class Arrays:
    """The caller's data, with rows in an order that does not depend on the caller's."""

    features: pd.Index
    given: np.ndarray
    """The values, in single precision if they came so."""
    outcome: Outcome
    covariates: np.ndarray

    @cached_property
    def values(self) -> np.ndarray:
        return self.given.astype(np.float64, copy=False)


def as_arrays(X: Any, y: Any, outcome: str, covariates: pd.DataFrame | None = None) -> Arrays:
    """Validate the inputs. Rows are paired by position, and their labels must not contradict it."""
    frame = _feature_frame(X)
    coded = as_outcome(y, outcome)
    sheet = frame[[]] if covariates is None else pd.DataFrame(covariates)
    _require_same_length(frame.shape, y=len(coded), covariates=len(sheet))
    _require_same_order({"X": frame, "y": y, "covariates": covariates}, is_bare=frame is not X)
    values = frame.to_numpy(np.float32 if set(frame.dtypes) == {np.dtype("f4")} else np.float64)
    if not (finite := np.isfinite(values).all(axis=0)).all():
        raise InputError(
            f"X has missing or infinite values in {quoted(frame.columns[~finite])}. "
            "Impute them, or drop those features."
        )
    rows = _rows_by_content(values, name_order(frame.columns), coded)
    sheet = sheet.iloc[rows]
    columns = CovariateCoder.fit(sheet).transform(sheet)
    return Arrays(frame.columns, values[rows], coded.take(rows), columns)


def name_order(columns: pd.Index) -> np.ndarray:
    """Python sorts a list of strings several times as fast as NumPy sorts them as objects."""
    names = columns.astype(str).tolist()
    return np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.int64)


def _rows_by_content(values: np.ndarray, columns: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Sorting by content, not by label, also serves a frame whose index was reset."""
    keys = [row.tobytes() for row in values[:, columns[:_FIRST_COLUMNS]].astype(np.float64)]
    if len(set(keys)) < len(keys):
        keys = [row.tobytes() for row in values[:, columns].astype(np.float64)]
    return np.array(sorted(range(len(keys)), key=lambda row: (keys[row], outcome.values[row])))


def _feature_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        X = _array_frame(X)
    if X.empty:
        raise InputError(f"X has shape {X.shape}. It needs samples and features.")
    if X.columns.has_duplicates:
        repeated = X.columns[X.columns.duplicated()].unique()
        raise InputError(f"X repeats the columns {quoted(repeated)}. Rename or merge them.")
    is_real = np.array([dtype.kind in "biuf" for dtype in X.dtypes])
    if len(text := X.columns[~is_real]):
        raise InputError(f"X has columns that are not numbers: {quoted(text)}. Drop them.")
    return X


def _array_frame(X: Any) -> pd.DataFrame:
    if issparse(X):
        raise InputError("X is sparse. Pass X.toarray().")
    if (array := np.asarray(X)).ndim != 2:
        raise InputError("X must be a DataFrame or a dense array, samples by features.")
    return pd.DataFrame(array).infer_objects().add_prefix("x")


def require_paired(X: pd.DataFrame, n_features: int, **others: Any) -> None:
    _require_same_length((len(X), n_features), **{name: len(one) for name, one in others.items()})
    _require_same_order({"X": X, **others}, is_bare=False)


def _require_same_length(shape: tuple[int, ...], **lengths: int) -> None:
    for name, length in lengths.items():
        if length != shape[0]:
            remedy = " Samples go in rows: pass X.T." * (length == shape[1])
            raise InputError(f"X has {shape[0]} rows, but {name} has {length}.{remedy}")


def _require_same_order(given: dict[str, Any], *, is_bare: bool) -> None:
    """Stop where pairing by label and by position differ.

    Reordering would not do: the other steps of a Pipeline would still pair by position. A bare X
    may have lost its labels to an earlier step, so it counts as numbered from 0.
    """
    indexes = {
        name: one.index for name, one in given.items() if isinstance(one, pd.Series | pd.DataFrame)
    }
    for first, second in combinations(indexes, 2):
        if fault := _label_fault(indexes[first], indexes[second]):
            raise InputError(
                f"{first} and {second} have {fault}. To match rows by label, pass "
                f"{second}.loc[{first}.index]. If they already match by position, call "
                "reset_index(drop=True) on both." + _BARE_X * (is_bare and first == "X")
            )


def _label_fault(first: pd.Index, second: pd.Index) -> str | None:
    if first.equals(second):
        return None
    # As text, because AnnData numbers its rows "0", "1" and so on.
    left, right, numbered = (list(map(str, one)) for one in (first, second, range(len(first))))
    if left == right:
        return None
    if sorted(left) == sorted(right):
        row = next(row for row in range(len(left)) if left[row] != right[row])
        return f'their rows in different orders: "{left[row]}" is paired with "{right[row]}"'
    # A reset index says nothing about rows that have other names.
    return None if numbered in (left, right) else "different row labels"
