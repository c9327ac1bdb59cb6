"""Bias-corrected distance correlation (Székely and Rizzo, 2014), in O(n log n) per feature.

Each value becomes an integer whose low bits name its row's outcome level. One vectorised sort then
orders the values and carries the outcome along, several times faster than an argsort.
"""

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.core.errors import InputError
from omicsieve.core.outcome import Outcome

_BLOCK_SIZE = 128
_SUMS = {"reassoc", "contract"}


def dcor_scores(x: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Estimate each column's squared distance correlation with the outcome.

    Different classes are at distance 1. Survival times enter as martingale residuals.
    """
    n_rows, n_features = x.shape
    if n_rows < 4:
        raise InputError(f"Distance correlation needs at least 4 samples, but there are {n_rows}.")
    y = outcome.values if outcome.has_classes else outcome.responses()[:, 0]
    levels, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    levels = levels - np.median(y)
    level_sums, outcome_squares = _outcome_distances(levels, counts, outcome.has_classes)
    outcome_total = counts @ level_sums
    outcome_variance = _variance(outcome_squares, counts @ level_sums**2, outcome_total, n_rows)

    code_bits = (len(levels) - 1).bit_length()
    narrow = x.dtype == np.float32 and code_bits <= 3
    value_bits = 30 - code_bits if narrow else min(52, 62 - code_bits)
    keys = np.empty((_BLOCK_SIZE, n_rows), dtype=np.int32 if narrow else np.int64)
    sums = np.empty((n_features, 5))
    for start in range(0, n_features, _BLOCK_SIZE):
        block = np.ascontiguousarray(x[:, start : start + _BLOCK_SIZE])
        block_keys, block_sums = keys[: block.shape[1]], sums[start : start + _BLOCK_SIZE]
        _pack(block, codes, code_bits, value_bits, block_keys)
        block_keys.sort(axis=1)
        _distance_sums(block_keys, code_bits, levels, level_sums, outcome.has_classes, block_sums)

    total, squares, row_squares, products, row_products = sums.T
    covariance = _u_product(products, row_products, total * outcome_total, n_rows)
    scale = np.sqrt(_variance(squares, row_squares, total, n_rows) * outcome_variance)
    return np.divide(covariance, scale, out=np.zeros(n_features), where=scale > 0)


def _outcome_distances(
    levels: np.ndarray, counts: np.ndarray, classes: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return each level's summed distance to all rows, and the sum of all squared distances."""
    n_rows = counts.sum()
    if classes:
        level_sums = (n_rows - counts).astype(np.float64)
        return level_sums, counts @ level_sums
    running = np.cumsum(counts * levels)
    level_sums = (2 * np.cumsum(counts) - n_rows) * levels + running[-1] - 2 * running
    return level_sums, 2 * n_rows * (counts @ levels**2) - 2 * running[-1] ** 2


def _u_product(pairs: np.ndarray, rows: np.ndarray, totals: np.ndarray, n: int) -> np.ndarray:
    """The inner product of two U-centred distance matrices, from their plain sums."""
    return pairs - 2 * rows / (n - 2) + totals / ((n - 1) * (n - 2))


def _variance(squares: np.ndarray, rows: np.ndarray, total: np.ndarray, n: int) -> np.ndarray:
    variance = _u_product(squares, rows, total**2, n)
    # U-centring leaves only rounding error of a column that is constant but for its extremes.
    return np.where(variance > 1e-12 * squares, variance, 0.0)


@njit(cache=True)
def _pack(
    block: np.ndarray, codes: np.ndarray, code_bits: int, value_bits: int, keys: np.ndarray
) -> None:
    n_rows, n_features = block.shape
    low, high = np.empty(n_features, block.dtype), np.empty(n_features, block.dtype)
    for feature in range(n_features):
        low[feature] = high[feature] = block[0, feature]
    for row in range(n_rows):
        for feature in range(n_features):
            low[feature] = min(low[feature], block[row, feature])
            high[feature] = max(high[feature], block[row, feature])
    for feature in range(n_features):
        origin = np.float64(low[feature])
        span = high[feature] - origin
        scale = (1 << value_bits) / span if span > 0 else 0.0
        for row in range(n_rows):
            position = np.int64((block[row, feature] - origin) * scale)
            keys[feature, row] = (position << code_bits) | codes[row]


@njit(cache=True, fastmath=_SUMS)
def _distance_sums(
    keys: np.ndarray,
    code_bits: int,
    levels: np.ndarray,
    level_sums: np.ndarray,
    classes: bool,
    sums: np.ndarray,
) -> None:
    """Fill in Σa, Σa², Σ(row sum of a)², Σab and Σ(row sum of a)(row sum of b) per feature.

    Here a and b are the distances between rows in the feature and in the outcome.
    """
    n_features, n_rows = keys.shape
    values, row_sums, earlier = np.empty(n_rows), np.empty(n_rows), np.empty(n_rows)
    codes = np.empty(n_rows, np.uint64)
    tree = np.empty((2 << code_bits, 2))
    for feature in range(n_features):
        median = keys[feature, n_rows // 2] >> code_bits
        value_sum = value_squares = 0.0
        for row in range(n_rows):
            codes[row] = keys[feature, row] & ((1 << code_bits) - 1)
            values[row] = (keys[feature, row] >> code_bits) - median
            value_sum += values[row]
            value_squares += values[row] ** 2
        if classes:
            _earlier_class_distances(codes, len(levels), earlier)
        else:
            _earlier_distances(codes, code_bits, levels, tree, earlier)
        remainder = value_sum
        for row in range(n_rows):
            row_sums[row] = (2 * row - n_rows) * values[row] + remainder
            remainder -= 2 * values[row]
        total = row_squares = products = row_products = 0.0
        for row in range(n_rows):
            level_sum = level_sums[codes[row]]
            total += row_sums[row]
            row_squares += row_sums[row] ** 2
            products += 2 * values[row] * (2 * earlier[row] - level_sum)
            row_products += row_sums[row] * level_sum
        sums[feature, 0] = total
        sums[feature, 1] = 2 * n_rows * value_squares - 2 * value_sum**2
        sums[feature, 2] = row_squares
        sums[feature, 3] = products
        sums[feature, 4] = row_products


@njit(cache=True)
def _earlier_class_distances(codes: np.ndarray, n_classes: int, earlier: np.ndarray) -> None:
    """Count, for each row, the rows before it that are in another class."""
    seen = np.zeros(n_classes, np.int64)
    for row in range(len(codes)):
        earlier[row] = row - seen[codes[row]]
        seen[codes[row]] += 1


# It inherits its caller's fastmath, so it is inlined (see knockoffs/bayes/chain.py).
@njit(cache=True, forceinline=True)
def _earlier_distances(
    codes: np.ndarray, depth: int, levels: np.ndarray, tree: np.ndarray, earlier: np.ndarray
) -> None:
    """Sum, for each row, its outcome's distances to the rows before it.

    A binary tree over the levels holds counts and sums. Unlike a Fenwick tree's, its walks have
    one length, so they cause no mispredicted branches.
    """
    tree[:] = 0.0
    one = np.uint64(1)
    running = 0.0
    for row in range(len(codes)):
        level = levels[codes[row]]
        node = codes[row] + np.uint64(1 << depth)
        count_below = sum_below = 0.0
        for _ in range(depth):
            is_right = np.float64(np.int64(node & one))
            count_below += is_right * tree[node ^ one, 0]
            sum_below += is_right * tree[node ^ one, 1]
            tree[node, 0] += 1.0
            tree[node, 1] += level
            node >>= one
        earlier[row] = level * (2 * count_below - row) + running - 2 * sum_below
        running += level
