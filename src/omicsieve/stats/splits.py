"""Directions along which samples fall into two clearly separate clouds, found without the outcome.

In whitened principal components, a split is a two-valued column that they almost reproduce. The
search starts from each component and each rotated factor, and alternates between cutting the
samples in two and regressing that cut on the components.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincc, gammaln

from omicsieve.stats.adjust import spaced, squared_lengths
from omicsieve.stats.components import chance_correlation, principal_components, varimax

SMALLEST_CLOUD = 5
# Halves of a Gaussian cloud lie 2.7 deviations apart. In real cohorts the search makes that 4 or 5.
_LEAST_SEPARATION = 6.0
# A few two-valued features, such as those of the sex chromosomes, are markers and not a split.
_LEAST_SHARE = 0.005
_FEWEST_FOLLOWERS = 10
_CHANCE = 0.001
_SAME_CUT = 0.8
_MOST_COLUMNS = 5000
_MOST_COMPONENTS = 30
_ROWS_PER_COMPONENT = 4
_MOST_ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Split:
    weights: np.ndarray
    cut: float
    separation: float
    """The distance between the clouds, in their mean standard deviation."""
    share: float
    """How much of the features' variance lies between the clouds."""

    def positions(self, x: np.ndarray) -> np.ndarray:
        """Return a number for each row: negative in the larger cloud, and positive in the other."""
        return searched_columns(x) @ self.weights - self.cut


def clear_splits(x: np.ndarray, n_independent: int) -> list[Split]:
    """Return every split of the rows, the largest share of variance first.

    `n_independent` counts subjects, since the samples of one are alike for a known reason.
    """
    if n_independent < 2 * SMALLEST_CLOUD:
        return []
    given = searched_columns(x)
    x = given - (centre := given.mean(axis=0))
    most = min(n_independent // _ROWS_PER_COMPONENT, _MOST_COMPONENTS)
    scores, squares = principal_components(x, most)
    if not len(squares):
        return []
    loadings = x.T @ scores.astype(x.dtype)
    factors = scores @ varimax(loadings, most_rows=500, most_turns=_MOST_ROUNDS)
    sides = _settled(scores, _best_cuts(np.hstack([scores, factors])).T)
    separations = _separations(_left_out_fits(scores, sides), sides)
    is_clear = (sides.sum(axis=1) >= SMALLEST_CLOUD) & (separations >= _LEAST_SEPARATION)
    totals, found = squared_lengths(x), []
    for side, separation in zip(sides[is_clear], separations[is_clear].tolist(), strict=True):
        target = _unit(side)
        coefficients = scores.T @ target
        if _could_be_chance(coefficients, side.mean(), n_independent):
            continue
        between = (target.astype(x.dtype) @ x) ** 2
        if _is_minor(between, totals, len(x)):
            continue
        fitted = scores @ coefficients
        weights = (loadings @ (coefficients / squares)).astype(x.dtype)
        cut = (fitted[side].mean() + fitted[~side].mean()) / 2 + centre @ weights
        found.append(Split(weights, float(cut), separation, float(between.sum() / totals.sum())))
    return sorted(_distinct(found, given), key=lambda split: -split.share)


def searched_columns(x: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(x[:, spaced(x.shape[1], _MOST_COLUMNS)])


def _distinct(splits: list[Split], x: np.ndarray) -> list[Split]:
    """Of cuts that differ only in a few rows, keep the clearest."""
    kept: list[Split] = []
    sides: list[np.ndarray] = []
    for split in sorted(splits, key=lambda split: -split.separation):
        side = _unit(split.positions(x) > 0)
        if all(abs(side @ other) < _SAME_CUT for other in sides):
            kept.append(split)
            sides.append(side)
    return kept


def _unit(side: np.ndarray) -> np.ndarray:
    centred = side - side.mean()
    return centred / np.linalg.norm(centred)


def _best_cuts(columns: np.ndarray) -> np.ndarray:
    """Cut each centred column where most of its variance lies between the sides (Otsu, 1979)."""
    ordered, n = np.sort(columns, axis=0), len(columns)
    below = np.arange(1, n)[:, None]
    gains = np.cumsum(ordered, axis=0)[:-1] ** 2 / (below * (n - below))
    inner = slice(SMALLEST_CLOUD - 1, n - SMALLEST_CLOUD)
    last_below = gains[inner].argmax(axis=0) + inner.start
    return columns > ordered[last_below, np.arange(columns.shape[1])]


def _left_out_fits(scores: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Predict each sample from the others, so that none holds on to its own side.

    Here and below, each cut is a row of `sides`.
    """
    targets = sides - sides.mean(axis=1, keepdims=True)
    return targets @ scores @ scores.T - squared_lengths(scores.T) * targets


def _settled(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the distinct cuts that the starts lead to, with True for the smaller side."""
    sides, moving = starts.copy(), np.arange(len(starts))
    for _ in range(_MOST_ROUNDS):
        moving = moving[_is_cut(sides[moving])]
        if not len(moving):
            break
        previous = sides[moving]
        fits = _left_out_fits(scores, previous)
        sides[moving] = fits > (_means(fits, previous) + _means(fits, ~previous)) / 2
        moving = moving[(sides[moving] != previous).any(axis=1)]
    sides = sides[_is_cut(sides)]
    sides ^= sides[:, :1].copy()
    packed = np.packbits(sides, axis=1)
    sides = sides[np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1]]
    return sides ^ (2 * sides.sum(axis=1, keepdims=True) > sides.shape[1])


def _is_cut(sides: np.ndarray) -> np.ndarray:
    return np.asarray(sides.any(axis=1) != sides.all(axis=1))


def _means(values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    weights = sides.astype(values.dtype)
    return (np.vecdot(values, weights) / weights.sum(axis=1))[:, None]


def _separations(values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Each cloud counts alike, so that a long tail beside a tight mass is no split."""
    distance = _means(values, sides) - _means(values, ~sides)
    spreads = [np.sqrt(_means((values - _means(values, own)) ** 2, own)) for own in (sides, ~sides)]
    return (distance / np.maximum(sum(spreads) / 2, 1e-3 * distance))[:, 0]


def _could_be_chance(coefficients: np.ndarray, share: float, n: int) -> bool:
    """Bound the chance that Gaussian components fit any cut of this size so well."""
    k, size = len(coefficients), share * n
    log_cuts = gammaln(n + 1) - gammaln(size + 1) - gammaln(n - size + 1)
    fit = min(coefficients @ coefficients, 1.0)
    with np.errstate(divide="ignore"):
        return bool(log_cuts + np.log(betaincc(k / 2, (n - k - 1) / 2, fit)) > np.log(_CHANCE))


def _is_minor(between: np.ndarray, totals: np.ndarray, n: int) -> bool:
    """Judge by what lies beyond the few features that follow the split best, and beyond chance."""
    n_followers = np.sum(between > totals * chance_correlation(n, len(totals)) ** 2)
    share = np.sort(between)[:-_FEWEST_FOLLOWERS].sum() / totals.sum() - 1 / (n - 1)
    return bool(n_followers < _FEWEST_FOLLOWERS or share < _LEAST_SHARE)
