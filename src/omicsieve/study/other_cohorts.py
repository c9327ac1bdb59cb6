"""The cohort that a study screens on, and those that validate its findings."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.overlap import shared_patients
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.predict.matching import Pairing
from omicsieve.select.dataset import Dataset
from omicsieve.select.settings import FitSettings
from omicsieve.stats.adjust import standardise
from omicsieve.stats.screening.registry import score_features
from omicsieve.study.inputs import naming, source_name
from omicsieve.study.records import Ranking

_FEWEST_SAMPLES = 6


def rank_on_other_cohort(
    settings: CohortInput, method: str, study: Cohort, genes: GeneNames
) -> Ranking:
    other, pairing = _read_matched(settings, study, genes, "screening")
    with naming(settings):
        prepared = Dataset(other, FitSettings(preprocess=Preprocessing())).whole()
    scores = np.full(len(other.features), -np.inf)
    x = standardise(prepared.unit_x)
    scores[prepared.preprocessor.kept] = score_features(method, x, prepared.units.outcome)
    order = np.argsort(-scores[pairing.columns], kind="stable")
    ranked = pairing.study_columns[order[np.isfinite(scores[pairing.columns][order])]]
    note = f"Features were ranked by {method} on the {len(x):,} samples of the screening cohort."
    return Ranking(features=study.features[ranked].tolist(), notes=[*other.notes, note])


def read_validation_cohort(settings: CohortInput, study: Cohort, genes: GeneNames) -> Cohort:
    """Return all its features, the shared ones under the study's names, and the study's classes."""
    other, pairing = _read_matched(settings, study, genes, "validation")
    outcome, labels = other.outcome, [label.casefold() for label in study.outcome.labels]
    theirs = [label.casefold() for label in outcome.labels]
    if outcome.type == "multiclass":
        if not set(theirs) <= set(labels):
            raise InputError(
                f"{source_name(settings.matrix[0])}: the validation classes "
                f"{quoted(outcome.labels)} are not all among the study's, "
                f"{quoted(study.outcome.labels)}. Rename them, or leave them out with `where`."
            )
        codes = np.array([labels.index(label) for label in theirs])[outcome.values]
        outcome = replace(outcome, values=codes, labels=study.outcome.labels)
    elif theirs and theirs == labels[::-1]:
        outcome = replace(outcome, values=1 - outcome.values, labels=study.outcome.labels)
    layer = pairing.renamed(study.features, study.symbols, other.layer)
    return replace(other, layers=(layer,), outcome=outcome)


def independent_cohorts(cohorts: Mapping[str, Cohort]) -> tuple[dict[str, Cohort], list[str]]:
    """Count a sample only in the first validation cohort that holds it. Also returns notes."""
    kept: dict[str, Cohort] = {}
    notes = []
    for name, cohort in cohorts.items():
        shared = {earlier: _shared(own, cohort) for earlier, own in kept.items()}
        if holders := [earlier for earlier, rows in shared.items() if rows.any()]:
            is_shared = np.any(list(shared.values()), axis=0)
            overlap = (
                f'{is_shared.sum():,} samples of the validation cohort "{name}" are also in '
                f"{quoted(holders)}: {quoted(cohort.samples[is_shared])}."
            )
            cohort = cohort.take(np.flatnonzero(~is_shared))
            if _is_too_small(cohort):
                notes.append(f"{overlap} Too few others remain, so it was not used.")
                continue
            notes.append(f"{overlap} They were left out of it.")
        kept[name] = cohort
    return kept, notes


def _read_matched(
    settings: CohortInput, study: Cohort, genes: GeneNames, role: str
) -> tuple[Cohort, Pairing]:
    """The cohort's notes are only those on its matching."""
    other = load_cohort(settings, for_matching=True)
    name = f"{source_name(settings.matrix[0])} (the {role} cohort)"
    pairing = Pairing.of(study.features, study.symbols, other.layer, genes, name)
    shared = shared_patients(study, other, pairing.study_columns, pairing.columns)
    if not shared.any():
        return replace(other, notes=tuple(pairing.notes)), pairing
    overlap = (
        f"{name}: {shared.sum():,} samples are also in the study: {quoted(other.samples[shared])}"
    )
    other = other.take(np.flatnonzero(~shared))
    if _is_too_small(other):
        raise InputError(
            f"{overlap}. Too few others remain, and reusing samples would make the results look "
            "better than they are. Give an independent cohort, or remove this one."
        )
    return replace(other, notes=(*pairing.notes, f"{overlap}. They were left out of it.")), pairing


def _shared(known: Cohort, other: Cohort) -> np.ndarray:
    """Both have the study's names for their features."""
    _, ours, theirs = np.intersect1d(known.features, other.features, return_indices=True)
    return shared_patients(known, other, ours, theirs)


def _is_too_small(cohort: Cohort) -> bool:
    counts = [n for label, n in cohort.outcome.class_counts().items() if label != "censored"]
    if cohort.outcome.type == "multiclass":  # It may have only some of the study's classes.
        counts = sorted(counts)[-2:]
    return len(cohort.samples) < _FEWEST_SAMPLES or min(counts, default=2) < 2
