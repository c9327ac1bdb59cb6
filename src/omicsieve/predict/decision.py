"""From a score to a call: a threshold, or risk groups and chances of survival."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, logit

from omicsieve.core.errors import InputError
from omicsieve.core.outcome import Outcome, OutcomeType
from omicsieve.predict.settings import Prediction

RISK_GROUPS = ("low", "intermediate", "high")
_MOST_BASELINE_STEPS = 500


class Decision(BaseModel):
    """Learned on out-of-fold scores, which spread as those of new samples will."""

    threshold: float = 0.5
    prevalence: float | None = None
    """The share of cases in training, for which the scores are calibrated."""
    stated_prevalence: float | None = None
    risk_cuts: list[float] = []
    baseline_times: list[float] = []
    """From 0 to the end of follow-up."""
    baseline_hazards: list[float] = []
    """Breslow's cumulative hazard for a score of 0, from each of those times on."""
    times: list[float] = []

    @classmethod
    def fit(cls, outcome: Outcome, predictions: np.ndarray, settings: Prediction) -> Self:
        if outcome.type == "binary":
            threshold = prevalence = float(outcome.values.mean())
            if settings.sensitivity and outcome.values.any():
                threshold = _catching(outcome, predictions, settings.sensitivity, prevalence)
            return cls(
                threshold=threshold, prevalence=prevalence, stated_prevalence=settings.prevalence
            )
        if outcome.events is None:
            return cls()
        times, hazards = _baseline(outcome.values, outcome.events, predictions)
        asked = settings.times or _round_times(outcome.values)
        return cls(
            risk_cuts=np.quantile(predictions, [1 / 3, 2 / 3]).tolist(),
            baseline_times=times.tolist(),
            baseline_hazards=hazards.tolist(),
            times=sorted({time for time in asked if time <= times[-1]}),
        )

    def calls(self, outcome: OutcomeType, predictions: np.ndarray) -> np.ndarray:
        """Return the codes of classes or of `RISK_GROUPS`, and zeros where there are neither."""
        if outcome == "multiclass":
            return predictions.argmax(axis=1)
        cuts = [self.threshold] if outcome == "binary" else self.risk_cuts
        return np.searchsorted(cuts, predictions, side="right")

    def at_stated_prevalence(self, probabilities: np.ndarray) -> np.ndarray:
        if self.stated_prevalence is None or self.prevalence is None:
            return probabilities
        return expit(logit(probabilities) + logit(self.stated_prevalence) - logit(self.prevalence))

    def survival(self, scores: np.ndarray, times: Sequence[float]) -> np.ndarray:
        """Return samples by times."""
        if not self.baseline_times:
            raise InputError(
                "this panel gives no chances of survival. Leave out the times, or use the panel "
                "of a survival study that this release has run."
            )
        for time in times:
            if not 0 < time <= self.baseline_times[-1]:
                raise InputError(
                    f"the time {time:g} is outside the study's follow-up. Give times above 0 and "
                    f"up to {self.baseline_times[-1]:g}, in the unit of the study's outcome."
                )
        steps = np.searchsorted(self.baseline_times, times, side="right") - 1
        return np.exp(-np.outer(np.exp(scores), np.array(self.baseline_hazards)[steps]))


def highest_sensitivity(n_cases: int) -> float:
    """Return the share of new cases that are expected to score above the lowest of so many."""
    return n_cases / (n_cases + 1)


def _catching(outcome: Outcome, scores: np.ndarray, sensitivity: float, default: float) -> float:
    """A new case falls below the k-th lowest of n with a chance of k / (n + 1).

    To go above the default loses cases, so it takes an aim that allows it, and controls to spare.
    """
    cases, controls = np.sort(scores[outcome.values == 1]), scores[outcome.values == 0]
    rank = int((1 - sensitivity) * (len(cases) + 1) + 1e-9)
    threshold = float(cases[np.clip(rank, 1, len(cases)) - 1])
    spares_controls = np.any((controls >= default) & (controls < threshold))
    return threshold if rank and spares_controls else min(threshold, default)


def _baseline(
    times: np.ndarray, events: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    distinct, position = np.unique(times, return_inverse=True)
    at_risk = np.cumsum(np.bincount(position, weights=np.exp(scores))[::-1])[::-1]
    n_events = np.bincount(position, weights=events)
    hazards = np.cumsum(n_events / at_risk)
    steps = np.flatnonzero(n_events)
    steps = np.append(steps[:: 1 + len(steps) // _MOST_BASELINE_STEPS], len(distinct) - 1)
    return np.append(0, distinct[steps]), np.append(0, hazards[steps])


def _round_times(times: np.ndarray) -> list[float]:
    """Return three even steps, by whose end a tenth of the samples are still followed."""
    if (third := np.quantile(times, 0.9) / 3) <= 0:
        return []
    decade = 10 ** np.floor(np.log10(third))
    step = max(own for own in (1, 2, 5) if own * decade <= third * (1 + 1e-9)) * decade
    return [float(f"{step * count:g}") for count in (1, 2, 3)]
