"""Factor analysis, and its mixture with the sample covariance, chosen on held-out rows."""

from dataclasses import dataclass

import numpy as np

from omicsieve.stats.adjust import squared_lengths

_FACTOR_WEIGHTS = np.array([1, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2, 0.1, 0.05, 0.02, 0.005])
MOST_FACTORS = 100
_PILOT_FACTORS = 16
_STEPS = 5
_FOLDS = 5
_ENOUGH_HELD_OUT_ROWS = 50
_MOST_FITTED_ROWS = 700
_LEAST_UNIQUE_VARIANCE = 2e-3


@dataclass(frozen=True, eq=False)
class Factors:
    """Σ = diag(unique) + loadings loadingsᵀ."""

    unique: np.ndarray
    loadings: np.ndarray
    scores: np.ndarray
    """Rows by factors, orthonormal."""


def fit_factors(x: np.ndarray, n_factors: int, rng: np.random.Generator) -> Factors:
    """Fit standardised rows by a few fixed-point steps of maximum likelihood."""
    n, p = x.shape
    variances = squared_lengths(x) / n
    unique = np.ones(p, dtype=np.float32)
    # Spare directions make the subspace iteration converge sooner.
    span = x @ rng.standard_normal((p, min(n_factors + 10, n, p)), dtype=np.float32)
    for step in range(_STEPS):
        span = np.linalg.qr(span)[0]
        along = span.T @ x
        scaled = along / unique
        strengths, turn = np.linalg.eigh((scaled @ along.T).astype(np.float64) / n)
        strengths, turn = strengths[::-1][:n_factors], turn[:, ::-1][:, :n_factors]
        shrunk = turn * np.sqrt((1 - 1 / np.maximum(strengths, 1)) / n)
        if step:
            loadings = shrunk.T.astype(np.float32) @ along
            unique = (variances - squared_lengths(loadings)) * (n / (n - n_factors))
            unique = np.maximum(unique, _LEAST_UNIQUE_VARIANCE)
        if step < _STEPS - 1:
            span = x @ np.divide(along, unique, out=scaled).T
    return Factors(unique, loadings.T, span @ turn.astype(np.float32))


def choose_factor_mix(
    x: np.ndarray, rng: np.random.Generator, most_factors: int = MOST_FACTORS
) -> tuple[int, float]:
    """Return the k and w for which w × (k factors) + (1 − w) × sample covariance predicts best."""
    n, p = x.shape
    rows = rng.permutation(n)
    folds = np.array_split(rows, min(_FOLDS, n))
    counts = np.arange(min(most_factors, n // 5, p // 4) + 1)
    likelihoods = np.zeros((len(counts), len(_FACTOR_WEIGHTS)))
    for held_out in folds[: -(-_ENOUGH_HELD_OUT_ROWS // len(folds[0]))]:
        others = rows[~np.isin(rows, held_out)]
        fitted, tested = x[others[: _MOST_FITTED_ROWS if p > _MOST_FITTED_ROWS else n]], x[held_out]
        scale = np.sqrt(fit_factors(fitted, min(_PILOT_FACTORS, counts[-1]), rng).unique)
        fitted /= scale
        tested /= scale
        likelihoods += _log_likelihoods(fitted, tested, counts)
    count, weight = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
    return int(count), float(_FACTOR_WEIGHTS[weight])


def _log_likelihoods(fitted: np.ndarray, held_out: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Score each factor count and weight, up to a constant, on rows scaled to unique variance 1.

    Each held-out row has a scale of its own, or else a few noisy samples would decide.
    """
    n, p = fitted.shape
    gram = fitted @ fitted.T if p > n else fitted.T @ fitted
    variances, vectors = np.linalg.eigh(gram.astype(np.float64) / n)
    order = np.flatnonzero(variances > 1e-7 * variances[-1])[::-1]
    variances, vectors = variances[order], vectors[:, order]
    if p > n:
        along = ((held_out @ fitted.T) @ vectors) ** 2 / (n * variances)
    else:
        along = (held_out @ vectors) ** 2
    across = np.maximum(np.sum(held_out**2, axis=1, dtype=np.float64) - along.sum(axis=1), 0)
    is_factor = np.arange(len(variances)) < counts[:, None]
    floors = np.maximum(~is_factor @ variances, 1e-9) / (p - counts)
    factor_model = np.where(is_factor, variances, floors[:, None])
    likelihoods = []
    for weight in _FACTOR_WEIGHTS:
        mixed = weight * factor_model + (1 - weight) * variances
        log_dets = np.log(mixed).sum(axis=1) + (p - len(variances)) * np.log(weight * floors)
        distances = along @ (1 / mixed.T) + across[:, None] / (weight * floors)
        likelihoods.append(-log_dets - p * np.log(distances + 1e-9).mean(axis=0))
    return np.transpose(likelihoods)
