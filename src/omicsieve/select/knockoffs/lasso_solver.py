"""One lasso or elastic-net fit, by proximal Newton steps on a working set.

A knockoff is often a near copy of its feature, so coordinate descent needs hundreds of sweeps.
Here they run on the working set's small Gram matrix, and never touch the rows.
"""

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.select.knockoffs.losses import Target, evaluate, held_out_loss

_TOLERANCE = 0.01
"""How far a slope may miss its optimality condition, as a share of the penalty."""
_NEWTON_STEPS = 50
_SWEEPS = 500
_FEWEST_ENTRANTS = 16
_CACHED_VALUES = 2**17
"""A larger working set leaves the processor's cache, and BLAS is then the faster."""


# Every callee is inlined, or its rounding could depend on the state of numba's cache.
@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def solve(
    design: np.ndarray,
    n_free: int,
    target: Target,
    mask: np.ndarray,
    l1: float,
    l2: float,
    coefficients: np.ndarray,
) -> np.ndarray:
    """Minimise loss + l1 Σ|β| + l2 Σβ²/2 in place, from the coefficients given.

    `design` is float32, columns by rows, and its first `n_free` columns have no penalty.
    Return the linear predictor of all rows, in `mask` or not.
    """
    p, n = design.shape
    pulls, weights = np.empty(n, np.float32), np.empty(n, np.float32)
    predictor, accepted = np.empty(n, np.float32), coefficients.copy()
    # Without a penalty, or far below it, float32 sets the limit.
    tolerance, best = max(_TOLERANCE * l1, 1e-6 * n), 1e300
    for step in range(_NEWTON_STEPS + 1):
        objective = 0.0
        predictor[:] = 0
        for j in range(p):
            if coefficients[j] != 0:
                _add(predictor, coefficients[j], design, j)
                objective += (j >= n_free) * abs(coefficients[j]) * l1
                objective += (j >= n_free) * coefficients[j] ** 2 * l2 / 2
        objective += evaluate(target, predictor, mask, pulls, weights)
        if step == _NEWTON_STEPS:
            break
        if objective > best * (1 + 1e-5):
            for j in range(p):
                coefficients[j] = (coefficients[j] + accepted[j]) / 2
            continue
        best, accepted = objective, coefficients.copy()
        slopes = np.dot(design, pulls)
        working = _working_set(slopes, coefficients, n_free, l1, l2, tolerance)
        if len(working) == 0:
            break
        scaled, roots = np.empty((len(working), n), np.float32), np.sqrt(weights)
        for row, j in enumerate(working):
            for i in range(n):
                scaled[row, i] = design[j, i] * roots[i]
        is_small = scaled.size <= _CACHED_VALUES
        gram = _small_products(scaled, scaled, True) if is_small else np.dot(scaled, scaled.T)
        _descend(gram, working, slopes, n_free, l1, l2, tolerance / 4, coefficients)
    return predictor


@njit(cache=True)
def solve_folds(
    design: np.ndarray,
    n_free: int,
    target: Target,
    masks: np.ndarray,
    l1: float,
    l2: float,
    coefficients: np.ndarray,
    pulls: np.ndarray,
) -> float:
    """Solve each fold in place, with penalties per row, and return the summed held-out loss.

    `pulls` receives each fold's negative gradient, per row.
    """
    loss, weights = 0.0, np.empty(design.shape[1], np.float32)
    for fold, mask in enumerate(masks):
        n = mask.sum()
        predictor = solve(design, n_free, target, mask, l1 * n, l2 * n, coefficients[fold])
        evaluate(target, predictor, mask, pulls[fold], weights)
        pulls[fold] /= n
        loss += held_out_loss(target, predictor, mask)
    return loss


@njit(cache=True, fastmath=True)
def steepest_slopes(design: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """Return each column's largest absolute slope in any fold."""
    steepest = np.zeros(len(design), np.float32)
    for j, slopes in enumerate(_small_products(design, pulls, False)):
        for slope in slopes:
            steepest[j] = max(steepest[j], abs(slope))
    return steepest


@njit(cache=True, fastmath=True, forceinline=True)
def _small_products(left: np.ndarray, right: np.ndarray, symmetric: bool) -> np.ndarray:
    """Return `left @ right.T`, by blocks of four by four.

    At these sizes, BLAS spends as long on packing as on the product, and fills both triangles.
    """
    products = np.empty((len(left), len(right)), np.float32)
    for top in range(0, len(left), 4):
        a, b, c, d = _four(top, len(left))
        for first in range(0, top + 1 if symmetric else len(right), 4):
            e, f, g, h = _four(first, len(right))
            ae = af = ag = ah = be = bf = bg = bh = np.float32(0)
            ce = cf = cg = ch = de = df = dg = dh = np.float32(0)
            for i in range(left.shape[1]):
                w, x, y, z = right[e, i], right[f, i], right[g, i], right[h, i]
                v = left[a, i]
                ae, af, ag, ah = ae + v * w, af + v * x, ag + v * y, ah + v * z
                v = left[b, i]
                be, bf, bg, bh = be + v * w, bf + v * x, bg + v * y, bh + v * z
                v = left[c, i]
                ce, cf, cg, ch = ce + v * w, cf + v * x, cg + v * y, ch + v * z
                v = left[d, i]
                de, df, dg, dh = de + v * w, df + v * x, dg + v * y, dh + v * z
            products[a, e], products[a, f], products[a, g], products[a, h] = ae, af, ag, ah
            products[b, e], products[b, f], products[b, g], products[b, h] = be, bf, bg, bh
            products[c, e], products[c, f], products[c, g], products[c, h] = ce, cf, cg, ch
            products[d, e], products[d, f], products[d, g], products[d, h] = de, df, dg, dh
    if symmetric:
        for row in range(len(left)):
            for column in range(row):
                products[column, row] = products[row, column]
    return products


@njit(cache=True, inline="always")
def _four(first: int, size: int) -> tuple[int, int, int, int]:
    return first, min(first + 1, size - 1), min(first + 2, size - 1), min(first + 3, size - 1)


@njit(cache=True, fastmath=True, inline="always")
def _add(total: np.ndarray, amount: float, rows: np.ndarray, row: int) -> None:
    for i in range(len(total)):
        total[i] += amount * rows[row, i]


@njit(cache=True, fastmath=True, forceinline=True)
def _working_set(
    slopes: np.ndarray,
    coefficients: np.ndarray,
    n_free: int,
    l1: float,
    l2: float,
    tolerance: float,
) -> np.ndarray:
    """Return the columns in use and the steepest of the rest, or none if the fit is optimal."""
    worst, n_used = 0.0, 0
    for j in range(len(slopes)):
        if j < n_free:
            worst = max(worst, abs(slopes[j]))
        elif coefficients[j] == 0:
            worst = max(worst, abs(slopes[j]) - l1)
        else:
            n_used += 1
            pull = slopes[j] - l2 * coefficients[j]
            worst = max(worst, abs(pull - (l1 if coefficients[j] > 0 else -l1)))
    working = np.empty(len(slopes), np.int64)
    if worst <= tolerance:
        return working[:0]
    # Columns just short of the penalty often pass it during the step.
    bar, most = 0.95 * l1, n_free + 2 * n_used + _FEWEST_ENTRANTS
    for _ in range(12):
        size = 0
        for j in range(len(slopes)):
            working[size] = j
            size += (j < n_free) | (coefficients[j] != 0) | (abs(slopes[j]) > bar)
        if size <= most:
            break
        bar += (l1 + worst - bar) / 4
    return working[:size]


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _descend(
    gram: np.ndarray,
    working: np.ndarray,
    slopes: np.ndarray,
    n_free: int,
    l1: float,
    l2: float,
    tolerance: float,
    coefficients: np.ndarray,
) -> None:
    """Minimise the quadratic approximation by coordinate descent."""
    size = len(working)
    left, part = np.empty(size, np.float32), np.empty(size, np.float32)
    bars, reach = np.empty(size, np.float32), np.empty(size, np.float32)
    for a, j in enumerate(working):
        left[a], part[a], bars[a] = slopes[j], coefficients[j], (j >= n_free) * l1
        gram[a, a] += 1e-6
        reach[a] = 1 / (gram[a, a] + (j >= n_free) * l2)
    for _ in range(_SWEEPS):
        largest = np.float32(0)
        for a in range(size):
            pull = left[a] + gram[a, a] * part[a]
            updated = (pull - min(max(pull, -bars[a]), bars[a])) * reach[a]
            if updated != part[a]:
                change, part[a] = part[a] - updated, updated
                _add(left, change, gram, a)
                largest = max(largest, abs(change) * gram[a, a])
        if largest < tolerance:
            break
    for a, j in enumerate(working):
        coefficients[j] = part[a]
