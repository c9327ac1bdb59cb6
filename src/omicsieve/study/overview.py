"""Per-sample values for the report's pictures."""

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.select.dataset import Prepared

_MOST_POINTS = 2000
_MOST_HEAT_MAP_ROWS = 500
_MOST_HEAT_MAP_COLUMNS = 200


def overview_table(prepared: Prepared) -> pd.DataFrame:
    """Place samples on their first two principal components, with the outcome and a batch."""
    return pd.concat(
        _placed(one.prepared).assign(layer=one.name or None) for one in prepared.layers
    )


def _placed(prepared: Prepared) -> pd.DataFrame:
    rows = _some_rows(prepared, _MOST_POINTS)
    # A cohort holds zeros for a feature that it lacks, which would draw its samples together.
    x = prepared.x[rows][:, prepared.n_cohorts == prepared.n_cohorts.max()]
    x = x - x.mean(axis=0)
    variances, axes = eigh(x @ x.T, subset_by_index=[len(x) - 2, len(x) - 1])
    second, first = (axes * np.sqrt(np.maximum(variances, 0))).T
    return pd.DataFrame(
        {
            "sample": prepared.train.samples[rows],
            "pc1": first,
            "pc2": second,
            "outcome": outcome_text(prepared.train.outcome)[rows],
            "batch": _batches(prepared.train)[rows],
        }
    )


def _batches(cohort: Cohort) -> np.ndarray:
    """Give "column = level" of one covariate, since it need not be a batch."""
    factors = cohort.covariates.select_dtypes(exclude="number")
    named_batch = [name for name in cohort.covariates if "batch" in name.casefold()]
    if (batch := next(iter([*named_batch, *factors]), None)) is None:
        return np.full(len(cohort.samples), "")
    column = cohort.covariates[batch]
    # Batch 1 of one cohort is not batch 1 of another.
    where = "" if cohort.sources is None else cohort.sources.astype(object) + ": "
    return np.where(column.isna(), "", f"{batch} = " + (where + column.astype(str)))


def panel_values(prepared: Prepared, panel: np.ndarray) -> pd.DataFrame:
    """Give standardised values, and NaN where a cohort or a sample lacks the feature."""
    rows, panel = _some_rows(prepared, _MOST_HEAT_MAP_ROWS), panel[:_MOST_HEAT_MAP_COLUMNS]
    is_measured = [
        np.outer(np.isin(rows, one.rows), np.isin(panel, one.columns)) for one in prepared.parts
    ]
    x = np.where(np.any(is_measured, axis=0), prepared.x[rows[:, None], panel], np.nan)
    values = pd.DataFrame(x, columns=prepared.features[panel])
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
