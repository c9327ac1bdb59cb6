"""Each feature's k-MST over the samples: k minimum spanning trees that share no edge.

On a line, only pairs a few ranks apart can be edges, so the cost is O(kn log n) per feature.
"""

from zlib import crc32

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.stats.union_find import find_root


def spanning_edges(
    features: np.ndarray, trees: int, seed: int, window: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return features × edges × 2 sample numbers, and how many of the edges each feature has.

    `features` is features by samples. Tied samples are put in a random order, drawn from the seed
    and the feature's own values. The order of the file would follow the classes.
    """
    features = np.ascontiguousarray(features, dtype=np.float64)
    n_samples = features.shape[1]
    order = np.argsort(features, axis=1)
    values = np.take_along_axis(features, order, axis=1)
    _shuffle_ties(values, order, np.array([crc32(own.data, seed % 2**32) for own in features]))
    edges = np.zeros((len(features), trees * (n_samples - 1), 2), np.int32)
    n_edges = np.zeros(len(features), np.int64)
    pending, window = np.arange(len(features)), window or 2 * trees + 1
    while len(pending):
        window = min(window, n_samples - 1)
        rank_bits = n_samples.bit_length()
        code_bits = rank_bits + window.bit_length()
        keys = _candidates(values[pending], window, rank_bits, code_bits)
        keys.sort(axis=1)
        widest = _kruskal(keys, pending, order, trees, rank_bits, code_bits, edges, n_edges)
        # Once all pairs of two consecutive gaps close cycles, so does every wider pair.
        pending = pending[(widest >= window - 1) & (window < n_samples - 1)]
        window *= 2
    return edges, n_edges


@njit(cache=True)
def _shuffle_ties(values: np.ndarray, order: np.ndarray, seeds: np.ndarray) -> None:
    for feature in range(len(values)):
        start, is_seeded = 0, False
        for rank in range(1, values.shape[1]):
            if values[feature, rank] != values[feature, start]:
                start = rank
                continue
            if not is_seeded:
                np.random.seed(seeds[feature])  # noqa: NPY002 (numba's generator, not NumPy's)
                is_seeded = True
            other = np.random.randint(start, rank + 1)  # noqa: NPY002
            own = order[feature]
            own[rank], own[other] = own[other], own[rank]


@njit(cache=True)
def _candidates(values: np.ndarray, window: int, rank_bits: int, code_bits: int) -> np.ndarray:
    """Give each close pair an integer that sorts by length, then rank gap, then left rank.

    The bits of a positive float sort as it does, and its last bits make room for the pair.
    """
    n_features, n = values.shape
    lengths = np.empty((n_features, window * n - window * (window + 1) // 2))
    keys = lengths.view(np.int64)
    for feature in range(n_features):
        own, start = values[feature], 0
        for gap in range(1, window + 1):
            for left in range(n - gap):
                lengths[feature, start + left] = abs(own[left + gap] - own[left])
            for left in range(n - gap):
                length = keys[feature, start + left] >> code_bits << code_bits
                keys[feature, start + left] = length | gap << rank_bits | left
            start += n - gap
    return keys


@njit(cache=True)
def _kruskal(
    keys: np.ndarray,
    features: np.ndarray,
    order: np.ndarray,
    trees: int,
    rank_bits: int,
    code_bits: int,
    edges: np.ndarray,
    n_edges: np.ndarray,
) -> np.ndarray:
    """Give each pair to the first forest where it closes no cycle. Return the widest gaps kept."""
    n = order.shape[1]
    # The forests lie end to end, because a view of one row would slow the inner loop.
    parents, last = np.empty(trees * n, np.int32), (trees - 1) * n
    widest = np.zeros(len(keys), np.int64)
    for row, feature in enumerate(features):
        parents[:] = np.arange(trees * n)
        count = 0
        for key in keys[row]:
            left, gap = key & ((1 << rank_bits) - 1), (key & ((1 << code_bits) - 1)) >> rank_bits
            # Each forest joins all that the next one joins, so the last one decides alone.
            if find_root(parents, last + left) == find_root(parents, last + left + gap):
                continue
            for node in range(left, trees * n, n):
                one, other = find_root(parents, node), find_root(parents, node + gap)
                if one != other:
                    parents[other] = one
                    break
            edges[feature, count, 0] = order[feature, left]
            edges[feature, count, 1] = order[feature, left + gap]
            widest[row] = max(widest[row], gap)
            count += 1
        n_edges[feature] = count
    return widest
