"""The tests of single features, on the values as they were observed."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import Cells
from omicsieve.data.preprocess.matrices import row_medians
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.data.read.table import as_dense
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import bh_q_values, observed_means
from omicsieve.stats.common_shift import common_shift
from omicsieve.stats.design import tested_responses
from omicsieve.stats.marginal import Gaps, contrast_names, marginal_table
from omicsieve.stats.score_test import has_few_samples
from omicsieve.study.comparison import Comparison

_ROWS_FOR_SHIFT = 20
_ROWS_FOR_ONE_KNEE = 50
_MOST_LOWERING = 16
_ZERO_IS_UNDETECTED = ("counts", "single_cell", "proportions")


def marginal_tests(prepared: Prepared, cells: Cells | None = None) -> pd.DataFrame:
    """Test each feature's values as they were observed. Rows follow `prepared.features`."""
    comparison = Comparison(prepared, cells) if cells else Comparison.of(prepared)
    return comparison.held(partial(_tests, prepared, comparison.cells, _reference_error(prepared)))


def _tests(
    prepared: Prepared, cells: Cells, excess: np.ndarray | float, covariates: np.ndarray
) -> pd.DataFrame:
    fitted = prepared.preprocessor
    table = _test_values(prepared, fitted, excess, cells, covariates)
    lowering = min(len(cells.outcome) / _ROWS_FOR_ONE_KNEE, _MOST_LOWERING)
    if prepared.dataset.scale == "counts" and lowering > 1:
        # A high knee keeps depth out of low counts, but lets their spread raise their mean.
        assay = replace(fitted.assay, offset=fitted.assay.offset / lowering)
        unclipped = np.full(len(fitted.kept), -np.inf)
        lowered = replace(fitted, assay=assay, low=unclipped)
        other = _test_values(prepared, lowered, excess, cells, covariates)
        table["p_value"] = np.maximum(table["p_value"], other["p_value"])
        table["q_value"] = bh_q_values(table["p_value"].to_numpy())
    return table


def _reference_error(prepared: Prepared) -> np.ndarray | float:
    """A total of taxa grows with their spread, which may differ between the classes."""
    train, fitted = prepared.train, prepared.preprocessor
    has_total = prepared.dataset.scale == "proportions" and len(fitted.assay.reference.columns)
    if not (has_total and train.outcome.has_classes and len(train.samples) >= _ROWS_FOR_SHIFT):
        return 1.0
    logs, lower = (fitted.observed(train.values, size).astype(float) for size in (1, 1.1))
    slopes = observed_means(logs - lower) / np.log2(1.1)
    logs = np.where(np.isnan(logs), observed_means(logs), logs)
    covariates = prepared.coder.transform(train.covariates)
    return 2 ** common_shift(logs, slopes, tested_responses(train.outcome), covariates)


def _test_values(
    prepared: Prepared,
    fitted: Preprocessor,
    excess: np.ndarray | float,
    cells: Cells,
    covariates: np.ndarray,
) -> pd.DataFrame:
    train = prepared.train
    observed = fitted.observed(train.values, excess)
    is_gap, gaps = np.isnan(observed), None
    if is_gap.any():
        filled = np.where(is_gap, fitted.fill.astype(observed.dtype), observed)
        seen = 1 - cells.means(is_gap.astype(observed.dtype))
        gaps = Gaps(
            cells.means(filled), seen, fitted.fill < row_medians(observed.T) - 1e-3 * fitted.sd
        )
    values = cells.means(observed)
    table = marginal_table(
        prepared.features,
        values,
        cells.outcome,
        covariates,
        subjects=cells.subjects,
        gaps=gaps,
        sd=fitted.sd,
        are_reads=prepared.dataset.scale == "counts",
    )
    table["symbol"] = prepared.symbols
    is_detected = ~is_gap
    if prepared.dataset.scale in _ZERO_IS_UNDETECTED:
        is_detected &= as_dense(train.values[:, fitted.kept] != 0)
    for name, own in (("mean", values), ("detected", cells.means(is_detected))):
        means = _class_and_rest(own, cells.outcome, table["contrast"])
        table[f"class_{name}"], table[f"rest_{name}"] = means
    return table


def assumes_gaussian_values(prepared: Prepared) -> bool:
    return has_few_samples(Comparison.of(prepared).design)


def _class_and_rest(x: np.ndarray, outcome: Outcome, contrasts: pd.Series) -> np.ndarray:
    """Return each feature's observed mean in the class that its contrast names, and elsewhere."""
    means = np.full((2, x.shape[1]), np.nan)
    if outcome.has_classes:
        for name, member in zip(contrast_names(outcome), tested_responses(outcome).T, strict=True):
            own = (contrasts == name).to_numpy()
            sides = [member > 0, member == 0]
            means[:, own] = [observed_means(x[side][:, own], np.nan) for side in sides]
    return means
