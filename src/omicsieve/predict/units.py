"""Leaving out the metrics that mean nothing where cohorts differ in the outcome's unit."""

import pandas as pd

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.several.units import units_differ


def comparable(metrics: pd.DataFrame, *cohorts: Cohort) -> pd.DataFrame:
    """`cohorts` hold all that a model was trained on and tested on."""
    if metrics.empty or cohorts[0].outcome.type != "continuous":
        return metrics
    spreads = [
        float(one.outcome.values[rows].std())
        for one in cohorts
        for rows in [one.sources == name for name in one.source_names] or [slice(None)]
    ]
    return metrics[~metrics["metric"].isin(["r2", "rmse"])] if units_differ(spreads) else metrics
