"""A few features that follow the whole profile's score.

That score is far less noisy than the outcome, so a greedy search can follow it without chasing
chance (Paul, Bair, Hastie and Tibshirani, 2008).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.predict.training import Part, Training
from omicsieve.stats.adjust import squared_lengths

_CANDIDATES_PER_SAMPLE, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 2, 20, 800
# In the search, the penalty of the strongest feature, as a share of its variance. Weaker ones pay
# more, so that a feature that only cancels the noise of others has to earn its place.
_SEARCH_PENALTY = 0.3
_FIT_PENALTY = 0.1
# What a score's variance between clouds costs, beside its error within them. The search is
# lenient, because a later feature can cancel the shift of an earlier one.
_SEARCH_SHIFT_COST, _FIT_SHIFT_COST = 1.0, 10.0


@dataclass(frozen=True, eq=False)
class Path:
    """Features in their order of entry. A panel of any size is the first so many."""

    features: np.ndarray
    gram: np.ndarray
    products: np.ndarray
    shifts: np.ndarray

    @cached_property
    def gains(self) -> np.ndarray:
        """How much more of the score's variance each feature explains."""
        factor = np.linalg.cholesky(self.gram + _FIT_PENALTY * np.eye(len(self.gram)))
        return np.sum(np.linalg.solve(factor, self.products) ** 2, axis=1)

    def coefficients(self, size: int, due: np.ndarray) -> np.ndarray:
        products = self.products[:size] + _FIT_SHIFT_COST * self.shifts[:, :size].T @ due
        return np.linalg.solve(self._penalised[:size, :size], products)

    @cached_property
    def _penalised(self) -> np.ndarray:
        gram = self.gram + _FIT_SHIFT_COST * self.shifts.T @ self.shifts
        return gram + _FIT_PENALTY * np.eye(len(gram))


def follow(training: Training, part: Part, scores: np.ndarray, due: np.ndarray, size: int) -> Path:
    """Choose up to `size` features by ridge-penalised forward selection toward the scores.

    Each cloud is one more row, whose target is the shift that is `due`.
    """
    n = int(part.is_used.sum())
    n_candidates = np.clip(_CANDIDATES_PER_SAMPLE * n, _FEWEST_CANDIDATES, _MOST_CANDIDATES)
    pool = part.ranking[: max(n_candidates, size)]
    columns = part.adjusted(training.x.take(pool, axis=1))[part.is_used]
    columns /= np.float32(np.sqrt(n))
    scores = scores[part.is_used] / np.sqrt(n)
    products = columns.T @ scores.astype(np.float32)
    strengths = part.strengths[pool].max(axis=1)
    penalties = _SEARCH_PENALTY / np.sqrt(np.maximum(strengths, 1e-8))
    shifts = training.shifts.features[:, pool].astype(np.float64)
    rows = np.vstack([columns, np.sqrt(_SEARCH_SHIFT_COST) * shifts], dtype=np.float32)
    chosen = _forward(
        np.ascontiguousarray(rows),
        np.ascontiguousarray((products + _SEARCH_SHIFT_COST * shifts.T @ due).T),
        squared_lengths(rows) + penalties.astype(float),
        min(size, len(pool)),
    )
    columns = columns[:, chosen].astype(np.float64)
    return Path(pool[chosen], columns.T @ columns, columns.T @ scores, shifts[:, chosen])


@njit(cache=True, error_model="numpy")
def _forward(columns: np.ndarray, left: np.ndarray, spreads: np.ndarray, size: int) -> np.ndarray:
    """Grow a Cholesky factor, each time by the column that lowers the penalised error most.

    `left` holds each response's products with the columns. It and `spreads` are used up.
    """
    n, p = columns.shape
    factor, chosen, is_chosen = np.empty((size, p)), np.empty(size, np.int64), np.zeros(p, np.bool_)
    column = np.empty(n, np.float32)
    for step in range(size):
        best, most = 0, -1.0
        for j in range(p):
            gain = 0.0
            for response in range(len(left)):
                gain += left[response, j] ** 2
            if not is_chosen[j] and gain / spreads[j] > most:
                best, most = j, gain / spreads[j]
        chosen[step], is_chosen[best], root = best, True, np.sqrt(spreads[best])
        for row in range(n):
            column[row] = columns[row, best]
        overlaps, new = np.dot(column, columns), factor[step]
        for j in range(p):
            new[j] = overlaps[j] / root
        for earlier in range(step):
            _subtract(new, factor[earlier, best] / root, factor[earlier])
        for response in range(len(left)):
            _subtract(left[response], left[response, best] / root, new)
        for j in range(p):
            spreads[j] -= new[j] ** 2
    return chosen


@njit(cache=True, inline="always")
def _subtract(total: np.ndarray, amount: float, values: np.ndarray) -> None:
    for at in range(len(total)):
        total[at] -= amount * values[at]
