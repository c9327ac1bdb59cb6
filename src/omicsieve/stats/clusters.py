"""Nested groups of correlated features, built without the outcome.

This is average linkage on correlations, with signs flipped to agree. The mean correlation between
two groups is the inner product of their mean vectors, so no features-by-features matrix is held.
"""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

import numpy as np
from numba import njit

from omicsieve.stats.adjust import standardise, unit_columns
from omicsieve.stats.group_names import NEAR_COPIES
from omicsieve.stats.union_find import find_root

RESOLUTIONS = {"r0.9": 0.9, "r0.7": 0.7, "r0.5": 0.5, "r0.3": 0.3}
_NEIGHBOURS = 8
_TILE = 1024
_BAR_STEP = 0.01


def cluster_features(x: np.ndarray) -> dict[str, np.ndarray]:
    """Label the columns at each resolution, finest first. Labels count up in column order.

    At "r0.7", the mean correlation within a group is at least 0.7, and between two groups less.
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
    # No merger of other groups can correlate with a group more than its reach.
    reach = np.ones(len(centres))
    for threshold in RESOLUTIONS.values():
        n_groups = np.count_nonzero(sizes)
        active = np.flatnonzero((sizes > 0) & (reach >= threshold))
        while len(active) > 1:
            neighbours, strengths = _nearest_neighbours(centres[active])
            # Groups outside the search stay below the threshold, but may be closer than these.
            outside = threshold if len(active) < np.count_nonzero(sizes) else 0.0
            reach[active] = np.minimum(reach[active], np.maximum(strengths[:, 0], outside))
            rows, ranks = np.nonzero(strengths >= threshold)
            strongest_first = np.argsort(-strengths[rows, ranks], kind="stable")
            rows, ranks = rows[strongest_first], ranks[strongest_first]
            pairs = np.column_stack([active[rows], active[neighbours[rows, ranks]]])
            _merge(pairs, strengths[rows, ranks], threshold, centres, sizes, parents, reach)
            if n_groups == (n_groups := np.count_nonzero(sizes)):
                break
            active = active[(sizes[active] > 0) & (strengths[:, 0] >= threshold)]
        yield _labels(parents, order)


def _labels(parents: np.ndarray, order: np.ndarray) -> np.ndarray:
    roots = parents
    while not np.array_equal(roots, roots[roots]):
        roots = roots[roots]
    _, first, labels = np.unique(roots[np.argsort(order)], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[labels]


def _nearest_neighbours(centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    neighbours = np.zeros((len(centres), _NEIGHBOURS), dtype=np.int64)
    strengths = np.zeros((len(centres), _NEIGHBOURS), dtype=np.float32)
    weakest = np.zeros(len(centres), dtype=np.float32)
    for top in range(0, len(centres), _TILE):
        for left in range(top, len(centres), _TILE):
            tile = centres[top : top + _TILE] @ centres[left : left + _TILE].T
            _scan_tile(tile, top, left, neighbours, strengths, weakest)
    return neighbours, strengths


@njit(cache=True)
def _scan_tile(
    tile: np.ndarray,
    top: int,
    left: int,
    neighbours: np.ndarray,
    strengths: np.ndarray,
    weakest: np.ndarray,
) -> None:
    """Offer each pair above the diagonal to the lists of both its members."""
    column_weakest = weakest[left:]
    for row in range(tile.shape[0]):
        for column in range(row + 1 if top == left else 0, tile.shape[1]):
            strength = abs(tile[row, np.uint64(column)])
            if strength > weakest[np.uint64(top + row)]:
                weakest[top + row] = _keep(
                    top + row, left + column, strength, neighbours, strengths
                )
            if strength > column_weakest[np.uint64(column)]:
                column_weakest[column] = _keep(
                    left + column, top + row, strength, neighbours, strengths
                )


@njit(cache=True, inline="always")
def _keep(
    owner: int, other: int, strength: float, neighbours: np.ndarray, strengths: np.ndarray
) -> float:
    """Insert a neighbour in order, and return the strength of the last one kept."""
    rank = _NEIGHBOURS - 1
    while rank > 0 and strengths[owner, rank - 1] < strength:
        strengths[owner, rank] = strengths[owner, rank - 1]
        neighbours[owner, rank] = neighbours[owner, rank - 1]
        rank -= 1
    strengths[owner, rank] = strength
    neighbours[owner, rank] = other
    return strengths[owner, _NEIGHBOURS - 1]


@njit(cache=True, fastmath={"reassoc", "contract"})
def _merge(
    pairs: np.ndarray,
    strengths: np.ndarray,
    threshold: float,
    centres: np.ndarray,
    sizes: np.ndarray,
    parents: np.ndarray,
    reach: np.ndarray,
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
            reach[kept] = max(reach[kept], reach[joined])
