"""The clinical evidence on a risk score."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.exceptions import ConvergenceError
from lifelines.statistics import proportional_hazard_test

from omicsieve.core.outcome import Outcome
from omicsieve.predict.decision import RISK_GROUPS, Decision
from omicsieve.predict.evidence.intervals import NORMAL
from omicsieve.predict.evidence.scored import Scored
from omicsieve.stats.kaplan_meier import kaplan_meier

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
    followed = KaplanMeierFitter().fit(outcome.values, ~outcome.events).survival_function_
    before = np.append(1, followed.to_numpy())[np.searchsorted(followed.index, outcome.values)]
    return outcome.events / before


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
        curve = kaplan_meier(group.observed)
        if scored.outcome.cohorts is not None:
            curve = _at_the_mix_of(scored.observed, group.observed, curve)
        curve = curve.rename(columns={"time": "x", "survival": "y", "at_risk": "n"})
        yield curve.assign(curve="risk_groups", label=label)
        expected = decision.survival(group.outputs[:, 0], decision.times).mean(axis=0)
        predicted = pd.DataFrame({"x": decision.times, "y": expected})
        yield predicted.assign(curve="predicted_survival", label=label)


def _at_the_mix_of(everyone: Outcome, group: Outcome, curve: pd.DataFrame) -> pd.DataFrame:
    """Weigh a group's cohorts as they are among everyone, so that no cohort sets groups apart."""
    assert everyone.cohorts is not None and group.cohorts is not None and group.events is not None
    weights = (
        np.bincount(everyone.cohorts)[group.cohorts] / np.bincount(group.cohorts)[group.cohorts]
    )
    step = np.searchsorted(curve["time"], group.values)
    at_risk, squares = (
        np.cumsum(np.bincount(step, own)[::-1])[::-1] for own in (weights, weights**2)
    )
    hazards = np.minimum(np.bincount(step, weights * group.events) / at_risk, 1)
    survival = np.cumprod(1 - hazards)
    # Greenwood's variance for the effective number at risk, on the scale of the log hazard.
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(np.cumsum(hazards / (1 - hazards) * squares / at_risk**2)) / -np.log(
            survival
        )
    reach = np.exp(NORMAL * np.nan_to_num(error))
    return curve.assign(survival=survival, ci_low=survival**reach, ci_high=survival ** (1 / reach))


def proportional_hazards(scored: Scored) -> float | None:
    """Test the score's Schoenfeld residuals for a trend (Grambsch and Therneau, 1994)."""
    outcome, risks = scored.observed, scored.outputs[:, 0]
    if outcome.class_counts()["event"] < _FEWEST_EVENTS or not np.ptp(risks):
        return None
    columns = {"time": outcome.values, "event": outcome.events, "score": risks / risks.std()}
    table = pd.DataFrame(columns).assign(stratum=scored.strata)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            fit = CoxPHFitter().fit(table, "time", "event", strata=["stratum"])
        except ConvergenceError:
            return None
        # This scale is R's default. lifelines' own, the rank, is wrong under strata.
        p_value = float(proportional_hazard_test(fit, table, time_transform="km").p_value[0])
    return p_value if np.isfinite(p_value) else None
