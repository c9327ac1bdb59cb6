"""The generalised edge-count statistic (Chen and Friedman, 2017), for two or more classes."""

from math import perm
from typing import NamedTuple

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.stats.edgecount.spanning import spanning_edges

_BLOCK_VALUES = 2**16


class Statistics(NamedTuple):
    values: np.ndarray
    """Features by labellings."""
    degrees_of_freedom: np.ndarray
    """The number of classes, less if the counts are dependent, and 0 for a constant feature."""


def edge_count_statistics(
    x: np.ndarray, labellings: np.ndarray, trees: int, seed: int, *, exchangeable: bool = True
) -> Statistics:
    """Measure how far the numbers of edges within each class lie from their expectation.

    Each row of `labellings` is an order of the same class codes. The moments are exact for
    `exchangeable` samples. Otherwise they are taken over all the labellings alike.
    """
    classes, sizes = np.unique(labellings[0], return_counts=True)
    members = (labellings.T[:, None, :] == classes[:, None]).reshape(len(x), -1)
    members = np.ascontiguousarray(members).view(np.uint8)
    values = np.zeros((x.shape[1], len(labellings)), np.float32)
    freedom = np.zeros(x.shape[1], np.int64)
    varying = np.flatnonzero(x.max(axis=0) > x.min(axis=0))
    size = max(1, _BLOCK_VALUES // len(x))
    for start in range(0, len(varying), size):
        block = varying[start : start + size]
        edges, n_edges = spanning_edges(x[:, block].T, trees, seed)
        counts, touching = count_within(edges, n_edges, members)
        counts = counts.reshape(len(block), len(classes), -1)
        means, covariances = (
            permutation_moments(n_edges, touching, sizes) if exchangeable else _moments(counts)
        )
        variances, axes = np.linalg.eigh(covariances)
        # What cancellation leaves of a zero variance grows with the squared number of edges.
        varies = variances > 1e-14 * n_edges[:, None] ** 2
        whitening = axes.mT / np.sqrt(np.where(varies, variances, np.inf))[:, :, None]
        values[block] = np.square(whitening @ (counts - means[:, :, None])).sum(axis=1)
        freedom[block] = varies.sum(axis=1)
    return Statistics(values, freedom)


def permutation_moments(
    n_edges: np.ndarray, touching: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the means and covariances of each graph's counts over all orders of the labels.

    `touching` counts the ordered pairs of edges that share a sample. One edge, such a pair and
    any other pair involve two, three and four samples.
    """
    n = int(sizes.sum())
    two, three, four = (
        np.array([perm(size, r) / max(perm(n, r), 1) for size in sizes.tolist()]) for r in (2, 3, 4)
    )
    both = np.outer(two, two) * (perm(n, 2) ** 2 / max(perm(n, 4), 1))
    np.fill_diagonal(both, four)
    apart = n_edges * (n_edges - 1) - touching
    means = np.outer(n_edges, two)
    covariances = apart[:, None, None] * both - means[:, :, None] * means[:, None, :]
    covariances += (means + np.outer(touching, three))[:, :, None] * np.eye(len(sizes))
    return means, covariances


def _moments(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    means = counts.mean(axis=2)
    centred = counts - means[:, :, None]
    return means, centred @ centred.mT / counts.shape[2]


@njit(cache=True)
def count_within(
    edges: np.ndarray, n_edges: np.ndarray, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count each graph's edges within each column of `members`, and its touching pairs."""
    n_samples, n_sets = members.shape
    counts = np.zeros((len(edges), n_sets), np.int32)
    touching = np.zeros(len(edges), np.int64)
    # Counting in bytes puts four times as many labellings into one vector instruction.
    partial = np.empty(n_sets, np.uint8)
    for graph in range(len(edges)):
        degrees = np.zeros(n_samples, np.int64)
        for start in range(0, n_edges[graph], 255):
            partial[:] = 0
            for edge in range(start, min(start + 255, n_edges[graph])):
                one, other = edges[graph, edge, 0], edges[graph, edge, 1]
                touching[graph] += 2 * (degrees[one] + degrees[other])
                degrees[one] += 1
                degrees[other] += 1
                for column in range(n_sets):
                    partial[column] += members[one, column] & members[other, column]
            for column in range(n_sets):
                counts[graph, column] += partial[column]
    return counts, touching
