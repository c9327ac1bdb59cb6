"""A scan of all products of two columns.

A walk alone would rarely meet a pair whose members have no effect by themselves.
"""

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.select.knockoffs.bayes.products import (
    CHUNK,
    COMPILED,
    INNER,
    fill_products,
    products,
)

_CANDIDATES = 60
_LENGTH = 32000
"""Rows of this length fit 16 bits, and their products 32."""
_VECTOR = 16


def promising_pairs(values: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return the products that best fit the residuals, as terms."""
    chosen = np.argsort(-_best_slopes(values, residuals), kind="stable")[:_CANDIDATES]
    slopes = products(values[chosen] * residuals, values)
    slopes *= np.arange(len(values)) > chosen[:, None]
    partners = np.abs(slopes).argmax(axis=1)
    is_negative = slopes[np.arange(len(chosen)), partners] < 0
    return np.column_stack([chosen, partners, np.where(is_negative, -1, 1)])


@njit(**COMPILED)
def _best_slopes(values: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return each column's largest slope with a later one, up to a factor.

    Whole numbers are nearly twice as fast, and right to about three digits.
    """
    p, n = values.shape
    weighted, plain = _rounded(values, residuals), _rounded(values, np.ones(n, np.float32))
    slopes, best = np.empty((CHUNK, p), np.int32), np.empty(p, np.int32)
    for start in range(0, p, CHUNK):
        fill_products(weighted[start : start + CHUNK], plain[start:], slopes)
        for k in range(min(CHUNK, p - start)):
            top, later = np.int32(0), slopes[k, k + 1 : p - start]
            for j in range(len(later)):
                top = max(top, np.int32(abs(later[j])))
            best[start + k] = top
    return best


@njit(**INNER)
def _rounded(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    (p, n), longest = values.shape, np.float32(1e-30)
    for j in range(p):
        squares = np.float32(0)
        for i in range(n):
            squares += (values[j, i] * weights[i]) ** 2
        longest = max(longest, squares)
    scale = np.float32(_LENGTH / np.sqrt(longest))
    # Only AVX-512 can read a part of a vector of these, so zeros fill the last one.
    rounded = np.zeros((p, n + -n % _VECTOR), np.int16)
    for j in range(p):
        for i in range(n):
            rounded[j, i] = np.int32(np.rint(values[j, i] * weights[i] * scale))
    return rounded
