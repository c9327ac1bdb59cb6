"""Bayes factors for the places of a few groups, in a linear model.

Inclusion probabilities stop at 1, so they cannot put an overwhelming module ahead of a column that
merely fits the last few samples. A list of one group needs that order, and Bayes factors give it.
"""

from collections.abc import Iterable

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.bayes.response import linear_responses
from omicsieve.stats.adjust import residuals, squared_lengths, unit_columns

_EFFECT_VARIANCES = np.array([0.03, 0.3])
_SWEEPS = 3


def place_evidence(
    lineups: Iterable[np.ndarray],
    priors: list[np.ndarray],
    background: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
) -> np.ndarray:
    """Return log posterior odds, places by groups, that the place is the real one.

    A lineup is the group's columns by places by rows, and its prior weighs those columns. A group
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
    candidates = [whitened(lineup.reshape(-1, len(responses)).T) for lineup in lineups]
    best: dict[int, np.ndarray] = {}

    def weigh(group: int) -> tuple[np.ndarray, np.ndarray]:
        others = [column for other, column in best.items() if other != group]
        basis = np.linalg.qr(np.column_stack([responses[:, :0], *others]))[0]
        factors = _log_bayes_factors(candidates[group], responses, basis, freedom - len(others))
        odds = (
            factors.reshape(len(priors[group]), -1) + np.log(priors[group] / len(priors))[:, None]
        )
        return np.logaddexp(0, log_sum_exp(odds, axis=0)), candidates[group][:, odds.argmax()]

    evidence = np.column_stack([weigh(group)[0] for group in range(len(priors))])
    for _ in range(_SWEEPS):
        for group in np.argsort(-evidence.max(axis=0), kind="stable"):
            evidence[:, group], column = weigh(group)
            best.pop(group, None)
            if (
                log_sum_exp(evidence[:, group], axis=0) > np.log(2 * len(evidence))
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
    return log_sum_exp(factors, axis=(0, 1)) - np.log(factors[..., 0].size)


def log_sum_exp(logs: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """SciPy's spends most of its time on checks, for arrays as small as these."""
    top = logs.max(axis=axis, keepdims=True)
    return np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)
