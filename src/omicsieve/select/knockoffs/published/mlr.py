"""The masked likelihood ratio (Spector and Fithian, 2022), by Gibbs sampling.

The model is linear with a spike-and-slab prior, and is not told which place holds a feature's real
column. A class is the sign of a latent value (probit), and a censored time is a bound on one.
"""

import numpy as np
from scipy.special import betainc, betaincinv, log_ndtr, ndtri_exp

from omicsieve.core.compiled import njit
from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.losses import COX, LOGISTIC, Target, targets
from omicsieve.select.knockoffs.marginals import normal_scores
from omicsieve.select.knockoffs.scoring import column_scorer
from omicsieve.stats.adjust import covariate_basis

_LARGEST_ACTIVE_SHARE = 0.2
_FREE_VARIANCE = 100.0
"""Of the prior on the intercept and on each standardised covariate."""


def mlr_scores(
    columns: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
    rng: np.random.Generator,
    chains: int = 5,
    sweeps: int = 2000,
) -> np.ndarray:
    """Return each place's posterior probability of being real, averaged over the classes."""
    stacked = np.ascontiguousarray(columns.transpose(2, 0, 1), dtype=np.float32)
    basis = covariate_basis(covariates).astype(np.float32)
    each = [_sample(stacked, basis, target, chains, sweeps, rng) for target in targets(outcome)]
    return np.mean(each, axis=0).T


def _sample(
    stacked: np.ndarray,
    basis: np.ndarray,
    target: Target,
    chains: int,
    sweeps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Run the chains side by side, and average all but a burn-in of a tenth."""
    p, places, n = stacked.shape
    bounds, sides = _bounds(target)
    lengths = np.einsum("jkn,jkn->jk", stacked, stacked)
    coefficients, chosen = np.zeros((chains, p), np.float32), np.zeros((chains, p), np.int64)
    latent = np.tile(bounds, (chains, 1))
    left, free = latent.astype(np.float32), np.zeros((chains, basis.shape[1]))
    noise, slab, share = np.ones((chains, 1)), np.ones(chains), np.full(chains, 0.1)
    totals = np.zeros((p, places))
    for sweep in range(-(sweeps // 10), sweeps):
        if sweep == 0:
            totals[:] = 0
        if sides.any():
            means = latent - left
            latent = _beyond(bounds, sides, means, np.sqrt(noise), rng)
            left[:] = latent - means
        shrinkage = 1 / (1 + noise / (n * _FREE_VARIANCE))
        drawn = rng.normal(shrinkage * (left @ basis + free), np.sqrt(shrinkage * noise))
        left += (free - drawn) @ basis.T
        free = drawn
        draws = rng.random((p, chains)), rng.standard_normal((p, chains))
        priors = noise[:, 0], slab, share
        _sweep(stacked, lengths, *priors, *draws, coefficients, chosen, left, totals)
        # Both variances have inverse-gamma(2, 1) priors.
        n_active = np.count_nonzero(coefficients, axis=1)
        slab = (1 + np.sum(coefficients**2, axis=1) / 2) / rng.gamma(2 + n_active / 2)
        noise[:, 0] = (1 + np.sum(left**2, axis=1) / 2) / rng.gamma(2 + n / 2, size=chains)
        shape = 1 + n_active, 1 + p - n_active
        allowed = betainc(*shape, _LARGEST_ACTIVE_SHARE)
        share = betaincinv(*shape, allowed * rng.random(chains))
        # With most features active, `allowed` underflows and the share is at its limit.
        share = np.where(allowed > 1e-250, share, _LARGEST_ACTIVE_SHARE)
    return totals / (chains * sweeps)


def _bounds(target: Target) -> tuple[np.ndarray, np.ndarray]:
    """Return a value per row, and whether the latent is above (1), below (-1) or at it (0)."""
    if target.loss == LOGISTIC:
        return np.zeros(len(target.values)), 2 * target.values - 1
    if target.loss == COX:
        return normal_scores(target.times[:, None])[:, 0], 1 - target.values
    return target.values, np.zeros(len(target.values))


def _beyond(
    bounds: np.ndarray,
    sides: np.ndarray,
    means: np.ndarray,
    deviations: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw truncated normal values by inversion, on a log scale that holds in the far tail."""
    log_tails = log_ndtr(sides * (means - bounds) / deviations)
    errors = ndtri_exp(log_tails - rng.standard_exponential(means.shape))
    return np.where(sides == 0, bounds, means - sides * deviations * errors)


@njit(cache=True, fastmath=True, error_model="numpy")
def _sweep(
    stacked: np.ndarray,
    lengths: np.ndarray,
    noise: np.ndarray,
    slab: np.ndarray,
    share: np.ndarray,
    uniforms: np.ndarray,
    normals: np.ndarray,
    coefficients: np.ndarray,
    chosen: np.ndarray,
    left: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Redraw each feature's place and coefficient. The chains share a column while it is cached."""
    p, places, n = stacked.shape
    means, variances = np.empty(places), np.empty(places)
    exponents, odds = np.empty(places), np.empty(places)
    for j in range(p):
        for chain in range(len(noise)):
            if coefficients[chain, j] != 0:
                _add(left, chain, coefficients[chain, j], stacked, j, chosen[chain, j])
                coefficients[chain, j] = 0
            top = 0.0
            for k in range(places):
                product = np.float32(0)
                for i in range(n):
                    product += stacked[j, k, i] * left[chain, i]
                variances[k] = noise[chain] / (noise[chain] / slab[chain] + lengths[j, k])
                means[k] = variances[k] * product / noise[chain]
                exponents[k] = means[k] * product / (2 * noise[chain])
                top = max(top, exponents[k])
            # Only an overwhelming likelihood is rescaled, which spares an exponential.
            top = max(top - 200, 0.0)
            spike = (1 - share[chain]) * (np.exp(-top) if top else 1.0)
            total = places * spike
            for k in range(places):
                width = np.sqrt(variances[k] / slab[chain])
                odds[k] = share[chain] * width * np.exp(exponents[k] - top)
                total += odds[k]
            pick = uniforms[j, chain] * total
            for k in range(places):
                totals[j, k] += (spike + odds[k]) / total
                if 0 <= pick < odds[k]:
                    coefficients[chain, j] = means[k] + np.sqrt(variances[k]) * normals[j, chain]
                    chosen[chain, j] = k
                    _add(left, chain, -coefficients[chain, j], stacked, j, k)
                pick -= odds[k]


@njit(cache=True, fastmath=True, inline="always")
def _add(left: np.ndarray, chain: int, amount: float, stacked: np.ndarray, j: int, k: int) -> None:
    for i in range(left.shape[1]):
        left[chain, i] += amount * stacked[j, k, i]


mlr_scorer = column_scorer(mlr_scores, chains=2, sweeps=500)
