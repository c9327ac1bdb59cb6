"""Each feature's effect in each cohort, and whether it holds in more than one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import bh_q_values
from omicsieve.stats.marginal import contrast_names, standard_errors
from omicsieve.stats.meta_analysis import random_effects, replicated_p_values
from omicsieve.study.single_features import marginal_tests

_OWN_COLUMNS = ["feature", "effect", "ci_low", "ci_high", "p_value"]
_FEWEST_ON_A_SIDE = 2


def cohort_effects(prepared: Prepared, contrasts: pd.Series) -> pd.DataFrame:
    """Test one cohort alone. `contrasts` gives, by feature, the comparison that the study made."""
    outcome = prepared.train.outcome
    if len(outcome.labels) <= 2:
        tables = [(marginal_tests(prepared.unseeded()), contrasts.index)]
    else:
        tables = [
            (marginal_tests(against_rest), contrasts.index[contrasts == name])
            for code, name in enumerate(contrast_names(outcome))
            if (against_rest := _against_rest(prepared, code))
        ]
    rows = [table.loc[table["feature"].isin(wanted), _OWN_COLUMNS] for table, wanted in tables]
    table = pd.concat(rows or [pd.DataFrame(columns=_OWN_COLUMNS)], ignore_index=True)
    return table.dropna(subset="effect")


def _against_rest(prepared: Prepared, code: int) -> Prepared | None:
    train = prepared.train
    is_member, subjects = train.outcome.values == code, subject_codes(train)
    if min(len(np.unique(subjects[side])) for side in (is_member, ~is_member)) < _FEWEST_ON_A_SIDE:
        return None
    outcome = Outcome("binary", is_member.astype(np.int64), labels=("rest", "class"))
    recoded = replace(prepared, train=replace(train, outcome=outcome))
    vars(recoded).update(x=prepared.x, clouds=prepared.clouds)
    return recoded.unseeded()


def replication_table(prepared: Prepared, marginal: pd.DataFrame) -> pd.DataFrame:
    contrasts = marginal.set_index("feature")["contrast"]
    table = pd.concat(
        cohort_effects(one.prepared, contrasts).assign(cohort=one.name, n_samples=len(one.rows))
        for one in prepared.members
    )
    return table.assign(standard_error=standard_errors(table)).sort_values(["feature", "cohort"])


def with_replication(
    marginal: pd.DataFrame, replication: pd.DataFrame, n_contrasts: int
) -> pd.DataFrame:
    """Add each feature's random-effects summary, and its test of holding in two cohorts."""
    wide = replication.pivot(index="feature", columns="cohort").reindex(marginal["feature"])
    effects, errors, p_values = (
        wide[name].to_numpy(dtype=float).T for name in ("effect", "standard_error", "p_value")
    )
    summary = random_effects(effects, errors)
    # The data chose the class that is set against the rest.
    twice = replicated_p_values(effects, p_values, marginal["effect"].to_numpy())
    twice = np.minimum(n_contrasts * twice, 1)
    q_values, is_tested = np.full(len(twice), np.nan), np.isfinite(twice)
    q_values[is_tested] = bh_q_values(twice[is_tested])
    return marginal.assign(
        n_cohorts=np.maximum(np.isfinite(effects).sum(axis=0), 1),
        random_effect=summary.effect,
        random_low=summary.effect - summary.margin,
        random_high=summary.effect + summary.margin,
        random_p_value=summary.p_value,
        between_variance=summary.between_variance,
        heterogeneity=summary.heterogeneity,
        replicated_p_value=twice,
        replicated_q_value=q_values,
    )
