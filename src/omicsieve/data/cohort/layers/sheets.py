"""Reading each layer with the sample information that only the others' files hold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, naming_layer
from omicsieve.data.cohort.join import NoColumn, SampleInfo
from omicsieve.data.cohort.layers.names import Names, shared_names
from omicsieve.data.cohort.load import describe_samples
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.sources import read_sources
from omicsieve.data.read.table import Matrix, Sheet

_OTHER_LAYERS = "the other layers"


@dataclass(frozen=True, eq=False)
class ReadLayer:
    matrix: Matrix
    sheets: list[Sheet]
    settings: CohortInput

    @cached_property
    def info(self) -> SampleInfo:
        return describe_samples(self.matrix, self.sheets, self.settings)

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys([*self.settings.columns(), *self.settings.missing]))

    @cached_property
    def names(self) -> np.ndarray:
        """What each row of the matrix is called once cells are summed."""
        subject = self.settings.subject if self.settings.pseudobulk else None
        is_summed = subject and self.info.has(subject)
        return self.info.column(str(subject)).cells if is_summed else self.info.samples

    def by_name(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Label the rows of a table that follows the matrix, and drop repeated names."""
        named = frame.set_axis(self.names)
        return named[~named.index.duplicated()]

    def held(self) -> pd.DataFrame:
        cells = {one: self.info.column(one).cells for one in self.wanted if self.info.has(one)}
        return self.by_name(pd.DataFrame(cells, index=range(len(self.names))))


def read_layers(layers: Mapping[str, CohortInput]) -> dict[str, ReadLayer]:
    """A table with no outcome and no sheet waits, since the others' samples show its side."""
    read, waiting = dict[str, ReadLayer](), dict[str, InputError]()
    for name, own in layers.items():
        try:
            with naming_layer(name):
                read[name] = ReadLayer(*read_sources(own), own)
        except NoColumn as error:
            waiting[name] = error
    if not read:
        raise next(iter(waiting.values()))
    known = _held_by_any(read) if waiting else None
    for name in waiting:
        with naming_layer(name):
            read[name] = ReadLayer(*read_sources(layers[name], known), layers[name])
    return {name: read[name] for name in layers}


def with_lent_columns(read: Mapping[str, ReadLayer]) -> dict[str, ReadLayer]:
    lacking = {}
    for name, one in read.items():
        with naming_layer(name):
            if not one.matrix.has_identifiers:
                raise InputError(
                    f"{one.matrix.name}: the samples have no names, so they cannot be found in "
                    "the other layers. Add their names as the first column."
                )
            lacking[name] = [column for column in one.wanted if not one.info.has(column)]
    found = dict(read)
    for name, one in read.items():
        lenders = {
            other: read[other] for other in read if any(map(read[other].info.has, lacking[name]))
        }
        if lenders:
            sheet = _held_by_any(lenders)
            columns = ["", *(column for column in lacking[name] if column in sheet.frame)]
            sheet = replace(sheet, frame=sheet.frame[columns])
            # As the first of the sheets, it would be asked for the "sample_column".
            found[name] = (
                replace(one, sheets=[*one.sheets, sheet])
                if one.sheets
                else replace(one, matrix=replace(one.matrix, sheets=(*one.matrix.sheets, sheet)))
            )
    return found


def _held_by_any(read: Mapping[str, ReadLayer]) -> Sheet:
    frames = {}
    for name, one in read.items():
        with naming_layer(name):
            frames[name] = one.held().replace("", None)
    names = shared_names({name: frame.index.to_numpy() for name, frame in frames.items()})
    joined = reduce(pd.DataFrame.combine_first, (frames[n].set_axis(names[n]) for n in frames))
    return Sheet(_OTHER_LAYERS, joined.fillna("").rename_axis("").reset_index())


def pairing_keys(read: Mapping[str, ReadLayer], samples: Names) -> list[Names]:
    """Return what shows two samples to be one: a row of the same sheet, and then the name."""
    rows: dict[str, dict[str, np.ndarray]] = {}
    names = dict(samples)
    for name, one in read.items():
        joined = {sheet.name for sheet in (*one.matrix.sheets, *one.sheets)}
        for sheet in (sheet for sheet in one.info.sheets if sheet.name in joined):
            frame = one.by_name(sheet.frame).reindex(samples[name]).fillna("")
            if sheet.name == _OTHER_LAYERS:
                lent = frame[""]
                names[name] = np.where((lent == "") | lent.duplicated(False), samples[name], lent)
                continue
            keys = pd.util.hash_pandas_object(frame, index=False).astype(str)
            keys = keys.where((frame != "").any(axis=1), "")
            # Samples that share a row are a subject's, and may be from different visits.
            if keys[keys != ""].is_unique:
                rows.setdefault(sheet.name, {})[name] = keys.to_numpy()
    return [*rows.values(), names]


def all_columns(read: Mapping[str, ReadLayer], own: Names, shared: Names) -> list[Sheet]:
    """Join every column of sample information. One on which layers differ is kept for each."""
    columns: dict[str, dict[str, pd.Series]] = {}
    for name, one in read.items():
        for sheet in one.info.sheets:
            frame = one.by_name(sheet.frame).reindex(own[name]).set_axis(shared[name])
            for header, cells in frame.items():
                if header and not np.array_equal(cells, own[name]):
                    columns.setdefault(header, {})[name] = cells[cells.notna() & (cells != "")]
    joined = {}
    for header, by_layer in columns.items():
        every = pd.concat(by_layer.values())
        first = every[~every.index.duplicated()]
        if (every.to_numpy() == first[every.index].to_numpy()).all():
            joined[header] = first
        else:
            joined |= {f"{header} ({name})": cells for name, cells in by_layer.items()}
    samples = np.unique(np.concatenate([*shared.values()]))
    return [Sheet("", pd.DataFrame(joined, index=samples, dtype=object).fillna(""))]
