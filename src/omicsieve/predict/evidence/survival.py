"""The clinical evidence on a risk score."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from omicsieve.core.outcome import Outcome
from omicsieve.predict.decision import RISK_GROUPS, Decision
from omicsieve.predict.evidence.scored import Scored
from omicsieve.stats.cox_model import CoxModel
from omicsieve.stats.kaplan_meier import kaplan_meier, survival_before

_FEWEST_EVENTS = 10


def auc_times(outcome: Outcome, asked: Sequence[float]) -> list[float]:
    """Add the deciles of the event times, for a curve."""
    assert outcome.events is not None
    if not outcome.events.any():
        return []
    deciles = np.quantile(outcome.values[outcome.events], np.arange(1, 10) / 10)
    return sorted({*asked, *(float(f"{time:.2g}") for time in deciles)})


def event_weights(outcome: Outcome) -> np.ndarray:
    """Weigh each event by the inverse of the chance that censoring had not yet hidden it."""
    assert outcome.events is not None
    return outcome.events / survival_before(replace(outcome, events=~outcome.events))


def time_aucs(scored: Scored, times: Sequence[float], weights: np.ndarray) -> np.ndarray:
    """Compare those with an event by each time with those who outlast it (Uno et al., 2007)."""
    ordered, pairs = np.zeros((2, len(times)))
    for own in scored.by_stratum():
        risks, ends, own_weights = own.outputs[:, 0], own.observed.values, weights[own.rows]
        for at, time in enumerate(times):
            is_case, controls = ends <= time, np.sort(risks[ends > time])
            sides = [controls.searchsorted(risks[is_case], side) for side in ("left", "right")]
            ordered[at] += own_weights[is_case] @ (sides[0] + sides[1]) / 2
            pairs[at] += own_weights[is_case].sum() * len(controls)
    return ordered / np.where(pairs > 0, pairs, np.nan)


def risk_curves(scored: Scored, decision: Decision) -> Iterator[pd.DataFrame]:
    """Yield each group's Kaplan-Meier curve, and what the panel predicts at its times."""
    for code in np.unique(scored.calls):
        group, label = scored.take(scored.calls == code), RISK_GROUPS[code]
        curve = kaplan_meier(group.observed, _at_the_mix_of(scored.observed, group.observed))
        curve = curve.rename(columns={"time": "x", "survival": "y", "at_risk": "n"})
        yield curve.assign(curve="risk_groups", label=label)
        expected = decision.survival(group.outputs[:, 0], decision.times).mean(axis=0)
        predicted = pd.DataFrame({"x": decision.times, "y": expected})
        yield predicted.assign(curve="predicted_survival", label=label)


def _at_the_mix_of(everyone: Outcome, group: Outcome) -> np.ndarray | None:
    """Weigh a group's cohorts as they are among everyone, so that no cohort sets groups apart."""
    if everyone.cohorts is None or group.cohorts is None:
        return None
    return np.bincount(everyone.cohorts)[group.cohorts] / np.bincount(group.cohorts)[group.cohorts]


def proportional_hazards(scored: Scored) -> float | None:
    """Test the score's Schoenfeld residuals for a trend (Grambsch and Therneau, 1994)."""
    outcome, risks = scored.observed, scored.outputs[:, 0]
    if outcome.class_counts()["event"] < _FEWEST_EVENTS or not np.ptp(risks):
        return None
    score = (risks - risks.mean()) / risks.std()
    outcome = replace(outcome, cohorts=np.unique(scored.strata, return_inverse=True)[1])
    fit = CoxModel(outcome, np.empty((len(score), 0))).fit_each(score[:, None])
    if fit.unbounded[0]:
        return None
    residuals = np.empty(len(score))
    for rows in outcome.cohort_rows():
        residuals[rows] = _schoenfeld(outcome.take(rows), score[rows], fit.log_hazard_ratio[0])
    # Time runs as the Kaplan-Meier curve falls, which is R's default.
    curve = kaplan_meier(outcome)
    trend = np.interp(outcome.values, curve["time"], curve["survival"])[outcome.events]
    trend -= trend.mean()
    if trend @ trend < 1e-12:
        return None
    slope = trend @ residuals[outcome.events] * fit.standard_error[0]
    return float(chdtrc(1, len(trend) * slope**2 / (trend @ trend)))


def _schoenfeld(outcome: Outcome, score: np.ndarray, slope: float) -> np.ndarray:
    """Return how far each event's score lies above that of its risk set, with Efron's ties."""
    assert outcome.events is not None
    step = np.unique(outcome.values, return_inverse=True)[1]
    risks, n_events = (
        np.exp(slope * score - np.max(slope * score)),
        np.bincount(step, outcome.events),
    )
    at = np.sort(step[outcome.events])
    gone = (np.arange(len(at)) - np.searchsorted(at, at)) / n_events[at]
    totals, sums = (
        np.cumsum(np.bincount(step, own)[::-1])[::-1][at]
        - gone * np.bincount(step, own * outcome.events)[at]
        for own in (risks, risks * score)
    )
    return score - np.bincount(at, sums / totals / n_events[at], len(n_events))[step]
