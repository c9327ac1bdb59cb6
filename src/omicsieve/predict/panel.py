"""A few features that follow the whole profile's score.

That score is far less noisy than the outcome, so a greedy search can follow it without chasing
chance (Paul, Bair, Hastie and Tibshirani, 2008).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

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
        shifts = self.shifts[:, :size]
        gram = self.gram[:size, :size] + _FIT_SHIFT_COST * shifts.T @ shifts
        products = self.products[:size] + _FIT_SHIFT_COST * shifts.T @ due
        return np.linalg.solve(gram + _FIT_PENALTY * np.eye(len(gram)), products)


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
    chosen = _forward(
        np.vstack([columns, np.sqrt(_SEARCH_SHIFT_COST) * shifts], dtype=np.float32),
        products + _SEARCH_SHIFT_COST * shifts.T @ due,
        penalties,
        min(size, len(pool)),
    )
    columns = columns[:, chosen].astype(np.float64)
    return Path(pool[chosen], columns.T @ columns, columns.T @ scores, shifts[:, chosen])


def _forward(
    columns: np.ndarray, products: np.ndarray, penalties: np.ndarray, size: int
) -> list[int]:
    """Grow a Cholesky factor, each time by the column that lowers the penalised error most."""
    left, spreads = products.copy(), squared_lengths(columns) + penalties.astype(float)
    factor = np.zeros((size, len(spreads)))
    chosen: list[int] = []
    for step in range(size):
        gains = np.sum(left**2, axis=1) / spreads
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        root = np.sqrt(spreads[best])
        factor[step] = (columns[:, best] @ columns - factor[:step, best] @ factor[:step]) / root
        left -= np.outer(factor[step], left[best] / root)
        spreads -= factor[step] ** 2
    return chosen
