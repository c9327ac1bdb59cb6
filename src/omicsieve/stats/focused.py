"""A short list of distinct features, with the false discovery rate held over that very list.

This is Focused BH (Katsevich, Sabatti and Bogomolov, 2023). Its filter keeps the best feature of
each cluster, and then the best few. Smaller p-values never make that list shorter, which is what
their theorem needs. Skipping features that correlate with a better one would not have this.
"""

from functools import cached_property

import numpy as np

from omicsieve.stats.clusters import RESOLUTIONS, clusters_at

_RESOLUTION = "r0.7"
_COPIES = 0.9999
# With fewer rows, one pair of unrelated features in a hundred correlates at 0.7.
_FEWEST_TO_CLUSTER = 13
# Following a set of this size costs about half as much as clustering the whole matrix.
_LARGEST_SET = 2**14
_BLOCK_VALUES = 2**25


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
    clusters = _Clusters(x)
    leads: list[int] = []
    while len(waiting) and len(leads) < most:
        leads.append(waiting[0])
        waiting = waiting[1:][~np.isin(waiting[1:], clusters.around(waiting[0]))]
    return np.array(leads, dtype=np.int64)


class _Clusters:
    """Clusters that are worked out when asked for, and do not depend on the order of asking.

    No cluster reaches beyond the columns that chains of strong correlations join, so such a set is
    clustered on its own. Among few rows, chance joins most columns. Following such long chains
    would take quadratic time, so their columns take the clusters of the whole matrix.
    """

    def __init__(self, x: np.ndarray) -> None:
        self._x = x
        self._labels = np.full(x.shape[1], -1)
        self._is_in_large_set = np.zeros(x.shape[1], dtype=bool)

    def around(self, column: int) -> np.ndarray:
        if len(self._x) < _FEWEST_TO_CLUSTER:
            return self._copies_of(column)
        if self._labels[column] < 0:
            if (members := self._small_set(column)) is None:
                return np.flatnonzero(self._of_all == self._of_all[column])
            own = clusters_at(self._x[:, members], _RESOLUTION) if len(members) > 1 else 0
            self._labels[members] = self._labels.max() + 1 + own
        return np.flatnonzero(self._labels == self._labels[column])

    @cached_property
    def _of_all(self) -> np.ndarray:
        return clusters_at(self._x, _RESOLUTION)

    @cached_property
    def _rounded(self) -> np.ndarray:
        """Columns that round alike form fixed sets. Those close to a column would overlap."""
        return np.rint(self._x / np.sqrt(2 * (1 - _COPIES))).astype(np.int16)

    def _copies_of(self, column: int) -> np.ndarray:
        own = self._rounded[:, [column]]
        is_same, is_mirrored = ((self._rounded == one).all(axis=0) for one in (own, -own))
        return np.flatnonzero(is_same | is_mirrored)

    def _small_set(self, start: int) -> np.ndarray | None:
        block = max(1, _BLOCK_VALUES // self._x.shape[1])
        members, n_followed = np.array([start]), 0
        while len(members) <= _LARGEST_SET and not self._is_in_large_set[members].any():
            if not len(columns := members[n_followed : n_followed + block]):
                return np.sort(members)
            is_new = self._are_linked(columns)
            is_new[members] = False
            members = np.append(members, np.flatnonzero(is_new))
            n_followed += len(columns)
        self._is_in_large_set[members] = True
        return None

    def _are_linked(self, columns: np.ndarray) -> np.ndarray:
        strongest = np.abs(self._x[:, columns].T @ self._x).max(axis=0)
        return strongest >= alike_from(len(self._x)) * len(self._x)
