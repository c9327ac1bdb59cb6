"""Nested groups of correlated features, built without the outcome.

This is average linkage on correlations, with signs flipped to agree. The mean correlation between
two groups is the inner product of their mean vectors, so no features-by-features matrix is held.
"""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.stats.adjust import standardise, unit_columns
from omicsieve.stats.group_names import NEAR_COPIES
from omicsieve.stats.neighbours import nearest_neighbours
from omicsieve.stats.union_find import find_root

RESOLUTIONS = {"r0.9": 0.9, "r0.7": 0.7, "r0.5": 0.5, "r0.3": 0.3}
_NEIGHBOURS = 8
_BAR_STEP = 0.01


def cluster_features(x: np.ndarray) -> dict[str, np.ndarray]:
    """Label the columns at each resolution, finest first. Labels count up in column order.

    At "r0.7", the mean correlation within a group is at least 0.7, and between two groups less.
    Among thousands of features, a few groups that are barely so close may stay apart.
    """
    return dict(zip(RESOLUTIONS, _levels(x), strict=True))


def clusters_at(x: np.ndarray, resolution: str) -> np.ndarray:
    """Return one resolution's labels of `cluster_features`, without the cost of coarser ones."""
    return next(islice(_levels(x), list(RESOLUTIONS).index(resolution), None))


def near_copies(x: np.ndarray) -> np.ndarray:
    """Return the finest labels of `cluster_features`, without the cost of the others."""
    return clusters_at(x, NEAR_COPIES)


def _levels(x: np.ndarray) -> Iterator[np.ndarray]:
    centres = np.ascontiguousarray(unit_columns(standardise(x)).T, dtype=np.float32)
    # Ties and rounding follow this order, which comes from the values alone.
    order = np.argsort([blake2b(row.tobytes(), digest_size=8).hexdigest() for row in centres])
    centres = centres[order]
    parents, sizes = np.arange(len(centres)), np.ones(len(centres))
    for threshold in RESOLUTIONS.values():
        active, n_groups = np.flatnonzero(sizes), np.count_nonzero(sizes)
        while len(active) > 1:
            neighbours, strengths = nearest_neighbours(centres[active], _NEIGHBOURS, threshold)
            rows, ranks = np.nonzero(strengths)
            strongest_first = np.argsort(-strengths[rows, ranks], kind="stable")
            rows, ranks = rows[strongest_first], ranks[strongest_first]
            pairs = np.column_stack([active[rows], active[neighbours[rows, ranks]]])
            _merge(pairs, strengths[rows, ranks], threshold, centres, sizes, parents)
            if n_groups == (n_groups := np.count_nonzero(sizes)):
                break
            # No merger of other groups can give a neighbour to a group that has none.
            active = active[(sizes[active] > 0) & (strengths[:, 0] > 0)]
        yield _labels(parents, order)


def _labels(parents: np.ndarray, order: np.ndarray) -> np.ndarray:
    roots = parents
    while not np.array_equal(roots, roots[roots]):
        roots = roots[roots]
    _, first, labels = np.unique(roots[np.argsort(order)], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[labels]


@njit(cache=True, fastmath={"reassoc", "contract"})
def _merge(
    pairs: np.ndarray,
    strengths: np.ndarray,
    threshold: float,
    centres: np.ndarray,
    sizes: np.ndarray,
    parents: np.ndarray,
) -> None:
    """Lower a bar to the threshold, and join the groups of each pair that still clears it."""
    for steps_left in range(int((1 - threshold) / _BAR_STEP), -1, -1):
        bar = threshold + steps_left * _BAR_STEP
        for pair in range(len(pairs)):
            if strengths[pair] < bar:
                continue
            kept, joined = find_root(parents, pairs[pair, 0]), find_root(parents, pairs[pair, 1])
            if kept == joined:
                strengths[pair] = 0.0
                continue
            correlation = 0.0
            for row in range(centres.shape[1]):
                correlation += centres[kept, row] * centres[joined, row]
            strengths[pair] = abs(correlation)
            if abs(correlation) < bar:
                continue
            share = sizes[joined] / (sizes[kept] + sizes[joined])
            signed_share = share if correlation > 0 else -share
            for row in range(centres.shape[1]):
                centres[kept, row] *= 1 - share
                centres[kept, row] += signed_share * centres[joined, row]
            sizes[kept] += sizes[joined]
            sizes[joined] = 0
            parents[joined] = kept
