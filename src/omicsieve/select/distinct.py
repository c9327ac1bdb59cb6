"""Handing a method only columns that it can tell apart, and mapping its answer back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from omicsieve.core.terms import Device, Effort
from omicsieve.select.method import Method
from omicsieve.select.problem import Problem, Selection, TrainingSet
from omicsieve.stats.adjust import column_blocks, squared_lengths, standardise
from omicsieve.stats.covariates import independent_columns

FEWEST_ROWS = 10


def full_rank(covariates: np.ndarray) -> np.ndarray:
    """Standardise covariates, and drop those that are constant or follow from the others."""
    varying = standardise(covariates[:, np.ptp(covariates, axis=0) > 1e-9]).astype(np.float64)
    return varying[:, independent_columns(varying)]


@dataclass(frozen=True, eq=False)
class Distinct:
    """A training set without constant columns, and with one column for each set of twins."""

    training: TrainingSet
    columns: np.ndarray
    """Each original feature's column in the training set, or -1 if it is not tested."""

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        covariates: np.ndarray,
        seed: int,
        tested: np.ndarray | None = None,
        network: csr_array | None = None,
    ) -> Self:
        candidates = np.arange(x.shape[1]) if tested is None else tested
        z, covariates = standardise(x.take(candidates, axis=1)), full_rank(covariates)
        usable = np.flatnonzero(_unexplained_variance(z, covariates) > 1e-4)
        _, first, twin_set = np.unique(
            _fingerprints(z)[usable], return_index=True, return_inverse=True
        )
        columns = np.full(x.shape[1], -1)
        columns[candidates[usable]] = np.argsort(np.argsort(first))[twin_set]
        kept = usable[np.sort(first)]
        distinct = z if len(kept) == z.shape[1] else z.take(kept, axis=1)
        if network is not None:
            network = network[candidates[kept]][:, candidates[kept]]
        return cls(TrainingSet(distinct, covariates, seed, network), columns)

    def representatives(self) -> np.ndarray:
        """Return the original feature behind each column of the training set."""
        tested = np.flatnonzero(self.columns >= 0)
        return tested[np.unique(self.columns[tested], return_index=True)[1]]

    def expand(self, selection: Selection) -> Selection:
        """Give twins their shared result, and untested features no evidence."""
        return replace(
            selection,
            scores=np.append(selection.scores, 0.0)[self.columns],
            q_values=np.append(selection.q_values, 1.0)[self.columns],
        )

    def twins(self) -> list[np.ndarray]:
        tested = np.flatnonzero(self.columns >= 0)
        by_column = tested[np.argsort(self.columns[tested], kind="stable")]
        sizes = np.bincount(self.columns[tested])
        ends = np.cumsum(sizes)
        return [by_column[ends[one] - sizes[one] : ends[one]] for one in np.flatnonzero(sizes > 1)]


def _unexplained_variance(z: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    explained = np.linalg.qr(covariates)[0].T.astype(np.float32) @ z
    return (squared_lengths(z) - squared_lengths(explained)) / len(z)


def _fingerprints(z: np.ndarray) -> np.ndarray:
    """A hash of a few fixed projections of each column. Twins share it, whatever the sign."""
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((8, len(z))) / np.sqrt(len(z))
    projections = np.hstack([directions @ z[:, block] for block in column_blocks(z)])
    rounded = np.round(np.abs(projections) * 1e3).astype(np.uint64)
    return rng.integers(2**64, size=len(rounded), dtype=np.uint64) @ rounded


def is_testable(training: TrainingSet) -> bool:
    n_rows, n_features = training.x.shape
    return n_features > 0 and n_rows - training.covariates.shape[1] >= FEWEST_ROWS


def select_each(
    method: Method, problems: Iterable[Problem], *, effort: Effort, device: Device
) -> Iterator[Selection]:
    """Run the method on each problem. One that is too small to test selects nothing."""
    widths: list[int | None] = []

    def testable() -> Iterator[Problem]:
        for problem in problems:
            widths.append(None if is_testable(problem.training) else problem.training.x.shape[1])
            if widths[-1] is None:
                yield problem

    selections = iter(list(method.select(testable(), effort=effort, device=device)))
    note = f"Selection needs {FEWEST_ROWS} independent samples more than there are covariates."
    for width in widths:
        if width is None:
            yield next(selections)
        else:
            yield Selection(np.zeros(width), np.ones(width), "ranking", 0, notes=(note,))
