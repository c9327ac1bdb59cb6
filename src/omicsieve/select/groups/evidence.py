"""Bayes factors for the places of a few groups, in a linear model.

Inclusion probabilities stop at 1, so they cannot put an overwhelming module ahead of a column that
merely fits the last few samples. A list of one group needs that order, and Bayes factors give it.
"""

import numpy as np
from scipy.special import logsumexp

from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.bayes.response import linear_responses
from omicsieve.stats.adjust import residuals, squared_lengths, unit_columns

_EFFECT_VARIANCES = np.array([0.03, 0.3])
_SWEEPS = 3


def place_evidence(
    lineups: list[np.ndarray],
    priors: list[np.ndarray],
    background: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
) -> np.ndarray:
    """Return log posterior odds, places by groups, that the place is the real one.

    A lineup is places by rows by the group's columns, and its prior weighs those columns. A group
    acts through one column, or not at all. Each is weighed given the best columns of the others,
    and a ridge regression on `background`, which must not tell the places apart.
    """
    responses = linear_responses(outcome)
    ridge = Background.of(background, covariates)
    shrunk = ridge.axes * (1 - np.sqrt(ridge.precisions(responses)))

    def whitened(columns: np.ndarray) -> np.ndarray:
        return columns - shrunk @ (ridge.axes.T @ columns)

    responses = whitened(responses)
    freedom = len(responses) - covariates.shape[1] - 1
    candidates = [whitened(np.hstack(list(lineup))) for lineup in lineups]
    best: dict[int, np.ndarray] = {}

    def weigh(group: int) -> tuple[np.ndarray, np.ndarray]:
        others = [column for other, column in best.items() if other != group]
        basis = np.linalg.qr(np.column_stack([responses[:, :0], *others]))[0]
        factors = _log_bayes_factors(candidates[group], responses, basis, freedom - len(others))
        odds = factors.reshape(-1, len(priors[group])) + np.log(priors[group] / len(lineups))
        return np.logaddexp(0, logsumexp(odds, axis=1)), candidates[group][:, odds.argmax()]

    evidence = np.column_stack([weigh(group)[0] for group in range(len(lineups))])
    for _ in range(_SWEEPS):
        for group in np.argsort(-evidence.max(axis=0), kind="stable"):
            evidence[:, group], column = weigh(group)
            best.pop(group, None)
            if (
                logsumexp(evidence[:, group]) > np.log(2 * len(evidence))
                and 4 * len(best) < freedom
            ):
                best[group] = column
    return evidence


def _log_bayes_factors(
    columns: np.ndarray, responses: np.ndarray, basis: np.ndarray, freedom: int
) -> np.ndarray:
    """For adding each column, with a normal effect and an unknown noise variance."""
    left = unit_columns(residuals(responses, basis))
    lengths = (squared_lengths(columns) - squared_lengths(basis.T @ columns)).clip(min=0)
    information = 1 + _EFFECT_VARIANCES[:, None, None] * lengths
    explained = _EFFECT_VARIANCES[:, None, None] * (left.T @ columns) ** 2 / information
    factors = -(np.log(information) + freedom * np.log1p(-explained.clip(max=1 - 1e-6))) / 2
    return logsumexp(factors, axis=(0, 1)) - np.log(factors[..., 0].size)
