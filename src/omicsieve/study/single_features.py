"""The tests of single features, on the values as they were observed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import Cells
from omicsieve.data.preprocess.matrices import row_medians
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.data.read.table import as_dense
from omicsieve.select.dataset import Member, Prepared
from omicsieve.stats.adjust import bh_q_values, observed_means, spaced
from omicsieve.stats.common_shift import common_shift
from omicsieve.stats.design import tested_responses
from omicsieve.stats.layer_shares import layer_shares, n_passing
from omicsieve.stats.marginal import Gaps, contrast_names, marginal_table
from omicsieve.stats.score_test import has_few_samples
from omicsieve.study.comparison import Comparison

_ROWS_FOR_SHIFT = 20
_ROWS_FOR_ONE_KNEE = 50
_MOST_LOWERING = 16
_ENOUGH_TO_BORROW = 4000
_ZERO_IS_UNDETECTED = ("counts", "single_cell", "proportions")


class _Reading(NamedTuple):
    """How one cohort's values are transformed for a test."""

    fitted: Preprocessor
    excess: np.ndarray | float


def marginal_tests(prepared: Prepared, cells: Cells | None = None) -> pd.DataFrame:
    """Test each feature's values as they were observed. Rows follow `prepared.features`.

    A list takes each p-value over its `weight`, which is 1 in a study of one layer.
    """
    if len(prepared.layers) > 1:
        assert cells is None, "each layer has its own"
        return across_layers(prepared, marginal_tests)
    return _one_layer(prepared, cells).assign(weight=1.0)


def across_layers(prepared: Prepared, test: Callable[[Prepared], pd.DataFrame]) -> pd.DataFrame:
    """Test each layer on its own samples, and divide the false discovery rate between them."""
    own = [one.prepared for one in prepared.layers]
    tables = list(map(test, own))
    if len(tables) == 1:
        return tables[0]
    passing = [
        n_passing(Comparison.of(one).adjusted, table["p_value"].to_numpy())
        for one, table in zip(own, tables, strict=True)
    ]
    sizes = np.array(list(map(len, tables)))
    weights = np.repeat(layer_shares(np.array(passing)) * sizes.sum() / sizes, sizes)
    table = pd.concat(tables, ignore_index=True).assign(feature=prepared.features, weight=weights)
    # Thousands of hits in one layer would let any feature of a tiny one pass.
    q_values = bh_q_values(weighted_p_values(table).to_numpy())
    return table.assign(q_value=np.clip(q_values, table["p_value"], 1))


def weighted_p_values(table: pd.DataFrame) -> pd.Series:
    return table["p_value"] / table["weight"]


def p_values_of(prepared: Prepared, positions: np.ndarray) -> pd.Series:
    """Test a few features, among enough others to borrow variances from."""
    found = []
    for layer in prepared.layers:
        is_tested = np.isin(layer.columns, positions)
        is_tested[spaced(len(is_tested), _ENOUGH_TO_BORROW)] = True
        table = _one_layer(layer.prepared, None, np.flatnonzero(is_tested))
        found.append(table["p_value"].set_axis(layer.columns[is_tested]))
    return pd.concat(found).loc[positions]


def _one_layer(
    prepared: Prepared, cells: Cells | None, at: np.ndarray | slice = slice(None)
) -> pd.DataFrame:
    comparison = Comparison(prepared, cells) if cells else Comparison.of(prepared)
    own = [one.prepared for one in prepared.members]
    readings = [_Reading(one.preprocessor, _reference_error(one)) for one in own]
    return comparison.held(partial(_tests, prepared, comparison.cells, readings, at))


def _tests(
    prepared: Prepared,
    cells: Cells,
    readings: list[_Reading],
    at: np.ndarray | slice,
    covariates: np.ndarray,
) -> pd.DataFrame:
    table = _test_values(prepared, readings, cells, at, covariates)
    lowering = min(len(cells.outcome) / _ROWS_FOR_ONE_KNEE, _MOST_LOWERING)
    if lowering > 1 and any(one.fitted.assay.scale == "counts" for one in readings):
        # A high knee keeps depth out of low counts, but lets their spread raise their mean.
        lowered = [one._replace(fitted=_with_lower_knee(one.fitted, lowering)) for one in readings]
        other = _test_values(prepared, lowered, cells, at, covariates)
        table["p_value"] = np.maximum(table["p_value"], other["p_value"])
        table["q_value"] = bh_q_values(table["p_value"].to_numpy())
    return table


def _with_lower_knee(fitted: Preprocessor, lowering: float) -> Preprocessor:
    if fitted.assay.scale != "counts":
        return fitted
    assay = replace(fitted.assay, offset=fitted.assay.offset / lowering)
    return replace(fitted, assay=assay, low=np.full(len(fitted.kept), -np.inf))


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


class _Observed(NamedTuple):
    """Samples by features, on the training set's scale. NaN where a cohort lacks the feature."""

    values: np.ndarray
    filled: np.ndarray
    is_detected: np.ndarray
    has_low_gaps: np.ndarray
    """One for each feature."""

    @classmethod
    def of(cls, member: Member, reading: _Reading, target: Preprocessor) -> Self:
        fitted, raw = reading.fitted, member.prepared.train.values
        own = fitted.observed(raw, reading.excess)
        values = filled = member.moved(own, target)
        is_gap, are_low = np.isnan(own), np.zeros(len(fitted.kept), dtype=bool)
        if is_gap.any():
            filled = member.moved(np.where(is_gap, fitted.fill.astype(own.dtype), own), target)
            are_low = fitted.fill < row_medians(own.T) - 1e-3 * fitted.sd
        is_detected = ~is_gap
        if fitted.assay.scale in _ZERO_IS_UNDETECTED:
            is_detected &= as_dense(raw[:, fitted.kept] != 0)
        return cls(values, filled, is_detected, are_low)


def _observed(prepared: Prepared, readings: list[_Reading]) -> _Observed:
    members, fitted = prepared.members, prepared.preprocessor
    if len(members) == 1:
        return _Observed.of(members[0], readings[0], fitted)
    shape = len(prepared.train.samples), len(fitted.kept)
    stacked, are_low = np.full((3, *shape), np.nan, np.float32), np.zeros(shape[1], dtype=bool)
    for member, reading in zip(members, readings, strict=True):
        *blocks, has_low_gaps = _Observed.of(member, reading, fitted)
        stacked[:, member.rows[:, None], member.columns] = blocks
        are_low[member.columns] |= has_low_gaps
    values, filled, is_detected = stacked
    return _Observed(values, filled, is_detected, are_low)


def _test_values(
    prepared: Prepared,
    readings: list[_Reading],
    cells: Cells,
    at: np.ndarray | slice,
    covariates: np.ndarray,
) -> pd.DataFrame:
    observed, filled, is_detected, are_low = (own[..., at] for own in _observed(prepared, readings))
    is_gap, gaps = np.isnan(observed) & ~np.isnan(filled), None
    if is_gap.any():
        gaps = Gaps(cells.means(filled), 1 - cells.means(is_gap.astype(observed.dtype)), are_low)
    values = cells.means(observed)
    table = marginal_table(
        prepared.features[at],
        values,
        cells.outcome,
        covariates,
        subjects=cells.subjects,
        gaps=gaps,
        sd=prepared.preprocessor.sd[at],
        are_reads=prepared.dataset.scale == "counts",
    )
    table["symbol"] = prepared.symbols[at]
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
