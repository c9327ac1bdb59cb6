"""Reading everything that the settings name into one matrix and its sample sheets."""

import re
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path

import numpy as np

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.join import key_matches
from omicsieve.data.cohort.orientation import find_axes
from omicsieve.data.cohort.repeats import merge_repeated_features
from omicsieve.data.cohort.separate import FieldRules, excluded_note, separate
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.stack import stack_samples
from omicsieve.data.download.fetch import fetch
from omicsieve.data.download.sources import Download
from omicsieve.data.read.cells import as_text
from omicsieve.data.read.communities import as_community
from omicsieve.data.read.expression import cls_sheet, is_cls
from omicsieve.data.read.formats import format_of, read_matrices
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.sheets import read_sheets
from omicsieve.data.read.table import Matrix, Sheet, Table
from omicsieve.data.read.text import read_lines


def read_sources(settings: CohortInput, known: Sheet | None = None) -> tuple[Matrix, list[Sheet]]:
    """`known` lists the samples of other layers, and only shows which side of a table they are."""
    matrix_files = [_as_file(source) for source in settings.matrix]
    sheet_files = [_as_file(source) for source in settings.sheets()]
    # Looking at every file first reports a missing one before a long read.
    for file in (*matrix_files, *sheet_files):
        format_of(file)
    by_position = [file.path for file in sheet_files if is_cls(file.path)]
    wanted = settings.columns()
    sheets = [
        sheet if isinstance(source, InputFile) else replace(sheet, name=source.title)
        for source, file in zip(settings.sheets(), sheet_files, strict=True)
        if file.path not in by_position
        for sheet in read_sheets(file, wanted)
    ]
    if by_position:
        settings = settings.model_copy(
            update={"orientation": settings.orientation or "samples_in_columns"}
        )
    parts, labels = [], []
    for source, file in zip(settings.matrix, matrix_files, strict=True):
        contents = read_matrices(file, wanted)
        if not isinstance(source, InputFile) and len(contents) == 1:
            notes = (note.replace(file.path.name, source.title) for note in contents[0].notes)
            contents = [replace(contents[0], name=source.title, notes=tuple(notes))]
        for one in contents:
            parts.append(as_chosen_matrix(one, [known] if known else sheets, settings))
            labels.append(
                file.object
                or file.sheet
                or _label(one.name if len(contents) > 1 else file.path.name)
            )
    matrix = as_one_matrix(parts, labels)
    if sheets and not any(key_matches(list(matrix.samples), sheet) for sheet in sheets):
        matrix = _with_short_names(matrix)
    sheets += [cls_sheet(path.name, read_lines(path), list(matrix.samples)) for path in by_position]
    return matrix, sheets


def as_one_matrix(parts: list[Matrix], labels: list[str]) -> Matrix:
    """Stack the parts. A tool's files of one sample each must lose no feature by it."""
    if len(parts) == 1:
        return parts[0]
    if all(len(part.samples) == 1 and part.scale for part in parts):
        features = set().union(*(part.features for part in parts))
        parts = [part.with_unlisted(features) for part in parts]
        if len((short := min(parts, key=lambda part: len(part.features))).features) < len(features):
            raise InputError(
                f"{short.name} lacks {len(features) - len(short.features):,} features of the other "
                f"files, such as {quoted(sorted(features.difference(short.features)), 3)}. Check "
                "that it is complete, and that all samples were counted with one annotation."
            )
    return stack_samples(parts, labels)


def _with_short_names(matrix: Matrix) -> Matrix:
    """Let a sheet join without the ending that a pipeline gave every sample, such as _trimmed."""
    shared = commonprefix([name[::-1] for name in matrix.samples])[::-1]  # noqa: RUF071
    if len(matrix.samples) < 2 or not (ending := re.search(r"[._-].*", shared)):
        return matrix
    names = [name.removesuffix(ending[0]) for name in matrix.samples]
    return replace(matrix, annotations=matrix.annotations.assign(short_id=names))


def _as_file(source: InputFile | Download) -> InputFile:
    return source if isinstance(source, InputFile) else InputFile(path=fetch(source))


def _label(name: str) -> str:
    return re.sub(r"[._]?(matrix)?(\.\w+)?(\.gz)?$", "", Path(name).name, count=1) or name


def as_chosen_matrix(
    contents: Table | Matrix, sheets: list[Sheet], settings: CohortInput
) -> Matrix:
    matrix = as_community(_as_matrix(contents, sheets, settings))
    return merge_repeated_features(matrix, settings.duplicates)


def _as_matrix(contents: Table | Matrix, sheets: list[Sheet], settings: CohortInput) -> Matrix:
    rules = FieldRules(settings.columns(), settings.ignore, settings.feature_pattern)
    if isinstance(contents, Matrix):
        return _with_chosen_features(contents, rules)
    claimed = set().union(*(sheet.cells() for sheet in sheets))
    return separate(contents, find_axes(contents, sheets, settings), rules, claimed)


def _with_chosen_features(matrix: Matrix, rules: FieldRules) -> Matrix:
    """Apply the rules to a format that keeps its annotations apart from its values."""
    annotations = matrix.annotations.copy()
    for name in set(rules.wanted).intersection(matrix.features).difference(annotations):
        values = matrix.values[:, [list(matrix.features).index(name)]]
        annotations[name] = [as_text(value) for value in values.sum(axis=1).tolist()]
    kept = [
        position
        for position, name in enumerate(matrix.features)
        if name
        and name not in rules.ignore
        and name not in rules.wanted
        and re.search(rules.pattern or "", name)
    ]
    if not kept:
        raise InputError(
            f'{matrix.name}: "feature_pattern" fits none of {quoted(matrix.features)}.'
        )
    notes = matrix.notes
    if n_dropped := len(matrix.features) - len(kept):
        notes += (excluded_note(n_dropped),)
    return replace(matrix.with_features(np.array(kept)), annotations=annotations, notes=notes)
