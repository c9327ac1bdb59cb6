"""Samples that lie far from all others of their kind."""

import numpy as np

from omicsieve.stats.adjust import spaced
from omicsieve.stats.ranks import column_medians

_FEWEST_TO_COMPARE = 3
_LEAST_DISTANCE = 1.5
_DEVIATIONS = 4.0
_MAD_TO_DEVIATION = 1.4826
_MOST_FEATURES = 5000


def outlying(x: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's distance from its kind's median over the usual one, and which stand out.

    Each kind has its own yardstick, because tumours, say, vary more than normal tissue.
    """
    x = x[:, spaced(x.shape[1], _MOST_FEATURES)]
    logs, spreads = np.full((2, len(x)), np.nan)
    for kind in np.flatnonzero(np.bincount(kinds) >= _FEWEST_TO_COMPARE):
        own = kinds == kind
        members = x[own]
        squares = np.square(members - column_medians(members)).sum(axis=1, dtype=np.float64)
        if (typical := np.median(squares)) > 0:
            logs[own] = np.log(np.maximum(squares / typical, 1e-12)) / 2
            spreads[own] = np.median(np.abs(logs[own]))
    # A few samples may agree by chance, so no kind is taken to be steadier than all together.
    spreads = np.maximum(spreads, np.median(np.abs(logs[~np.isnan(logs)]).tolist() or [0]))
    fences = np.maximum(_DEVIATIONS * _MAD_TO_DEVIATION * spreads, np.log(_LEAST_DISTANCE))
    return np.exp(logs), logs > fences
