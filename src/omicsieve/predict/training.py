"""The rows that a model is trained on, their inner folds, and what it gets no credit for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.predict.shifts import Shifts
from omicsieve.stats.adjust import column_blocks, covariate_basis, residualise, residuals
from omicsieve.stats.linear import in_one_unit
from omicsieve.stats.moderation import Variances, moderated, trend_basis

_FOLDS = 5
# With more degrees of freedom, other features say little of a feature's variance.
_MOST_FREEDOM_TO_BORROW = 30


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of one fit. Its arrays have a row for every sample, with zeros outside the part."""

    is_used: np.ndarray
    nuisance: np.ndarray
    """Orthonormal columns that span the intercept, the strata and the covariates."""
    responses: np.ndarray
    spreads: np.ndarray
    """Each feature's sum of squares, beyond the nuisance."""
    strengths: np.ndarray
    """Features by responses: squared partial correlations, as shares of the largest."""

    def adjusted(self, columns: np.ndarray) -> np.ndarray:
        return residuals(columns * self.is_used[:, None], self.nuisance)

    @cached_property
    def ranking(self) -> np.ndarray:
        """The features, strongest first. The responses take turns."""
        return pd.unique(np.argsort(-self.strengths, axis=0, kind="stable").ravel())


@dataclass(frozen=True, eq=False)
class Training:
    x: np.ndarray
    """Standardised, as float32, and then centred within each stratum."""
    outcome: Outcome
    strata: np.ndarray
    shifts: Shifts
    covariates: np.ndarray
    subjects: np.ndarray
    levels: tuple[np.ndarray, np.ndarray] | None
    """Each feature's mean and deviation in the assay's unit."""
    seed: int

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        outcome: Outcome,
        seed: int,
        *,
        strata: np.ndarray | None = None,
        covariates: np.ndarray | None = None,
        subjects: np.ndarray | None = None,
        levels: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Self:
        """`x` is standardised. Strata and covariates are never penalised, and never in a score."""
        n, outcome = len(x), in_one_unit(outcome)
        single = np.asarray(x, dtype=np.float32)
        shifts = Shifts.of(single, outcome, strata)
        x = within_strata(single, strata, x, strata)
        strata = np.zeros(n, dtype=np.int64) if strata is None else strata
        covariates = np.empty((n, 0)) if covariates is None else covariates
        subjects = np.arange(n) if subjects is None else np.unique(subjects, return_inverse=True)[1]
        return cls(x, outcome, strata, shifts, covariates, subjects, levels, seed)

    @property
    def n_subjects(self) -> int:
        return int(self.subjects.max()) + 1

    @cached_property
    def whole(self) -> Part:
        return self._part(np.ones(len(self.x), dtype=bool))

    @cached_property
    def folds(self) -> list[Part]:
        """Each leaves out a fifth of the subjects, spread evenly over classes and strata."""
        first = np.unique(self.subjects, return_index=True)[1]
        draws = np.random.default_rng(self.seed).random(len(first))
        order = np.lexsort((draws, self.strata[first], self.outcome.strata()[first]))
        fold = (np.argsort(order) % _FOLDS)[self.subjects]
        return [self._part(fold != number) for number in np.unique(fold)]

    def scores(self, features: np.ndarray | slice, coefficients: np.ndarray) -> np.ndarray:
        """Score the rows as new samples are scored: not centred within their strata."""
        between = self.shifts.members @ (self.shifts.features[:, features] @ coefficients)
        return self.x[:, features] @ coefficients + between

    def out_of_fold(self, by_fold: np.ndarray | list[np.ndarray]) -> np.ndarray:
        """Give each row its value from the fold that left it out."""
        gathered = np.empty_like(by_fold[0])
        for part, values in zip(self.folds, by_fold, strict=True):
            gathered[~part.is_used] = values[~part.is_used]
        return gathered

    @cached_property
    def _responses(self) -> np.ndarray:
        responses = self.outcome.responses()
        if (events := self.outcome.events) is not None:
            # Prentice-Wilcoxon scores, which weigh each pair of samples as the concordance does.
            for stratum in np.unique(self.strata):
                rows = np.flatnonzero(self.strata == stratum)
                hazard = events[rows] - self.outcome.take(rows).responses()[:, 0]
                responses[rows, 0] = (1 + events[rows]) * np.exp(-hazard) - 1
        responses -= responses.mean(axis=0)
        return responses / (responses.std() or 1)

    def _part(self, is_used: np.ndarray) -> Part:
        indicators = self.strata[:, None] == np.unique(self.strata)[1:]
        basis = covariate_basis(np.column_stack([indicators, self.covariates]), is_used)
        responses = residualise(self._responses * is_used[:, None], basis).astype(np.float32)
        basis = basis.astype(np.float32)
        weights = is_used.astype(np.float32)
        totals = np.concatenate([weights @ self.x[:, at] ** 2 for at in column_blocks(self.x)])
        on_basis, on_responses = np.split(np.hstack([basis, responses]).T @ self.x, [len(basis.T)])
        spreads = totals - np.sum(on_basis**2, axis=0)
        spreads[spreads < 1e-4 * totals] = 0
        lengths = np.sum(responses**2, axis=0)
        explained = (spreads > 0) * on_responses**2 / np.where(lengths > 0, lengths, 1)[:, None]
        left = self._steadied(np.maximum(spreads - explained, 0), is_used.sum() - len(basis.T) - 1)
        strengths = explained / np.maximum(explained + left, 1e-12)
        strengths /= np.maximum(strengths.max(axis=1, keepdims=True), 1e-12)
        return Part(is_used, basis, responses, spreads, strengths.T.astype(np.float32))

    def _steadied(self, squares: np.ndarray, freedom: int) -> np.ndarray:
        """Among few samples, many features have a tiny variance by chance, and would look best."""
        if self.levels is None or not 0 < freedom <= _MOST_FREEDOM_TO_BORROW:
            return squares
        means, deviations = self.levels
        trend, freedoms = trend_basis(means), np.full(len(means), float(freedom))
        unit = deviations**2 / freedom
        return np.array(
            [moderated(Variances(own * unit, freedoms), trend).value / unit for own in squares]
        )


def within_strata(
    x: np.ndarray, strata: np.ndarray | None, train_x: np.ndarray, train_strata: np.ndarray | None
) -> np.ndarray:
    """Subtract each stratum's training means, so that no value tells a row's stratum."""
    if strata is None or train_strata is None:
        return x
    centred = x.copy()
    for stratum in np.unique(train_strata):
        centred[strata == stratum] -= train_x[train_strata == stratum].mean(axis=0)
    return centred
