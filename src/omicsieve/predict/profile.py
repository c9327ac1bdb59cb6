"""The model on all features: a blend of dense and sparse least-squares fits.

Whether an outcome rests on a few features or on thousands is not known beforehand. So three
ridges, whose prior variances follow each feature's strength ever more steeply, and an elastic net
are fitted on each inner fold. Rows left out weigh them, and the folds' models are averaged.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from omicsieve.predict.training import Part, Training
from omicsieve.select.knockoffs.lasso_solver import solve
from omicsieve.select.knockoffs.losses import numeric_target
from omicsieve.stats.newton import non_negative_least_squares

_POWERS = (0, 1, 2)
"""A ridge's prior variances are the features' squared correlations, to one of these powers."""
_RIDGE_PENALTIES = np.geomspace(30, 0.01, 8)
"""As multiples of a sample's prior variance."""
_NET_PENALTIES = np.geomspace(0.7, 0.05, 8)
"""As shares of the penalty that leaves no feature."""
_KRYLOV_STEPS = 15
_NET_FEATURES = 800
# Inner folds are too noisy to be followed blindly. So penalties lean toward the heavy end of
# their range, and the four fits toward equal shares.
_LOG_PRIOR = -(((np.arange(8) - 2) / 2) ** 2)
_PULL_TO_EQUAL = 50


@dataclass(frozen=True, eq=False)
class Profile:
    by_fold: np.ndarray
    """Each fold's coefficients: folds by features by responses."""
    scores: np.ndarray
    """Each fold's scores of all rows: folds by rows by responses."""


def fit_profile(training: Training) -> Profile:
    x, folds = training.x, training.folds
    priors = np.array([[_prior(part, power) for power in _POWERS] for part in folds])
    duals, ridge_scores = _ridge_paths(x, folds, priors)
    nets = [_net_path(x, part) for part in folds]
    net_scores = [np.tensordot(x.take(pool, axis=1), path, 1) for pool, path in nets]
    scores = np.concatenate([ridge_scores, np.array(net_scores)[:, :, None]], axis=2)
    weights = _blend(training, training.out_of_fold(scores))
    duals = np.einsum("fnmkl,ml->fmkn", duals, weights[:-1])
    products = (duals.reshape(-1, len(x)) @ x).reshape(priors.shape)
    by_fold = np.einsum("fmkp,fmkp->fpk", priors, products)
    for own, (pool, path) in zip(by_fold, nets, strict=True):
        own[pool] += path @ weights[-1]
    return Profile(by_fold, np.einsum("fnmkl,ml->fnk", scores, weights))


def _prior(part: Part, power: int) -> np.ndarray:
    """Return responses by features, scaled so that a sample's prior variance is 1."""
    variances = part.strengths.T**power * (part.spreads > 0)
    return _ratio(variances, (variances @ part.spreads)[:, None] / np.float32(part.is_used.sum()))


def _ridge_paths(
    x: np.ndarray, folds: list[Part], priors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return dual weights and scores, each as folds, rows, priors, responses and penalties.

    Lanczos's recurrence solves for every penalty at once, and all fits share each pass over the
    matrix. So time and memory grow only with the size of the matrix, whatever its shape.
    """
    n, shape = len(x), priors.shape[:-1]
    variances = priors.reshape(-1, x.shape[1])
    responses = np.concatenate([np.tile(part.responses.T, (len(_POWERS), 1)) for part in folds])
    basis, images = np.zeros((2, len(responses), min(_KRYLOV_STEPS, n), n), dtype=np.float32)
    direction = responses
    for step in range(basis.shape[1]):
        before = np.linalg.norm(direction, axis=1, keepdims=True)
        blocks = zip(folds, direction.reshape(len(folds), -1, n), strict=True)
        direction = np.concatenate([part.adjusted(own.T).T for part, own in blocks])
        for _ in range(2):  # Once is not enough in single precision.
            overlaps = basis[:, :step] @ direction[:, :, None]
            direction = direction - (overlaps.transpose(0, 2, 1) @ basis[:, :step])[:, 0]
        length = np.linalg.norm(direction, axis=1, keepdims=True)
        # What is left of a direction that the basis already spans is only rounding error.
        basis[:, step] = _ratio(direction, length * (length > 1e-3 * before))
        images[:, step] = direction = (basis[:, step] @ x * variances) @ x.T
    values, vectors = np.linalg.eigh(basis @ images.transpose(0, 2, 1))
    along = vectors.transpose(0, 2, 1) @ (basis @ responses[:, :, None])
    solutions = vectors @ (along / (np.maximum(values, 0)[:, :, None] + _RIDGE_PENALTIES))
    duals, scores = (
        np.moveaxis((own.transpose(0, 2, 1) @ np.float32(solutions)).reshape(*shape, n, -1), 3, 1)
        for own in (basis, images)
    )
    return duals, scores


def _net_path(x: np.ndarray, part: Part) -> tuple[np.ndarray, np.ndarray]:
    """Return the strongest features, and their coefficients by response and penalty."""
    pool = part.ranking[:_NET_FEATURES]
    design = np.ascontiguousarray(part.adjusted(x.take(pool, axis=1))[part.is_used].T)
    responses, every_row = part.responses[part.is_used].T, np.ones(design.shape[1])
    path = np.zeros((len(pool), len(responses), len(_NET_PENALTIES)), dtype=np.float32)
    for at, response in enumerate(responses):
        target, coefficients = numeric_target(response), np.zeros(len(pool), np.float32)
        if (largest := np.abs(design @ response).max()) > 0:
            for step, penalty in enumerate(largest * _NET_PENALTIES):
                solve(design, 0, target, every_row, penalty, penalty, coefficients)
                path[:, at, step] = coefficients
    return pool, path


def _blend(training: Training, scores: np.ndarray) -> np.ndarray:
    """Weigh each fit and penalty by its out-of-fold scores: rows, fits, responses, penalties."""
    n, n_fits, _, n_penalties = scores.shape
    response = training.whole.responses.ravel().astype(np.float64)
    response = _ratio(response, response.std())
    flat = training.whole.adjusted(scores.reshape(n, -1)).astype(np.float64)
    adjusted = flat.reshape(scores.shape).swapaxes(1, 2).reshape(-1, n_fits, n_penalties)
    deviations = adjusted.std(axis=0)
    agreement = _ratio(np.tensordot(response, adjusted, 1) / len(response), deviations)
    # Half the log-likelihood, with each subject counted once.
    evidence = -training.n_subjects / 4 * np.log1p(-(np.clip(agreement, 0, 0.9999) ** 2))
    weights = _ratio(softmax(evidence + _LOG_PRIOR, axis=1), deviations)
    fits = np.einsum("nml,ml->nm", adjusted, weights)
    weights, fits = _ratio(weights, fits.std(axis=0)[:, None]), _ratio(fits, fits.std(axis=0))
    shares = _shares(fits, response, training.n_subjects)
    return (weights * shares[:, None]).astype(np.float32)


def _shares(fits: np.ndarray, response: np.ndarray, n_subjects: int) -> np.ndarray:
    """Non-negative least squares, pulled toward equal shares."""
    n_fits, mean = fits.shape[1], fits.mean(axis=1)
    equal = np.full(n_fits, 1 / n_fits)
    if (slope := float(_ratio(mean @ response, mean @ mean))) <= 0:
        return equal
    noise = np.sum((response - slope * mean) ** 2) / n_subjects
    pull = np.sqrt(_PULL_TO_EQUAL * noise)
    design = np.vstack([slope * fits, pull * np.eye(n_fits)])
    return non_negative_least_squares(design, np.concatenate([response, pull * equal]))


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide, with zero for a fit that has nothing to go on."""
    return numerator / np.where(denominator > 1e-12, denominator, np.inf)
