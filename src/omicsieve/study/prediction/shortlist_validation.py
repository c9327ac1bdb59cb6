"""Which shortlisted features replicate in each validation cohort."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import require_enough_subjects
from omicsieve.predict.restandardising import Recipe
from omicsieve.select.dataset import Dataset, Prepared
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
    listed, recipe = shortlist.set_index("feature"), Recipe.of(prepared)
    within_clouds = prepared.dataset.settings.within_clouds
    tables, notes = [], []
    for name, cohort in cohorts.items():
        settings = FitSettings(
            preprocess=recipe.settings(cohort.layer), within_clouds=within_clouds
        )
        try:
            own = Dataset(cohort, settings).whole()
            require_enough_subjects(own.units)
            effects = cohort_effects(own, listed["contrast"]).set_index("feature")
        except InputError as error:
            notes.append(f'The shortlist was not tested in "{name}": {error}')
            effects = pd.DataFrame()
        table = effects.reindex(index=listed.index, columns=_MEASURED).astype(float)
        q_values = _same_way_q_values(table, listed["effect"])
        table = table.assign(q_value=q_values, replicated=q_values <= fdr, guarantee="marginal_fdr")
        tables.append(table.assign(cohort=name, symbol=listed["symbol"]).reset_index())
    return joined(tables), notes


def _same_way_q_values(tests: pd.DataFrame, claimed: pd.Series) -> pd.Series:
    """Adjust over the shortlist alone, which was fixed before this cohort was seen.

    An effect of the other sign counts as no evidence at all. The p-values stay two-sided, which
    leaves a factor of two in hand for features that are correlated.
    """
    agrees = np.sign(tests["effect"]) == np.sign(claimed)
    p_values = tests["p_value"].where(agrees, 1.0)[tests["p_value"].notna()]
    return pd.Series(bh_q_values(p_values.to_numpy()), p_values.index).reindex(tests.index)
