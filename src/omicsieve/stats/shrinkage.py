"""Effects without the winner's curse, by empirical Bayes (Stephens, 2017).

A feature's z is its true shift plus standard normal noise. The shifts of all features come from
one mixture of normals around zero, which is fitted to all their p-values. Choosing a feature for
its p-value changes nothing in the posterior, so the best features need no further correction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from omicsieve.stats.effects import ALPHA

_SMALLEST_VARIANCE = 0.125
_BINS_PER_Z = 50
_ROUNDS = 1000
_HALVINGS = 40
_POWER = 0.8
_FEWEST_SAMPLES, _MOST_SAMPLES = 6, 1e6
# A t test needs about this many more samples than a z test (Guenther, 1981).
_FOR_UNKNOWN_VARIANCE = 2


@dataclass(frozen=True, eq=False)
class Posterior:
    z: np.ndarray
    """The size of the z that has each feature's p-value, whatever the test."""
    t: np.ndarray
    """Each effect over its standard error, and at least z. Few samples make it far larger."""
    kept: np.ndarray
    """The share of an estimate that each normal of the mixture keeps."""
    prior: np.ndarray
    """The share of each normal, or a row of them for each feature."""
    carried: np.ndarray | float = 1.0
    """The share of each feature's true shift here that a new cohort has on average."""
    between_cohorts: np.ndarray | float = 0.0
    """The variance of a new cohort's shift around that."""

    @classmethod
    def fit(
        cls, p_values: np.ndarray, t: np.ndarray | float = 0.0, layers: Sequence[np.ndarray] = ()
    ) -> Self:
        """The features of each of several `layers` have a mixture of their own."""
        z = -ndtri(np.clip(p_values, 1e-300, 1) / 2)
        n_doublings = np.log2(max(2 * z.max(initial=0) ** 2, 1) / _SMALLEST_VARIANCE)
        variances = np.append(0, _SMALLEST_VARIANCE * 2 ** np.arange(np.ceil(n_doublings) + 1))
        kept = variances / (1 + variances)
        # A p-value of 1 stands for no test.
        if len(layers) > 1:
            priors = [cls._mixture(z[at][p_values[at] < 1], kept) for at in layers]
            prior = np.repeat(priors, list(map(len, layers)), axis=0)
        else:
            prior = cls._mixture(z[p_values < 1], kept)
        return cls(z, np.fmax(np.abs(t), z), kept, prior)

    @classmethod
    def _mixture(cls, z: np.ndarray, kept: np.ndarray) -> np.ndarray:
        bins, counts = np.unique(np.round(z * _BINS_PER_Z), return_counts=True)
        prior = np.full(len(kept), 1 / len(kept))
        likelihoods = cls(bins / _BINS_PER_Z, bins, kept, prior).weights
        for _ in range(_ROUNDS):
            # One imagined feature, spread over the mixture, leaves no size impossible.
            expected = prior * (counts / (likelihoods @ prior) @ likelihoods) + 1 / len(prior)
            prior = expected / expected.sum()
        return prior

    def take(self, features: np.ndarray) -> Self:
        prior = self.prior[features] if self.prior.ndim > 1 else self.prior
        return replace(self, z=self.z[features], t=self.t[features], prior=prior)

    @property
    def weights(self) -> np.ndarray:
        """The chance of each normal, as features by normals."""
        lost = 1 - self.kept
        fit = np.log(lost) - np.outer(self.z**2, lost)
        return softmax(np.log(self.prior) + fit / 2, axis=1)

    @property
    def factors(self) -> np.ndarray:
        """What turns each feature's estimate into its posterior mean."""
        return np.sum(self.weights * self._kept_of_effects, axis=1)

    @property
    def _kept_of_effects(self) -> np.ndarray:
        """An effect loses about as many standard errors as its z does, and not the same share."""
        powers = np.divide(self.z, self.t, out=np.ones(len(self.z)), where=self.z > 0)
        return np.where(self.kept > 0, self.kept ** powers[:, None], 0)

    def interval(self, effects: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the central 95% of each effect's posterior."""
        weights, means = self.weights, effects[:, None] * self._kept_of_effects
        spreads = np.maximum(np.outer(errors, np.sqrt(self.kept)), np.finfo(np.float32).tiny)
        shares, reach = np.array([[ALPHA / 2], [1 - ALPHA / 2]]), np.abs(effects) + 3 * errors
        bounds = np.zeros((2, len(effects)))
        for _ in range(_HALVINGS):
            below = np.sum(weights * ndtr((bounds[:, :, None] - means) / spreads), axis=2)
            reach = reach / 2
            bounds += np.where(below < shares, reach, -reach)
        # A bound at the mixture's point of no effect is exactly zero.
        low, high = np.where(np.abs(bounds) > 4 * reach, bounds, 0.0)
        return low, high

    def replication_chance(self, size_ratio: np.ndarray | float = 1.0) -> np.ndarray:
        """Return the chance of the same sign and p < 0.05, in a cohort this many times as large."""
        ratio = np.reshape(size_ratio, (-1, 1))
        shifts = np.sqrt(ratio) * np.outer(self.carried * self.z, self.kept)
        doubt = self.kept + np.reshape(self.between_cohorts, (-1, 1))
        chances = ndtr((shifts + ndtri(ALPHA / 2)) / np.sqrt(1 + ratio * doubt))
        return np.sum(self.weights * chances, axis=1)

    def samples_needed(self, n_samples: np.ndarray | int) -> np.ndarray:
        """Return the size at which that chance is 80%, or NaN if the effect is too doubtful."""
        low, high = np.log([[1.0], [_MOST_SAMPLES]]) + np.zeros(len(self.z))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_enough = self.replication_chance(np.exp(middle) / n_samples) >= _POWER
            low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        needed = np.maximum(np.ceil(np.exp(high)) + _FOR_UNKNOWN_VARIANCE, _FEWEST_SAMPLES)
        return np.where(needed < _MOST_SAMPLES, needed, np.nan)
