"""The dense part of a linear model: a ridge regression on the leading components of all features.

Without it, a signal that thousands of features share would go to whichever few fit it best.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from omicsieve.stats.adjust import covariate_basis, residuals, unit_columns

_RANK = 40
_SIGNAL_TO_NOISE = np.array([0, *np.geomspace(0.01, 30, 15)])


@dataclass(frozen=True, eq=False)
class Background:
    axes: np.ndarray
    """Rows by orthonormal directions: those of the covariates, and then the components."""
    strengths: np.ndarray
    """Each component's sum of squares per feature."""

    @classmethod
    def of(cls, x: np.ndarray, covariates: np.ndarray) -> Self:
        """`x` must not tell the places of a lineup apart."""
        basis = covariate_basis(covariates).astype(np.float32)
        rank = min(_RANK, x.shape[1], (len(basis) - basis.shape[1]) // 2)
        axes, lengths, _ = randomized_svd(residuals(x, basis), rank, n_iter=2, random_state=0)
        is_real = lengths > 1e-2
        return cls(np.hstack([basis, axes[:, is_real]]), lengths[is_real] ** 2 / x.shape[1])

    def precisions(self, responses: np.ndarray) -> np.ndarray:
        """Fit the ridge's variance. Return the precision along each axis, where the noise has 1."""
        basis, components = np.hsplit(self.axes, [self.axes.shape[1] - len(self.strengths)])
        along = components.T @ unit_columns(residuals(responses, basis))
        variances = 1 + _SIGNAL_TO_NOISE[:, None] * self.strengths
        left = (1 - (1 - 1 / variances) @ along**2).clip(min=1e-6)
        deviances = np.log(variances).sum(axis=1) + len(basis) * np.log(left).mean(axis=1)
        best = variances[deviances.argmin()]
        return np.concatenate([np.zeros(basis.shape[1]), 1 / best], dtype=np.float32)
