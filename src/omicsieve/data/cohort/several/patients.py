"""Counting a patient once, in the largest cohort that has them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from omicsieve.core.errors import quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.labels import plural
from omicsieve.data.cohort.overlap import shared_patients
from omicsieve.data.cohort.usable import shortfall


def count_patients_once(
    cohorts: Mapping[str, Cohort], matched: Mapping[str, Cohort]
) -> tuple[dict[str, Cohort], dict[str, str]]:
    """Return every cohort without the patients of larger ones, and why any is now too small.

    `matched` holds the same cohorts under shared feature names.
    """
    reduced, kept_rows, too_small = {}, dict[str, np.ndarray](), {}
    for name in sorted(cohorts, key=lambda name: (-len(cohorts[name].samples), name)):
        own, holders = cohorts[name], np.full(len(cohorts[name].samples), "", dtype=object)
        for larger, rows in kept_rows.items():
            # On one platform, two cohorts may have chosen different probes for a gene.
            pair = cohorts if _have_same_names(cohorts[larger], own) else matched
            ours = pair[larger] if rows.all() else pair[larger].take(rows)
            _, columns, theirs = np.intersect1d(
                ours.features, pair[name].features, return_indices=True
            )
            holders[shared_patients(ours, pair[name], columns, theirs) & (holders == "")] = larger
        reduced[name] = _without(own, holders)
        if (holders != "").any() and (lack := shortfall(reduced[name])):
            others = quoted(sorted(set(holders) - {""}))
            n_shared = plural(int(np.sum(holders != "")), "sample")
            too_small[name] = f"without the {n_shared} of patients in {others}, {lack}"
        else:
            kept_rows[name] = holders == ""
    return dict(sorted(reduced.items())), too_small


def _have_same_names(a: Cohort, b: Cohort) -> bool:
    return bool(2 * np.isin(a.features, b.features).sum() > min(len(a.features), len(b.features)))


def _without(cohort: Cohort, holders: np.ndarray) -> Cohort:
    if not (is_shared := holders != "").any():
        return cohort
    reasons = {
        sample: f'the patient counts in "{holder}"'
        for sample, holder in zip(
            cohort.samples[is_shared].tolist(), holders[is_shared], strict=True
        )
    }
    note = (
        f"Left out {plural(len(reasons), 'sample')} of patients who are also in "
        f"{quoted(sorted(set(holders[is_shared])))}: {quoted(reasons)}."
    )
    return replace(
        cohort.take(np.flatnonzero(~is_shared)),
        notes=(*cohort.notes, note),
        left_out=cohort.left_out | reasons,
    )
