"""Stored tables give a feature's own name, and its layer in a column. Steps keep both in one."""

from collections.abc import Sequence

import pandas as pd

from omicsieve.core.layer_names import SEPARATOR, layer_and_feature

_ONE_FEATURE = ("feature", "lead_feature")
_LISTS = {"stand_ins": "stand_in_layers", "features": "layers"}
"""Each list of features, and the list of their layers."""


def with_layers(table: pd.DataFrame, layers: Sequence[str]) -> pd.DataFrame:
    """Take a table as it is stored, but for its qualified names."""
    if not layers or table.empty or "layer" not in table:
        return table

    def parts(name: str) -> tuple[str, str]:
        return layer_and_feature(name) if len(layers) > 1 else (layers[0], name)

    table, rows = table.copy(), _feature_rows(table)
    if len(layers) == 1 and "features" in table:  # A gene set has no lead feature.
        table.loc[rows, "layer"] = layers[0]
    for column in table.columns.intersection(_ONE_FEATURE):
        table.loc[rows, ["layer", column]] = [parts(name) for name in table.loc[rows, column]]
    for column in table.columns.intersection(list(_LISTS)):
        pairs = [[parts(name) for name in names] for names in table[column]]
        table[_LISTS[column]] = [[layer for layer, _ in own] for own in pairs]
        table[column] = [[name for _, name in own] for own in pairs]
    return table


def with_qualified_names(table: pd.DataFrame, layers: Sequence[str]) -> pd.DataFrame:
    """Undo `with_layers` where names may repeat. The columns of layers stay."""
    if len(layers) < 2 or table.empty or "layer" not in table:
        return table
    table, rows = table.copy(), _feature_rows(table)
    for column in table.columns.intersection(_ONE_FEATURE):
        table.loc[rows, column] = table["layer"] + SEPARATOR + table[column]
    for column in table.columns.intersection(list(_LISTS)):
        pairs = map(zip, table[_LISTS[column]], table[column])
        table[column] = [[SEPARATOR.join(pair) for pair in own] for own in pairs]
    return table


def _feature_rows(table: pd.DataFrame) -> pd.Series:
    """A formula also has an intercept and covariates."""
    return table["term"] == "feature" if "term" in table else pd.Series(True, table.index)
