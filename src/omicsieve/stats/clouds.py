"""Clouds of samples, such as hidden batches, within which outcomes can still be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import covariate_basis, spaced
from omicsieve.stats.confounding import share_explained
from omicsieve.stats.splits import SMALLEST_CLOUD, Split, clear_splits, searched_columns

MATCHING = 0.5
"""What explains this share of a split is taken to match it."""
_LEAST_CLASS_SHARE = 0.1
_FEWEST_OF_A_KIND = 5
_FEWEST_AGAINST = 3
_MOST_CLOUDS = 30
_MOST_SEARCHED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Clouds:
    splits: tuple[tuple[int, Split], ...]
    """Each takes the next label for a part of the cloud that it names. All rows start in 0."""
    refused: tuple[tuple[int | None, Split], ...]
    """Splits of all samples, or of a final cloud, that leave too little of the outcome."""

    @classmethod
    def find(cls, x: np.ndarray, outcome: Outcome, subjects: np.ndarray) -> Self:
        """Split the samples, and then each part. The outcome can only refuse a split."""
        x, labels = searched_columns(x), np.zeros(len(x), dtype=np.int64)
        splits: list[tuple[int, Split]] = []
        refused: list[tuple[int | None, Split]] = []
        # A split that crosses the one taken is better known from the parent's many rows.
        pending: list[tuple[int, list[Split]]] = [(0, [])]
        while pending and len(splits) + 1 < _MOST_CLOUDS:
            cloud, crossing = pending.pop(0)
            rows = np.flatnonzero(labels == cloud)
            searched = rows[spaced(len(rows), _MOST_SEARCHED_ROWS)]
            found = clear_splits(x[searched], len(np.unique(subjects[searched])))
            allowed = [
                split
                for split in (*crossing, *found)
                if _allows_comparison(
                    split.positions(x)[rows] > 0, outcome.take(rows), subjects[rows], not splits
                )
            ]
            if not (splits and allowed):
                refused += [(cloud if splits else None, one) for one in found if one not in allowed]
            if allowed:
                splits.append((cloud, allowed[0]))
                labels = _divided(labels, cloud, allowed[0].positions(x), len(splits))
                pending += [(cloud, allowed[1:]), (len(splits), allowed[1:])]
        return cls(tuple(splits), tuple(refused))

    def labels(self, x: np.ndarray) -> np.ndarray:
        x, labels = searched_columns(x), np.zeros(len(x), dtype=np.int64)
        for new, (cloud, split) in enumerate(self.splits, 1):
            labels = _divided(labels, cloud, split.positions(x), new)
        return labels


def _divided(labels: np.ndarray, cloud: int, positions: np.ndarray, new: int) -> np.ndarray:
    return np.where((labels == cloud) & (positions > 0), new, labels)


def _allows_comparison(
    side: np.ndarray, outcome: Outcome, subjects: np.ndarray, is_first: bool
) -> bool:
    """Each side needs a tenth or five of every class, or five events, or a tenth of a cloud's.

    A continuous outcome must keep a tenth of its variance within the sides.
    """
    members = np.stack([side, ~side])
    if min(len(np.unique(subjects[own])) for own in members) < SMALLEST_CLOUD:
        return False
    if outcome.events is not None:
        events = (members & outcome.events).sum(axis=1)
        fewest = _FEWEST_OF_A_KIND if is_first else _LEAST_CLASS_SHARE * events.sum()
        return bool(events.min() >= fewest)
    if outcome.has_classes:
        counts = members @ np.eye(len(outcome.labels))[outcome.values]
        has_tenth = bool((counts >= _LEAST_CLASS_SHARE * counts.sum(axis=0) - 1e-9).all())
        if outcome_share(side, outcome) < MATCHING:
            return has_tenth or bool(counts.min() >= _FEWEST_OF_A_KIND)
        # A swapped sample or two must not turn the classes themselves into batches.
        return has_tenth and (not is_first or counts.min(axis=0).max() >= _FEWEST_AGAINST)
    within = outcome.values - (members @ outcome.values / members.sum(axis=1)) @ members
    return bool(within.var() >= _LEAST_CLASS_SHARE * outcome.values.var())


def outcome_share(side: np.ndarray, outcome: Outcome) -> float:
    """Return how much of a split the outcome explains."""
    basis = covariate_basis(outcome.responses())
    return share_explained(basis, Outcome("continuous", side.astype(float)))[0]
