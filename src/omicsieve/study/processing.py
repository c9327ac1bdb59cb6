"""The counts behind a methods section, which only the cohort's own values can give."""

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.data.preprocess.matrices import row_medians
from omicsieve.select.dataset import Prepared
from omicsieve.study.summary import Processing


def processing_of(prepared: Prepared) -> Processing:
    fitted, cohort = prepared.preprocessor, prepared.train
    n_gaps, n_low_gaps = _count_gaps(prepared)
    return Processing(
        dropped={reason: len(columns) for reason, columns in fitted.dropped.items()},
        n_reference=len(fitted.assay.reference.columns),
        by_ratios=fitted.assay.reference.weights is None,
        offset=fitted.assay.offset,
        n_gaps=n_gaps,
        n_low_gaps=n_low_gaps,
        zero_is_gap=bool(n_gaps) and fitted.assay.zero_is_gap(cohort.values),
        missing_covariates={name: n for name, n in cohort.covariates.isna().sum().items() if n},
        design=prepared.units.design,
        n_units=len(prepared.units.outcome),
        median_follow_up=_median_follow_up(prepared.units.survival),
    )


def _count_gaps(prepared: Prepared) -> tuple[int, int]:
    """Count all gaps, and those that are filled low. A sparse matrix has none."""
    fitted, values = prepared.preprocessor, prepared.train.values
    if not isinstance(values, np.ndarray):
        return 0, 0
    observed = fitted.observed(values)
    n_gaps = np.isnan(observed).sum(axis=0)
    if not n_gaps.any():
        return 0, 0
    medians, fills = row_medians(observed[:, n_gaps > 0].T), fitted.fill[n_gaps > 0]
    is_low = (fills < medians) & ~np.isclose(fills, medians, atol=1e-6)
    return int(n_gaps.sum()), int(n_gaps[n_gaps > 0][is_low].sum())


def _median_follow_up(survival: Outcome | None) -> float | None:
    """Take the median of the Kaplan-Meier curve of censoring, if that falls to one half."""
    if survival is None or survival.events is None:
        return None
    is_censored = ~survival.events.astype(bool)
    order = np.lexsort((~is_censored, survival.values))
    followed = np.cumprod(1 - is_censored[order] / np.arange(len(order), 0, -1))
    reached = survival.values[order][followed <= 0.5 + 1e-12]
    return float(reached[0]) if len(reached) else None
