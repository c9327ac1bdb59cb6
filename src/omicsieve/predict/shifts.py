"""Keeping a score from moving with hidden clouds, since a frozen panel is not told the cloud."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.stats.linear import centred_in_cohorts

# Keeps a feature that is constant within the clouds from carrying a whole correction.
_LEAST_VARIANCE = 0.05


@dataclass(frozen=True, eq=False)
class Shifts:
    """How the clouds' means differ within a cohort. Without clouds, the arrays have no rows."""

    members: np.ndarray
    """Rows by clouds: indicators, each scaled to a mean square of 1."""
    features: np.ndarray
    """Clouds by features. For coefficients w, ‖features @ w‖² is the variance between clouds."""
    outcome_between: np.ndarray
    outcome_within: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, outcome: Outcome, strata: np.ndarray | None) -> Self:
        n = len(x)
        members = np.empty((n, 0)) if strata is None else strata[:, None] == np.unique(strata)
        if outcome.cohorts is not None:
            # A whole cohort has no shift, since it is standardised on its own.
            members = members[:, centred_in_cohorts(members, outcome).any(axis=0)]
        members = members / np.sqrt(members.mean(axis=0))
        contrasts = centred_in_cohorts(members, outcome).T / n
        responses = outcome.responses()
        between = contrasts @ responses
        within = centred_in_cohorts(responses, outcome) - members @ between
        return cls(members, contrasts.astype(x.dtype) @ x, between, within)

    def due(self, scores: np.ndarray) -> np.ndarray:
        """Return the shifts of a score that the clouds' outcomes account for.

        The scores must be out of fold. Fitted ones overstate how far the outcome moves them, and
        the excess would be credit for the cloud.
        """
        return self.outcome_between @ np.linalg.lstsq(self.outcome_within, scores, rcond=1e-8)[0]

    def levelled(self, coefficients: np.ndarray, due: np.ndarray) -> np.ndarray:
        """Give scores of all features the shifts that are due, with the least added noise."""
        shifts = self.features.astype(np.float64)
        steady = shifts / np.maximum(1 - np.sum(shifts**2, axis=0), _LEAST_VARIANCE)
        inverse = np.linalg.pinv(shifts @ steady.T, rcond=1e-8, hermitian=True)
        return coefficients + steady.T @ (inverse @ (due - shifts @ coefficients))
