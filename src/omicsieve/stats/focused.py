"""A short list of distinct features, with the false discovery rate held over that very list.

This is Focused BH (Katsevich, Sabatti and Bogomolov, 2023). Its filter keeps the best feature of
each cluster, and then the best few. Smaller p-values never make that list shorter, which is what
their theorem needs. Skipping features that correlate with a better one would not have this.
"""

import numpy as np

from omicsieve.stats.clusters import RESOLUTIONS, clusters_at

_RESOLUTION = "r0.7"
_COPIES = 0.9999
# With fewer rows, one pair of unrelated features in a hundred correlates at 0.7.
_FEWEST_TO_CLUSTER = 13
_BLOCK_VALUES = 2**23


def alike_from(n_rows: int) -> float:
    """Return the correlation from which features count as one. In tiny studies, only copies do."""
    return RESOLUTIONS[_RESOLUTION] if n_rows >= _FEWEST_TO_CLUSTER else _COPIES


def focused_list(
    x: np.ndarray, p_values: np.ndarray, ranking: np.ndarray, most: int, fdr: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the listed columns of a standardised x, and the smallest level that lists each.

    `ranking` orders the columns by p-value.
    """
    # Nothing above this is on a list of the largest size, or lowers the q-value of what is.
    waiting = ranking[p_values[ranking] <= fdr * most / len(p_values)]
    leads = best_of_clusters(x, waiting, most)
    levels = p_values[leads] * len(p_values) / np.arange(1, len(leads) + 1)
    q_values = np.minimum.accumulate(levels[::-1])[::-1]
    return leads[q_values <= fdr], q_values[q_values <= fdr]


def best_of_clusters(x: np.ndarray, waiting: np.ndarray, most: int) -> np.ndarray:
    """Of some columns, best first, keep the first of each cluster, and then the first few."""
    clusters, leads = np.full(x.shape[1], -1), np.empty(0, dtype=np.int64)
    while len(waiting) and len(leads) < most:
        batch = waiting[: most - len(leads)]
        for members in _linked_sets(x, batch[clusters[batch] < 0], clusters < 0):
            clusters[members] = clusters.max() + 1 + _clusters(x[:, members])
        firsts = np.sort(np.unique(clusters[batch], return_index=True)[1])
        leads = np.append(leads, batch[firsts])
        waiting = waiting[~np.isin(clusters[waiting], clusters[leads])]
    return leads


def _clusters(x: np.ndarray) -> np.ndarray:
    is_one = x.shape[1] == 1 or len(x) < _FEWEST_TO_CLUSTER
    return np.zeros(x.shape[1], dtype=int) if is_one else clusters_at(x, _RESOLUTION)


def _linked_sets(x: np.ndarray, starts: np.ndarray, is_free: np.ndarray) -> list[np.ndarray]:
    """Return the sets of columns that chains of strong correlations join to the starts.

    No cluster reaches beyond such a set, and each set is clustered on its own. So the outcome
    decides only which clusters are worked out, and the other features cost no time.
    """
    found, is_free = [], is_free.copy()
    links = np.abs(x[:, starts].T @ x) >= alike_from(len(x)) * len(x)
    for start, neighbours in zip(starts, links, strict=True):
        if not is_free[start]:
            continue
        was_free, is_free[start] = is_free.copy(), False
        newest = np.flatnonzero(neighbours & is_free)
        while len(newest):
            is_free[newest] = False
            others = np.flatnonzero(is_free)
            newest = others[_are_linked(x, newest, others)]
        found.append(np.flatnonzero(was_free & ~is_free))
    return found


def _are_linked(x: np.ndarray, columns: np.ndarray, others: np.ndarray) -> np.ndarray:
    # Copying the others pays only once most columns are taken.
    is_most = 2 * len(others) > x.shape[1]
    rest = x if is_most else x[:, others]
    strongest = np.zeros(rest.shape[1], dtype=x.dtype)
    for part in np.array_split(columns, 1 + len(columns) * rest.shape[1] // _BLOCK_VALUES):
        strongest = np.maximum(strongest, np.abs(x[:, part].T @ rest).max(axis=0, initial=0))
    return (strongest[others] if is_most else strongest) >= alike_from(len(x)) * len(x)
