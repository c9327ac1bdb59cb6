"""Stratified 80/20 splits that never divide a subject."""

import numpy as np

from omicsieve.core.outcome import Outcome

_TEST_SHARE = 0.2
_MIXED = -1


def split_rows(
    outcome: Outcome, subjects: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return training and test rows. `subjects` numbers each row's subject from 0."""
    by_row = outcome.strata().astype(np.int64)
    strata = by_row[np.unique(subjects, return_index=True)[1]]
    strata[subjects[by_row != strata[subjects]]] = _MIXED
    # One order for all strata, so the split does not depend on how classes are numbered.
    order = rng.permutation(len(strata))
    is_test = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        members = order[strata[order] == stratum]
        n_test = min(len(members) - 1, max(1, round(_TEST_SHARE * len(members))))
        is_test[members[:n_test]] = True
    return np.flatnonzero(~is_test[subjects]), np.flatnonzero(is_test[subjects])
