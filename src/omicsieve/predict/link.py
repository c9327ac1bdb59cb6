"""From raw scores to log odds, log hazards or the outcome's unit, learned on out-of-fold scores."""

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.stats.linear import SMALLEST_PENALTY, common_intercepts, deviance_of, null_outputs
from omicsieve.stats.newton import minimise

# For each standard deviation of the score. A model without signal is nearly flat, but it still
# ranks the samples, and chance cannot turn it upside down.
_SMALLEST_SLOPE = 0.02
# On each class's departures from the slope that all share.
_CLASS_PENALTY = 4.0
# What chance alone gives out-of-fold scores, in which each pair of samples counts twice.
CHANCE_CHI_SQUARE = 2.0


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
    share = 1 - CHANCE_CHI_SQUARE / max(chi_square, CHANCE_CHI_SQUARE)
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
    ridge = np.repeat([SMALLEST_PENALTY, 0, _CLASS_PENALTY], [1, k, k**2])

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slope, shifts, departures = flat[0], flat[1 : 1 + k], flat[1 + k :].reshape(k, k)
        loss, pulls = deviance(slope * z + z.dot(departures) + (start + shifts))
        by_departure, pushes = z.T.dot(pulls).ravel(), ridge * flat
        slopes = np.concatenate([[np.vdot(z, pulls)], pulls.sum(axis=0), by_departure])
        return loss + pushes.dot(flat) / 2, slopes + pushes

    # Rough inverse curvatures. Where one is zero, the term stays as it starts.
    reach = np.full(1 + k + k**2, 4 / len(z))
    reach[1 : 1 + k] *= outcome.has_classes and outcome.cohorts is None
    reach[1 + k :] *= k > 1
    flat, gain = minimise(objective, np.zeros(len(reach)), reach)
    flat[0], reach[0] = _shrunk(flat[0], 2 * gain * n_subjects / len(z)), 0
    flat = minimise(objective, flat, reach)[0]
    return flat[0] * np.eye(k) + flat[1 + k :].reshape(k, k), flat[1 : 1 + k]
