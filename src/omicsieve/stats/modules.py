"""Modules of features that rise and fall together: rotated factors, learned without the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import residualise, unit_columns
from omicsieve.stats.components import chance_correlation, principal_components, varimax
from omicsieve.stats.design import Design
from omicsieve.stats.effects import linear_effects

_MOST_FACTORS = 30
_PER_FACTOR = 8
_BELONGING = 0.5
_SMALLEST_MODULE = 3


@dataclass(frozen=True, eq=False)
class Modules:
    """They are ordered from the largest. A feature belongs to at most one."""

    members: list[np.ndarray]
    """Columns, from the one that follows the module best. The module rises with that lead."""
    loadings: list[np.ndarray]
    """Each member's correlation with its module."""

    @classmethod
    def learn(
        cls, x: np.ndarray, n_independent: int, layers: Sequence[slice] = (slice(None),)
    ) -> Self:
        """Find factors of standardised columns, and let their members define the modules.

        A score from its members alone is found again in other samples more often than the factor.
        Each layer has factors of its own, or a large one would take them all. Members may come
        from any layer, and alike modules are joined.
        """
        # The tests of modules given each other need most of the samples left over.
        most = min(n_independent // max(_PER_FACTOR, _PER_FACTOR // 2 * len(layers)), _MOST_FACTORS)
        factors = np.hstack([_factors(x[:, own], most) for own in layers])
        return cls._around(x, _merged(cls._around(x, factors), x))

    @classmethod
    def _around(cls, x: np.ndarray, scores: np.ndarray) -> Self:
        """Give each feature to the score that it follows best, if it does so well enough."""
        if not scores.size:
            return cls([], [])
        correlations = _correlations(x, scores)
        closest = np.abs(correlations).argmax(axis=1)
        own = correlations[np.arange(x.shape[1]), closest]
        order = np.argsort(-np.abs(own).round(5), kind="stable")
        order = order[np.abs(own[order]) > max(_BELONGING, chance_correlation(*x.shape))]
        members = [order[closest[order] == score] for score in range(scores.shape[1])]
        members = [one for one in members if len(one) >= _SMALLEST_MODULE]
        members.sort(key=lambda one: (-len(one), one[0]))
        return cls(members, [own[one] * np.sign(own[one[0]]) for one in members])

    def scores(self, x: np.ndarray) -> np.ndarray:
        """Return each module's sum of members, weighted by their loadings."""
        sums = [x[:, one] @ own for one, own in zip(self.members, self.loadings, strict=True)]
        return np.reshape(sums, (len(sums), len(x))).T.astype(np.float64)


def _factors(x: np.ndarray, most: int) -> np.ndarray:
    components = principal_components(x, max(min(most, x.shape[1] // _PER_FACTOR), 1))[0]
    if not components.size or x.shape[1] < _SMALLEST_MODULE:
        return np.empty((len(x), 0))
    return components @ varimax(_correlations(x, components))


def _correlations(x: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return x.T @ (unit_columns(scores) / np.sqrt(len(x))).astype(x.dtype)


def _merged(modules: Modules, x: np.ndarray) -> np.ndarray:
    """Join scores that are as alike as a member and its module: no test could tell them apart."""
    scores = modules.scores(x)
    while scores.shape[1] > 1:
        directions = unit_columns(scores)
        alike = np.triu(directions.T @ directions, 1)
        kept, joined = np.unravel_index(np.abs(alike).argmax(), alike.shape)
        if abs(alike[kept, joined]) < _BELONGING:
            break
        scores[:, kept] += np.sign(alike[kept, joined]) * scores[:, joined]
        scores = np.delete(scores, joined, axis=1)
    return scores


def given_each_other(
    scores: np.ndarray, outcome: Outcome, covariates: np.ndarray, subjects: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Test each score with the others as covariates. Effects are tested responses by scores."""
    fits = [
        linear_effects(
            scores[:, [one]],
            Design.of(outcome, np.hstack([covariates, np.delete(scores, one, axis=1)]), subjects),
            pool=False,
            borrow=False,
        )
        for one in range(scores.shape[1])
    ]
    p_values = np.nan_to_num([fit.p_value[0] for fit in fits], nan=1.0)
    return p_values, np.hstack([fit.effect for fit in fits])


def explained_shares(scores: np.ndarray, design: Design) -> np.ndarray:
    """Divide what the scores explain together by coefficient times correlation (Pratt, 1987).

    Within subjects the outcome is a constant, so the same sum divides their mean difference.
    """
    rows = unit_columns(residualise(design.rows(scores), design.nuisance))
    coefficients = np.linalg.lstsq(rows, design.tested, rcond=None)[0]
    parts = np.maximum(np.sum(coefficients * (rows.T @ design.tested), axis=1), 0)
    return parts / (parts.sum() or 1)
