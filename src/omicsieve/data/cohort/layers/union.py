"""Layers whose samples and classes are named alike, as one `Cohort` of all their samples."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError, quoted
from omicsieve.core.outcome import Outcome
from omicsieve.data.barcodes import patient_of
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.labels import label_key
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.read.limits import check_shape

_ROUNDING = 1e-4
ByLayer = Mapping[str, Cohort]


def union_of(layers: ByLayer, settings: CohortInput) -> Cohort:
    samples = np.unique(np.concatenate([one.samples for one in layers.values()]))
    stored = (
        one.values.nnz if isinstance(one.values, csr_array) else len(samples) * len(one.features)
        for one in layers.values()
    )
    shape = len(samples), sum(len(one.features) for one in layers.values())
    check_shape("the layers together", shape, sum(stored))
    has_times = next(iter(layers.values())).survival is not None
    return Cohort(
        samples=samples,
        layers=tuple(_widened(name, one, samples) for name, one in layers.items()),
        outcome=_outcome(layers, lambda one: one.outcome),
        survival=_outcome(layers, lambda one: one.survival or one.outcome) if has_times else None,
        covariates=_covariates(layers, samples, settings),
        subjects=_subjects(layers, samples, settings),
    )


def _widened(name: str, cohort: Cohort, samples: np.ndarray) -> Layer:
    own, n_own = cohort.values, len(cohort.samples)
    rows, shape = np.searchsorted(samples, cohort.samples), (len(samples), own.shape[1])
    values: np.ndarray | csr_array
    if np.array_equal(samples, cohort.samples):
        values = own
    elif isinstance(own, csr_array):
        own, sizes = own[np.argsort(rows)], np.zeros(len(samples) + 1, own.indptr.dtype)
        sizes[np.sort(rows) + 1] = np.diff(own.indptr)
        values = csr_array((own.data, own.indices, sizes.cumsum(dtype=sizes.dtype)), shape)
    else:
        values = np.full(shape, np.nan, own.dtype)
        values[rows] = own
    lacking = ~np.isin(samples, cohort.samples) if n_own < len(samples) else None
    return replace(cohort.layer, name=name, values=values, lacking=lacking)


def _outcome(layers: ByLayer, part: Callable[[Cohort], Outcome]) -> Outcome:
    outcomes = {name: part(one) for name, one in layers.items()}
    first, events = next(iter(outcomes.values())), None
    if first.events is not None:
        kinds = {n: np.where(one.strata(), "event", "censored") for n, one in outcomes.items()}
        events = _agreed("the event", layers, kinds).to_numpy() == "event"
    if not first.has_classes:
        numbers = _agreed("the outcome", layers, {n: one.values for n, one in outcomes.items()})
        return replace(first, values=numbers.to_numpy(), events=events)
    labels = {name: np.array(one.labels)[one.values] for name, one in outcomes.items()}
    codes = pd.Index(first.labels).get_indexer(_agreed("the outcome", layers, labels, str))
    return replace(first, values=codes)


def _covariates(layers: ByLayer, samples: np.ndarray, settings: CohortInput) -> pd.DataFrame:
    """One that the config does not name says which of a layer's files a sample is from."""
    columns = {}
    for column in settings.covariate_names:
        own = {name: one.covariates[column].to_numpy() for name, one in layers.items()}
        columns[column] = _agreed(f'the covariate "{column}"', layers, own)
    for name, one in layers.items():
        for column in one.covariates.columns.difference(settings.covariate_names):
            columns[f"{column} ({name})"] = one.covariates[column].set_axis(one.samples)
    return pd.DataFrame(columns, index=samples).reset_index(drop=True)


def _subjects(layers: ByLayer, samples: np.ndarray, settings: CohortInput) -> np.ndarray | None:
    """Without `subject`, barcodes may show a patient to have samples in different layers."""
    known = {name: one.subjects for name, one in layers.items() if one.subjects is not None}
    subjects = pd.Series([patient_of(name) or name for name in samples], samples)
    if known:
        subjects.update(found := _agreed("the subject", layers, known, str.casefold))
        if unknown := [
            name for name in subjects.index.difference(found.index) if not patient_of(name)
        ]:
            raise InputError(
                f"in the layer {quoted(known, 1)}, samples share a row of the sample sheet, and so "
                f'a subject. Name its column as "subject", to tell whose {quoted(unknown)} are.'
            )
    is_declared = settings.subject is not None
    has_subjects = bool(settings.subject) if is_declared else not subjects.is_unique
    return subjects.to_numpy(dtype=str) if has_subjects else None


def _agreed(
    what: str,
    layers: ByLayer,
    values: Mapping[str, np.ndarray],
    form: Callable[[str], str] = label_key,
) -> pd.Series:
    """Return each sample's value from the first layer that has one. Labels agree by `form`."""
    known: dict[str, pd.Series] = {}
    for name, given in values.items():
        own = pd.Series(given, layers[name].samples).dropna()
        for earlier, theirs in known.items():
            a, b = theirs.align(own, join="inner")
            if is_string_dtype(a.dtype) or is_string_dtype(b.dtype):
                differs = (a.astype(str).map(form) != b.astype(str).map(form)).to_numpy()
                own = own.map(dict(zip(own, own, strict=True)) | dict(zip(b, a, strict=True)))
            else:
                differs = ~np.isclose(a, b, rtol=_ROUNDING, atol=0)
            if differs.any():
                sample = a.index[differs].min()
                raise InputError(
                    f'the layers "{earlier}" and "{name}" disagree on {what} of '
                    f'{quoted(sorted(a.index[differs]))}: "{sample}" is "{a[sample]}" in the first '
                    f'and "{b[sample]}" in the second. Check that a name means the same sample in '
                    'both, or give all layers one sheet as "samples".'
                )
        known[name] = own
    every = pd.concat(known.values())
    return every[~every.index.duplicated()].sort_index()
