"""From the settings of a study to its cohort."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, quoted
from omicsieve.core.outcome import Outcome
from omicsieve.data import barcodes as tcga
from omicsieve.data.cohort.classes import code_classes
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.cohort_column import read_cohort_names, refuse_own_codes, with_own_pooled
from omicsieve.data.cohort.covariates import read_covariates
from omicsieve.data.cohort.file_effects import with_file_covariate
from omicsieve.data.cohort.grouping import read_subjects
from omicsieve.data.cohort.join import SampleInfo, join_sheet
from omicsieve.data.cohort.labels import LabelUse
from omicsieve.data.cohort.missing_codes import measurements
from omicsieve.data.cohort.non_features import only_features, without_row_numbers
from omicsieve.data.cohort.pseudobulk import sum_cells
from omicsieve.data.cohort.repeats import drop_repeated_samples, names_by_contents
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.sheet_codes import sheet_codes
from omicsieve.data.cohort.sources import read_sources
from omicsieve.data.cohort.survival import code_survival, split_long_term
from omicsieve.data.cohort.values import gather, has_no_values, has_only_zeros, refuse_faults
from omicsieve.data.download.fetch import preparation
from omicsieve.data.genes.symbols import gene_symbols
from omicsieve.data.preprocess.filters import FEWEST_DETECTIONS
from omicsieve.data.preprocess.matrices import dense
from omicsieve.data.read.cells import fold
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.table import Matrix, Sheet

_MIN_CONTINUOUS_SAMPLES = 6
_DATE = re.compile(r"\d{1,2}-(Mar|Sep|Dec|Oct)|\d{4}-(03|09|10|12)-\d\d")


def load_cohort(settings: CohortInput, *, for_matching: bool = False) -> Cohort:
    """Read, join and check. `for_matching` says that the study needs gene symbols."""
    return build_cohort(*read_sources(settings), settings, for_matching=for_matching)


def build_cohort(
    matrix: Matrix,
    sheets: list[Sheet],
    settings: CohortInput,
    *,
    for_matching: bool,
    use: LabelUse | None = None,
    split_by: str | None = None,
) -> Cohort:
    """`use` is given for one of several cohorts, and `split_by` for several in one matrix."""
    matrix = without_row_numbers(matrix, settings)
    if not matrix.has_identifiers:
        matrix = replace(matrix, samples=names_by_contents(matrix))
    info = describe_samples(matrix, sheets, settings)
    info.use = use
    is_pooled = _set_aside_pooled(info, matrix, settings)
    _choose_samples(info, matrix, settings)
    sources = None if split_by is None else read_cohort_names(info, split_by)
    try:
        outcome, survival = _code_outcome(info, settings)
    except InputError as error:
        # A class may be too small only because its samples were left out.
        error.args = (" ".join([str(error), *_left_out_notes(info.left_out)]),)
        raise
    if sources is not None:
        refuse_own_codes(info, sources, survival or outcome, settings.outcome)
    subjects = read_subjects(info, settings)
    covariates = read_covariates(info, settings.covariates, outcome, subjects)
    refuse_faults(matrix, info.kept | is_pooled)
    outcomes = [outcome] if survival in (None, outcome) else [outcome, survival]
    matrix = only_features(matrix, info, outcomes, settings)

    rows = np.flatnonzero(info.kept)
    rows = rows[np.argsort(matrix.samples[rows].astype(str))]
    order = np.argsort(matrix.features.astype(str))
    features = matrix.features[order].astype(str)
    known = matrix.symbols[order] if any(matrix.symbols) else None
    symbols, symbol_notes = gene_symbols(features, settings.genes, known, for_matching=for_matching)
    samples = matrix.samples[rows].astype(str)
    left_out = {name: info.left_out[name] for name in sorted(info.left_out.keys() - set(samples))}
    values = gather(matrix.values, rows, order)
    if isinstance(values, np.ndarray):
        values[np.isnan(values)] = np.nan  # R's NA is a NaN that warns in arithmetic.
    pooled = dense(matrix.values[is_pooled][:, order]) if is_pooled.any() else None
    layer = Layer(features, values, symbols.astype(str), matrix.scale, pooled=pooled)
    if sources is not None:
        layer = with_own_pooled(layer, sources[is_pooled], set(sources[rows]))
    described = [*settings.outcome.columns(), settings.subject or "", split_by or ""]
    cohort = Cohort(
        samples=samples,
        layers=(layer,),
        outcome=outcome.take(rows),
        survival=None if survival is None else survival.take(rows),
        covariates=covariates.iloc[rows].reset_index(drop=True),
        subjects=None if subjects is None else subjects[rows].astype(str),
        sources=None if sources is None else sources[rows].astype(str),
        sheet_codes=sheet_codes(info, rows, described),
        notes=(
            *matrix.notes,
            *info.notes,
            *_date_notes(features),
            *symbol_notes,
            *_left_out_notes(left_out),
        ),
        left_out=left_out,
    )
    if len(settings.matrix) > 1 and sources is None and not settings.pseudobulk:
        return with_file_covariate(cohort)
    return sum_cells(cohort, matrix.name) if settings.pseudobulk else cohort


def describe_samples(matrix: Matrix, sheets: list[Sheet], settings: CohortInput) -> SampleInfo:
    info = SampleInfo(matrix.name, matrix.samples, missing_codes=settings.missing)
    names = list(matrix.samples)
    if tcga.are_sample_barcodes(names):
        info.sheets.append(Sheet(matrix.name, tcga.barcode_columns(names)))
    info.sheets.append(Sheet(matrix.name, matrix.annotations))
    if settings.name_pattern is not None:
        parts = pd.Series(names).str.extract(settings.name_pattern).fillna("")
        parts = parts[list(re.compile(settings.name_pattern).groupindex)]
        info.leave_out((parts == "").all(axis=1).to_numpy(), 'the name does not fit "name_pattern"')
        info.sheets.append(Sheet(f"the sample names of {matrix.name}", parts))
    wanted = settings.columns()
    for sheet in matrix.sheets:
        join_sheet(info, sheet, wanted, None)
    for position, sheet in enumerate(sheets):
        # A GEO series matrix may be given twice, as the matrix and as its sheet.
        if not any(sheet.frame.equals(own.frame) for own in matrix.sheets):
            join_sheet(info, sheet, wanted, None if position else settings.sample_column)
    for source in settings.matrix:
        if not isinstance(source, InputFile):
            prepared = preparation(source)
            info.notes += prepared.notes
            info.left_out |= prepared.left_out
    return info


def _set_aside_pooled(info: SampleInfo, matrix: Matrix, settings: CohortInput) -> np.ndarray:
    is_pooled = np.zeros(len(info.samples), dtype=bool)
    for name, labels in settings.qc.items():
        column = info.column(name)
        is_pooled |= np.isin(column.labels(), column.find(labels, "qc"))
    if settings.qc and is_pooled.sum() < FEWEST_DETECTIONS:
        raise InputError(
            f'{matrix.name}: "qc" names {is_pooled.sum()} samples, but a spread needs '
            f'{FEWEST_DETECTIONS}. Remove "qc", and leave them out with "where".'
        )
    info.leave_out(is_pooled, "pooled QC")
    return is_pooled


def _choose_samples(info: SampleInfo, matrix: Matrix, settings: CohortInput) -> None:
    columns = [info.column(name) for name in settings.columns()]
    for name in settings.missing:
        info.column(name)
    info.leave_out(matrix.samples == "", "no name")
    for name, allowed in settings.where.items():
        column = info.column(name)
        labels = column.labels()
        reasons = [
            f'"{name}" is "{label}"' if label else f'no value of "{name}"' for label in labels
        ]
        info.leave_out(~np.isin(labels, column.find(allowed, "where")), reasons)
    if settings.subject:
        info.leave_out(info.column(settings.subject).missing(), f'no value of "{settings.subject}"')
    uses_barcodes = {"sample_type", "sample_code"} & set(map(fold, settings.columns()))
    if info.by_patient and not uses_barcodes:
        # The sheet describes patients, so their normal tissue must not take on their outcome.
        extra = tcga.all_but_one_tumour(list(info.samples[info.kept]))
        reasons = [extra.get(name, "") for name in info.samples]
        info.leave_out(np.array(reasons) != "", reasons)
    elif settings.outcome.type == "survival" and not uses_barcodes:
        kinds = tcga.barcode_columns(list(info.samples))["sample_type"].to_numpy()
        if "tumour" in kinds[info.kept]:
            info.leave_out(kinds == "normal", "normal tissue, in a study of survival")
    has_text = np.isin(np.arange(len(info.samples)), list(matrix.faults))
    info.leave_out(has_no_values(matrix) & ~has_text, "no values")
    info.leave_out(has_only_zeros(matrix) & ~has_text, "every value is zero")
    if not info.kept.any():
        raise InputError(f"{matrix.name}: no sample is left. {_left_out_notes(info.left_out)[0]}")
    drop_repeated_samples(matrix, info, columns, by_values=not settings.subject)


def _code_outcome(info: SampleInfo, settings: CohortInput) -> tuple[Outcome, Outcome | None]:
    declared = settings.outcome
    if declared.type == "survival":
        is_public = not any(
            isinstance(one, InputFile) for one in settings.sheets() or settings.matrix
        )
        survival = code_survival(info, declared, is_public=is_public)
        if declared.long_term is None:
            return survival, survival
        return split_long_term(info, survival, declared, declared.long_term), survival
    if declared.type != "continuous":
        return code_classes(info, declared), None
    column = info.column(str(declared.column))
    numbers = measurements(column, info.kept)
    info.leave_out(np.isnan(numbers), f'no value of "{column.name}"')
    n_samples, n_values = int(info.kept.sum()), len(set(numbers[info.kept]))
    if n_samples < _MIN_CONTINUOUS_SAMPLES or n_values < 2:
        raise column.too_few(
            f"{n_samples} samples have {n_values} distinct values, but a continuous outcome needs "
            f"at least {_MIN_CONTINUOUS_SAMPLES} samples and 2 values",
            'Check the column and any "where".',
        )
    return Outcome("continuous", numbers), None


def _date_notes(features: np.ndarray) -> list[str]:
    dates = [name for name in features if _DATE.fullmatch(name)]
    note = f"A spreadsheet seems to have turned gene names into dates: {quoted(dates)}."
    return [note] if dates else []


def _left_out_notes(left_out: dict[str, str]) -> list[str]:
    if not left_out:
        return []
    reasons = Counter(
        re.sub(r"(copy of|tumour is) .*", r"\1 another sample", why) for why in left_out.values()
    )
    listed = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common(8))
    return [f"Samples left out, {len(left_out):,} in all: {listed}."]
