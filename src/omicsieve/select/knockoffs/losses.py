"""The squared, logistic and Cox losses that the lasso and boosting minimise."""

from typing import NamedTuple

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.core.outcome import Outcome

SQUARED, LOGISTIC, COX = range(3)


class Target(NamedTuple):
    loss: int
    values: np.ndarray
    """Numbers, 0/1 classes, or 0/1 events."""
    times: np.ndarray
    """The rank of each survival time among the distinct times. Empty for the other losses."""


def numeric_target(values: np.ndarray, loss: int = SQUARED) -> Target:
    return Target(loss, values.astype(np.float64), np.empty(0, dtype=np.int64))


def targets(outcome: Outcome) -> list[Target]:
    """Return one target, or one for each class against the rest."""
    if outcome.events is not None:
        times = np.unique(outcome.values, return_inverse=True)[1]
        return [Target(COX, outcome.events.astype(np.float64), times)]
    if outcome.has_classes:
        present = np.unique(outcome.values)
        classes = present[1:] if len(present) == 2 else present
        return [numeric_target(outcome.values == code, LOGISTIC) for code in classes]
    centred = outcome.values - outcome.values.mean()
    return [numeric_target(centred / (centred.std() or 1))]


def fold_masks(strata: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Return folds by rows, with 1 on the rows that each fold trains on."""
    n = len(strata)
    held_out = np.empty(n, dtype=np.int64)
    held_out[np.lexsort((rng.random(n), strata))] = np.arange(n) % folds
    return (held_out != np.arange(min(folds, n))[:, None]).astype(np.float64)


# Inlined, or its rounding could depend on the state of numba's cache (see bayes/chain.py).
@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def evaluate(
    target: Target,
    predictor: np.ndarray,
    mask: np.ndarray,
    pulls: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Return the loss on the rows in `mask`. Fill in its negative gradient and its curvature."""
    total, y = 0.0, target.values
    if target.loss == SQUARED:
        for i in range(len(y)):
            pulls[i], weights[i] = mask[i] * (y[i] - predictor[i]), mask[i]
            total += mask[i] * (y[i] - predictor[i]) ** 2 / 2
    elif target.loss == LOGISTIC:
        product = 1.0
        for i in range(len(y)):
            odds = np.exp(-abs(predictor[i]))
            larger = 1 / (1 + odds)
            pulls[i] = mask[i] * (y[i] - (larger if predictor[i] > 0 else odds * larger))
            weights[i] = mask[i] * max(odds * larger * larger, 1e-5)
            total += mask[i] * (max(predictor[i], 0) - y[i] * predictor[i])
            # One logarithm serves hundreds of rows.
            product *= 1 + mask[i] * odds
            if product > 1e100:
                total, product = total + np.log(product), 1.0
        total += np.log(product)
    else:
        # Breslow's partial likelihood.
        at_risk, hazard, top = np.zeros(len(y) + 1), np.zeros(len(y) + 1), -1e30
        for i in range(len(y)):
            top = max(top, predictor[i])
        risks = np.zeros(len(y))
        for i in range(len(y)):
            risks[i] = mask[i] * np.exp(max(predictor[i] - top, -200.0))
            at_risk[target.times[i]] += risks[i]
            hazard[target.times[i]] += mask[i] * y[i]
        for time in range(len(y) - 1, -1, -1):
            at_risk[time] += at_risk[time + 1]
        for time in range(len(y)):
            hazard[time] = hazard[time - 1] + hazard[time] / max(at_risk[time], 1e-100)
        for i in range(len(y)):
            expected = risks[i] * hazard[target.times[i]]
            pulls[i], weights[i] = mask[i] * y[i] - expected, max(expected, 1e-5 * mask[i])
            if mask[i] * y[i] > 0:
                total += np.log(at_risk[target.times[i]] / risks[i])
    return total


@njit(cache=True, forceinline=True)
def held_out_loss(target: Target, predictor: np.ndarray, mask: np.ndarray) -> float:
    """The loss on all rows minus that on `mask`, which also serves the Cox model's risk sets."""
    pulls, weights = np.empty(len(mask), np.float32), np.empty(len(mask), np.float32)
    whole = evaluate(target, predictor, np.ones(len(mask)), pulls, weights)
    return whole - evaluate(target, predictor, mask, pulls, weights)
