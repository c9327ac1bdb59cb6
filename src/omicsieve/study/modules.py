"""The table of modules: their tests, their shares of the outcome and their names."""

import numpy as np
import pandas as pd

from omicsieve.stats.adjust import bh_q_values, standardise
from omicsieve.stats.enrichment import overrepresentation
from omicsieve.stats.marginal import contrast_names, marginal_table
from omicsieve.stats.modules import Modules, explained_shares, given_each_other
from omicsieve.study.comparison import Comparison
from omicsieve.study.records import GeneSets

_NAMING_LEVEL = 0.01
_FEWEST_SHARED = 3
_LEAST_OVERLAP = 0.1


def module_table(comparison: Comparison, sets: GeneSets) -> pd.DataFrame:
    """A module passes only if it is associated alone, and in the same way given the others."""
    spans = [one.span for one in comparison.prepared.layers]
    modules = Modules.learn(comparison.adjusted, comparison.n_independent, spans)
    if not modules.members:
        return pd.DataFrame(columns=["module", "features", "q_value"])
    cells, features = comparison.cells, comparison.prepared.features
    outcome, subjects = cells.outcome, cells.subjects
    scores = standardise(cells.means(modules.scores(comparison.prepared.x)), ddof=1, dtype=float)
    numbers = [f"M{number}" for number in range(1, scores.shape[1] + 1)]
    layers = [np.unique(comparison.layer_of(own)) for own in modules.members]
    has = cells.means(comparison.prepared.train.has_layers.astype(float)) > 0
    # Alone, a module is tested on the samples that have all of its layers.
    measured = np.where(np.transpose([has[:, own].all(axis=1) for own in layers]), scores, np.nan)
    table = comparison.held(
        lambda given: marginal_table(
            numbers, measured, outcome, given, subjects=subjects, borrow=False
        )
    )
    p_values, effects = given_each_other(scores, outcome, comparison.covariates, subjects)
    contrasts = table["contrast"].map(contrast_names(outcome).index)
    agrees = effects[contrasts, np.arange(len(table))] * table["effect"] > 0
    p_values = np.where(agrees, np.maximum(p_values, table["p_value"]), 1.0)
    members = [list(features[own]) for own in modules.members]
    return table.assign(
        module=numbers,
        name=[_name(comparison, own, sets) for own in modules.members],
        features=members,
        loadings=[own.astype(float).round(4) for own in modules.loadings],
        lead_feature=[own[0] for own in members],
        direction=higher_or_lower(table["effect"]),
        share=explained_shares(scores, comparison.design),
        p_value=p_values,
        q_value=bh_q_values(p_values),
    )


def higher_or_lower(effects: pd.Series) -> np.ndarray:
    return np.select([effects > 0, effects < 0], ["higher", "lower"], "")


def _name(comparison: Comparison, members: np.ndarray, sets: GeneSets) -> str:
    """Ask the layer with the most members first."""
    prepared, features = comparison.prepared, comparison.prepared.features
    for layer in pd.Series(comparison.layer_of(members)).value_counts().index:
        columns = prepared.layers[layer].columns
        own = features[np.intersect1d(members, columns)]
        if name := _best_set(list(own), features[columns], sets):
            return name
    return ""


def _best_set(members: list[str], tested: np.ndarray, sets: GeneSets) -> str:
    """Take the gene set that fits best, if it covers a fair part of the module or lies in it."""
    if not sets.libraries:
        return ""
    table = sets.labelled(overrepresentation(members, tested.tolist(), sets.pooled()))
    enough = _LEAST_OVERLAP * np.minimum(table["set_size"], len(members))
    fits = (table["q_value"] <= _NAMING_LEVEL) & (table["overlap"] >= _FEWEST_SHARED)
    return next(iter(table.loc[fits & (table["overlap"] >= enough), "gene_set"]), "")
