"""Which shortlisted features replicate in each validation cohort."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import require_enough_subjects
from omicsieve.predict.restandardising import Recipe
from omicsieve.select.dataset import Dataset, Member, Prepared
from omicsieve.select.settings import FitSettings
from omicsieve.stats.adjust import bh_q_values
from omicsieve.study.replication import cohort_effects
from omicsieve.study.tables import joined

_MEASURED = ["effect", "ci_low", "ci_high", "p_value"]


def shortlist_validation(
    prepared: Prepared, cohorts: Mapping[str, Cohort], shortlist: pd.DataFrame, fdr: float
) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each feature and cohort, without numbers if untested there, and notes."""
    if shortlist.empty or not cohorts:
        return pd.DataFrame(), []
    listed, tables, notes = shortlist.set_index("feature"), [], []
    for name, cohort in cohorts.items():
        found = [pd.DataFrame(columns=["feature", *_MEASURED])]
        for layer in prepared.layers:
            try:
                found.append(_effects(prepared, layer, cohort, listed["contrast"]))
            except InputError as error:
                what = f'The shortlist\'s layer "{layer.name}"' if layer.name else "The shortlist"
                notes.append(f'{what} was not tested in "{name}": {error}')
        effects = joined(found).set_index("feature")
        table = effects.reindex(index=listed.index, columns=_MEASURED).astype(float)
        q_values = _same_way_q_values(table, listed["effect"])
        table = table.assign(q_value=q_values, replicated=q_values <= fdr, guarantee="marginal_fdr")
        tables.append(table.assign(cohort=name, symbol=listed["symbol"]).reset_index())
    return joined(tables), notes


def _effects(
    prepared: Prepared, layer: Member, cohort: Cohort, contrasts: pd.Series
) -> pd.DataFrame:
    """Test the listed features of one layer, if the cohort has it."""
    names = pd.Series(prepared.features[layer.columns], layer.prepared.features)
    names = names[names.isin(contrasts.index)]
    if names.empty or (layer.name and layer.name not in cohort.layer_names):
        return pd.DataFrame()
    cohort = cohort.alone(layer.name) if layer.name else cohort
    settings = FitSettings(
        preprocess=Recipe.of(layer.prepared).settings(cohort.layer),
        within_clouds=prepared.dataset.settings.within_clouds,
    )
    own = Dataset(cohort, settings).whole()
    require_enough_subjects(own.units)
    table = cohort_effects(own, names.map(contrasts))
    return table.assign(feature=table["feature"].map(names))


def _same_way_q_values(tests: pd.DataFrame, claimed: pd.Series) -> pd.Series:
    """Adjust over the shortlist alone, which was fixed before this cohort was seen.

    An effect of the other sign counts as no evidence at all. The p-values stay two-sided, which
    leaves a factor of two in hand for features that are correlated.
    """
    agrees = np.sign(tests["effect"]) == np.sign(claimed)
    p_values = tests["p_value"].where(agrees, 1.0)[tests["p_value"].notna()]
    return pd.Series(bh_q_values(p_values.to_numpy()), p_values.index).reindex(tests.index)
