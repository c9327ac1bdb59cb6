"""Ridge regression for every outcome type: logistic, multinomial, least squares and Cox.

Of several cohorts, each has its own intercept, baseline hazard or unit, and they share the slopes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax, softmax

from omicsieve.core.outcome import Outcome, OutcomeType
from omicsieve.stats.newton import minimise

Deviance = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From linear predictors to the negative log-likelihood and its gradient."""

_PENALTIES_PER_FEATURE = np.geomspace(1e-3, 1e3, 25)
# Keeps the coefficients finite when a marker separates the classes.
SMALLEST_PENALTY = 0.05
# Keeps an intercept finite when a cohort lacks a class.
_INTERCEPT_PENALTY = 1e-3
_NEWTON_STEPS = 50


@dataclass(frozen=True, eq=False)
class LinearModel:
    outcome: OutcomeType
    coefficients: np.ndarray
    """Features by outputs: one output per class if multiclass, and otherwise one."""
    intercepts: np.ndarray
    penalty: float
    """The fit minimises the negative log-likelihood plus penalty × ‖coefficients‖² / 2."""

    def outputs(self, x: np.ndarray) -> np.ndarray:
        return x @ self.coefficients + self.intercepts

    def predict(self, x: np.ndarray) -> np.ndarray:
        return to_predictions(self.outcome, self.outputs(x))


def to_predictions(outcome: OutcomeType, outputs: np.ndarray) -> np.ndarray:
    """Turn rows of linear predictors into the form that `score_predictions` takes."""
    if outcome == "multiclass":
        return softmax(outputs, axis=1)
    return expit(outputs[:, 0]) if outcome == "binary" else outputs[:, 0]


def null_outputs(outcome: Outcome) -> np.ndarray:
    """Return the linear predictors of the model without features."""
    if outcome.type == "survival":
        return np.zeros(1)
    means = outcome.responses().mean(axis=0)
    if outcome.type == "continuous":
        return means
    shares = np.clip(means, 1e-6, 1 - 1e-6)
    return np.log(shares / (1 - shares) if outcome.type == "binary" else shares)


def centred_in_cohorts(columns: np.ndarray, outcome: Outcome) -> np.ndarray:
    if outcome.cohorts is None:
        return columns - columns.mean(axis=0)
    centred = np.array(columns, dtype=np.float64)
    for rows in outcome.cohort_rows():
        centred[rows] -= centred[rows].mean(axis=0)
    return centred


def in_one_unit(outcome: Outcome) -> Outcome:
    """Give each cohort's continuous outcome the mean and the spread of the average cohort."""
    if outcome.cohorts is None or outcome.type != "continuous":
        return outcome
    values = centred_in_cohorts(outcome.values, outcome)
    spread = values.std()
    for rows in outcome.cohort_rows():
        values[rows] *= spread / (values[rows].std() or 1.0)
    return replace(outcome, values=values + outcome.values.mean())


def class_intercepts(outputs: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Return what to add to the log odds, so that they predict these rows' shares of classes."""
    counts, shifts = outcome.responses().sum(axis=0), np.zeros(outputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = to_predictions(outcome.type, outputs + shifts).reshape(outputs.shape)
        curvature = np.diag(fitted.sum(axis=0) + _INTERCEPT_PENALTY) - fitted.T @ fitted
        step = np.linalg.solve(curvature, counts - fitted.sum(axis=0) - _INTERCEPT_PENALTY * shifts)
        # A full step overshoots where the classes are nearly separated.
        shifts += step / max(1.0, longest := np.abs(step).max())
        if longest < 1e-6:
            break
    return shifts


def fit_linear(x: np.ndarray, outcome: Outcome) -> LinearModel:
    """Fit standardised features, with a penalty chosen by leave-one-out error on these rows."""
    x, outcome = np.asarray(x, dtype=np.float64), in_one_unit(outcome)
    centre, centred = x.mean(axis=0), centred_in_cohorts(x, outcome)
    left, singular = _principal_components(centred)
    intercepts = null_outputs(outcome)
    if len(singular) == 0:
        return LinearModel(outcome.type, np.zeros((x.shape[1], len(intercepts))), intercepts, 0.0)
    responses = centred_in_cohorts(outcome.responses(), outcome)
    penalty, variance = _leave_one_out(left, singular, responses)
    if outcome.type == "continuous":
        weights = (singular / (singular**2 + penalty))[:, None] * (left.T @ responses)
    else:
        # Log odds and log hazards are about the least-squares slopes over the residual variance
        # (exactly so in discriminant analysis), which carries the penalty to their scale.
        penalty = max(penalty * variance, SMALLEST_PENALTY)
        weights, intercepts = _maximise_likelihood(left, singular, outcome, penalty, variance)
    coefficients = centred.T @ (left @ (weights / singular[:, None]))
    intercepts = common_intercepts(x @ coefficients, intercepts - centre @ coefficients, outcome)
    return LinearModel(outcome.type, coefficients, intercepts, penalty)


def _principal_components(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return left singular vectors and values, from the smaller Gram matrix."""
    wide = centred.shape[1] > centred.shape[0]
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = squares > 1e-10 * squares.max(initial=1.0)
    singular, vectors = np.sqrt(squares[kept]), vectors[:, kept]
    return (vectors if wide else centred @ (vectors / singular)), singular


def _leave_one_out(
    left: np.ndarray, singular: np.ndarray, responses: np.ndarray
) -> tuple[float, float]:
    """Return the best least-squares penalty, and its error per free response, in closed form."""
    n, n_responses = responses.shape
    penalties = _PENALTIES_PER_FEATURE * np.sum(singular**2) / n
    shrinkage = singular[:, None] ** 2 / (singular[:, None] ** 2 + penalties)
    slack = 1 - 1 / n - left**2 @ shrinkage
    errors = np.zeros(len(penalties))
    for response in responses.T:
        fitted = left @ (shrinkage * (response @ left)[:, None])
        errors += np.mean(((response[:, None] - fitted) / slack) ** 2, axis=0)
    return float(penalties[errors.argmin()]), float(errors.min() / max(1, n_responses - 1))


def _maximise_likelihood(
    left: np.ndarray, singular: np.ndarray, outcome: Outcome, penalty: float, variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return weights and intercepts. The curvature is nearly diagonal in the components."""
    deviance, offset = deviance_of(outcome), null_outputs(outcome)
    design = np.column_stack([np.ones(len(left)), left * singular])
    ridge = np.append(0, np.full(len(singular), penalty))[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(ridge), -1)
        loss, pulls = deviance(design @ weights + offset)
        pushes = ridge * weights
        return loss + np.vdot(pushes, weights) / 2, (design.T @ pulls + pushes).ravel()

    curvatures = variance * np.append(len(left), singular**2) + penalty
    reach = np.repeat(1 / curvatures, len(offset))
    flat = minimise(objective, np.zeros(len(reach)), reach, tolerance=1e-7)[0]
    weights = flat.reshape(len(ridge), -1)
    return weights[1:], weights[0] + offset


def common_intercepts(outputs: np.ndarray, fitted: np.ndarray, outcome: Outcome) -> np.ndarray:
    """A fit within cohorts leaves the intercepts open. A new cohort gets those of all together."""
    if outcome.cohorts is None or not outcome.has_classes:
        return fitted
    return fitted + class_intercepts(outputs + fitted, outcome)


def deviance_of(outcome: Outcome) -> Deviance:
    """Of several cohorts, each is judged alone, with the intercepts that suit it best."""
    if outcome.cohorts is None:
        return _deviance_of_one(outcome)
    cohorts = [(rows, outcome.take(rows)) for rows in outcome.cohort_rows()]
    deviances = [_deviance_of_one(own) for _, own in cohorts]

    def within_cohorts(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        total, pulls = 0.0, np.empty(outputs.shape)
        for (rows, own), deviance in zip(cohorts, deviances, strict=True):
            shifts = class_intercepts(outputs[rows], own) if own.has_classes else np.zeros(1)
            loss, pulls[rows] = deviance(outputs[rows] + shifts)
            total += loss + _INTERCEPT_PENALTY * float(shifts @ shifts) / 2
        return total, pulls

    return within_cohorts


def _deviance_of_one(outcome: Outcome) -> Deviance:
    if outcome.events is not None:
        return _cox_deviance(outcome.values, outcome.events)
    responses = outcome.responses()

    def logistic(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        return (np.logaddexp(0, outputs) - responses * outputs).sum(), expit(outputs) - responses

    def multinomial(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        log_shares = log_softmax(outputs, axis=1)
        return -np.sum(responses * log_shares), np.exp(log_shares) - responses

    return logistic if outcome.type == "binary" else multinomial


def _cox_deviance(times: np.ndarray, events: np.ndarray) -> Deviance:
    """Breslow's partial likelihood, summed in logs so that no risk overflows."""
    order = np.argsort(times, kind="stable")
    first_tied = np.searchsorted(times[order], times, side="left")
    last_tied = np.searchsorted(times[order], times, side="right") - 1

    def partial_likelihood(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        risks = outputs[:, 0]
        at_risk = np.logaddexp.accumulate(risks[order][::-1])[::-1][first_tied]
        hazard = np.logaddexp.accumulate(np.where(events, -at_risk, -np.inf)[order])[last_tied]
        return (at_risk - risks)[events].sum(), (np.exp(risks + hazard) - events)[:, None]

    return partial_likelihood
