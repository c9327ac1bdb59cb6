"""Gaussian knockoffs, several per feature, conditional on the covariates."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from omicsieve.core.terms import Guarantee
from omicsieve.select.knockoffs.entropy import dominant_entropy, maximum_entropy
from omicsieve.select.knockoffs.marginals import restore_values
from omicsieve.select.knockoffs.model import FeatureModel, feature_model
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import covariate_basis, residuals

_LARGEST_DENSE = 1000
_MOST_DENSE_FEATURES_PER_ROW = 0.6
_CHUNK = 1024


@dataclass(frozen=True, eq=False)
class GaussianLaw:
    """Each copy is `mean`, plus noise that the copies share, plus noise of its own."""

    mean: np.ndarray
    """Features by rows."""
    shared_root: np.ndarray | csr_array
    """Between features, the shared noise has covariance RRᵀ for this R."""
    deviation: np.ndarray
    """Of each feature's own noise: √s."""
    fixed: np.ndarray
    """Orthonormal directions among the rows, along which no noise is added."""
    row_root: np.ndarray | None = None
    """Between rows, the noise has covariance RᵀR for this R. None means independent rows."""
    centred: bool = False
    """Whether the own noise sums to zero over the copies, which allows a larger s."""

    def draw(self, copies: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return features by copies by rows, and the part that a feature's copies share."""
        p, n = self.mean.shape
        centres = self.mean + self.shared_root @ self._noise(self.shared_root.shape[1], rng)
        # The spare place lets `lineup.hide` add the features without a second array of this size.
        drawn = np.empty((p, copies + 1, n), dtype=np.float32)[:, :copies]
        for start in range(0, p, _CHUNK):
            chunk = slice(start, start + _CHUNK)
            own = self._noise(len(drawn[chunk]) * copies, rng).reshape(-1, copies, n)
            if self.centred:
                own -= own.mean(axis=1, keepdims=True)
            own *= self.deviation[chunk, None, None]
            np.add(own, centres[chunk, None], out=drawn[chunk])
        return drawn, centres

    def _noise(self, count: int, rng: np.random.Generator) -> np.ndarray:
        noise = _standard_normals(count, len(self.fixed), rng)
        if self.row_root is None:
            return residuals(noise.T, self.fixed).T
        return noise @ residuals(self.row_root.T, self.fixed).T


@dataclass(frozen=True, eq=False)
class GaussianSampler:
    law: GaussianLaw
    x: np.ndarray
    irregular: np.ndarray
    copies: int
    guarantee: Guarantee = "conditional_fdr"

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        drawn, centres = self.law.draw(self.copies, rng)
        restore_values(drawn, centres, self.x, self.irregular, rng)
        return drawn.transpose(1, 2, 0)


def fit_gaussian(training: TrainingSet, copies: int) -> GaussianSampler:
    model = feature_model(training)
    if suits_dense_law(training):
        law = dense_law(model.latent, model.basis, model.precision(), copies)
    else:
        law = low_rank_law(model)
    return GaussianSampler(law, training.x, model.irregular, copies)


def fit_independent(training: TrainingSet, copies: int) -> GaussianSampler:
    """Ignore all correlation. This is wrong on purpose, to show that calibration notices."""
    n, p = training.x.shape
    zeros, intercept = np.zeros((p, n), np.float32), covariate_basis(np.empty((n, 0)))
    law = GaussianLaw(zeros, zeros[:, :0], np.ones(p, np.float32), intercept)
    return GaussianSampler(law, training.x, np.empty(0, np.int64), copies, "approximate")


def suits_dense_law(training: TrainingSet) -> bool:
    """Whether a features-by-features precision is affordable, and has the rows to rest on."""
    n, p = training.x.shape
    return p <= min(_LARGEST_DENSE, _MOST_DENSE_FEATURES_PER_ROW * n)


def dense_law(x: np.ndarray, basis: np.ndarray, precision: np.ndarray, copies: int) -> GaussianLaw:
    """Maximum-entropy knockoffs: X − XΣ⁻¹S, with shared noise of covariance (1 + 1/κ)S − SΣ⁻¹S."""
    s = maximum_entropy(np.linalg.inv(precision), copies)
    mean = x - residuals(x, basis) @ (precision * s)
    root = np.linalg.cholesky(np.diag((1 + 1 / copies) * s) - s[:, None] * precision * s)
    return GaussianLaw(_packed(mean.T), _packed(root), _packed(np.sqrt(s)), basis, centred=True)


def low_rank_law(model: FeatureModel) -> GaussianLaw:
    """Keep each feature's fit on the factors, and redraw the rest. Nothing is features by features.

    The residuals are matrix normal: the links give their precision between features, and the
    sample covariance's share of the mix becomes a covariance between rows. Left between features,
    it would memorise the rows, and the copies would be the real columns plus noise.
    """
    n = len(model.latent)
    fixed = np.hstack([model.basis, model.factors.scores])
    left = residuals(model.innovations, fixed)
    scale = np.sqrt(np.sum(left**2, axis=0) / max(n - fixed.shape[1], 1)).clip(min=1e-3)
    left /= scale
    whitening = model.links @ diags_array(1 / scale.astype(float))
    s, root = dominant_entropy(whitening @ whitening.T)
    mean = model.latent.T - (diags_array(s) @ whitening).astype(np.float32) @ left.T
    row_root = _row_root(left, model.factor_weight)
    return GaussianLaw(_packed(mean), root.astype(np.float32), _packed(np.sqrt(s)), fixed, row_root)


def _row_root(left: np.ndarray, weight: float) -> np.ndarray | None:
    """Return R with RᵀR the covariance between rows, or None if the factors leave none."""
    if weight == 1:
        return None
    n, p = left.shape
    # An inverse-Wishart prior that gives the factors this weight is worth so many more features.
    prior_share = n * weight / (n * weight + p * (1 - weight))
    # Too little shrinkage only makes the copies stronger rivals, so take half of it.
    identity = prior_share / 2
    between_rows = identity * np.eye(n) + (1 - identity) * (left @ left.T) / p
    return _packed(np.linalg.cholesky(between_rows).T)


def _standard_normals(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    """Box and Muller's method vectorises, and so is four times as fast as NumPy's."""
    pairs = rng.random((2, (rows + 1) // 2, columns), dtype=np.float32)
    radii, angles = np.sqrt(-2 * np.log1p(-pairs[0])), np.float32(2 * np.pi) * pairs[1]
    np.cos(angles, out=pairs[0])
    np.sin(angles, out=pairs[1])
    pairs *= radii
    return pairs.reshape(-1, columns)[:rows]


def _packed(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, dtype=np.float32)
