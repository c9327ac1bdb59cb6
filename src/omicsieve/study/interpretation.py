"""The gene sets and survival curves of what a study's methods selected."""

import numpy as np
import pandas as pd

from omicsieve.select.dataset import Prepared
from omicsieve.stats.enrichment import overrepresentation
from omicsieve.study.lists import MethodResult
from omicsieve.study.records import GeneSets
from omicsieve.study.tables import joined

_SURVIVAL_CURVES = 6


def enrichment_table(
    prepared: Prepared, results: list[MethodResult], sets: GeneSets, ranked: pd.DataFrame
) -> pd.DataFrame:
    if not sets.libraries:
        return ranked
    is_tested, pooled, tables = prepared.distinct.columns >= 0, sets.pooled(), []
    for one in results:
        for name, _, columns, _ in prepared.layers:
            tested = prepared.features[columns[is_tested[columns]]]
            table = overrepresentation(prepared.features[one.selected], tested, pooled)
            tables.append(sets.labelled(table).assign(method=one.label, layer=name or None))
    return joined([*tables, ranked])


def survival_curves(prepared: Prepared, shortlist: pd.DataFrame, cox: pd.DataFrame) -> pd.DataFrame:
    """Draw curves for the shortlist first, and then for the best by Cox p-value.

    Several cohorts differ in baseline and perhaps in unit, so `feature_values` has each one's own.
    """
    if prepared.units.survival is None or len(prepared.members) > 1:
        return pd.DataFrame()
    from omicsieve.stats.kaplan_meier import kaplan_meier_table

    unselected = ~cox["feature"].isin(shortlist["feature"])
    best = cox["feature"].to_numpy(dtype=str)[np.argsort(unselected, kind="stable")][
        :_SURVIVAL_CURVES
    ]
    at, tables = np.searchsorted(prepared.features, best), []
    for *_, columns, own in prepared.layers:
        assert own.units.survival is not None
        if (is_own := np.isin(at, columns)).any():
            x = own.unit_x[:, at[is_own] - columns[0]]
            tables.append(kaplan_meier_table(best[is_own], x, own.units.survival))
    return joined(tables)
