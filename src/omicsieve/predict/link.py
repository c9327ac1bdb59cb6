"""From raw scores to log odds, log hazards or the outcome's unit, learned on out-of-fold scores."""

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from omicsieve.core.outcome import Outcome
from omicsieve.stats.linear import SMALLEST_PENALTY, common_intercepts, deviance_of, null_outputs

# For each standard deviation of the score. A model without signal is nearly flat, but it still
# ranks the samples, and chance cannot turn it upside down.
_SMALLEST_SLOPE = 0.02
# On each class's departures from the slope that all share.
_CLASS_PENALTY = 4.0
# What chance alone gives out-of-fold scores, in which each pair of samples counts twice.
_CHANCE_CHI_SQUARE = 2.0


def fit_link(
    scores: np.ndarray, outcome: Outcome, n_subjects: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix and intercepts by which `scores @ matrix + intercepts` is calibrated."""
    centre = scores.mean(axis=0, dtype=np.float64)
    deviation = float(np.std(scores - centre)) or 1.0
    fit = _least_squares if outcome.type == "continuous" else _maximum_likelihood
    matrix, shifts = fit((scores - centre) / deviation, outcome, n_subjects)
    intercepts = null_outputs(outcome) + shifts - centre @ matrix / deviation
    return matrix / deviation, common_intercepts(scores @ matrix / deviation, intercepts, outcome)


def _shrunk(slope: float, chi_square: float) -> float:
    """Keep the part of the slope that is not luck (van Houwelingen and le Cessie, 1990)."""
    share = 1 - _CHANCE_CHI_SQUARE / max(chi_square, _CHANCE_CHI_SQUARE)
    return max(slope * share, _SMALLEST_SLOPE)


def _least_squares(
    z: np.ndarray, outcome: Outcome, n_subjects: int
) -> tuple[np.ndarray, np.ndarray]:
    deviation = outcome.values.std() or 1.0
    correlation = np.mean(z[:, 0] * (outcome.values - outcome.values.mean())) / deviation
    chi_square = n_subjects * correlation**2 / max(1 - correlation**2, 1e-12)
    return np.array([[deviation * _shrunk(correlation, chi_square)]]), np.zeros(1)


def _maximum_likelihood(
    z: np.ndarray, outcome: Outcome, n_subjects: int
) -> tuple[np.ndarray, np.ndarray]:
    """Among several classes, one may draw on the others' scores.

    Least squares alone would never call a class that lies between two others.
    """
    k, deviance, start = z.shape[1], deviance_of(outcome), null_outputs(outcome)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slope, shifts, departures = flat[0], flat[1 : 1 + k], flat[1 + k :].reshape(k, k)
        loss, pulls = deviance(slope * z + z @ departures + start + shifts)
        loss += (SMALLEST_PENALTY * slope**2 + _CLASS_PENALTY * np.sum(departures**2)) / 2
        by_slope = np.sum(z * pulls) + SMALLEST_PENALTY * slope
        by_departure = z.T @ pulls + _CLASS_PENALTY * departures
        return loss, np.concatenate([[by_slope], pulls.sum(axis=0), by_departure.ravel()])

    def solve(guess: np.ndarray, lowest: float, highest: float) -> OptimizeResult:
        departure = (None, None) if k > 1 else (0, 0)
        bounds = [(lowest, highest), *[(None, None)] * k, *[departure] * k**2]
        return minimize(objective, guess, jac=True, method="L-BFGS-B", bounds=bounds)

    nothing = np.zeros(1 + k + k**2)
    best = solve(nothing, 0, np.inf)
    slope = _shrunk(best.x[0], 2 * (objective(nothing)[0] - best.fun) * n_subjects / len(z))
    flat = solve(best.x, slope, slope).x
    return slope * np.eye(k) + flat[1 + k :].reshape(k, k), flat[1 : 1 + k]
