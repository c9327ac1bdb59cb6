"""Features that are far from normal: zero-heavy, count, 0/1 or heavy-tailed.

They enter the Gaussian model as normal scores. Each copy then takes the feature's own values,
rearranged among rows with a similar prediction. Rearranging among all rows, as a plain copula
does, would weaken a tied feature's correlations in its copies only.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from omicsieve.core.compiled import njit
from omicsieve.stats.adjust import squared_lengths

_MOST_TIES = 0.1
_LARGEST_KURTOSIS = 6.0
_STRATA = 12
_FEWEST_ROWS_IN_A_STRATUM = 8
_BLUR = 1e-3
_CHUNK_VALUES = 2**17
_FEWEST_IN_A_CHUNK = 16
_ROW_BITS = 27
_ROW_MASK = 2**_ROW_BITS - 1


def irregular_features(x: np.ndarray) -> np.ndarray:
    """Return the positions of the standardised features with many ties or long tails."""
    n, p = x.shape
    is_irregular = np.zeros(p, dtype=bool)
    for chunk in _chunks(p, n):
        ordered = x[:, chunk].T.copy()
        ordered.sort()
        ties = np.count_nonzero(ordered[:, 1:] == ordered[:, :-1], axis=1) / max(n - 1, 1)
        kurtoses = squared_lengths(np.square(ordered).T) / n
        is_irregular[chunk] = (ties > _MOST_TIES) | (kurtoses > _LARGEST_KURTOSIS)
    return np.flatnonzero(is_irregular)


def normal_scores(x: np.ndarray) -> np.ndarray:
    """Tied values share the score of their middle rank."""
    n, p = x.shape
    by_half_rank = ndtri(np.arange(1, 2 * n) / (2 * n))
    scores = np.empty((n, p), dtype=np.promote_types(x.dtype, np.float32))
    for chunk in _chunks(p, n):
        values = np.array(x[:, chunk].T, dtype=np.float64, order="C")
        _score_in_place(values, np.argsort(values), by_half_rank)
        scores[:, chunk] = values.T
    return scores


@njit(cache=True)
def _score_in_place(values: np.ndarray, orders: np.ndarray, by_half_rank: np.ndarray) -> None:
    for feature in range(len(values)):
        own, order, first = values[feature], orders[feature], 0
        for last in range(len(own)):
            if last + 1 == len(own) or own[order[last + 1]] != own[order[last]]:
                for rank in range(first, last + 1):
                    own[order[rank]] = by_half_rank[first + last]
                first = last + 1


def restore_values(
    drawn: np.ndarray,
    centres: np.ndarray,
    x: np.ndarray,
    features: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Give these features' copies the values of `x`, in place and in the order drawn.

    `drawn` is features by copies by rows. `centres` is what a feature's copies have in common.
    """
    _, copies, n = drawn.shape
    n_strata = int(np.clip(n // _FEWEST_ROWS_IN_A_STRATUM, 1, _STRATA))
    stratum_of_rank = np.arange(n) * n_strata // n
    for part in _chunks(len(features), copies * n):
        chunk = features[part]
        strata = np.empty((len(chunk), n), dtype=np.int64)
        # Without factors, a centre is rounding error that tracks the feature's own value.
        blurred = centres[chunk] + _BLUR * rng.standard_normal(strata.shape, dtype=np.float32)
        np.put_along_axis(strata, np.argsort(blurred), stratum_of_rank, axis=1)
        own = _sort_keys(np.ascontiguousarray(x.T[chunk, None], dtype=np.float32), strata)
        own.sort()
        values = np.take_along_axis(x.T[chunk], own[:, 0] & _ROW_MASK, axis=1)
        keys = _sort_keys(np.ascontiguousarray(drawn[chunk], dtype=np.float32), strata)
        keys.sort()
        drawn[chunk] = _rearranged(values.astype(np.float32, copy=False), keys)


@njit(cache=True)
def _sort_keys(columns: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Pack stratum, value and row into one integer, as a sort is much faster than an argsort."""
    bits, keys = columns.view(np.int32), np.empty(columns.shape, dtype=np.int64)
    for feature, copy in np.ndindex(columns.shape[:2]):
        for row in range(columns.shape[2]):
            value = np.int64(bits[feature, copy, row])
            # The bits of negative numbers count downwards.
            rising = (value ^ (value >> 31 & 0x7FFFFFFF)) + 2**31
            keys[feature, copy, row] = (strata[feature, row] << 32 | rising) << _ROW_BITS | row
    return keys


@njit(cache=True)
def _rearranged(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    copies = np.empty(keys.shape, dtype=np.float32)
    for feature, copy in np.ndindex(keys.shape[:2]):
        for rank in range(keys.shape[2]):
            row = np.uint64(keys[feature, copy, rank] & _ROW_MASK)
            copies[feature, copy, row] = values[feature, rank]
    return copies


def _chunks(n_features: int, values_each: int) -> Iterator[slice]:
    """Divide the features into parts that stay in the processor's cache."""
    size = max(_CHUNK_VALUES // values_each, _FEWEST_IN_A_CHUNK)
    return (slice(start, start + size) for start in range(0, n_features, size))
