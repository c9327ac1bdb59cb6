"""One row per subject, so that every guarantee and p-value counts subjects, not samples."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.stats.adjust import column_blocks

Design = Literal["samples", "means", "contrasts"]
_FEWEST_SUBJECTS = 5
_FEWEST_PAIRS = 3
_FEWEST_PER_CLASS = 2
_ROUNDING = 1e-4
_OUTCOME_BANDS = 4


@dataclass(frozen=True, eq=False)
class Units:
    """Independent rows, each a weighted sum of one subject's samples."""

    design: Design
    weights: csr_array | None
    """Units by samples. None if each sample is its own unit."""
    outcome: Outcome
    survival: Outcome | None

    def combine(self, x: np.ndarray) -> np.ndarray:
        """`x` is standardised."""
        if self.weights is None:
            return x
        rows = self.weights.astype(x.dtype) @ x
        # What cancels within subjects leaves rounding error, which would reveal the outcome.
        rows[:, np.abs(rows).max(axis=0, initial=0) < _ROUNDING] = 0
        return rows


@dataclass(frozen=True, eq=False)
class Cells:
    """What the tests of single features compare: a mean for each subject and outcome."""

    weights: csr_array | None
    """Cells by samples. None if each sample is its own cell."""
    outcome: Outcome
    subjects: np.ndarray | None
    """Each cell's subject, if some subject has several."""

    def means(self, x: np.ndarray) -> np.ndarray:
        """Average the observed values. A cell without any is NaN."""
        if self.weights is None:
            return x
        return np.hstack([_observed_means(self.weights, x[:, block]) for block in column_blocks(x)])


def _observed_means(weights: csr_array, x: np.ndarray) -> np.ndarray:
    is_seen = ~np.isnan(x)
    shares = weights @ is_seen
    return (weights @ np.where(is_seen, x, 0)) / np.where(shares > 0, shares, np.nan)


def as_cells(cohort: Cohort, units: Units) -> Cells:
    """Keep every class of every subject, where selection must draw one or drop the unpaired."""
    codes, outcome = subject_codes(cohort), cohort.outcome
    if outcome.has_classes:
        _, first, cells = np.unique(
            codes * len(outcome.labels) + outcome.values, return_index=True, return_inverse=True
        )
        if len(first) > codes.max() + 1:
            weights = _weights(1 / np.bincount(cells)[cells], cells)
            return Cells(weights, outcome.take(first), codes[first])
    if units.design == "contrasts":
        return Cells(None, outcome, codes)
    return Cells(units.weights, units.outcome, None)


def subject_codes(cohort: Cohort) -> np.ndarray:
    """Number the subjects in sorted order. Without `subject`, each sample is one."""
    if cohort.subjects is None:
        return np.arange(len(cohort.samples))
    return np.unique(cohort.subjects, return_inverse=True)[1]


def choose_design(cohort: Cohort) -> Design:
    """Compare within subjects if the outcome mostly varies there, and between them otherwise."""
    codes = subject_codes(cohort)
    if codes.max() + 1 == len(codes):
        return "samples"
    values = pd.Series(cohort.outcome.values, dtype=float)
    by_subject = values.groupby(codes)
    if cohort.outcome.type == "continuous":
        within = (values - by_subject.transform("mean")).pow(2).sum() / (
            len(codes) - by_subject.ngroups
        )
        return "contrasts" if within > 0.5 * values.var() else "means"
    if cohort.outcome.has_classes:
        return "contrasts" if (by_subject.nunique() > 1).mean() >= 0.5 else "means"
    return "means"


def as_units(cohort: Cohort, design: Design, rng: np.random.Generator) -> Units:
    if design == "samples":
        return Units(design, None, cohort.outcome, cohort.survival)
    codes = subject_codes(cohort)
    if design == "contrasts" and len(cohort.outcome.labels) > 2:
        return _class_contrasts(cohort.outcome, codes, rng)
    if design == "contrasts":
        return _contrasts(cohort.outcome, codes, rng)
    return _means(cohort, codes, rng)


def _means(cohort: Cohort, codes: np.ndarray, rng: np.random.Generator) -> Units:
    """Average each subject's samples. Where their classes differ, one class is drawn."""
    outcome = cohort.outcome
    shuffled = rng.permutation(len(codes))
    drawn = shuffled[np.unique(codes[shuffled], return_index=True)[1]]
    used = (outcome.values == outcome.values[drawn][codes]) | (outcome.type == "continuous")
    allowed = _evened(np.bincount(codes, weights=used), outcome.take(drawn))
    used &= _turns(2 * codes + used, shuffled) < allowed[codes]
    weights = _weights(used / np.bincount(codes, weights=used)[codes], codes)
    combined = outcome.take(drawn)
    if outcome.type == "continuous":
        combined = replace(combined, values=weights @ outcome.values)
    survival = None if cohort.survival is None else cohort.survival.take(drawn)
    return Units("means", weights, combined, survival)


def _evened(counts: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Lower the subjects' sample counts until they are spread alike whatever the outcome.

    A mean of more samples varies less, so uneven counts would let any feature reveal the outcome.
    """
    bands = outcome.values
    if not outcome.has_classes:
        edges = np.quantile(outcome.values, np.arange(1, _OUTCOME_BANDS) / _OUTCOME_BANDS)
        bands = np.searchsorted(edges, outcome.values)
    by_band = pd.Series(counts).groupby(bands)
    positions = (by_band.rank(method="first") - 0.5) / by_band.transform("size")
    return np.min([np.quantile(own, positions, method="inverted_cdf") for _, own in by_band], 0)


def _turns(cells: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Number the samples of each cell from 0, in the given order."""
    return pd.Series(cells).iloc[order].groupby(cells[order]).cumcount().sort_index().to_numpy()


def _class_contrasts(outcome: Outcome, codes: np.ndarray, rng: np.random.Generator) -> Units:
    """Draw one of each subject's classes as its outcome, and subtract the mean of its classes."""
    cells = codes * len(outcome.labels) + outcome.values
    sizes = np.bincount(cells, minlength=(codes.max() + 1) * len(outcome.labels))
    sizes = sizes.reshape(-1, len(outcome.labels))
    n_classes = np.count_nonzero(sizes, axis=1)
    # Equally many of each class, or the noise in a row would reveal the class drawn.
    each = np.min(sizes, axis=1, where=sizes > 0, initial=len(codes))
    used = _turns(cells, rng.permutation(len(codes))) < each[codes]
    drawn, times_drawn = np.zeros(len(sizes), dtype=np.int64), np.zeros(len(outcome.labels))
    for subject in rng.permutation(np.flatnonzero(n_classes > 1)):
        options = rng.permutation(np.flatnonzero(sizes[subject]))
        drawn[subject] = options[times_drawn[options].argmin()]
        times_drawn[drawn[subject]] += 1
    signed = (outcome.values == drawn[codes]) - 1 / n_classes[codes]
    varying = np.flatnonzero(n_classes > 1)
    weights = _weights(used * signed / each[codes], codes)[varying]
    return Units("contrasts", weights, replace(outcome, values=drawn[varying], cohorts=None), None)


def _contrasts(outcome: Outcome, codes: np.ndarray, rng: np.random.Generator) -> Units:
    """Contrast each subject's samples, and flip half of the contrasts at random.

    The flip becomes the outcome. Only a feature that changes with the outcome can reveal it.
    """
    values = pd.Series(outcome.values, dtype=float)
    by_subject = values.groupby(codes)
    varies = (by_subject.nunique() > 1).to_numpy()
    centred = (values - by_subject.transform("mean")).to_numpy() * varies[codes]
    squares = np.where(varies, np.bincount(codes, weights=centred**2), 1.0)
    signs = np.ones(len(varies))
    signs[rng.permutation(np.flatnonzero(varies))[::2]] = -1
    flipped: np.ndarray
    if outcome.has_classes:
        # These weights give the mean of one class minus the mean of the other.
        lengths, flipped = squares, (signs > 0).astype(np.int64)
    else:
        lengths = np.sqrt(squares)
        flipped = signs * lengths
    weights = _weights(centred * (signs / lengths)[codes], codes)[np.flatnonzero(varies)]
    return Units("contrasts", weights, replace(outcome, values=flipped[varies], cohorts=None), None)


def _weights(per_sample: np.ndarray, codes: np.ndarray) -> csr_array:
    return csr_array((per_sample, (codes, np.arange(len(codes)))))


def require_enough_subjects(units: Units) -> None:
    counts = units.outcome.class_counts()
    counts.pop("censored", None)
    if units.outcome.type == "multiclass":  # One of several cohorts may lack a class.
        counts = {label: count for label, count in counts.items() if count}
    smallest = min(counts, key=counts.__getitem__, default=None)
    is_paired = units.design == "contrasts" and units.outcome.has_classes
    if len(units.outcome) < (fewest := _FEWEST_PAIRS if is_paired else _FEWEST_SUBJECTS):
        fault = f"there are {len(units.outcome)} usable subjects, but {fewest} are needed"
    elif not is_paired and smallest is not None and counts[smallest] < _FEWEST_PER_CLASS:
        fault = f'"{smallest}" has {counts[smallest]} subject, but {_FEWEST_PER_CLASS} are needed'
    else:
        return
    raise InputError(
        f"{fault}, because splits and p-values count subjects. Add subjects. To describe only "
        "these subjects, move the column from `subject` to `covariates`."
    )


def describe_units(units: Units, cohort: Cohort) -> list[str]:
    if units.design == "samples":
        return []
    n_units, n_subjects = len(units.outcome), int(subject_codes(cohort).max()) + 1
    rows = f"one contrast within each of {n_units} subjects"
    if units.design == "means":
        rows = f"one row for each of {n_units} subjects: its mean"
    cells = as_cells(cohort, units)
    if cells.subjects is not None and cohort.outcome.has_classes:
        n_paired = np.sum(np.bincount(cells.subjects) > 1)
        if n_paired < n_subjects:
            return [
                f"Single features and modules use every sample, and pair those of {n_paired} of "
                f"the {n_subjects} subjects. Selection and gene sets use {rows}."
            ]
    unpaired = n_subjects - n_units
    rest = f" The other {unpaired} have one outcome, and serve only in prediction." * (unpaired > 0)
    return [f"Tests and selection use {rows}.{rest}"]
