"""Group selection from Python."""

from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from omicsieve.app.api.frames import as_arrays
from omicsieve.core.errors import InputError
from omicsieve.core.seeds import child_seed
from omicsieve.select.distinct import Distinct
from omicsieve.select.groups.table import group_table
from omicsieve.stats.clusters import cluster_features
from omicsieve.stats.group_names import group_names


def select_groups(
    X: Any,
    y: Any,
    *,
    outcome: str = "binary",
    fdr: float = 0.1,
    random_state: int = 0,
    covariates: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Select groups of correlated features, from near copies to whole modules.

    X holds preprocessed values, samples by features. The table has one row per group and
    resolution. The list to read is the `selected` rows of resolution "combined", which holds the
    false discovery rate `fdr`. The finer resolutions show where in a group its signal lies.
    """
    if not 0 < fdr < 1:
        raise InputError(f"fdr is {fdr}. Give a share between 0 and 1, such as 0.1.")
    if not isinstance(random_state, int | np.integer):
        raise InputError(f"random_state is {random_state!r}. Give a whole number.")
    arrays = as_arrays(X, y, outcome, covariates)
    by_name = np.argsort(arrays.features.astype(str))
    features = arrays.features[by_name].astype(str).to_numpy()
    # One thread makes the sums, and so the list, the same on any number of cores.
    with threadpool_limits(1):
        distinct = Distinct.of(
            arrays.values[:, by_name], arrays.covariates, child_seed(random_state, "model")
        )
        clusters = {
            name: np.append(labels, -1)[distinct.columns]
            for name, labels in cluster_features(distinct.training.x).items()
        }
        names = {name: group_names(name, features, labels) for name, labels in clusters.items()}
        table = group_table(
            features, distinct, arrays.outcome, clusters, names, child_seed(random_state, "groups")
        )
    table.insert(len(table.columns) - 3, "selected", table["q_value"] <= fdr)
    return table
