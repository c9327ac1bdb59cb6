"""Survival curves, such as those above and below each feature's median."""

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter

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


def kaplan_meier(outcome: Outcome) -> pd.DataFrame:
    fit = KaplanMeierFitter().fit(outcome.values, outcome.events)
    ci_low, ci_high = fit.confidence_interval_.to_numpy().T
    return pd.DataFrame(
        {
            "time": fit.timeline,
            "survival": fit.survival_function_.to_numpy()[:, 0],
            "ci_low": ci_low,
            "ci_high": ci_high,
            "at_risk": fit.event_table["at_risk"].to_numpy(),
        }
    )
