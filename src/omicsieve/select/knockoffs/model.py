"""The model of the features given the covariates. It never sees the outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, diags_array

from omicsieve.select.knockoffs.factors import MOST_FACTORS, Factors, choose_factor_mix, fit_factors
from omicsieve.select.knockoffs.links import fit_links
from omicsieve.select.knockoffs.marginals import irregular_features, normal_scores
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import covariate_basis, residuals, squared_lengths

_LEAST_DEVIATION = 1e-3


@dataclass(frozen=True, eq=False)
class FeatureModel:
    """Given the covariates, the rows of `latent @ links` have the factor-mix covariance."""

    latent: np.ndarray
    """The features, with normal scores in place of the `irregular` ones."""
    irregular: np.ndarray
    basis: np.ndarray
    """Spans the intercept and the covariates."""
    links: csc_array
    """Sparse and upper triangular."""
    innovations: np.ndarray
    """`latent @ links` without the covariates, at unit variance."""
    factors: Factors
    factor_weight: float
    """The factor model's share of the covariance. The rest is the sample covariance."""

    def precision(self) -> np.ndarray:
        """Return Σ⁻¹ of `latent` given the covariates, features by features."""
        rows, loadings = self.innovations.astype(np.float64), self.factors.loadings.astype(float)
        mixed = self.factor_weight * (np.diag(self.factors.unique) + loadings @ loadings.T)
        mixed += (1 - self.factor_weight) * rows.T @ rows / len(rows)
        mixed *= len(rows) / max(len(rows) - self.basis.shape[1], 1)
        return self.links @ np.linalg.inv(mixed) @ self.links.T


def feature_model(training: TrainingSet, most_factors: int = MOST_FACTORS) -> FeatureModel:
    """Fit the model, or return the one already fitted to these rows."""
    return training.fit_once(("feature model", most_factors), lambda: _fit(training, most_factors))


def _fit(training: TrainingSet, most_factors: int) -> FeatureModel:
    # Folds and starting vectors that followed the study's seed would move the number of factors,
    # and with it the list.
    rng = np.random.default_rng(0)
    irregular = irregular_features(training.x)
    latent = training.x.astype(np.float32, copy=len(irregular) > 0)
    if len(irregular):
        latent[:, irregular] = normal_scores(latent.take(irregular, axis=1))
    basis = covariate_basis(training.covariates).astype(np.float32)
    innovations, links = _standardised(residuals(latent, basis))
    n_factors, weight = choose_factor_mix(innovations, rng, most_factors)
    factors = fit_factors(innovations, n_factors, rng)
    degrees_of_freedom = len(latent) - basis.shape[1] - n_factors
    found = fit_links(residuals(innovations, factors.scores), degrees_of_freedom)
    if found.count_nonzero() > latent.shape[1]:
        innovations, rescaling = _standardised(innovations @ found.astype(np.float32))
        links = links @ found @ rescaling
        n_factors, weight = choose_factor_mix(innovations, rng, most_factors)
        factors = fit_factors(innovations, n_factors, rng)
    return FeatureModel(latent, irregular, basis, links, innovations, factors, weight)


def _standardised(centred: np.ndarray) -> tuple[np.ndarray, csc_array]:
    """Return the columns at unit variance, scaled in place, and the matrix that scales them so."""
    scale = 1 / np.maximum(np.sqrt(squared_lengths(centred) / len(centred)), _LEAST_DEVIATION)
    centred *= scale
    return np.ascontiguousarray(centred), diags_array(scale.astype(float), format="csc")
