"""Clouds of samples, such as hidden batches, within which outcomes can still be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import spaced
from omicsieve.stats.splits import SMALLEST_CLOUD, Split, clear_splits

_LEAST_CLASS_SHARE = 0.1
_FEWEST_EVENTS = 5
_MOST_CLOUDS = 12
_MOST_SEARCHED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Clouds:
    splits: tuple[tuple[int, Split], ...]
    """Each takes the next label for a part of the cloud that it names. All rows start in 0."""
    refused: tuple[Split, ...]
    """Splits of all samples that would leave a cloud with too little of the outcome."""

    @classmethod
    def find(cls, x: np.ndarray, outcome: Outcome, subjects: np.ndarray) -> Self:
        """Split the samples, and then each part. The outcome can only refuse a split."""
        labels, pending = np.zeros(len(x), dtype=np.int64), [0]
        splits: list[tuple[int, Split]] = []
        refused: list[Split] = []
        while pending and len(splits) + 1 < _MOST_CLOUDS:
            cloud, taken = pending.pop(0), None
            rows = np.flatnonzero(labels == cloud)
            rows = rows[spaced(len(rows), _MOST_SEARCHED_ROWS)]
            for split in clear_splits(x[rows], len(np.unique(subjects[rows]))):
                divided = _divided(labels, cloud, split.positions(x), len(splits) + 1)
                if _allows_comparison(divided, outcome, subjects):
                    taken = taken or (split, divided)
                elif not splits:
                    refused.append(split)
            if taken:
                splits.append((cloud, taken[0]))
                labels, pending = taken[1], [*pending, cloud, len(splits)]
        return cls(tuple(splits), tuple(refused))

    def labels(self, x: np.ndarray) -> np.ndarray:
        labels = np.zeros(len(x), dtype=np.int64)
        for new, (cloud, split) in enumerate(self.splits, 1):
            labels = _divided(labels, cloud, split.positions(x), new)
        return labels


def _divided(labels: np.ndarray, cloud: int, positions: np.ndarray, new: int) -> np.ndarray:
    return np.where((labels == cloud) & (positions > 0), new, labels)


def _allows_comparison(labels: np.ndarray, outcome: Outcome, subjects: np.ndarray) -> bool:
    """Each cloud needs a tenth of every class, or five events.

    A continuous outcome must keep a tenth of its variance within the clouds.
    """
    members = labels == np.arange(labels.max() + 1)[:, None]
    if len(members) < 2 or min(len(np.unique(subjects[own])) for own in members) < SMALLEST_CLOUD:
        return False
    if outcome.events is not None:
        return bool(((members & outcome.events).sum(axis=1) >= _FEWEST_EVENTS).all())
    if outcome.has_classes:
        counts = members @ np.eye(len(outcome.labels))[outcome.values]
        return bool((counts >= _LEAST_CLASS_SHARE * counts.sum(axis=0) - 1e-9).all())
    means = members @ outcome.values / members.sum(axis=1)
    return bool(np.var(outcome.values - means[labels]) >= _LEAST_CLASS_SHARE * outcome.values.var())
