"""What the cohorts' own estimates say together. Arrays are cohorts by features, NaN if absent."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, stdtr, stdtrit

from omicsieve.stats.effects import ALPHA

_GRID = np.append(0, np.logspace(-16, 1, 18, base=2))
_HALVINGS = 40


class RandomEffects(NamedTuple):
    """Each is NaN for a feature that fewer than two cohorts estimate."""

    effect: np.ndarray
    margin: np.ndarray
    """Half the width of the 95% interval."""
    p_value: np.ndarray
    between_variance: np.ndarray
    """τ², the variance of the cohorts' true effects."""
    heterogeneity: np.ndarray
    """I², the share of the estimates' variance that τ² makes."""


def random_effects(effects: np.ndarray, errors: np.ndarray) -> RandomEffects:
    """Estimate τ² by REML, and the mean's interval as Hartung and Knapp (2001) do."""
    is_known = np.isfinite(effects) & (errors > 0) & np.isfinite(errors)
    found = np.full((len(RandomEffects._fields), effects.shape[1]), np.nan)
    enough = is_known.sum(axis=0) >= 2
    y = np.where(is_known, effects, 0.0)[:, enough]
    variances = np.where(is_known, errors**2, np.inf)[:, enough]
    freedom = is_known.sum(axis=0)[enough] - 1

    between = _restricted_maximum(y, variances)
    weights, total, left = _weighed(y, variances + between)
    mean = np.sum(weights * y, axis=0) / total
    error = np.sqrt(np.sum(weights * left**2, axis=0) / total / freedom)
    t = np.abs(mean) / np.maximum(error, np.finfo(np.float32).tiny)
    own, own_total, _ = _weighed(y, variances)
    typical = freedom * own_total / (own_total**2 - np.sum(own**2, axis=0))
    margin = stdtrit(freedom, 1 - ALPHA / 2) * error
    found[:, enough] = mean, margin, 2 * stdtr(freedom, -t), between, between / (between + typical)
    return RandomEffects(*found)


def _weighed(y: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the weights, their sum, and what their mean leaves of the estimates."""
    weights = 1 / variances
    total = weights.sum(axis=0)
    return weights, total, y - np.sum(weights * y, axis=0) / total


def _restricted_maximum(y: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The likelihood can have two peaks, so a grid picks one before bisection climbs it."""

    def deviance(between: np.ndarray) -> np.ndarray:
        weights, total, left = _weighed(y, variances + between)
        logs = np.log(weights, out=np.zeros_like(weights), where=weights > 0)
        return np.sum(weights * left**2 - logs, axis=0) + np.log(total)

    grid = np.outer(_GRID, np.ptp(y, axis=0) ** 2)
    best, columns = np.argmin([deviance(row) for row in grid], axis=0), np.arange(y.shape[1])
    low, high = (grid[np.clip(best + step, 0, len(grid) - 1), columns] for step in (-1, 1))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        weights, total, left = _weighed(y, variances + middle)
        rises = np.sum(weights**2 * (left**2 + 1 / total), axis=0) > total
        low, high = np.where(rises, middle, low), np.where(rises, high, middle)
    return low


def replicated_p_values(
    effects: np.ndarray, p_values: np.ndarray, directions: np.ndarray
) -> np.ndarray:
    """Test that at least two cohorts have an effect with the sign of `directions`.

    This is partial conjunction (Benjamini and Heller, 2008): Fisher's combination of the
    one-sided p-values without the smallest. It is doubled, as the data choose the direction.
    """
    is_known = np.isfinite(effects) & np.isfinite(p_values)
    one_sided = np.where(effects * directions > 0, p_values / 2, 1 - p_values / 2)
    evidence = -2 * np.log(np.where(is_known, one_sided, 1.0))
    but_best, n_others = evidence.sum(axis=0) - evidence.max(axis=0), is_known.sum(axis=0) - 1
    doubled = np.minimum(2 * chdtrc(2 * np.maximum(n_others, 1), np.maximum(but_best, 0)), 1)
    return np.where(n_others > 0, doubled, np.nan)
