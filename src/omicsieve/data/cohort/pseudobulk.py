"""Summing single cells into one sample for each subject and class."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.classes import MIN_CLASS_SIZE
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.labels import TooFew

_LARGEST_LOGGED = 30


def sum_cells(cohort: Cohort, source: str) -> Cohort:
    subjects, outcome = np.asarray(cohort.subjects), cohort.outcome
    stored = cohort.values.data if isinstance(cohort.values, csr_array) else cohort.values
    is_logged = stored.max(initial=0) < _LARGEST_LOGGED and (stored != np.rint(stored)).any()
    if is_logged or not stored.min(initial=0) >= 0:
        raise InputError(
            f'{source}: "pseudobulk" sums counts, but these values are logged, scaled or missing. '
            "Name the layer with the counts, as {path: ..., layer: counts}."
        )
    names = subjects
    if outcome.has_classes and len(set(zip(subjects, outcome.values, strict=True))) > len(
        set(subjects)
    ):
        names = np.array(
            [
                f"{one} ({outcome.labels[code]})"
                for one, code in zip(subjects, outcome.values, strict=True)
            ]
        )
    names, first, groups = np.unique(names, return_index=True, return_inverse=True)
    constant = {"the outcome": outcome.values, "the event": outcome.strata()}
    constant |= {f'"{name}"': cohort.covariates[name].to_numpy() for name in cohort.covariates}
    for what, values in constant.items():
        codes = pd.factorize(values)[0]
        if (differs := codes != codes[first][groups]).any():
            raise InputError(
                f'{source}: {what} differs between the cells of "{names[groups[differs][0]]}", so '
                'they cannot be summed. Check "subject", or keep some cells with "where".'
            )
    sums = np.array(
        [
            cohort.values[groups == group].astype(np.float64).sum(axis=0)
            for group in range(len(names))
        ]
    )
    sizes = np.bincount(groups)
    note = f"Summed {len(groups):,} cells into {len(names):,} samples"
    note += f", of {sizes.min():,} to {sizes.max():,} cells each."
    summed = replace(
        cohort.take(first).with_layer(values=sums), samples=names, notes=(*cohort.notes, note)
    )
    for label, count in summed.outcome.class_counts().items():
        is_absent = outcome.type == "multiclass" and not count  # From one of several cohorts.
        if count < MIN_CLASS_SIZE and label != "censored" and not is_absent:
            raise TooFew(
                source,
                f'after "pseudobulk", "{label}" has {count} samples, but needs at least '
                f"{MIN_CLASS_SIZE}",
                "This study has too few subjects to compare.",
            )
    return summed
