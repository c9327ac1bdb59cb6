"""The columns that the models hold, as features join from the reserve and retire."""

import numpy as np

from omicsieve.select.knockoffs.bayes.chain import Columns
from omicsieve.select.knockoffs.reserve import Reserve
from omicsieve.stats.adjust import unit_columns

# Where the leading directions leave less of a feature than this, its score is mostly theirs.
_LEAST_OWN_SHARE = 0.02


class Race:
    """Features are numbered in the order in which they join."""

    def __init__(self, reserve: Reserve, real: np.ndarray, groups: np.ndarray) -> None:
        self._reserve, self._real, self._groups = reserve, real, groups
        _, self.places, n = reserve.shape
        self._values = np.empty((0, n), dtype=np.float32)
        self.joined = self._feature = self._place = np.empty(0, dtype=np.int64)
        self.masked = np.zeros(groups.max() + 1, dtype=bool)
        """The groups that have joined, and have not retired."""
        self._is_waiting = np.ones(len(groups), dtype=bool)

    @property
    def n_waiting(self) -> int:
        return int(np.count_nonzero(self._is_waiting))

    def columns(self, power: float) -> Columns:
        """Give a masked column this power of 1 / places as its share of a feature's prior."""
        share = np.where(self.masked[self._owners()], 1 / self.places, 1) ** power
        return Columns(self._values, self._feature, (share / len(self._groups)).astype(np.float32))

    def record(self, scores: np.ndarray, inclusion: np.ndarray) -> None:
        """Set the masked groups' scores, places by groups, to the sums over their columns."""
        owners = self._owners()
        is_masked = self.masked[owners]
        masked = np.flatnonzero(self.masked)
        cells = (np.cumsum(self.masked)[owners] - 1) * self.places + self._place
        sums = np.bincount(cells[is_masked], inclusion[is_masked], len(masked) * self.places)
        scores[:, masked] = sums.reshape(-1, self.places).T

    def recruit(self, count: int, unexplained: np.ndarray) -> None:
        """Take in the features whose best place best fits some column of `unexplained`."""
        new = np.flatnonzero(self._is_waiting)
        if count < len(new):
            new = np.sort(new[np.argpartition(-self._promise(unexplained)[new], count)[:count]])
        values = self._reserve.take(new).reshape(-1, self._values.shape[1])
        feature, place = np.divmod(np.arange(len(values)), self.places)
        self._values = np.concatenate([self._values, values]) if len(self.joined) else values
        self._feature = np.concatenate([self._feature, len(self.joined) + feature])
        self._place = np.concatenate([self._place, place])
        self.joined = np.concatenate([self.joined, new])
        self.masked[self._groups[new]], self._is_waiting[new] = True, False

    def retire(self, groups: np.ndarray, promise: np.ndarray, room: int) -> np.ndarray:
        """Keep only these groups' real columns. Return where each column, or its real one, went.

        Masked features beyond `room` go in all their places, by the `promise` of their columns.
        Those with an infinite promise stay.
        """
        self.masked[groups] = False
        self._is_waiting &= ~np.isin(self._groups, groups, kind="table")
        is_masked = self.masked[self._owners()]
        of_features = np.bincount(self._feature[is_masked], promise[is_masked], len(self.joined))
        idle = np.argsort(-of_features, kind="stable")[room:]
        is_idle = is_masked & np.isin(self._feature, idle[np.isfinite(of_features[idle])])
        real = self._real[self.joined[self._feature]]
        place = np.where(is_masked, self._place, real)
        kept, target = (place == self._place) & ~is_idle, self._feature * self.places + place
        self._values, self._feature = self._values[kept], self._feature[kept]
        self._place = self._place[kept]
        return np.searchsorted(target[kept], target).clip(max=len(self._place) - 1)

    def _owners(self) -> np.ndarray:
        return self._groups[self.joined[self._feature]]

    def _promise(self, unexplained: np.ndarray) -> np.ndarray:
        """Return each feature's largest z-score, up to a factor, given the background."""
        directions = []
        for column in unexplained.T.astype(np.float32):
            axes = self._reserve.background.removed(column[:, None])
            directions.append(column - (axes @ column) @ axes)
        along = self._reserve.project(unit_columns(np.column_stack(directions)))
        best = np.max([np.abs(along[:, place]).max(axis=1) for place in range(self.places)], axis=0)
        return best / np.sqrt(self._reserve.own_shares.clip(min=_LEAST_OWN_SHARE))
