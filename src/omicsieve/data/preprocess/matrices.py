"""Small operations on matrices of samples by features, dense or sparse."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

Matrix: TypeAlias = np.ndarray | csr_array


def dense(values: Matrix) -> np.ndarray:
    """Return a float64 copy."""
    if isinstance(values, np.ndarray):
        return _quiet(np.array(values, np.float64))
    return values.toarray().astype(np.float64, copy=False)


def dense_columns(values: Matrix, columns: np.ndarray) -> np.ndarray:
    """Return a float64 copy of some columns."""
    if not isinstance(values, np.ndarray):
        return dense(values[:, columns])
    if len(columns) and columns[0] >= 0 and (np.diff(columns) == 1).all():
        return _quiet(np.array(values[:, columns[0] : columns[-1] + 1], np.float64, order="C"))
    # `take` would first copy the whole of a matrix that is stored by columns.
    block = values.take(columns, axis=1) if values.flags.c_contiguous else values[:, columns]
    return _quiet(np.ascontiguousarray(block, np.float64))


def _quiet(block: np.ndarray) -> np.ndarray:
    """R's NA is a signalling NaN, on which all arithmetic warns."""
    np.copyto(block, np.nan, where=np.isnan(block))
    return block


def spaced_rows(values: Matrix, cells: int) -> Matrix:
    """Take evenly spaced rows, about `cells` values in all."""
    return values[:: max(1, values.shape[0] * values.shape[1] // cells)]


def stored(values: Matrix) -> np.ndarray:
    """Return the values, less the zeros that a sparse matrix leaves out."""
    return values if isinstance(values, np.ndarray) else values.data


def row_quantiles(block: np.ndarray, shares: list[float]) -> np.ndarray:
    """Return one line for each share, ignoring NaN. A row without values gets NaN."""
    # One sort serves all quantiles, and is much faster than `nanquantile`. NaN sorts last.
    ordered = np.sort(np.ascontiguousarray(block), axis=1)
    last = np.maximum(0, block.shape[1] - np.isnan(ordered).sum(axis=1) - 1)
    at = np.outer(last, shares)
    below, above = (
        np.take_along_axis(ordered, side(at).astype(int), axis=1) for side in (np.floor, np.ceil)
    )
    return (below + (above - below) * (at % 1)).T


def row_medians(block: np.ndarray) -> np.ndarray:
    """Ignore NaN, and give 0 to a row without values."""
    return np.nan_to_num(row_quantiles(block, [0.5])[0]) if block.size else np.zeros(len(block))


def rank_correlation(x: np.ndarray, y: np.ndarray) -> float:
    return float(pd.Series(x).rank().corr(pd.Series(y).rank()))
