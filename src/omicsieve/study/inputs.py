"""Reading and checking all that a study needs, before any long job."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.sparse import block_diag, csr_array

from omicsieve.core.errors import naming_source, quoted
from omicsieve.core.layer_names import qualified
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.giveaways import separator_remarks
from omicsieve.data.cohort.notes import notes_by_part
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.cohort.subjects import describe_units, require_enough_subjects
from omicsieve.data.download.fetch import fetch
from omicsieve.data.download.sources import Download
from omicsieve.data.genes.matching import NoMatch, match_gene_sets
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.links import coverage, link_features
from omicsieve.data.preprocess.matrices import stored
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.data.read.gene_sets import read_gene_sets
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.limits import check_study
from omicsieve.data.read.network import read_network
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.select.layered import Layers
from omicsieve.select.pooled import Cohorts
from omicsieve.select.settings import FitSettings
from omicsieve.stats.confounding import covariate_associations
from omicsieve.study.checked import dataset_of
from omicsieve.study.processing import processing_of
from omicsieve.study.records import GeneSets
from omicsieve.study.single_features import assumes_gaussian_values
from omicsieve.study.summary import CohortSummary, MemberSummary, Processing

_Found = TypeVar("_Found")


def local_path(source: InputFile | Download) -> Path:
    return source.path if isinstance(source, InputFile) else fetch(source)


def source_name(source: InputFile | Download) -> str:
    return source.path.name if isinstance(source, InputFile) else source.title


def naming(settings: CohortInput) -> AbstractContextManager[None]:
    return naming_source(source_name(settings.matrix[0]))


def read_study_cohort(
    settings: StudyInput, preprocess: Preprocessing, *, for_matching: bool
) -> tuple[Cohort, CohortSummary]:
    cohort = load_study_cohort(settings, for_matching=for_matching)
    return cohort, describe_cohort(cohort, settings, preprocess)


def describe_cohort(
    cohort: Cohort, settings: StudyInput, preprocess: Preprocessing
) -> CohortSummary:
    """Check that the cohort can be analysed, and say how it will be."""
    fit = FitSettings(
        preprocess=preprocess,
        cohort_preprocess=settings.cohort_preprocess,
        layer_preprocess=settings.layer_preprocess,
    )
    dataset = dataset_of(cohort, fit)
    if isinstance(dataset, Cohorts):
        return _describe_several(dataset)
    if isinstance(dataset, Layers):
        return _describe_layers(dataset)
    remaining = [
        one for name, one in settings.named_parts.items() if name not in cohort.sources_left_out
    ]
    with naming(remaining[0] if remaining else settings):
        prepared = _whole(dataset)
        if cohort.subjects is not None:
            require_enough_subjects(prepared.units)
    separator_notes, warnings = _remarks(prepared)
    processing = processing_of(prepared)
    notes = [*separator_notes, *_preprocessing_notes(prepared, processing)]
    summary = _summary(prepared, [*notes, *describe_units(prepared.units, cohort)], warnings)
    layers = {name: _member(prepared, processing) for name in cohort.layer_names}
    return summary.model_copy(update={"processing": processing, "layers": layers})


def _whole(dataset: Dataset) -> Prepared:
    prepared, cohort = dataset.whole(), dataset.cohort
    bytes_read = sum(stored(layer.values).nbytes for layer in cohort.layers)
    check_study(bytes_read, len(cohort.samples), len(prepared.preprocessor.kept))
    return prepared


def _member(prepared: Prepared, processing: Processing) -> MemberSummary:
    return MemberSummary(
        n_samples=len(prepared.train.samples),
        classes=prepared.train.outcome.class_counts(),
        n_features=len(prepared.train.features),
        scale=prepared.dataset.scale,
        processing=processing,
    )


def _describe_layers(dataset: Layers) -> CohortSummary:
    joined, members, notes, warnings = _whole(dataset), {}, {}, {}
    cohort = joined.train
    if cohort.subjects is not None:
        require_enough_subjects(joined.units)
    for name, *_, one in joined.layers:
        members[name] = _member(one, processing := processing_of(one))
        separator_notes, warnings[name] = separator_remarks(one.train)
        notes[name] = [*separator_notes, *_preprocessing_notes(one, processing)]
    n_complete = int(cohort.has_layers.all(axis=1).sum())
    overlap = f"All {n_complete:,} samples have every layer."
    if n_complete < len(cohort.samples):
        overlap = (
            f"{n_complete:,} of the {len(cohort.samples):,} samples have every layer, and only "
            "they serve in conditional selection. Single features and prediction use all samples."
        )
    return _summary(
        joined,
        [*notes_by_part(notes, "layer"), overlap, *describe_units(joined.units, cohort)],
        [*notes_by_part(warnings, "layer"), *_covariate_warnings(joined)],
    ).model_copy(update={"layers": members, "n_complete": n_complete, "scale": None})


def _describe_several(dataset: Cohorts) -> CohortSummary:
    pooled, members, notes, warnings = _whole(dataset), {}, {}, {}
    for name, *_, one in pooled.members:
        members[name] = _member(one, processing_of(one))
        separator_notes, warnings[name] = _remarks(one)
        notes[name] = [_scale_note(one), *separator_notes]
    n_in_all = np.sum(pooled.n_cohorts == len(members))
    features = (
        f"Each cohort is filtered and standardised alone. {len(pooled.features):,} features remain"
    )
    if n_in_all < len(pooled.features):
        features += f", and {n_in_all:,} are in all cohorts. Each is tested in those that have it"
    shared = [f"{features}.", *_twin_notes(pooled), *describe_units(pooled.units, pooled.train)]
    summary = _summary(pooled, [*notes_by_part(notes), *shared], notes_by_part(warnings))
    return summary.model_copy(update={"cohorts": members})


def _summary(prepared: Prepared, notes: list[str], warnings: list[str]) -> CohortSummary:
    cohort = prepared.dataset.cohort
    assays = (one.prepared.preprocessor.assay for one in (*prepared.members, *prepared.layers))
    return CohortSummary(
        outcome=cohort.outcome.type,
        n_samples=len(cohort.samples),
        n_features=len(cohort.features),
        classes=cohort.outcome.class_counts(),
        n_subjects=None if cohort.subjects is None else len(np.unique(cohort.subjects)),
        covariates=list(cohort.covariates),
        notes=[*cohort.notes, *notes],
        warnings=warnings,
        left_out=cohort.left_out,
        scale=prepared.dataset.scale,
        normalised=any(len(assay.reference.columns) > 0 for assay in assays),
        cohorts_left_out=cohort.sources_left_out,
    )


def _remarks(prepared: Prepared) -> tuple[list[str], list[str]]:
    """Name the features and covariates that predict the outcome. Returns notes and warnings."""
    notes, warnings = separator_remarks(prepared.train)
    return notes, [*warnings, *_covariate_warnings(prepared)]


def _covariate_warnings(prepared: Prepared) -> list[str]:
    # Counting samples would overstate the evidence that a covariate predicts the outcome.
    described = prepared.train
    if prepared.units.design == "means" and prepared.units.weights is not None:
        one_each = prepared.units.weights.argmax(axis=1)
        described = replace(described, layers=()).take(one_each)
    return covariate_associations(described.covariates, described.outcome)


def _scale_note(prepared: Prepared) -> str:
    description = prepared.preprocessor.assay.description
    return f"The values are {description} (preprocess.scale: {prepared.dataset.scale})."


def _preprocessing_notes(prepared: Prepared, processing: Processing) -> list[str]:
    cohort, assay = prepared.train, prepared.preprocessor.assay
    notes = [_scale_note(prepared)]
    if n_reference := len(assay.reference.columns):
        sizes = assay.sizes(cohort.values)
        notes.append(
            f"Each sample is divided by its depth or dilution, as {n_reference:,} features "
            f"measure it. It varies {sizes.max() / sizes.min():,.1f}-fold."
        )
    elif not prepared.dataset.settings.preprocess.normalise:
        notes.append("Samples are not divided by their depth or dilution (preprocess.normalise).")
    notes += [
        f"Features dropped as {reason} ({len(columns):,}): {quoted(cohort.features[columns])}."
        for reason, columns in prepared.preprocessor.dropped.items()
    ]
    if processing.n_gaps:
        notes.append(_gap_note(processing))
    if assumes_gaussian_values(prepared):
        notes.append(
            "With so few samples, the tests of single features assume roughly Gaussian values."
        )
    remaining = f"{len(prepared.features):,} features remain, and each is standardised."
    return [*notes, *_twin_notes(prepared), remaining]


def _twin_notes(prepared: Prepared) -> list[str]:
    listed = quoted(" = ".join(prepared.features[same]) for same in prepared.distinct.twins())
    note = f"Identical features are tested as one group and count once: {listed}."
    return [note] if listed else []


def _gap_note(processing: Processing) -> str:
    n_gaps, n_low = processing.n_gaps, processing.n_low_gaps
    zeros = ", zeros among them" * processing.zero_is_gap
    return (
        f"{n_gaps:,} values are missing{zeros}. For the models, {n_low:,} are taken to lie "
        f"below detection and filled low, and {n_gaps - n_low:,} take their feature's median."
    )


def read_study_gene_sets(
    sources: tuple[InputFile | Download, ...], cohort: Cohort, genes: Mapping[str, GeneNames]
) -> GeneSets:
    found = GeneSets()
    for number, source in enumerate(sources, 1):
        name = source_name(source)
        name = f"{name} ({number})" if name in found.libraries else name
        sets = read_gene_sets(local_path(source))
        matched, notes = _in_each_layer(partial(match_gene_sets, sets), name, cohort, genes)
        if len(cohort.layers) > 1:
            matched = {
                layer: {key: qualified(layer, members).tolist() for key, members in own.items()}
                for layer, own in matched.items()
            }
        found.libraries[name] = {
            key: [feature for own in matched.values() for feature in own[key]] for key in sets
        }
        found.notes += notes
    return found


def read_study_network(
    sources: tuple[InputFile | Download, ...], cohort: Cohort, genes: Mapping[str, GeneNames]
) -> tuple[csr_array, list[str]]:
    """Return the links within each layer that any of the sources has, and notes."""
    blocks = {one.name: csr_array((len(one.features),) * 2, dtype=bool) for one in cohort.layers}
    notes: list[str] = []
    for source in sources:
        file = source if isinstance(source, InputFile) else InputFile(path=fetch(source))
        link = partial(link_features, read_network(file))
        found, own_notes = _in_each_layer(link, source_name(source), cohort, genes)
        blocks |= {name: blocks[name] + own for name, own in found.items()}
        notes += own_notes
    links = csr_array(block_diag([*blocks.values()], format="csr"))
    return links, [*notes, coverage(links)]


def _in_each_layer(
    match: Callable[..., tuple[_Found, list[str]]],
    source: str,
    cohort: Cohort,
    genes: Mapping[str, GeneNames],
) -> tuple[dict[str, _Found], list[str]]:
    """A layer of taxa or metabolites has no genes, so only some layer must match."""
    found, notes, faults = {}, {}, []
    for one in cohort.layers:
        try:
            found[one.name], notes[one.name] = match(
                one.features, one.symbols, genes[one.name], source=source
            )
        except NoMatch as fault:
            faults.append(fault)
            notes[one.name] = [f"{source} matches nothing in it."]
    if not found:
        raise faults[0]
    return found, notes_by_part(notes, "layer") if len(notes) > 1 else notes[one.name]
