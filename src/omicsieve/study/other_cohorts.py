"""The cohort that a study screens on, and those that validate its findings."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from omicsieve.core.errors import InputError, naming_source, quoted
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.layers.load import load_layers
from omicsieve.data.cohort.layers.settings import LayeredInput
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.overlap import shared_by_name, shared_patients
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
    settings: CohortInput, method: str, study: Cohort, genes: Mapping[str, GeneNames]
) -> Ranking:
    other, title = load_cohort(settings, for_matching=True), _title(settings, "screening")
    pairing = Pairing.of(study.features, study.symbols, other.layer, genes[study.layer.name], title)
    shared = shared_patients(study, other, pairing.study_columns, pairing.columns)
    other = _without(other, shared, title, pairing.notes)
    with naming(settings):
        prepared = Dataset(other, FitSettings(preprocess=Preprocessing())).whole()
    scores = np.full(len(other.features), -np.inf)
    x = standardise(prepared.unit_x)
    scores[prepared.preprocessor.kept] = score_features(method, x, prepared.units.outcome)
    order = np.argsort(-scores[pairing.columns], kind="stable")
    ranked = pairing.study_columns[order[np.isfinite(scores[pairing.columns][order])]]
    note = f"Features were ranked by {method} on the {len(x):,} samples of the screening cohort."
    return Ranking(features=study.features[ranked].tolist(), notes=[*other.notes, note])


def read_validation_cohort(
    settings: LayeredInput, study: Cohort, genes: Mapping[str, GeneNames]
) -> Cohort:
    """Return all its features, the shared ones under the study's names, and the study's classes."""
    if settings.layers:
        title = "the validation cohort"
        with naming_source(title):
            other = load_layers(settings, for_matching=True)
    else:
        title = _title(settings, "validation")
        other = load_cohort(settings, for_matching=True).with_layer(name=study.layer.name)
    if len(other.layers) > 1 and _is_too_small(other):
        raise InputError(
            f"{title} has too few samples, or too few of a class. Check its outcome, or remove it."
        )
    ours, layers, notes = {one.name: one for one in study.layers}, [], []
    for theirs, part in zip(other.layers, settings.parts, strict=True):
        names = ours[theirs.name].features, ours[theirs.name].symbols
        pairing = Pairing.of(*names, theirs, genes[theirs.name], _title(part, "validation"))
        layers.append(pairing.renamed(*names, theirs))
        notes += pairing.notes
    other = replace(other, layers=tuple(layers))
    other = _with_measured_layers(_without(other, shared_by_name(study, other), title, notes))
    if len(study.layers) > 1:
        other = replace(other, notes=(*other.notes, _layers_note(other, study)))
    return replace(other, outcome=_in_study_classes(other, study, title))


def _layers_note(other: Cohort, study: Cohort) -> str:
    counts = dict(zip(other.layer_names, other.has_layers.sum(axis=0), strict=True))
    listed = ", ".join(f'{counts.get(name, 0):,} have "{name}"' for name in study.layer_names)
    return f"Of the validation cohort's {len(other.samples):,} samples, {listed}."


def _in_study_classes(other: Cohort, study: Cohort, title: str) -> Outcome:
    outcome, labels = other.outcome, [label.casefold() for label in study.outcome.labels]
    theirs = [label.casefold() for label in outcome.labels]
    if outcome.type == "multiclass":
        if not set(theirs) <= set(labels):
            raise InputError(
                f"{title}: the validation classes "
                f"{quoted(outcome.labels)} are not all among the study's, "
                f"{quoted(study.outcome.labels)}. Rename them, or leave them out with `where`."
            )
        codes = np.array([labels.index(label) for label in theirs])[outcome.values]
        outcome = replace(outcome, values=codes, labels=study.outcome.labels)
    elif theirs and theirs == labels[::-1]:
        outcome = replace(outcome, values=1 - outcome.values, labels=study.outcome.labels)
    return outcome


def independent_cohorts(cohorts: Mapping[str, Cohort]) -> tuple[dict[str, Cohort], list[str]]:
    """Count a sample only in the first validation cohort that holds it. Also returns notes."""
    kept: dict[str, Cohort] = {}
    notes = []
    for name, cohort in cohorts.items():
        shared = {earlier: shared_by_name(own, cohort) for earlier, own in kept.items()}
        if holders := [earlier for earlier, rows in shared.items() if rows.any()]:
            is_shared = np.any(list(shared.values()), axis=0)
            overlap = (
                f'{is_shared.sum():,} samples of the validation cohort "{name}" are also in '
                f"{quoted(holders)}: {quoted(cohort.samples[is_shared])}."
            )
            cohort = _with_measured_layers(cohort.take(np.flatnonzero(~is_shared)))
            if _is_too_small(cohort):
                notes.append(f"{overlap} Too few others remain, so it was not used.")
                continue
            notes.append(f"{overlap} They were left out of it.")
        kept[name] = cohort
    return kept, notes


def _title(settings: CohortInput, role: str) -> str:
    return f"{source_name(settings.matrix[0])} (the {role} cohort)"


def _without(other: Cohort, shared: np.ndarray, title: str, notes: list[str]) -> Cohort:
    """Leave out the study's own samples. The cohort's notes are only those on its matching."""
    if not shared.any():
        return replace(other, notes=tuple(notes))
    overlap = (
        f"{title}: {shared.sum():,} samples are also in the study: {quoted(other.samples[shared])}"
    )
    other = other.take(np.flatnonzero(~shared))
    if _is_too_small(other):
        raise InputError(
            f"{overlap}. Too few others remain, and reusing samples would make the results look "
            "better than they are. Give an independent cohort, or remove this one."
        )
    return replace(other, notes=(*notes, f"{overlap}. They were left out of it."))


def _with_measured_layers(cohort: Cohort) -> Cohort:
    """Samples that were left out may have been all that had a layer, or all that lacked one."""
    layers = (
        replace(one, lacking=None) if has.all() else one
        for one, has in zip(cohort.layers, cohort.has_layers.T, strict=True)
        if has.any()
    )
    return replace(cohort, layers=tuple(layers))


def _is_too_small(cohort: Cohort) -> bool:
    counts = [n for label, n in cohort.outcome.class_counts().items() if label != "censored"]
    if cohort.outcome.type == "multiclass":  # It may have only some of the study's classes.
        counts = sorted(counts)[-2:]
    return len(cohort.samples) < _FEWEST_SAMPLES or min(counts, default=2) < 2
