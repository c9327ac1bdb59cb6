"""Does an assay add anything? Each layer alone, and its gain over the others and the covariates."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.evidence.bootstrap import bootstrapped
from omicsieve.predict.evidence.intervals import summarise_splits, widened
from omicsieve.predict.evidence.judge import Judge, subjects_by_class
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.layer_gains import layer_scores
from omicsieve.predict.layered_panel import LayeredPanel
from omicsieve.predict.layered_validation import AdmittedLayers
from omicsieve.predict.names import (
    COVARIATES,
    GAIN,
    LAYER_ALONE,
    PANEL,
    WITH_COVARIATES,
    WITH_LAYER,
    WITHOUT_LAYER,
)
from omicsieve.predict.stacking import Stack
from omicsieve.select.dataset import Prepared
from omicsieve.study.prediction.validation import RESAMPLES, has_covariates_of
from omicsieve.study.tables import joined

# A layer's gain over the rest is measured as the panel's is over the covariates.
_ROLES = {LAYER_ALONE: PANEL, WITH_LAYER: WITH_COVARIATES, WITHOUT_LAYER: COVARIATES}
_METHODS = {role: method for method, role in _ROLES.items()} | {GAIN: "gain"}
_FEWEST_TO_MEASURE = 10
"""Subjects of each class, in a layer that most samples lack. A split holds out about two."""


def held_out_layers(prepared: Prepared, evaluation: pd.DataFrame) -> pd.DataFrame:
    """Take the rows of `evaluation.parquet` that have a `layer`."""
    tables = []
    for name, rows, _, own in prepared.layers:
        subjects = subject_codes(own.train)
        is_scarce = subjects_by_class(own.train.outcome, subjects).min() < _FEWEST_TO_MEASURE
        if is_scarce and 2 * len(rows) < len(prepared.train.samples):
            continue
        if len(splits := evaluation[evaluation["layer"] == name]):
            trials = int(subjects.max()) + 1
            table = summarise_splits(splits.replace({"method": _ROLES}), trials)
            # A few splits may show the very same gain, which does not make it certain.
            is_flat = (table["ci_low"] > 0) & (table["ci_high"] - table["ci_low"] < 1e-9)
            table.loc[is_flat, ["ci_low", "ci_high"]] = np.nan
            tables.append(_named(table, name, len(rows), prepared.train.covariates))
    return joined(tables).assign(cohort="held_out", cohort_name=None)


def validated_layers(
    prepared: Prepared, stack: Stack, profile: LayeredPanel, admitted: AdmittedLayers, name: str
) -> pd.DataFrame:
    cohort = admitted.cohort
    if not has_covariates_of(prepared.train.covariates, cohort.covariates):
        cohort = replace(cohort, covariates=cohort.covariates[[]])
    x = np.full((len(cohort.samples), len(prepared.features)), np.nan)
    for layer, values in admitted.standardised(profile).items():
        (own,) = (one for one in prepared.layers if one.name == layer)
        columns = np.searchsorted(own.prepared.features, profile.layers[layer].names)
        x[:, own.columns[columns]] = values
    judge = Judge(cohort.outcome, subject_codes(cohort), profile.decision)
    tables = [
        _named(
            _bootstrapped(judge, scored, prepared.seed),
            layer,
            len(scored[WITH_LAYER].rows),
            cohort.covariates,
        )
        for layer, scored in layer_scores(prepared, stack, x, cohort, np.zeros(len(x), dtype=int))
    ]
    table = joined(tables).assign(cohort="validation", cohort_name=name)
    has_rest = len(admitted.layers) > 1 or not cohort.covariates.columns.empty
    return table if has_rest else table[table["method"] == LAYER_ALONE]


def _bootstrapped(judge: Judge, scored: Mapping[str, Scored], seed: int) -> pd.DataFrame:
    own = judge.of_rows(rows := scored[WITH_LAYER].rows)
    renumbered = {
        _ROLES[method]: replace(one, outcome=own.outcome, rows=np.arange(len(rows)))
        for method, one in scored.items()
    }
    table = bootstrapped(own, renumbered, RESAMPLES, child_rng(seed, "validation"))
    return widened(table[table["metric"] == "auc"].assign(n_features=np.nan), own.trials)


def _named(
    table: pd.DataFrame, layer: str, n_samples: int, covariates: pd.DataFrame
) -> pd.DataFrame:
    given = (table["method"] != PANEL) & (covariates.shape[1] > 0)
    table = table.assign(layer=layer, n_samples=n_samples, with_covariates=given)
    return table.replace({"method": _METHODS})
