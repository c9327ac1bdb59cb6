"""The dense part of a linear model: a ridge regression on the leading components of all features.

Without it, a signal that thousands of features share would go to whichever few fit it best.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import qr

from omicsieve.stats.adjust import covariate_basis, residuals, unit_columns

_RANK = 40
_SPARE_DIRECTIONS, _POWER_STEPS = 10, 2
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
        axes, lengths = _leading_components(residuals(x, basis), rank)
        is_real = lengths > 1e-2
        return cls(np.hstack([basis, axes[:, is_real]]), lengths[is_real] ** 2 / x.shape[1])

    def removed(self, responses: np.ndarray) -> np.ndarray:
        """Return A, axes by rows. With the ridge integrated out, the precision is I − AᵀA."""
        weights = np.sqrt(1 - self.precisions(responses))
        return np.ascontiguousarray((self.axes * weights)[:, weights > 0].T)

    def precisions(self, responses: np.ndarray) -> np.ndarray:
        """Fit the ridge's variance. Return the precision along each axis, where the noise has 1."""
        basis, components = np.hsplit(self.axes, [self.axes.shape[1] - len(self.strengths)])
        along = components.T @ unit_columns(residuals(responses, basis))
        variances = 1 + _SIGNAL_TO_NOISE[:, None] * self.strengths
        left = (1 - (1 - 1 / variances) @ along**2).clip(min=1e-6)
        deviances = np.log(variances).sum(axis=1) + len(basis) * np.log(left).mean(axis=1)
        best = variances[deviances.argmin()]
        return np.concatenate([np.zeros(basis.shape[1]), 1 / best], dtype=np.float32)


def _leading_components(x: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return left singular vectors and their values, by subspace iteration on the shorter side."""
    is_tall = len(x) > x.shape[1]
    short = x.T if is_tall else x
    size = min(rank + _SPARE_DIRECTIONS, len(short))
    span = np.random.default_rng(0).standard_normal((len(short), size), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        span = qr(short @ (short.T @ span), mode="economic", check_finite=False)[0]
    along = (short.T @ span).astype(float)
    squares, turn = np.linalg.eigh(along.T @ along)
    lengths, turn = np.sqrt(squares[::-1][:rank].clip(min=1e-12)), turn[:, ::-1][:, :rank]
    axes = along @ turn / lengths if is_tall else span @ turn
    return axes.astype(np.float32), lengths
