"""From a network's reliance on each feature to χ² statistics.

How much a slope varies by chance is taken from a ridge regression with the same gates.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.stats import chi2

from omicsieve.select.gedfn.network import Wiring, paired_dots
from omicsieve.select.neural.device import one_thread

_RIDGE = 0.3
"""That regression's noise variance, per unit of the features' total prior variance."""


@dataclass(frozen=True, eq=False)
class Evidence:
    statistics: np.ndarray
    overlaps: np.ndarray
    """For each edge, the squared correlation that its ends' z-scores have by chance."""
    freedom: int

    @classmethod
    def of(
        cls,
        squared_slopes: np.ndarray,
        inputs: np.ndarray,
        shares: np.ndarray,
        wiring: Wiring,
        freedom: int,
    ) -> Self:
        """Each input has its share of the prior variance. Those past the graph are covariates."""
        hat = _hat_entries(inputs * np.sqrt(shares, dtype=np.float32), wiring)
        own = len(inputs) * shares[: wiring.size]
        # Rounding can pass the bounds, which hold if all other columns are copies, or orthogonal.
        bounds = own / (_RIDGE + len(inputs) * shares.sum()), own / (_RIDGE + own)
        leverages = hat[wiring.sources == wiring.units].clip(*bounds)
        # Without this division, a wide gate would count as evidence for its own feature.
        squares = squared_slopes[: wiring.size] / (own * leverages * (1 - leverages))
        # Most features do not matter, so the upper quartile gives the scale.
        scale = np.quantile(squares, 0.75) / chi2.ppf(0.75, freedom)
        overlaps = hat**2 / (leverages[wiring.sources] * leverages[wiring.units])
        return cls(squares / (scale or 1.0), overlaps.clip(max=1), freedom)

    def without_echoes(self, wiring: Wiring) -> np.ndarray:
        """Take from each statistic what a stronger, correlated neighbour explains of it."""
        mine, theirs = self.statistics[wiring.units], self.statistics[wiring.sources]
        echoes = np.zeros(wiring.size)
        explained = (theirs > mine) * self.overlaps * (theirs - self.freedom)
        np.maximum.at(echoes, wiring.units, explained)
        return np.maximum(self.statistics - echoes, np.minimum(self.statistics, self.freedom))


def _hat_entries(design: np.ndarray, wiring: Wiring) -> np.ndarray:
    """Return Z'(ZZ' + ridge)⁻¹Z on the edges and self-loops, by way of Z's shorter side."""
    z = torch.as_tensor(design)
    is_wide = z.shape[0] < z.shape[1]
    with one_thread():
        gram = (z @ z.T if is_wide else z.T @ z).double()
        gram.diagonal().add_(_RIDGE)
        root = torch.linalg.cholesky(gram)
        if not is_wide:
            inverse = torch.cholesky_inverse(root).numpy()[wiring.sources, wiring.units]
            return (wiring.sources == wiring.units) - _RIDGE * inverse
        whitened = (
            torch.linalg.solve_triangular(root.float(), z, upper=False).T.contiguous().numpy()
        )
    return paired_dots(whitened, wiring.sources, whitened, wiring.units).astype(np.float64)
