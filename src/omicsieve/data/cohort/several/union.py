"""Cohorts that share their classes and feature names, as one `Cohort`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from omicsieve.core.errors import quoted
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Cohort, Layer, Platform
from omicsieve.data.preprocess.matrices import dense
from omicsieve.data.read.limits import check_shape


def union_of(cohorts: Mapping[str, Cohort]) -> Cohort:
    """Its notes are only those on the joining."""
    parts = list(cohorts.values())
    samples, notes = _distinct({name: one.samples for name, one in cohorts.items()}, "sample")
    subjects = None
    if any(one.subjects is not None for one in parts):
        own = {
            n: one.samples if one.subjects is None else one.subjects for n, one in cohorts.items()
        }
        subjects, subject_notes = _distinct(own, "subject")
        notes += subject_notes
    order = np.argsort(samples)
    covariates, covariate_notes = _covariates(parts)
    survivals = [one.survival for one in parts if one.survival is not None]
    codes = [one.sheet_codes.reindex(range(len(one.samples))) for one in parts]
    stacked = Cohort(
        samples=samples,
        layers=(),
        outcome=_stacked([one.outcome for one in parts]),
        survival=_stacked(survivals) if survivals else None,
        covariates=covariates,
        subjects=subjects,
        sources=np.repeat(list(cohorts), [len(one.samples) for one in parts]),
        sheet_codes=pd.concat(codes, ignore_index=True).fillna(-1).astype(np.int64),
        notes=(*notes, *covariate_notes),
    )
    layer = _layer({name: one.layer for name, one in cohorts.items()}, order)
    return replace(stacked.take(order), layers=(layer,))


def _distinct(names: Mapping[str, np.ndarray], what: str) -> tuple[np.ndarray, list[str]]:
    """Put the cohort before all of its names, so that they keep their order."""
    counts = Counter(one for own in names.values() for one in set(own.tolist()))
    clashing = [cohort for cohort, own in names.items() if any(counts[one] > 1 for one in own)]
    distinct = [
        np.char.add(f"{cohort}:", own) if cohort in clashing else own
        for cohort, own in names.items()
    ]
    note = (
        f"{what.capitalize()} names such as {quoted([min(counts, key=lambda n: (-counts[n], n))])} "
        f"recur in {quoted(clashing)}, but nothing shows that they are the same people. They "
        "count as different, and have their cohort's name in front."
    )
    return np.concatenate(distinct), [note] if clashing else []


def _stacked(outcomes: list[Outcome]) -> Outcome:
    events = [one.events for one in outcomes if one.events is not None]
    values = np.concatenate([one.values for one in outcomes])
    return replace(outcomes[0], values=values, events=np.concatenate(events) if events else None)


def _covariates(parts: list[Cohort]) -> tuple[pd.DataFrame, list[str]]:
    """A covariate is missing in the cohorts that do not name it."""
    frames = [one.covariates for one in parts]
    numbers = {name for frame in frames for name in frame.select_dtypes("number")}
    mixed = sorted({n for frame in frames for n in frame.select_dtypes(exclude="number")} & numbers)
    columns: dict[str, np.ndarray] = {}
    starts = np.cumsum([0, *map(len, frames)])
    for start, frame in zip(starts, frames, strict=False):
        for name, column in frame.items():
            values = column.to_numpy()
            title = f"{name} (category)" if name in mixed and values.dtype == object else name
            columns.setdefault(title, np.full(starts[-1], np.nan, dtype=values.dtype))
            columns[title][start : start + len(frame)] = values
    notes = [
        f'The covariate "{name}" is a number in some cohorts, and "{name} (category)" in others.'
        for name in mixed
    ]
    return pd.DataFrame(columns, index=range(starts[-1])), notes


def _layer(layers: Mapping[str, Layer], order: np.ndarray) -> Layer:
    features = np.unique(np.concatenate([one.features for one in layers.values()]))
    places = {name: np.searchsorted(features, one.features) for name, one in layers.items()}
    symbols = np.full(len(features), "", dtype=object)
    for name, one in reversed(list(layers.items())):
        symbols[places[name][one.symbols != ""]] = one.symbols[one.symbols != ""]
    platforms = {}
    for name, one in layers.items():
        pooled = None
        if one.pooled is not None:
            pooled = np.full((len(one.pooled), len(features)), np.nan, dtype=one.pooled.dtype)
            pooled[:, places[name]] = one.pooled
        platforms[name] = Platform(one.scale, pooled, one.file_names)
    values = _values(
        [one.values for one in layers.values()], [*places.values()], len(features), order
    )
    return Layer(features, values, symbols.astype(str), platforms=platforms)


def _values(
    blocks: list[np.ndarray | csr_array], places: list[np.ndarray], width: int, order: np.ndarray
) -> np.ndarray | csr_array:
    name, shape = "the cohorts together", (len(order), width)
    sparse = [block for block in blocks if isinstance(block, csr_array)]
    if len(sparse) == len(blocks):
        check_shape(name, shape, sum(block.nnz for block in sparse))
        # A feature that a cohort lacks is zero there, and so is dropped from it as constant.
        widened = [
            csr_array((block.data, own[block.indices], block.indptr), (block.shape[0], width))
            for block, own in zip(sparse, places, strict=True)
        ]
        return vstack(widened, format="csr")[order]
    check_shape(name, shape)
    values = np.full(shape, np.nan, np.result_type(np.float32, *(one.dtype for one in blocks)))
    rows = np.split(np.argsort(order), np.cumsum([block.shape[0] for block in blocks]))
    for block, own_rows, own in zip(blocks, rows, places, strict=False):
        values[np.ix_(own_rows, own)] = dense(block)
    return values
