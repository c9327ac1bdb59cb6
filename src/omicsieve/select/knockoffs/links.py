"""Sparse links between features that the factors miss: duplicate probes, neighbours, small modules.

A knockoff that ignored a link would be easy to tell from its feature, and a null feature linked to
a causal one would then be selected.
"""

import numpy as np
from scipy.sparse import coo_array, csc_array, eye_array

from omicsieve.core.compiled import njit
from omicsieve.stats.adjust import squared_lengths
from omicsieve.stats.neighbours import nearest_neighbours

_WEAKEST_LINK = 0.4
_CANDIDATES = 10
_MOST_PARENTS = 6


def fit_links(residuals: np.ndarray, degrees_of_freedom: int) -> csc_array:
    """Regress each feature on a few earlier ones. Return T, so that XT holds what is left over."""
    p = residuals.shape[1]
    unit, scale = weighted_units(residuals)
    threshold = weakest_link(p, degrees_of_freedom)
    candidates, strengths = nearest_neighbours(unit, _CANDIDATES, threshold, earlier=True)
    least_gain = 9 * _sampling_variance(degrees_of_freedom)
    slopes = _regressions(unit, candidates, np.count_nonzero(strengths, axis=1), least_gain)
    children, places = np.nonzero(slopes)
    parents = candidates[children, places]
    entries = slopes[children, places] * scale[children] / scale[parents]
    return csc_array(eye_array(p) - coo_array((entries, (parents, children)), shape=(p, p)))


def weighted_units(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return centred columns as rows of length 1, and what each was divided by.

    Noisy samples count less, or else a few of them would link many features.
    """
    n, p = residuals.shape
    scale = np.maximum(np.sqrt(squared_lengths(residuals) / n), 1e-4)
    unit = np.ascontiguousarray(residuals.T, dtype=np.float32)
    unit /= scale[:, None]
    unit /= np.sqrt(squared_lengths(unit) / p + 0.1)
    norms = np.maximum(np.sqrt(squared_lengths(unit.T)), 1e-9)
    unit /= norms[:, None]
    return unit, scale * norms


def weakest_link(n_features: int, degrees_of_freedom: int) -> float:
    """At least about the largest correlation that chance would give among all pairs."""
    by_chance = np.tanh(np.sqrt(4 * np.log(n_features) * _sampling_variance(degrees_of_freedom)))
    return max(_WEAKEST_LINK, float(by_chance))


def _sampling_variance(degrees_of_freedom: int) -> float:
    return 1 / max(degrees_of_freedom - 3, 1)


@njit(cache=True, fastmath={"reassoc", "contract"})
def _regressions(
    unit: np.ndarray, candidates: np.ndarray, counts: np.ndarray, least_gain: float
) -> np.ndarray:
    """Return the slopes of each row on its first `counts` candidates."""
    slopes = np.zeros(candidates.shape)
    for child, count in enumerate(counts):
        if count == 0:
            continue
        gram = np.empty((count + 1, count + 1))
        for i in range(count + 1):
            one = unit[candidates[child, i] if i < count else child]
            for j in range(i + 1):
                other = unit[candidates[child, j] if j < count else child]
                product = 0.0
                for entry in range(len(one)):
                    product += np.float64(one[entry]) * other[entry]
                gram[i, j] = gram[j, i] = product
        _forward_regression(gram, least_gain, slopes[child])
    return slopes


@njit(cache=True, fastmath=False)
def _forward_regression(gram: np.ndarray, least_gain: float, slopes: np.ndarray) -> None:
    """Regress the last variable on the others, adding the best one at a time by elimination."""
    last = len(gram) - 1
    is_chosen = np.zeros(last, dtype=np.bool_)
    for step in range(_MOST_PARENTS):
        best, best_gain = -1, least_gain if step else 0.0
        for i in range(last):
            if not is_chosen[i] and gram[i, i] > 1e-4:
                gain = gram[i, last] ** 2 / (gram[i, i] * max(gram[last, last], 1e-6))
                if gain > best_gain:
                    best, best_gain = i, gain
        if best < 0:
            break
        is_chosen[best] = True
        for i in range(last + 1):
            if i != best:
                multiple = gram[i, best] / gram[best, best]
                for j in range(last + 1):
                    gram[i, j] -= multiple * gram[best, j]
    for i in range(last):
        if is_chosen[i]:
            slopes[i] = gram[i, last] / gram[i, i]
