"""Removing covariates from columns, and adjusting p-values for their number."""

import numpy as np
from scipy.linalg import orth

_BLOCK_VALUES = 2**20


def column_blocks(x: np.ndarray) -> list[slice]:
    """Divide the columns, so that double-precision copies of a wide matrix stay small."""
    size = max(1, _BLOCK_VALUES // len(x))
    return [slice(start, start + size) for start in range(0, max(x.shape[1], 1), size)]


def spaced(size: int, most: int) -> slice:
    """Take at most this many positions, evenly spaced."""
    return slice(None, None, max(1, -(-size // most)))


def covariate_basis(covariates: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Return orthonormal columns that span the intercept and covariates, with rows weighted."""
    design = np.column_stack([np.ones(len(covariates)), covariates])
    return orth(design * np.reshape(weights, (-1, 1)), rcond=1e-7)


def residuals(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Project out an orthonormal basis. Single-precision columns stay so."""
    basis = basis.astype(np.promote_types(columns.dtype, np.float32), copy=False)
    # Unlike `@`, `dot` is also fast for a basis of one column.
    fitted = np.dot(basis, basis.T @ columns)
    return np.subtract(columns, fitted, out=fitted)


def residualise(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Project out the basis. A column that it explains becomes exactly zero."""
    left = residuals(columns.astype(np.result_type(columns, basis), copy=False), basis)
    left[:, squared_lengths(left) <= 1e-10 * squared_lengths(columns)] = 0.0
    return left


def squared_lengths(columns: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", columns, columns)


def unit_columns(columns: np.ndarray) -> np.ndarray:
    """Scale each column to length 1, except columns of zeros."""
    lengths = np.sqrt(squared_lengths(columns))
    return columns / np.where(lengths > 0, lengths, 1)


def observed_means(x: np.ndarray, if_none: float = 0.0) -> np.ndarray:
    is_seen = ~np.isnan(x)
    sums, counts = x.sum(axis=0, where=is_seen, dtype=np.float64), is_seen.sum(axis=0)
    return np.divide(sums, counts, out=np.full(len(sums), if_none), where=counts > 0)


def standardise(x: np.ndarray, ddof: int = 0, dtype: type = np.float32) -> np.ndarray:
    """Centre and scale each column. Constant columns become zero. Effects use `ddof=1`."""
    x = x.astype(np.promote_types(x.dtype, dtype), copy=False)
    centred = x - x.mean(axis=0, dtype=np.float64).astype(x.dtype)
    sd = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=np.float64) / max(len(x) - ddof, 1))
    varies = (np.ptp(x, axis=0) > 0) & (sd > 0)
    centred *= np.divide(1, sd, out=np.zeros_like(sd), where=varies).astype(x.dtype)
    return centred.astype(dtype, copy=False)


def bh_q_values(p_values: np.ndarray) -> np.ndarray:
    """Return the smallest level at which Benjamini and Hochberg's rule lists each p-value.

    SciPy has this in `scipy.stats`, which is too slow to import in every job.
    """
    descending = np.argsort(p_values)[::-1]
    scaled = p_values[descending] * len(p_values) / np.arange(len(p_values), 0, -1)
    q_values = np.empty(len(p_values))
    q_values[descending] = np.minimum.accumulate(scaled)
    return q_values
