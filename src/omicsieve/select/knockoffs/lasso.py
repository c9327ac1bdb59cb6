"""Lasso paths and cross-validation, and the knockoff statistics that come from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.lasso_solver import solve, solve_folds, steepest_slopes
from omicsieve.select.knockoffs.losses import Target, evaluate, fold_masks, targets
from omicsieve.select.knockoffs.scoring import column_scorer

SHARES = np.geomspace(1, 0.01, 34)
"""The penalties that cross-validation tries, as shares of the largest."""
FOLDS = 10
_ENTRY_SHARES = np.geomspace(1, 0.01, 300)
_PATIENCE = 0.6
"""The search ends at this share of the best penalty so far."""
_POOL_SHARE = 0.85
"""A column joins the pool once its slope, in any fold, passes this share of the next penalty."""


@dataclass(frozen=True, eq=False)
class Lasso:
    """Mean loss + penalty × (mixing Σ|β| + (1 − mixing) Σβ²/2), as glmnet scales it."""

    design: np.ndarray
    """Columns by rows, float32 and C-contiguous."""
    n_free: int
    """The first columns, which have no penalty."""
    target: Target
    mixing: float = 1.0

    @classmethod
    def each(
        cls, x: np.ndarray, outcome: Outcome, covariates: np.ndarray, mixing: float = 1.0
    ) -> list[Self]:
        """Return the outcome's regressions on x, which is rows by columns."""
        free = np.column_stack([np.ones(len(x)), covariates])
        design = np.ascontiguousarray(np.vstack([free.T, x.T], dtype=np.float32))
        return [cls(design, free.shape[1], target, mixing) for target in targets(outcome)]

    @property
    def everyone(self) -> np.ndarray:
        return np.ones(self.design.shape[1])

    def null_fit(self, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients and the linear predictor with the free columns alone."""
        coefficients, free = np.zeros(len(self.design), np.float32), self.n_free
        predictor = solve(
            self.design[:free], free, self.target, mask, 0.0, 0.0, coefficients[:free]
        )
        return coefficients, predictor

    def largest_penalty(self, mask: np.ndarray) -> float:
        """Return the smallest penalty that keeps every penalised column out."""
        pulls, weights = np.empty((2, len(mask)), np.float32)
        evaluate(self.target, self.null_fit(mask)[1], mask, pulls, weights)
        steepest = np.abs(self.design[self.n_free :] @ pulls).max(initial=0)
        return max(float(steepest) / (mask.sum() * self.mixing), 1e-5)

    def path(
        self, mask: np.ndarray, penalties: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the penalised coefficients and the linear predictor, fitted on `mask`'s rows."""
        current = previous = self.null_fit(mask)[0]
        for penalty in (penalties * mask.sum()).tolist():
            start = _continued(previous, current)
            l1, l2 = penalty * self.mixing, penalty * (1 - self.mixing)
            predictor = solve(self.design, self.n_free, self.target, mask, l1, l2, start)
            previous, current = current, start
            yield current[self.n_free :], predictor

    def fit(self, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """Fit all rows at one penalty, halving it on the way down."""
        largest = self.largest_penalty(self.everyone)
        steps = int(np.log2(max(largest / penalty, 1))) + 2
        *_, last = self.path(self.everyone, np.geomspace(largest, penalty, steps)[1:])
        return last

    def best_penalty(self, masks: np.ndarray, shares: np.ndarray = SHARES) -> float:
        """Walk down the penalties in all folds together, until the held-out loss stops falling."""
        penalties = shares * self.largest_penalty(self.everyone)
        losses: list[float] = []
        for loss in self.held_out_losses(masks, penalties):
            losses.append(loss)
            if penalties[len(losses) - 1] < _PATIENCE * penalties[np.argmin(losses)]:
                break
        return float(penalties[np.argmin(losses)])

    def held_out_losses(self, masks: np.ndarray, penalties: np.ndarray) -> Iterator[float]:
        """Yield the loss at each penalty, summed over the folds.

        The folds are fitted on a pool of the columns, and one product checks the rest in all.
        """
        current = np.array([self.null_fit(mask)[0] for mask in masks])
        previous, pulls = current.copy(), np.empty(masks.shape, np.float32)
        steepness = np.zeros(len(self.design))
        for penalty in penalties:
            previous, current = current, _continued(previous, current)
            l1, l2 = penalty * self.mixing, penalty * (1 - self.mixing)
            is_pooled = np.arange(len(self.design)) < self.n_free
            while True:
                is_pooled |= (steepness > _POOL_SHARE * l1) | current.any(axis=0)
                pool = np.flatnonzero(is_pooled)
                design, part = self.design[pool], current.take(pool, axis=1)
                loss = solve_folds(design, self.n_free, self.target, masks, l1, l2, part, pulls)
                current[:, pool] = part
                steepness = steepest_slopes(self.design, pulls)
                if not np.any(steepness[~is_pooled] > l1):
                    break
            yield loss

    def entry_penalties(self, mask: np.ndarray, shares: np.ndarray, most: int) -> np.ndarray:
        """Return the largest penalty that lets each column in, or 0. Stop once `most` are in.

        Of the columns that enter at one step, a larger coefficient counts as the earlier.
        """
        penalties = shares * self.largest_penalty(mask)
        entries = np.zeros(len(self.design) - self.n_free)
        fits = self.path(mask, penalties[1:])
        for above, penalty, (fit, _) in zip(penalties, penalties[1:], fits, strict=False):
            new = np.flatnonzero((fit != 0) & (entries == 0))
            sizes = np.abs(fit[new], dtype=np.float64)
            entries[new] = penalty + (above - penalty) * sizes / (1 + sizes)
            if np.count_nonzero(entries) >= most:
                break
        return entries


def _continued(previous: np.ndarray, current: np.ndarray) -> np.ndarray:
    """Continuing the last move along a path saves a Newton step."""
    start = 2 * current - previous
    start *= start * current > 0
    return start


def cross_validated_sizes(
    lassos: list[Lasso], outcome: Outcome, rng: np.random.Generator
) -> np.ndarray:
    """Return absolute coefficients at the penalty of least deviance, summed over the classes."""
    masks = fold_masks(outcome.strata(), FOLDS, rng)
    return np.sum([np.abs(lasso.fit(lasso.best_penalty(masks))[0]) for lasso in lassos], axis=0)


def side_by_side(columns: np.ndarray) -> np.ndarray:
    """Turn a lineup's columns into rows by columns, with each feature's places adjacent."""
    return columns.transpose(2, 0, 1).reshape(-1, columns.shape[1]).T


def by_place(scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Turn one score per column of `side_by_side` into places by features."""
    return scores.reshape(-1, len(columns)).T


def lasso_scores(
    columns: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
    rng: np.random.Generator,
    mixing: float = 1.0,
) -> np.ndarray:
    """The coefficient difference (Candès et al., 2018)."""
    lassos = Lasso.each(side_by_side(columns), outcome, covariates, mixing)
    return by_place(cross_validated_sizes(lassos, outcome, rng), columns)


def elastic_net_scores(
    columns: np.ndarray, outcome: Outcome, covariates: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    return lasso_scores(columns, outcome, covariates, rng, mixing=0.5)


def signed_max_scores(
    columns: np.ndarray, outcome: Outcome, covariates: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The lasso signed max (Barber and Candès, 2015): only a feature's first place in scores."""
    lassos = Lasso.each(side_by_side(columns), outcome, covariates)
    each = [lasso.entry_penalties(lasso.everyone, _ENTRY_SHARES, len(outcome)) for lasso in lassos]
    entries = by_place(np.max(each, axis=0), columns)
    return entries * (entries == entries.max(axis=0))


lasso_scorer = column_scorer(lasso_scores)
elastic_net_scorer = column_scorer(elastic_net_scores)
signed_max_scorer = column_scorer(signed_max_scores)
