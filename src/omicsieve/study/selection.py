"""The steps that select: each method's final list and its calibration, clusters and groups."""

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_seed
from omicsieve.core.terms import Device
from omicsieve.select.calibration import calibrate
from omicsieve.select.choice import MethodChoice
from omicsieve.select.dataset import Prepared
from omicsieve.select.distinct import is_testable, select_each
from omicsieve.stats.adjust import standardise
from omicsieve.stats.group_names import group_names
from omicsieve.study.records import Arrays, FinalList

GROUPS_LABEL = "group knockoffs"
"""In the calibration table. No method's label has a space."""


def final_list(
    prepared: Prepared, choice: MethodChoice, device: Device
) -> tuple[FinalList, Arrays]:
    """Fit one method on all samples, at full effort."""
    (found,) = select_each(choice.method(), [prepared.problem()], effort="full", device=device)
    found = prepared.distinct.expand(found)
    tested = prepared.features[prepared.distinct.representatives()]
    record = FinalList(
        scores=found.scores.tolist(),
        q_values=found.q_values.tolist(),
        guarantee=found.guarantee,
        n_tested=len(tested),
        n_screened=found.n_screened,
        copies=found.copies,
        notes=list(found.notes),
    )
    return record, {"features": tested, **found.arrays}


def calibration_runs(
    prepared: Prepared, choice: MethodChoice, fdr: float, device: Device
) -> pd.DataFrame:
    """Measure one method's FDR and power on outcomes planted in the study's matrix."""
    problem = prepared.problem()
    if not is_testable(problem.training):
        return pd.DataFrame()
    return calibrate(choice.method(), problem, fdr=fdr, device=device).assign(method=choice.label)


def feature_clusters(prepared: Prepared) -> pd.DataFrame:
    """Label the features at several resolutions, one a column, without the outcome."""
    from omicsieve.stats.clusters import cluster_features

    return pd.DataFrame(cluster_features(standardise(prepared.unit_x)))


def group_calibration_runs(prepared: Prepared, clusters: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """Measure the FDR and power of the list of groups, which is that of the coarsest clusters."""
    from omicsieve.select.groups.calibration import calibrate_groups

    problem = prepared.problem()
    if not is_testable(problem.training):
        return pd.DataFrame()
    labels = clusters.iloc[:, -1].to_numpy()[prepared.distinct.representatives()]
    return calibrate_groups(problem, labels, fdr=fdr).assign(method=GROUPS_LABEL)


def group_lists(prepared: Prepared, clusters: pd.DataFrame) -> pd.DataFrame:
    from omicsieve.select.groups.table import group_table

    features = prepared.features
    labels = {str(name): np.asarray(own) for name, own in clusters.items()}
    names = {name: group_names(name, features, own) for name, own in labels.items()}
    seed = child_seed(prepared.seed, "groups")
    return group_table(features, prepared.distinct, prepared.problem().outcome, labels, names, seed)
