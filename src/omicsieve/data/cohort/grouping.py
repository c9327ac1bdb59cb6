"""Finding out which samples come from one subject, so that no split parts them."""

import re

import numpy as np

from omicsieve.data.barcodes import patient_of
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import Column
from omicsieve.data.cohort.questions import Question, inline
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.read.cells import fold

_SUBJECT_NAME = re.compile(r"(host_)?(subject|patient|donor|participant|individual)(_?id)?|case_id")


def read_subjects(info: SampleInfo, settings: CohortInput) -> np.ndarray | None:
    """Return the declared subjects, or else those that barcodes or the join reveal."""
    if settings.subject is not None:
        return _subjects_in(info.column(settings.subject)) if settings.subject else None
    subjects = _revealed(info)
    known = (info.samples if subjects is None else subjects)[info.kept]
    adjusted = {fold(covariate.column) for covariate in settings.covariates}
    for sheet in reversed(info.sheets):
        for name, cells in sheet.frame.items():
            if _SUBJECT_NAME.fullmatch(fold(name)):
                column = Column(sheet.name, name, info.samples, cells.to_numpy())
                n_subjects = len(set(_subjects_in(column)[info.kept]))
                if 1 < n_subjects < len(set(known)):
                    _ask_or_note(info, column, n_subjects, is_adjusted=fold(name) in adjusted)
    return subjects


def _revealed(info: SampleInfo) -> np.ndarray | None:
    patients = np.array([patient_of(name) or name for name in info.samples], dtype=object)
    candidates = {"a TCGA patient": patients}
    if info.shared_keys is not None:
        keys = np.where(info.shared_keys == "", info.samples, info.shared_keys)
        candidates["a row of the sample sheet"] = keys
    for shared, subjects in candidates.items():
        if (n_subjects := len(set(subjects[info.kept]))) < info.kept.sum():
            info.notes.append(f"Samples that share {shared} are one subject, of {n_subjects:,}.")
            return subjects
    return None


def _ask_or_note(info: SampleInfo, column: Column, n_subjects: int, *, is_adjusted: bool) -> None:
    if not is_adjusted:
        raise Question(
            f"{column.title}: {info.kept.sum():,} samples share {n_subjects:,} values, so some may "
            f"come from one subject. If so, add the line `subject: {inline(column.name)}`. If the "
            "samples are independent, add `subject: false`.",
            {"subject": column.name},
        )
    info.notes.append(
        f'Samples that share a "{column.name}" are treated as independent, so the results hold '
        f'only for these {n_subjects} subjects. To go beyond them, set "subject".'
    )


def _subjects_in(column: Column) -> np.ndarray:
    """P1 and p1 are one subject, but 007 and 7 are two. A sample with none is its own."""
    spelling = {cell.casefold(): cell for cell in sorted(set(column.cells), reverse=True)}
    subjects = np.array([spelling[cell.casefold()] for cell in column.cells], dtype=object)
    return np.where(column.missing(), column.samples, subjects)
