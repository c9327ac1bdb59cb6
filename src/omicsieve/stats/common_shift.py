"""The shift between classes that most features share, which is an error of their reference."""

import numpy as np

from omicsieve.stats.adjust import covariate_basis, residualise, squared_lengths

_FEWEST_FEATURES = 30
_GRID = 201
# In standard errors. A narrower kernel would follow chance clumps.
_BANDWIDTH = 1.5


def common_shift(
    logs: np.ndarray, slopes: np.ndarray, responses: np.ndarray, covariates: np.ndarray
) -> np.ndarray:
    """Return the log2 amount to take off each row, as the mode of the features' effects.

    `slopes` say how far each feature's mean moves when all amounts double. Most features are
    taken to be unchanged, as in LinDA (Zhou et al., 2022).
    """
    basis = covariate_basis(covariates)
    responses = responses - responses.mean(axis=0)
    design, adjusted = residualise(responses, basis), residualise(logs, basis)
    inverse = np.linalg.pinv(design.T @ design, rcond=1e-9)
    effects = inverse @ design.T @ adjusted
    variances = squared_lengths(adjusted - design @ effects) / len(logs)
    usable = (variances > 0) & (slopes > 0)
    if usable.sum() < _FEWEST_FEATURES or not np.diag(inverse).all():
        return np.zeros(len(logs))
    errors = np.sqrt(np.outer(np.diag(inverse), variances[usable])) / slopes[usable]
    estimates = effects[:, usable] / slopes[usable]
    return responses @ np.array(list(map(_mode, estimates, errors)))


def _mode(estimates: np.ndarray, errors: np.ndarray) -> float:
    """Return the value that the most estimates agree with, each within its own error."""
    low, high = np.quantile(estimates, [0.1, 0.9])
    grid = np.linspace(low, high, _GRID)
    distances = (estimates - grid[:, None]) / (_BANDWIDTH * errors)
    return float(grid[np.exp(-(distances**2) / 2).sum(axis=1).argmax()])
