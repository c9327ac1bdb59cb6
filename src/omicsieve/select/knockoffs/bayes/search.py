"""One chain over many columns. It walks within a small pool of them, which it keeps redrawing."""

from dataclasses import dataclass
from math import lgamma, log

import numpy as np

from omicsieve.select.knockoffs.bayes.chain import (
    NONE,
    Columns,
    Fit,
    Model,
    fit_model,
    renumbered,
    survey,
    walk,
    within,
)
from omicsieve.select.knockoffs.bayes.products import products
from omicsieve.select.knockoffs.bayes.response import Response

_POOL = 128
_STAND_INS = 12
_STEPS_PER_ROUND = 80
_MOST_TERMS = 25
"""Steps grow dear with the terms. The linear model serves outcomes with more."""


@dataclass(frozen=True, eq=False)
class Leg:
    """A stretch of one chain."""

    model: Model
    """Where it ended."""
    inclusion: np.ndarray
    """The expected number of terms that hold each column."""
    height: float
    """The mean log posterior, less that of the empty model."""


def empty_model(response: Response) -> Model:
    coefficients = np.zeros(len(response.free))
    coefficients[0] = 1
    return Model(np.empty((0, 3), dtype=np.int64), coefficients, 1.0, 0.7)


def run_leg(
    columns: Columns, response: Response, model: Model, rounds: int, rng: np.random.Generator
) -> Leg:
    """Walk for some rounds, and average over all but the first third of them."""
    n_columns, most_terms = len(columns.values), term_limit(response)
    nearby = _nearby(columns, model, fit_model(columns.values, response, model))
    promise, inclusion, heights = np.zeros(n_columns), np.zeros(n_columns), []
    for round_ in range(rounds):
        promise = promise / 2 + nearby
        pool = _draw_pool(promise, model, rng)
        draws = rng.random((_STEPS_PER_ROUND, 5))
        local, model = within(pool, columns, model)
        model, fit, visits = walk(local, response, model, draws, most_terms)
        model = renumbered(model, pool)
        nearby = _nearby(columns, model, fit)
        if round_ >= rounds // 3:
            # Visits are unbiased, and the survey also ranks the columns that were never visited.
            inclusion += nearby / 2
            inclusion[pool] += visits / 2
            heights.append(fit.evidence + _log_prior(model, columns.share))
    ground = fit_model(columns.values, response, empty_model(response)).evidence
    return Leg(model, inclusion / len(heights), sum(heights) / len(heights) - ground)


def _nearby(columns: Columns, model: Model, fit: Fit) -> np.ndarray:
    """Survey all columns as main effects, and the likeliest stand-ins for each member of a pair."""
    chances = survey(columns, model, fit, False)
    if len(slots := np.flatnonzero(model.terms[:, 1] != NONE)):
        own = slots - len(model.terms)
        without = fit.residuals + fit.weights * fit.design[own] * model.coefficients[own, None]
        probes = columns.values[model.terms[slots, :2]] * without[:, None].astype(np.float32)
        slopes = np.abs(products(probes.reshape(2 * len(slots), -1), columns.values))
        best = np.argpartition(-slopes, min(_STAND_INS, len(chances) - 1))[:, :_STAND_INS]
        pool = np.union1d(best, members(model))
        chances[pool] += survey(*within(pool, columns, model), fit, True)
    return chances


def term_limit(response: Response) -> int:
    return min(max(len(response.below) // 4, 2), _MOST_TERMS)


def _draw_pool(promise: np.ndarray, model: Model, rng: np.random.Generator) -> np.ndarray:
    """Return the model's columns, and others drawn in proportion to their promise."""
    keys = promise / rng.standard_exponential(len(promise))
    held = members(model)
    keys[held] = np.inf
    size = min(len(keys), max(_POOL, 4 * len(held)))
    return np.sort(np.argpartition(-keys, size - 1)[:size])


def members(model: Model) -> np.ndarray:
    columns = model.terms[:, :2]
    return columns[columns != NONE]


def count_pairs(model: Model) -> int:
    return int(np.count_nonzero(model.terms[:, 1] != NONE))


def _log_count_prior(count: int) -> float:
    return lgamma(count + 1) - 2 * log(count + 1)


def _log_prior(model: Model, share: np.ndarray) -> float:
    n_pairs = count_pairs(model)
    counts = len(model.terms) - n_pairs, n_pairs
    of_counts = sum(map(_log_count_prior, counts))
    # A term has two signs, and a pair also has two orders.
    return of_counts + np.log(share[members(model)]).sum() - counts[0] * log(2)
