"""Every outcome type as one logistic transformation model.

With η = α·level + Xβ and F the logistic function, the log-likelihood is
Σ below·log F(η) + above·log(1 − F(η)) + (number of exact values)·log α. A case is only `below`, a
control or a censored time only `above`, and an exact value is both, as the density is F(1 − F).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.marginals import normal_scores
from omicsieve.stats.adjust import covariate_basis, standardise
from omicsieve.stats.design import tested_responses


class Response(NamedTuple):
    below: np.ndarray
    above: np.ndarray
    n_exact: float
    free: np.ndarray
    """Columns by rows: the level, the intercept and the covariates, which every model holds."""


def responses(outcome: Outcome, covariates: np.ndarray) -> list[Response]:
    """Return one response, or one for each class against the rest.

    A continuous outcome gives two rivals: its level, and its distance from the median. The second
    sees features that act on the spread, or through a curve that is not monotone.
    """
    n = len(outcome)
    adjusters = covariate_basis(covariates).T * np.sqrt(n)

    def response(below: np.ndarray, above: np.ndarray, level: np.ndarray) -> Response:
        free = np.vstack([level, adjusters], dtype=np.float32)
        below, above = below.astype(np.float32), above.astype(np.float32)
        return Response(below, above, float(below @ above), np.ascontiguousarray(free))

    if outcome.has_classes:
        present = np.unique(outcome.values)
        classes = [outcome.values == code for code in present[-1 if len(present) == 2 else 0 :]]
        return [response(cases, ~cases, np.zeros(n)) for cases in classes]
    values, events = [outcome.values], outcome.events
    if events is None:
        events = np.ones(n, dtype=bool)
        values.append(np.abs(outcome.values - np.median(outcome.values)))
    return [response(events, np.ones(n), _normal_scores(each, events)) for each in values]


def linear_responses(outcome: Outcome) -> np.ndarray:
    """Return standardised columns for a linear model to fit.

    Normal scores tame long tails, but would stretch short ones, on which effects may well add.
    """
    values = tested_responses(outcome)
    choices = [values, normal_scores(values)] if outcome.type == "continuous" else [values]
    return min(map(standardise, choices), key=lambda y: np.mean(y**4))


def _normal_scores(values: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Map values to normal quantiles through the Kaplan-Meier curve, so that only ranks count."""
    _, position, n_leaving = np.unique(values, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(n_leaving[::-1])[::-1]
    after = np.cumprod(1 - np.bincount(position, weights=events) / at_risk)
    middle = (after + np.concatenate([[1], after[:-1]])) / 2
    edge = 0.5 / len(values)
    return -ndtri(np.clip(middle, edge, 1 - edge))[position]
