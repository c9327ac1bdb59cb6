"""Finding the samples and the patients that one cohort shares with another."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from omicsieve.data.barcodes import patient_of
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.near_copies import near_copies
from omicsieve.data.preprocess.matrices import dense

_COMPARED_FEATURES = 500
_FEWEST_DISTINCT_VALUES = 4
_FEWEST_ORDERED_VALUES = 30
_FEWEST_MEASURED_OUTCOMES = 6
_AGREEING_SHARE = 0.8
_COUNTED_SHARE = 0.75
_FEWEST_STEPS = 3
_SCATTERED = 10
"""No count skips so many numbers at its typical step."""
_DIGITS = re.compile(r"\d+")


def shared_patients(
    study: Cohort, other: Cohort, study_columns: np.ndarray, other_columns: np.ndarray
) -> np.ndarray:
    """Mark the rows of `other` whose patient is in the study. The columns are matched features.

    A shared name alone proves nothing, because unrelated files often count S1, S2 and so on.
    """
    if study.sources is not None:
        pairs = other, study_columns, other_columns
        return np.any([_shared_with(study, name, *pairs) for name in study.source_names], axis=0)
    ours, theirs = _glimpse(study, study_columns), _glimpse(other, other_columns)
    shared = _copies(ours, theirs)
    if _names_mean_the_same(study, other, study.samples, other.samples, ours, theirs):
        shared |= np.isin(other.samples, study.samples)
    barcodes = {patient_of(name) for name in _people(study)} - {""}
    shared |= np.array([patient_of(name) in barcodes for name in _people(other)])
    if study.subjects is not None or other.subjects is not None:
        known, asked = np.char.lower(_people(study)), np.char.lower(_people(other))
        if _recur_beyond_chance(study, other, known, asked) or _names_mean_the_same(
            study, other, known, asked, ours, theirs
        ):
            shared |= np.isin(asked, known)
    shared |= near_copies(ours, theirs, known=shared)
    return np.isin(_people(other), _people(other)[shared])


def shared_by_name(study: Cohort, other: Cohort) -> np.ndarray:
    """As `shared_patients`, for cohorts that name their layers and features alike."""
    if len(study.layers) == len(other.layers) == 1 and study.layer.name == other.layer.name:
        _, ours, theirs = np.intersect1d(study.features, other.features, return_indices=True)
        return shared_patients(study, other, ours, theirs)
    # Without values, names and outcomes may still show who gave different layers to the two.
    no_columns = np.empty(0, dtype=int)
    unmeasured = (replace(one, layers=one.layers[:1]) for one in (study, other))
    shared = shared_patients(next(unmeasured), next(unmeasured), no_columns, no_columns)
    for name, has in zip(other.layer_names, other.has_layers.T, strict=True):
        if name in study.layer_names:
            shared[has] |= shared_by_name(study.alone(name), other.alone(name))
    is_namesake = np.isin(other.samples, study.samples)
    if 2 * np.sum(shared & is_namesake) > is_namesake.sum():
        shared |= is_namesake
    return np.isin(_people(other), _people(other)[shared])


def _shared_with(
    study: Cohort, name: str, other: Cohort, study_columns: np.ndarray, other_columns: np.ndarray
) -> np.ndarray:
    """Compare on the features that one cohort has, and under the names that its files give."""

    def unprefixed(names: np.ndarray) -> np.ndarray:
        return np.array([one.removeprefix(f"{name}:") for one in names])

    own = study.source(name)
    is_measured = np.isin(study.features[study_columns], own.features)
    columns = np.searchsorted(own.features, study.features[study_columns[is_measured]])
    subjects = None if own.subjects is None else unprefixed(own.subjects)
    own = replace(own, samples=unprefixed(own.samples), subjects=subjects)
    return shared_patients(own, other, columns, other_columns[is_measured])


def _people(cohort: Cohort) -> np.ndarray:
    return cohort.samples if cohort.subjects is None else cohort.subjects


def _glimpse(cohort: Cohort, columns: np.ndarray) -> np.ndarray:
    return dense(cohort.values[:, columns[:: max(1, len(columns) // _COMPARED_FEATURES)]])


def _copies(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Find equal values, or equal orders of them, which a logarithm or a depth leaves alone."""
    n_distinct = np.array([len(np.unique(row)) for row in theirs])
    known = {row.astype(np.float32).tobytes() for row in ours}
    is_copy = np.array([row.astype(np.float32).tobytes() in known for row in theirs])
    is_copy &= n_distinct >= _FEWEST_DISTINCT_VALUES
    our_orders, their_orders = (
        [row.tobytes() for row in np.argsort(values, axis=1, kind="stable")]
        for values in (ours, theirs)
    )
    # Where features differ far more than samples do, strangers share an order too.
    if len(known := set(our_orders)) == len(ours) and len(set(their_orders)) == len(theirs):
        is_alike = np.array([order in known for order in their_orders])
        is_copy |= is_alike & (n_distinct >= _FEWEST_ORDERED_VALUES)
    return is_copy


def _names_mean_the_same(
    study: Cohort,
    other: Cohort,
    our_names: np.ndarray,
    their_names: np.ndarray,
    ours: np.ndarray,
    theirs: np.ndarray,
) -> bool:
    _, our_rows, their_rows = np.intersect1d(our_names, their_names, return_indices=True)
    if not len(our_rows):
        return False
    if _have_same_outcomes(study, other, our_rows, their_rows):
        return True
    if not ours.shape[1]:
        return False
    # Do samples resemble their namesakes most, far more often than by chance?
    step = max(1, len(their_rows) // 500)
    asked = their_rows[::step]
    closest = (_ranks(theirs)[asked] @ _ranks(ours).T).argmax(axis=1)
    n_closest = np.sum(our_names[closest] == their_names[asked])
    return bool(n_closest and pdtrc(n_closest - 1, len(asked) / len(set(our_names))) < 1e-5)


def _have_same_outcomes(
    study: Cohort, other: Cohort, our_rows: np.ndarray, their_rows: np.ndarray
) -> bool:
    """Whether namesakes have the same times or measurements, in any unit."""
    if study.survival is not None and other.survival is not None:
        ours, theirs = study.survival.values[our_rows], other.survival.values[their_rows]
    elif study.outcome.type == other.outcome.type == "continuous":
        ours, theirs = abs(study.outcome.values[our_rows]), abs(other.outcome.values[their_rows])
        # Two experiments may give the same doses to the same numbers.
        steps = np.diff(np.unique(ours)).round(9)
        if 2 * len(steps) < len(ours) or len(set(steps)) < _FEWEST_STEPS:
            return False
    else:
        return False
    if len(np.unique(ours)) < _FEWEST_MEASURED_OUTCOMES:
        return False
    ratios = theirs[ours > 0] / ours[ours > 0]
    is_same = np.isclose(ratios, np.median(ratios), rtol=0.002)
    return bool(np.median(ratios) > 0 and is_same.mean() > _AGREEING_SHARE)


def _recur_beyond_chance(
    study: Cohort, other: Cohort, our_names: np.ndarray, their_names: np.ndarray
) -> bool:
    """Whether counting cannot explain the subjects that recur, and their outcomes agree."""
    shared = np.intersect1d(our_names, their_names)
    if not len(shared) or _may_be_counted(set(our_names), set(their_names)):
        return False
    ours, theirs = (
        pd.Series(_statuses(one)).groupby(names).agg(set)[shared]
        for one, names in ((study, our_names), (other, their_names))
    )
    return bool(np.mean([bool(a & b) for a, b in zip(ours, theirs, strict=True)]) > _AGREEING_SHARE)


def _may_be_counted(ours: set[str], theirs: set[str]) -> bool:
    """Whether two cohorts that each numbered their own subjects could share so many names."""
    shared, every = ours & theirs, ours | theirs
    numbers = np.unique([float(found[-1]) for name in every if (found := _DIGITS.findall(name))])
    if len(numbers) > max(_FEWEST_STEPS, len(every) / 2):
        steps = np.diff(numbers)
        if np.median(steps) >= _SCATTERED and 2 * len(set(steps)) > len(steps):
            return False
        # Two counts overlap at least as two draws from all the names would. One register does not.
        if len(shared) >= _COUNTED_SHARE * len(ours) * len(theirs) / len(every):
            return True
    return len(shared) > _COUNTED_SHARE * min(len(ours), len(theirs))


def _statuses(cohort: Cohort) -> np.ndarray:
    """Return classes or events in a form that two cohorts share."""
    outcome = cohort.outcome
    if outcome.type == "multiclass":
        return np.char.lower(outcome.labels)[outcome.values]
    return outcome.strata()


def _ranks(values: np.ndarray) -> np.ndarray:
    """Rank each feature across samples, which removes differences between platforms."""
    ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()
    ranks = ranks - ranks.mean(axis=1, keepdims=True)
    return ranks / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-12)
