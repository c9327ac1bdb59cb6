"""Gaussian knockoffs, several per feature, conditional on the covariates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from omicsieve.core.terms import Guarantee
from omicsieve.select.knockoffs.entropy import dominant_entropy, maximum_entropy
from omicsieve.select.knockoffs.marginals import restore_values
from omicsieve.select.knockoffs.model import FeatureModel, feature_model
from omicsieve.select.knockoffs.normals import standard_normals
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import covariate_basis, residuals

_LARGEST_DENSE = 1000
_MOST_DENSE_FEATURES_PER_ROW = 0.6
_CHUNK_VALUES = 2**18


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
    row_own: float = 1.0
    """Between rows, the noise has covariance RᵀR + c²I, for that R, if any, and this c."""
    centred: bool = False
    """Whether the own noise sums to zero over the copies, which allows a larger s."""

    @property
    def white_length(self) -> int:
        """How many standard normals make one column of noise."""
        n_mixed = 0 if self.row_root is None else len(self.row_root)
        return n_mixed + (len(self.fixed) if self.row_own else 0)

    def draw(
        self, copies: int, rng: np.random.Generator, out: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return features by copies by rows, and the part that a feature's copies share."""
        p, n = self.mean.shape
        centres = self.draw_centres(rng)
        # The spare place lets `lineup.hide` add the features without a second array of this size.
        drawn = np.empty((p, copies + 1, n), dtype=np.float32)[:, :copies] if out is None else out
        for chunk in chunks(drawn):
            white = standard_normals(len(drawn[chunk]) * copies, self.white_length, rng)
            np.add(self.own_noise(white, chunk), centres[chunk, None], out=drawn[chunk])
        return drawn, centres

    def draw_centres(self, rng: np.random.Generator) -> np.ndarray:
        if not self.shared_root.shape[1]:
            return self.mean
        white = standard_normals(self.shared_root.shape[1], self.white_length, rng)
        centres = self._between_rows(self.shared_root @ white)
        centres += self.mean
        return centres

    def own_noise(self, white: np.ndarray, features: np.ndarray | slice) -> np.ndarray:
        """Turn one row of white noise for each copy into features by copies by rows."""
        shape = len(self.deviation[features]), -1, len(self.fixed)
        return self.scaled(self._between_rows(white).reshape(shape), features)

    def scaled(self, own: np.ndarray, features: np.ndarray | slice) -> np.ndarray:
        """Give each feature's copies their joint law, in place."""
        if self.centred:
            own -= own.mean(axis=1, keepdims=True)
        own *= self.deviation[features, None, None]
        return own

    def for_white_noise(self, directions: np.ndarray) -> np.ndarray:
        """Return the directions that score white noise as these score the law's noise."""
        free = residuals(directions, self.fixed)
        if self.row_root is None:
            return free
        return np.vstack([self.row_root @ free, self.row_own * free])[: self.white_length]

    def _between_rows(self, white: np.ndarray) -> np.ndarray:
        noise, fixed = white, self.fixed.astype(np.float32, copy=False)
        if self.row_root is not None:
            noise = white[:, : len(self.row_root)] @ self.row_root
            if self.row_own:
                noise += np.float32(self.row_own) * white[:, len(self.row_root) :]
        noise -= np.dot(noise @ fixed, fixed.T)
        return noise


def chunks(stacked: np.ndarray) -> Iterator[slice]:
    """Divide features by places by rows into parts that stay in the processor's cache."""
    p, places, n = stacked.shape
    # Matrix products are slow on few rows.
    size = max(_CHUNK_VALUES // (places * n), 16)
    return (slice(start, start + size) for start in range(0, p, size))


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
    mean = (diags_array(-s) @ whitening).astype(np.float32) @ left.T
    mean += model.latent.T
    rows = _row_law(left, model.factor_weight)
    return GaussianLaw(_packed(mean), root.astype(np.float32), _packed(np.sqrt(s)), fixed, *rows)


def _row_law(left: np.ndarray, weight: float) -> tuple[np.ndarray | None, float]:
    """Return `row_root` and `row_own`. No matrix is rows by rows if the features are fewer."""
    if weight == 1:
        return None, 1.0
    n, p = left.shape
    # An inverse-Wishart prior that gives the factors this weight is worth so many more features.
    prior_share = n * weight / (n * weight + p * (1 - weight))
    # Too little shrinkage only makes the copies stronger rivals, so take half of it.
    identity = prior_share / 2
    if p < n:
        return _packed(left.T) * np.float32(np.sqrt((1 - identity) / p)), float(np.sqrt(identity))
    between_rows = identity * np.eye(n) + (1 - identity) * (left @ left.T) / p
    return _packed(np.linalg.cholesky(between_rows).T), 0.0


def _packed(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, dtype=np.float32)
