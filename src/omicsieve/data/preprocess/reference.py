"""The features that measure a sample's depth or dilution, chosen without the outcome."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from omicsieve.data.preprocess.matrices import (
    Matrix,
    dense,
    dense_columns,
    row_medians,
    row_quantiles,
)
from omicsieve.stats.adjust import spaced

# Depth cannot be told from signal in a handful of features.
FEWEST_FOR_DEPTH = 30
_NEARLY_ALWAYS = 0.9
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 100, 2000
_MOST_ROWS = 250
_PATTERNS = 3
_ROUNDS = 8
_STEADIER = 2 / 3
_DAMPED = 40
_PEAK = 0.98


@dataclass(frozen=True, eq=False)
class Reference:
    columns: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    levels: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Typical values in training rows, so that a missing one does not shift the size."""
    weights: np.ndarray | None = None
    """With weights, a size is a weighted sum. Without, it is a median ratio to log2 `levels`."""

    @classmethod
    def of_ratios(cls, values: Matrix, columns: np.ndarray) -> Self:
        """Median ratios (Anders and Huber, 2010; Dieterle et al., 2006) in unmoved features."""
        rows = _some_rows(values)
        candidates = columns[_best_measured(rows[:, columns])]
        logs = _logs(rows[:, candidates])
        ratios = logs - _sizes(logs)
        unmoved = _unmoved(np.nan_to_num(ratios - row_medians(ratios.T)))
        logs = logs[:, unmoved]
        return cls(candidates[unmoved], row_medians((logs - _sizes(logs)).T))

    @classmethod
    def of_damped_total(cls, values: Matrix, columns: np.ndarray) -> Self:
        """A total in which the features that take a large share hardly count.

        A ratio of detected features would follow depth, as the rare ones drop out. A sum does not.
        """
        shares = dense_columns(values, columns)
        shares /= positive(np.nansum(shares, axis=1))[:, None]
        # The mean shows a bloom in many samples, and the peak a bloom in few.
        means, peaks = np.nanmean(shares, axis=0), row_quantiles(shares.T, [_PEAK])[0]
        return cls(columns, means, np.minimum(_damping(means), _damping(peaks)))

    def sizes(self, values: Matrix) -> np.ndarray:
        """Return what each row is divided by."""
        block = dense_columns(values, self.columns)
        if self.weights is None:
            return 2 ** row_medians(_logs(block) - self.levels)
        expected = positive(~np.isnan(block) @ (self.weights * self.levels))
        terms = np.nan_to_num(block, copy=False) * self.weights
        sums = terms.sum(axis=1)
        if len(self.columns) >= FEWEST_FOR_DEPTH:
            # A bloom that training never saw counts only as much as the next largest term.
            second, largest = np.partition(terms, -2, axis=1)[:, -2:].T
            sums = np.where(second > 0, sums - largest + second, sums)
        return positive(sums / expected)

    def renumbered(self, columns: np.ndarray) -> Self:
        return replace(self, columns=np.searchsorted(columns, self.columns))


def suits_ratios(values: Matrix, columns: np.ndarray) -> bool:
    """Say whether enough features are nearly always detected for a median of their ratios."""
    n_common = np.sum((_some_rows(values) > 0).mean(axis=0)[columns] >= _NEARLY_ALWAYS)
    return bool(n_common >= min(_FEWEST_CANDIDATES, len(columns) / 2))


def positive(divisor: np.ndarray) -> np.ndarray:
    return np.where(divisor > 0, divisor, 1.0)


def _damping(shares: np.ndarray) -> np.ndarray:
    """Return weights under which the largest features count less, the larger they are."""
    ranked = np.sort(shares[shares > 0])[::-1]
    limit = ranked[min(_DAMPED, len(ranked) // 3)] if len(ranked) else 1.0
    return (limit / np.fmax(shares, limit)) ** 2


def _some_rows(values: Matrix) -> np.ndarray:
    rows = values[spaced(values.shape[0], _MOST_ROWS)]
    return rows if isinstance(rows, np.ndarray) else dense(rows)


def _logs(block: np.ndarray) -> np.ndarray:
    return np.log2(np.where(block > 0, block, np.nan), dtype=np.float64)


def _sizes(logs: np.ndarray) -> np.ndarray:
    return row_medians(logs - row_medians(logs.T))[:, None]


def _best_measured(block: np.ndarray) -> np.ndarray:
    is_seen = block > 0
    n_seen = is_seen.sum(axis=0)
    n_common = np.sum(n_seen >= _NEARLY_ALWAYS * len(block))
    n_best = np.clip(n_common, _FEWEST_CANDIDATES, _MOST_CANDIDATES)
    return np.sort(np.lexsort((-block.sum(axis=0, where=is_seen), -n_seen))[:n_best])


def _unmoved(ratios: np.ndarray) -> np.ndarray:
    """Return the steadier of the half of the features that agree along the main patterns.

    Features that a disease moves one way would drag a median along, and make all others look
    changed. They also make a pattern, on which their loadings stand apart from the majority's.
    """
    n_kept = max(min(3, ratios.shape[1]), ratios.shape[1] // 2)
    centred = ratios - ratios.mean(axis=0)
    scaled = centred / positive(centred.std(axis=0))
    patterns = np.linalg.eigh(scaled @ scaled.T)[1][:, -_PATTERNS:]
    loadings = patterns.T @ centred
    kept = np.arange(ratios.shape[1])
    for _ in range(_ROUNDS):
        offsets = loadings - np.median(loadings[:, kept], axis=1, keepdims=True)
        spreads = positive(np.abs(offsets[:, kept]).mean(axis=1, keepdims=True))
        kept = np.argsort(((offsets / spreads) ** 2).sum(axis=0), kind="stable")[:n_kept]
    by_spread = kept[np.argsort(centred[:, kept].var(axis=0), kind="stable")]
    return np.sort(by_spread[: int(np.ceil(_STEADIER * n_kept))])
