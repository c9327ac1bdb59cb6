"""Dividing a false discovery rate between layers, so that a layer of noise costs the rest little.

A layer's share grows with its distinct features that pass a bar, beyond those that chance lets
pass. Each other layer is credited with one feature more. Then the shares that null features see,
each counted as passing, sum to at most 1. For independent tests, and a list within the bar, that
is all that the weighted procedure needs, since p-values below the bar stay uniform there.
"""

import numpy as np

from omicsieve.stats.focused import best_of_clusters

_BY_CHANCE = 2
"""How many features of a layer of noise pass the bar. A default list's own bar is no looser."""
_LEAST_EXCESS, _MOST_EXCESS = 0.5, 20


def n_passing(x: np.ndarray, p_values: np.ndarray) -> int:
    """Count the clusters of one layer that pass. A module that is lucky as a whole counts once."""
    ranking = np.argsort(p_values, kind="stable")
    passing = ranking[p_values[ranking] <= _BY_CHANCE / len(p_values)]
    return len(best_of_clusters(x, passing, _BY_CHANCE + _MOST_EXCESS))


def layer_shares(passing: np.ndarray) -> np.ndarray:
    own, credited = np.clip(
        [passing, passing + 1] - np.array(_BY_CHANCE), _LEAST_EXCESS, _MOST_EXCESS
    )
    return own / (own + credited.sum() - credited)
