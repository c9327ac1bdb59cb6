"""Per-sample values for the report's pictures."""

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.select.dataset import Prepared

_MOST_POINTS = 2000
_MOST_HEAT_MAP_ROWS = 500
_MOST_HEAT_MAP_COLUMNS = 200


def overview_table(prepared: Prepared) -> pd.DataFrame:
    """Place samples on their first two principal components, with the outcome and a batch."""
    rows = _some_rows(prepared, _MOST_POINTS)
    x = prepared.x[rows] - prepared.x[rows].mean(axis=0)
    variances, axes = eigh(x @ x.T, subset_by_index=[len(x) - 2, len(x) - 1])
    second, first = (axes * np.sqrt(np.maximum(variances, 0))).T
    factors = prepared.train.covariates.select_dtypes(exclude="number")
    named_batch = [name for name in prepared.train.covariates if "batch" in name.casefold()]
    batch = next(iter([*named_batch, *factors]), None)
    levels = "" if batch is None else prepared.train.covariates[batch].iloc[rows].astype(str).values
    return pd.DataFrame(
        {
            "sample": prepared.train.samples[rows],
            "pc1": first,
            "pc2": second,
            "outcome": outcome_text(prepared.train.outcome)[rows],
            "batch": levels,
        }
    )


def panel_values(prepared: Prepared, panel: np.ndarray) -> pd.DataFrame:
    rows, panel = _some_rows(prepared, _MOST_HEAT_MAP_ROWS), panel[:_MOST_HEAT_MAP_COLUMNS]
    values = pd.DataFrame(prepared.x[rows[:, None], panel], columns=prepared.features[panel])
    labels = {"sample": prepared.train.samples, "outcome": outcome_text(prepared.train.outcome)}
    return (
        pd.DataFrame(labels).iloc[rows].reset_index(drop=True).join(values.add_prefix("feature:"))
    )


def _some_rows(prepared: Prepared, most: int) -> np.ndarray:
    return np.sort(child_rng(prepared.seed, "pictures").permutation(len(prepared.x))[:most])


def outcome_text(outcome: Outcome) -> np.ndarray:
    if outcome.events is not None:
        return np.where(outcome.events, "event", "censored")
    if outcome.has_classes:
        return np.array(outcome.labels)[outcome.values]
    return outcome.values.astype(str)
