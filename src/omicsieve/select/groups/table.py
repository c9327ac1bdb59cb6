"""The table of groups: one row per group and resolution."""

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.select.distinct import Distinct, is_testable
from omicsieve.select.groups.blocks import members_of
from omicsieve.select.groups.resolutions import select_resolutions
from omicsieve.stats.adjust import covariate_basis, residuals, unit_columns
from omicsieve.stats.marginal import marginal_statistics

COMBINED = "combined"
"""The one list: the coarsest groups, each led by a member that the finer ones point to."""
_MOST_STAND_INS = 10


def group_table(
    features: np.ndarray,
    distinct: Distinct,
    outcome: Outcome,
    clusters: dict[str, np.ndarray],
    names: dict[str, np.ndarray],
    seed: int,
) -> pd.DataFrame:
    """Test the groups of each resolution. The list at level q is `q_value <= q`.

    `clusters` and `names` give each feature's label and group name at nested resolutions, finest
    first. Features that are not tested are left out, and twins go where the first of them does.
    """
    training, tested = distinct.training, np.flatnonzero(distinct.columns >= 0)
    if not len(tested):
        names_of = ["resolution", "group", "features", "lead_feature", "stand_ins"]
        return pd.DataFrame(columns=[*names_of, "lead_guarantee", "score", "q_value", "guarantee"])
    features, columns = np.asarray(features)[tested].astype(str), distinct.columns[tested]
    first_twin = distinct.representatives()
    partitions = {name: labels[first_twin] for name, labels in clusters.items()}
    found = select_resolutions(training, outcome, partitions, seed)

    strength = np.abs(marginal_statistics(training.x, outcome, training.covariates))
    adjusted = unit_columns(residuals(training.x, covariate_basis(training.covariates))).T.copy()
    support = np.zeros(len(strength))
    tables = []
    sizes, finest_names = np.zeros(len(strength)), np.empty(len(strength), dtype=object)
    for name, resolution in found.items():
        groups = resolution.groups
        # Members of finer groups that won their own contests come first.
        order = np.lexsort((-strength, -support))
        leads = order[np.unique(groups[order], return_index=True)[1]]
        support += 1 - resolution.q_values[groups]
        has_grown = sizes < (sizes := np.bincount(groups)[groups])
        finest_names[has_grown] = names[name][first_twin[has_grown]]
        likeness = np.abs(np.einsum("jn,jn->j", adjusted, adjusted[leads[groups]]))
        likeness[leads] = 2
        ranked = np.argsort(-likeness[columns], kind="stable")
        members = [features[ranked[at]].tolist() for at in members_of(groups[columns[ranked]])]
        table = pd.DataFrame(
            {
                "resolution": name,
                "group": names[name][first_twin[leads]],
                "features": members,
                "lead_feature": [group[0] for group in members],
                "stand_ins": [group[1 : 1 + _MOST_STAND_INS] for group in members],
                "lead_guarantee": "ranking",
                "score": resolution.scores,
                "q_value": resolution.q_values,
                "guarantee": "conditional_fdr" if is_testable(training) else "ranking",
            }
        )
        tables.append(table)
    combined = tables[-1].assign(resolution=COMBINED, group=finest_names[leads])
    best_first = [
        table.sort_values(["q_value", "score"], ascending=[True, False], kind="stable")
        for table in (*tables, combined)
    ]
    return pd.concat(best_first, ignore_index=True)
