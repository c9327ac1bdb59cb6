"""From a study's settings to its one `Cohort`, however many cohorts that holds."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations

import numpy as np

from omicsieve.core.errors import InputError, naming_cohort, quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.labels import LabelUse, TooFew, require_known_labels
from omicsieve.data.cohort.layers.load import load_layers, require_usable_layers
from omicsieve.data.cohort.load import build_cohort
from omicsieve.data.cohort.notes import notes_by_part
from omicsieve.data.cohort.pseudobulk import sum_cells
from omicsieve.data.cohort.several.covariates import (
    require_known_covariates,
    require_named_cohorts,
    with_own_covariates,
)
from omicsieve.data.cohort.several.features import require_shared_features, with_shared_names
from omicsieve.data.cohort.several.outcomes import (
    refuse_swapped_classes,
    with_shared_classes,
)
from omicsieve.data.cohort.several.patients import count_patients_once
from omicsieve.data.cohort.several.settings import NamedCohort, StudyInput
from omicsieve.data.cohort.several.union import union_of
from omicsieve.data.cohort.several.units import refuse_one_cut, unit_notes
from omicsieve.data.cohort.sources import read_sources
from omicsieve.data.cohort.usable import shortfall
from omicsieve.data.read.cells import fold
from omicsieve.data.read.table import Matrix, Sheet

Cohorts = dict[str, Cohort]


def load_study_cohort(settings: StudyInput, *, for_matching: bool = False) -> Cohort:
    if settings.layers:
        cohort = load_layers(settings, for_matching=for_matching)
        require_usable_layers(cohort)
        return cohort
    if not settings.cohorts:
        return build_study_cohort(*read_sources(settings), settings, for_matching=for_matching)
    cohorts, reasons = {}, dict[str, str]()
    uses = {name: LabelUse() for name in settings.cohorts}
    for name, own in settings.cohorts.items():
        with naming_cohort(name), _noting_too_few(name, reasons):
            read, own = read_sources(own), own if for_matching else _without_cached_symbols(own)
            cohorts[name] = build_cohort(*read, own, for_matching=for_matching, use=uses[name])
    require_known_labels(uses, "cohort")
    refuse_swapped_classes(uses, settings)
    refuse_one_cut({name: use.times for name, use in uses.items()}, settings)
    return _join(cohorts, reasons, settings)


def _without_cached_symbols(settings: NamedCohort) -> NamedCohort:
    """Symbols decide which features are joined, so none may come from a table that is on hand."""
    if settings.genes.hgnc is not None:
        return settings
    return settings.model_copy(update={"genes": settings.genes.model_copy(update={"hgnc": False})})


def build_study_cohort(
    matrix: Matrix, sheets: list[Sheet], settings: StudyInput, *, for_matching: bool
) -> Cohort:
    """Make a study of one matrix, which `cohort_column` may split."""
    if (column := settings.cohort_column) is None:
        return build_cohort(matrix, sheets, settings, for_matching=for_matching)
    others = tuple(one for one in settings.covariates if fold(one.column) != fold(column))
    # Subjects of different cohorts may share a name, so their cells are summed after the split.
    unsummed = settings.model_copy(update={"pseudobulk": False, "covariates": others})
    whole = build_cohort(matrix, sheets, unsummed, for_matching=for_matching, split_by=column)
    cohorts, reasons = {}, dict[str, str]()
    require_named_cohorts(whole.source_names, settings)
    for name in whole.source_names:
        with naming_cohort(name), _noting_too_few(name, reasons):
            own = replace(whole.source(name), notes=(), left_out={})
            own = with_own_covariates(own, name, settings)
            cohorts[name] = sum_cells(own, matrix.name) if settings.pseudobulk else own
    try:
        if whole.survival is not None:
            times = whole.survival.values
            refuse_one_cut(
                {name: times[whole.sources == name] for name in whole.source_names}, settings
            )
        joined = _join(cohorts, reasons, settings)
    except InputError as error:
        error.args = (f'{matrix.name}, split by "{column}": {error}',)
        raise
    notes = (*whole.notes, *joined.notes)
    return replace(joined, notes=notes, left_out=whole.left_out | joined.left_out)


@contextmanager
def _noting_too_few(name: str, reasons: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except TooFew as fault:
        reasons[name] = fault.reason


def _join(read: Cohorts, reasons: dict[str, str], settings: StudyInput) -> Cohort:
    reasons = reasons | {name: lack for name, one in read.items() if (lack := shortfall(one))}
    cohorts = _remaining(read, reasons)
    matched, notes = _matched(cohorts, settings)
    require_shared_features(matched)
    reduced, too_small = count_patients_once(cohorts, matched)
    reasons = dict(sorted((reasons | too_small).items()))
    if any(reduced[name] is not one for name, one in cohorts.items()):
        matched, notes = _matched(_remaining(reduced, reasons), settings)
    _refuse_one_row_for_two(matched, settings)
    require_known_covariates(matched, settings)
    declared = {name: settings.cohorts.get(name, settings).outcome for name in matched}
    matched, class_notes = with_shared_classes(matched, declared)
    notes += [*class_notes, *unit_notes(matched, settings)]
    notes += [f'The cohort "{name}" is left out: {why}.' for name, why in reasons.items()]
    (name, first), *others = matched.items()
    only = f'"{name}" is the only cohort, so nothing can be replicated.'
    joined = _without_cohort_labels(union_of(matched)) if others else replace(first, notes=(only,))
    own_notes = notes_by_part({name: one.notes for name, one in matched.items()})
    return replace(
        joined,
        notes=(*own_notes, *notes, *joined.notes),
        left_out=_left_out(read, reduced, reasons, joined, settings),
        sources_left_out=reasons,
    )


def _remaining(cohorts: Cohorts, reasons: Mapping[str, str]) -> Cohorts:
    if remaining := {name: one for name, one in cohorts.items() if name not in reasons}:
        return remaining
    listed = " ".join(f'"{name}": {reasons[name]}.' for name in sorted(reasons)[:8])
    raise InputError(
        f"no cohort can be analysed on its own. {listed} Outcomes are only compared within a "
        'cohort. Check the outcome. For small batches, use one "matrix" and "covariates".'
    )


def _matched(cohorts: Cohorts, settings: StudyInput) -> tuple[Cohorts, list[str]]:
    if not settings.cohorts or len(cohorts) == 1:
        return cohorts, []
    return with_shared_names(cohorts, {name: settings.cohorts[name].genes for name in cohorts})


def _without_cohort_labels(cohort: Cohort) -> Cohort:
    """Drop covariates that only tell the cohorts apart. A held-out cohort's value would be new."""
    n_values = cohort.covariates.groupby(np.asarray(cohort.sources)).nunique(dropna=False).max()
    if not (constant := [name for name in cohort.covariates if n_values[name] == 1]):
        return cohort
    note = f"Covariates dropped as constant within each cohort: {quoted(constant)}."
    covariates = cohort.covariates.drop(columns=constant)
    return replace(cohort, covariates=covariates, notes=(*cohort.notes, note))


def _refuse_one_row_for_two(cohorts: Cohorts, settings: StudyInput) -> None:
    for a, b in combinations(cohorts, 2):
        names = np.intersect1d(cohorts[a].samples, cohorts[b].samples)
        if len(names) and _have_one_sheet(a, b, settings):
            raise InputError(
                f'the cohorts "{a}" and "{b}" have one sample sheet, and both have samples named '
                f"{quoted(names, 3)}, which do not look like the same people. Give each cohort "
                'its own "samples", or make the names distinct.'
            )


def _have_one_sheet(a: str, b: str, settings: StudyInput) -> bool:
    first, second = (settings.cohorts.get(name) for name in (a, b))
    if not (first and second and first.samples):
        return False
    keys = ("samples", "sample_column", "outcome")
    return all(getattr(first, key) == getattr(second, key) for key in keys)


def _left_out(
    read: Cohorts,
    reduced: Cohorts,
    reasons: Mapping[str, str],
    joined: Cohort,
    settings: StudyInput,
) -> dict[str, str]:
    """A name has its cohort in front where it could mean another sample."""
    entries = []
    for name, one in (read | reduced).items():
        # Files for all cohorts hold samples that this one leaves to the others.
        siblings = [
            read[other] for other in read if other != name and _have_one_file(name, other, settings)
        ]
        elsewhere = {sample for other in siblings for sample in other.samples.tolist()}
        elsewhere -= set(read[name].samples)
        entries += [
            (name, sample, f'{why} (cohort "{name}")')
            for sample, why in one.left_out.items()
            if sample not in elsewhere
        ]
        if name in reasons:
            entries += [
                (name, sample, f'the cohort "{name}" is left out')
                for sample in one.samples.tolist()
            ]
    counts = Counter([*(sample for _, sample, _ in entries), *joined.samples.tolist()])
    return {f"{name}:{one}" if counts[one] > 1 else one: why for name, one, why in entries}


def _have_one_file(a: str, b: str, settings: StudyInput) -> bool:
    first, second = (settings.cohorts.get(name) for name in (a, b))
    return bool(
        first and second and {*first.matrix, *first.samples} & {*second.matrix, *second.samples}
    )
