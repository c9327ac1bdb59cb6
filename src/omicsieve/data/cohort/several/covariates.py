"""Making sure that each cohort is adjusted for what the config says it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.questions import inline
from omicsieve.data.cohort.settings import Covariate
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.read.cells import fold

_FEWEST_KNOWN = 0.5


def require_named_cohorts(names: Sequence[str], settings: StudyInput) -> None:
    for covariate in settings.covariates:
        if unknown := [one for one in covariate.not_in if fold(one) not in map(fold, names)]:
            raise InputError(
                f'"not_in" of the covariate "{covariate.column}" names {quoted(unknown)}, but the '
                f"cohorts are {quoted(names, 20)}. Correct it."
            )


def with_own_covariates(cohort: Cohort, name: str, settings: StudyInput) -> Cohort:
    """Drop the covariates that the config waives for one part of a split matrix."""
    if not (waived := [one.column for one in settings.covariates if _is_waived(one, name)]):
        return cohort
    note = f"Not adjusted for {quoted(waived)}, so its effects may be confounded."
    covariates = cohort.covariates.drop(columns=waived, errors="ignore")
    return replace(cohort, covariates=covariates, notes=(*cohort.notes, note))


def require_known_covariates(cohorts: Mapping[str, Cohort], settings: StudyInput) -> None:
    """A cohort that mostly lacks a confounder would replicate whatever follows it."""
    lacking: dict[str, list[str]] = {}
    for name, cohort in cohorts.items():
        for one in settings.cohorts.get(name, settings).covariates:
            if fold(one.column) == fold(settings.cohort_column or "") or _is_waived(one, name):
                continue
            values = cohort.covariates.get(one.column)
            if values is None or values.notna().mean() < _FEWEST_KNOWN:
                lacking.setdefault(one.column, []).append(name)
    for column, names in lacking.items():
        raise InputError(
            f'the covariate "{column}" is missing for most or all samples of {quoted(names, 20)}, '
            "so features that only follow it would seem to replicate there. Fill it in, or "
            f"{_remedies(column, names, settings)}"
        )


def _is_waived(covariate: Covariate, cohort: str) -> bool:
    return fold(cohort) in map(fold, covariate.not_in)


def _remedies(column: str, names: list[str], settings: StudyInput) -> str:
    if settings.cohorts:
        return 'remove such a cohort. To leave it unadjusted, give it its own "covariates".'
    own = next(one for one in settings.covariates if one.column == column)
    entry = own.model_dump(exclude_none=True) | {"not_in": [*own.not_in, *names]}
    return (
        'leave such a cohort out with "where". To leave it unadjusted, write '
        f'`{inline(entry)}` under "covariates".'
    )
