"""Hidden features that a statistic can question cheaply, and take into its models on demand."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from omicsieve.select.knockoffs.background import Background
from omicsieve.stats.adjust import spaced


class Reserve(Protocol):
    """Nothing here may tell which place of a feature is real."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Features by places by rows."""

    @property
    def background(self) -> Background: ...

    @property
    def own_shares(self) -> np.ndarray:
        """How much of each feature's variance the leading directions of the matrix leave."""

    def project(self, directions: np.ndarray) -> np.ndarray:
        """Return features by places by directions. Features already taken may have any value."""

    def take(self, features: np.ndarray) -> np.ndarray:
        """Return standardised columns, features by places by rows. Take a feature only once."""


@dataclass(frozen=True, eq=False)
class DrawnReserve:
    """A reserve whose columns all exist. It can serve many outcomes."""

    stacked: np.ndarray
    background: Background

    @classmethod
    def of(cls, columns: np.ndarray, covariates: np.ndarray, sample: int) -> Self:
        """`columns` are a lineup's. At most `sample` features give the background."""
        stacked = np.ascontiguousarray(columns.transpose(2, 0, 1))
        means = stacked[spaced(len(stacked), sample)].mean(axis=1)
        return cls(stacked, Background.of(means.T, covariates))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stacked.shape

    @cached_property
    def own_shares(self) -> np.ndarray:
        return shares_left(self.stacked[:, 0], self.background.axes)

    def project(self, directions: np.ndarray) -> np.ndarray:
        return projections(self.stacked, directions)

    def take(self, features: np.ndarray) -> np.ndarray:
        is_all = np.array_equal(features, np.arange(len(self.stacked)))
        return self.stacked if is_all else self.stacked[features]


def projections(columns: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Multiply the last axis of `columns` into a few directions, rows by directions."""
    flat = columns.reshape(-1, len(directions))
    along = np.empty((directions.shape[1], len(flat)), dtype=np.float32)
    directions = np.ascontiguousarray(directions.T, dtype=np.float32)
    # A matrix product would first copy the columns, which takes longer than these few sums.
    step = max(1, 2**17 // flat.shape[1]) if flat.flags.c_contiguous else max(1, len(flat))
    for start in range(0, len(flat), step):
        for own, direction in zip(along, directions, strict=True):
            np.matmul(flat[start : start + step], direction, out=own[start : start + step])
    return along.T.reshape(*columns.shape[:-1], len(along))


def shares_left(columns: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """`columns` are standardised, columns by rows. `axes` are orthonormal, rows by axes."""
    along = columns @ axes.astype(np.float32)
    return 1 - np.einsum("ja,ja->j", along, along) / len(axes)
