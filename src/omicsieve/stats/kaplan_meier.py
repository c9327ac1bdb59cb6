"""Survival curves, such as those above and below each feature's median."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from omicsieve.core.outcome import Outcome
from omicsieve.stats.marginal import Names
from omicsieve.stats.ranks import above_median


def kaplan_meier_table(features: Names, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
    """Return a "low" and a "high" curve for each column that varies, with 95% intervals."""
    curves = []
    for feature, high in zip(features, above_median(x).T, strict=True):
        if high.any():
            for level, rows in (("low", ~high), ("high", high)):
                curves.append(kaplan_meier(outcome.take(rows)).assign(feature=feature, level=level))
    columns = ["feature", "level", "time", "survival", "ci_low", "ci_high", "at_risk"]
    return (
        pd.concat(curves, ignore_index=True)[columns] if curves else pd.DataFrame(columns=columns)
    )


def kaplan_meier(outcome: Outcome, weights: np.ndarray | None = None) -> pd.DataFrame:
    """Return the curve at time 0 and at each distinct time. `at_risk` is never weighted."""
    assert outcome.events is not None
    weights = np.ones(len(outcome)) if weights is None else weights
    times = np.union1d(0.0, outcome.values)
    step = np.searchsorted(times, outcome.values)
    count, at_risk, squares = (
        np.cumsum(np.bincount(step, own)[::-1])[::-1] for own in (None, weights, weights**2)
    )
    hazards = np.minimum(np.bincount(step, weights * outcome.events) / at_risk, 1)
    survival = np.cumprod(1 - hazards)
    # Greenwood's variance for the effective number at risk, on the scale of the log hazard.
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.cumsum(hazards / (1 - hazards) * squares / at_risk**2)
        reach = np.exp(ndtri(0.975) * np.nan_to_num(np.sqrt(variance) / -np.log(survival)))
    bounds = {"ci_low": survival**reach, "ci_high": survival ** (1 / reach)}
    return pd.DataFrame({"time": times, "survival": survival, **bounds, "at_risk": count})


def survival_before(outcome: Outcome) -> np.ndarray:
    """Return the curve's height just before each row's time."""
    curve = kaplan_meier(outcome)
    return np.append(1, curve["survival"])[np.searchsorted(curve["time"], outcome.values)]
