"""Joining sample sheets to a matrix by the identifiers that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, did_you_mean, quoted
from omicsieve.data.cohort.identifiers import Match, match_identifiers
from omicsieve.data.cohort.labels import Column, LabelUse, column_title, label_key
from omicsieve.data.read.cells import choose, fold, is_word, names_identifiers
from omicsieve.data.read.decimals import ambiguous_number
from omicsieve.data.read.table import Sheet

_SAMPLE = "sample name"


class NoColumn(InputError):
    """Another layer's files may hold it."""


@dataclass(eq=False)
class SampleInfo:
    """What the files say about each sample of a matrix, and why any is left out."""

    matrix_name: str
    samples: np.ndarray
    sheets: list[Sheet] = field(default_factory=list)
    """Each has one row per sample. A later sheet overrules an earlier one."""
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    shared_keys: np.ndarray | None = None
    """The key of each sample, if several samples share one row of a sheet."""
    by_patient: bool = False
    missing_codes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    use: LabelUse | None = None

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.samples), dtype=bool)

    def leave_out(self, mask: np.ndarray, reason: str | Sequence[str]) -> None:
        for row in np.flatnonzero(mask & self.kept).tolist():
            self.left_out[self.samples[row]] = reason if isinstance(reason, str) else reason[row]
        self.kept &= ~mask

    def has(self, name: str) -> bool:
        return any(fold(name) in map(fold, sheet.frame.columns) for sheet in self.sheets)

    def column(self, name: str) -> Column:
        """Return the column that the user means, ignoring case and punctuation."""
        for is_meant in (name.__eq__, lambda other: fold(other) == fold(name)):
            for sheet in reversed(self.sheets):
                found = [at for at, other in enumerate(sheet.frame.columns) if is_meant(other)]
                if len({tuple(sheet.frame.iloc[:, at]) for at in found}) > 1:
                    raise InputError(
                        f'{sheet.name}: {len(found)} different columns are named "{name}". '
                        "Rename all but one."
                    )
                if found:
                    own = sheet.frame.columns[found[0]]
                    if own in sheet.ambiguous:
                        problem = ambiguous_number(sheet.ambiguous[own])
                        raise InputError(f'{sheet.name}: in column "{own}", {problem}')
                    cells = sheet.frame.iloc[:, found[0]].to_numpy(dtype=object)
                    column = Column(sheet.name, name, self.samples, cells, use=self.use)
                    return self._without_codes(column)
        known = [other for sheet in reversed(self.sheets) for other in sheet.frame.columns if other]
        source = self.sheets[-1].name if self.sheets else self.matrix_name
        hint = did_you_mean(name, known) if known else 'Give a sample sheet as "samples".'
        if self.use is not None and self.use.has_own_keys:
            hint += (
                " A cohort takes the study's keys unless it has its own, as in `covariates: []`."
            )
        raise InputError(f'{source}: there is no column "{name}". {hint}')

    def _without_codes(self, column: Column) -> Column:
        for name, codes in self.missing_codes.items():
            if fold(name) == fold(column.name):
                keys = set(map(label_key, codes))
                cells = np.where([label_key(one) in keys for one in column.cells], "", column.cells)
                return replace(column, cells=cells, has_known_codes=True)
        return column


def key_matches(names: Sequence[str], sheet: Sheet) -> dict[int, Match]:
    """Return the match of `names` with each column of the sheet that could be its key."""
    matches = {}
    for position, header in enumerate(sheet.frame.columns):
        keys = sheet.frame.iloc[:, position].tolist()
        distinct = set(keys) - {""}
        if names_identifiers(header) or position == 0 or 2 * len(distinct) > len(keys):
            match = match_identifiers(names, keys)
            # Ages and counts match numeric identifiers here and there, by chance.
            is_chance = 2 * match.n_keys <= min(len(distinct), len(set(names))) and not (
                names_identifiers(header) or any(map(is_word, set(match.keys)))
            )
            if match.n_keys and not is_chance:
                matches[position] = match
    return matches


def join_sheet(info: SampleInfo, sheet: Sheet, wanted: Sequence[str], key: str | None) -> None:
    """Add a sheet's columns, by sample name or else through a column such as the patient."""
    through, position, match = _find_link(info, sheet, wanted, key)
    header = sheet.frame.columns[position]
    frame = _one_row_per_key(sheet, position, set(match.keys), wanted)
    rows = pd.Index(frame.iloc[:, position]).get_indexer(match.keys)
    is_matched = match.keys != ""
    joined = frame.reset_index(drop=True).reindex(np.where(is_matched, rows, -1)).fillna("")
    info.sheets.append(Sheet(sheet.name, joined.reset_index(drop=True), sheet.ambiguous))
    note = f"Joined {sheet.name} by {column_title(header)}"
    note += "" if through in (_SAMPLE, header) else f" and {column_title(through)}"
    note += f": {is_matched.sum():,} of {len(is_matched):,} samples match"
    if match.n_respelled:
        note += f", {match.n_respelled:,} of them apart from case, punctuation or a file's path"
    info.notes.append(note + ".")
    if not is_matched.all():
        info.notes.append(f"Not in {sheet.name}: {quoted(sorted(info.samples[~is_matched]))}.")
    # A sheet that gives none of the wanted columns, or only a link, costs no samples.
    if {fold(name) for name in wanted} & {fold(name) for name in sheet.frame.columns}:
        info.leave_out(~is_matched, f"not in {sheet.name}")
    if unused := sorted(set(sheet.frame.iloc[:, position]) - set(match.keys) - {""}):
        info.notes.append(f"In {sheet.name} but not in {info.matrix_name}: {quoted(unused)}.")
        names = set(info.samples)
        info.left_out |= {
            name: f"not in {info.matrix_name}" for name in unused if name not in names
        }
    info.by_patient |= match.by_patient
    if match.n_keys < is_matched.sum():
        info.shared_keys = match.keys


def no_shared_identifiers(matrix_name: str, sheet: Sheet, **sides: Sequence[str]) -> InputError:
    shown = " and ".join(f"its {side} are {quoted(names, 3)}" for side, names in sides.items())
    frame = sheet.frame
    likely = next((at for at, name in enumerate(frame.columns) if names_identifiers(name)), 0)
    return InputError(
        f"{matrix_name} and {sheet.name} share no sample identifiers. In the matrix, {shown}. "
        f'Column "{frame.columns[likely]}" of the sheet has {quoted(frame.iloc[:, likely], 3)}. '
        "Give the samples the same names in both files."
    )


def _find_link(
    info: SampleInfo, sheet: Sheet, wanted: Sequence[str], key: str | None
) -> tuple[str, int, Match]:
    headers = list(sheet.frame.columns)
    allowed: Sequence[int] = range(len(headers))
    if key is not None:
        allowed = [headers.index(choose(key, headers, kind="column", source=sheet.name))]

    def links_through(through: str, names: Sequence[str]) -> list[tuple[str, int, Match]]:
        matches = key_matches(names, sheet)
        return [
            (through, position, matches[position]) for position in allowed if position in matches
        ]

    def strength(link: tuple[str, int, Match]) -> tuple[int, bool, bool, int]:
        _, position, match = link
        is_named = names_identifiers(headers[position]) or not headers[position]
        return match.n_keys, not match.by_patient, is_named, -match.n_respelled

    links = links_through(_SAMPLE, list(info.samples))
    if 2 * max((link[2].n_keys for link in links), default=0) <= min(
        len(info.samples), len(sheet.frame)
    ):
        for earlier in info.sheets:
            for position, header in enumerate(earlier.frame.columns):
                cells = earlier.frame.iloc[:, position].tolist()
                is_shared = fold(header) in map(fold, headers) and header not in wanted
                if (
                    names_identifiers(header)
                    or any(map(is_word, cells[:5]))
                    or (is_shared and 2 * len(set(cells)) > len(cells))
                ):
                    links += [
                        link for link in links_through(header, cells) if _is_key(sheet, link[1])
                    ]
    if not links:
        raise no_shared_identifiers(info.matrix_name, sheet, samples=list(info.samples))
    best = max(links, key=strength)
    rivals = [
        link for link in links if strength(link) == strength(best) and not _agree(sheet, link, best)
    ]
    if rivals:
        raise InputError(
            f"{sheet.name}: the columns {quoted(headers[link[1]] for link in [best, *rivals])} all "
            f'match the samples, in different ways. Name the right one as "sample_column".'
        )
    return best


def _is_key(sheet: Sheet, position: int) -> bool:
    keys = sheet.frame.iloc[:, position]
    return bool(2 * keys.nunique() > len(keys))


def _agree(sheet: Sheet, *links: tuple[str, int, Match]) -> bool:
    """Say whether the links send each sample to the same row."""
    rows = set()
    for _, position, match in links:
        row_of = {key: row for row, key in enumerate(sheet.frame.iloc[:, position]) if key}
        rows.add(tuple(row_of.get(key) for key in match.keys))
    return len(rows) == 1


def _one_row_per_key(
    sheet: Sheet, position: int, used: set[str], wanted: Sequence[str]
) -> pd.DataFrame:
    """Drop repeats of a key, provided that they agree on every column in use."""
    frame = sheet.frame
    keys = frame.iloc[:, position]
    repeated = keys.duplicated(keep=False) & keys.isin(used - {""})
    folded = {fold(name) for name in wanted}
    for column, header in enumerate(frame.columns):
        if repeated.any() and fold(header) in folded:
            values = frame.iloc[:, column][repeated].groupby(keys[repeated]).unique()
            if len(conflicts := values[values.map(len) > 1]):
                raise InputError(
                    f"{sheet.name}: {quoted(conflicts.index)} is a duplicate, with different "
                    f'values of "{header}" ({quoted(conflicts.iloc[0])}). Keep one row per sample.'
                )
    return frame[~keys.duplicated()]
