"""Ranks and medians of columns. Importing `scipy.stats` would add a second to every job."""

from typing import Literal

import numpy as np

from omicsieve.stats.adjust import column_blocks


def column_ranks(x: np.ndarray, ties: Literal["average", "max"] = "average") -> np.ndarray:
    """Count from 1. A gap stays a gap."""
    ranks = np.empty(x.shape[::-1])
    for block in column_blocks(x) if x.size else ():
        columns = np.ascontiguousarray(x[:, block].T)
        order = np.argsort(columns, axis=1) + len(x) * np.arange(len(columns))[:, None]
        ordered = columns.ravel()[order]
        is_new = np.ones(ordered.shape, dtype=bool)
        is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        starts = np.flatnonzero(is_new)
        sizes = np.diff(starts, append=is_new.size)
        shared = starts % len(x) + (sizes if ties == "max" else (sizes + 1) / 2)
        ranks[block].reshape(-1)[order.ravel()] = np.repeat(shared, sizes)
        ranks[block][np.isnan(columns)] = np.nan
    return ranks.T


def column_medians(x: np.ndarray) -> np.ndarray:
    """Sorting the columns as rows is several times as fast as `np.median`. A gap gives a gap."""
    medians = []
    for block in column_blocks(x):
        columns = x[:, block].T.copy()
        columns.sort(axis=1)
        middle = columns[:, (len(x) - 1) // 2 : len(x) // 2 + 1].mean(axis=1)
        medians.append(np.where(np.isnan(columns[:, -1]), np.nan, middle))
    return np.concatenate(medians)


def above_median(x: np.ndarray) -> np.ndarray:
    """Values at the median stay together, on the side that leaves the more even split."""
    median = column_medians(x)
    above, at_least = x > median, x >= median
    is_more_even = np.abs(at_least.mean(axis=0) - 0.5) < np.abs(above.mean(axis=0) - 0.5)
    return np.where(is_more_even, at_least, above)
