"""Keeping a difference between stacked files from passing for an effect."""

from dataclasses import replace

import pandas as pd

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.stack import FILE_COLUMN
from omicsieve.stats.confounding import are_related, indicators

_NOTE = (
    'The outcome differs between the files under "matrix", so the tests allow for the covariate '
    f'"{FILE_COLUMN}". If they are separate cohorts, add `cohort_column: {FILE_COLUMN}`.'
)


def with_file_covariate(cohort: Cohort) -> Cohort:
    """Clouds reveal only large differences between files, but small ones distort effects too."""
    if FILE_COLUMN not in cohort.sheet_codes or FILE_COLUMN in cohort.covariates:
        return cohort
    files = cohort.sheet_codes[FILE_COLUMN]
    n_outcomes = pd.Series(cohort.outcome.values).groupby(files).nunique()
    # With a file for each class, the files are the outcome.
    if (n_outcomes > 1).sum() < 2 or not are_related(indicators(files), cohort.outcome):
        return cohort
    covariates = cohort.covariates.assign(**{FILE_COLUMN: [f"number {at + 1}" for at in files]})
    return replace(cohort, covariates=covariates, notes=(*cohort.notes, _NOTE))
