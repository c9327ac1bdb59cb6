"""What a study compares, as a regression on independent rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import (
    covariate_basis,
    residualise,
    standardise,
    unit_columns,
)
from omicsieve.stats.moderation import FEWEST_TO_BORROW

_ROUNDING = 1e-6
_TYPICAL_FEATURES = 2000
_LEAST_VARIANCE = 0.02
_Pattern = tuple[int, ...]
"""The classes that a subject has samples of."""


def tested_responses(outcome: Outcome) -> np.ndarray:
    """Return the columns that features are tested against. Two classes make one test."""
    responses = outcome.responses()
    if outcome.type == "continuous" and outcome.cohorts is not None:
        # Each cohort may measure it in a unit of its own.
        for rows in outcome.cohort_rows():
            responses[rows] = standardise(responses[rows], dtype=float)
    return responses[:, 1:] if responses.shape[1] == 2 else responses


@dataclass(frozen=True, eq=False)
class Design:
    outcome: Outcome
    covariates: np.ndarray
    subjects: np.ndarray | None
    """Each sample's subject, numbered from 0, where outcomes are compared within subjects."""
    weights: csr_array | None
    """Rows by samples. None if each sample is a row."""
    owners: np.ndarray
    """Each row's subject."""
    groups: np.ndarray
    """Rows with the same number are taken to have the same variance."""
    nuisance: np.ndarray
    """Orthonormal columns that span the intercept and the covariates."""
    responses: np.ndarray
    """What those leave of each tested response."""
    tested: np.ndarray
    """Orthonormal columns that span the responses. None remain if they are confounded."""

    @classmethod
    def of(
        cls,
        outcome: Outcome,
        covariates: np.ndarray,
        subjects: np.ndarray | None = None,
        covariance: np.ndarray | None = None,
    ) -> Self:
        """With `subjects`, classes have at most one sample from each."""
        responses = tested_responses(outcome)
        if outcome.type == "continuous":
            responses = standardise(responses, ddof=1, dtype=float)
        nuisance, weights, owners = covariate_basis(covariates), None, np.arange(len(outcome))
        groups = outcome.values if outcome.has_classes else np.zeros(len(outcome), dtype=int)
        if subjects is not None:
            weights, owners, groups = (
                _class_rows(outcome, subjects, covariance)
                if outcome.has_classes
                else _slope_rows(outcome, subjects)
            )
            nuisance, responses = _span(weights @ nuisance), weights @ responses
        responses = residualise(responses, nuisance)
        tested = _span(unit_columns(responses))
        groups = np.unique(groups, return_inverse=True)[1]
        return cls(
            outcome, covariates, subjects, weights, owners, groups, nuisance, responses, tested
        )

    @property
    def paired_share(self) -> float:
        """The share of subjects with several outcomes."""
        if self.subjects is None:
            return 0.0
        return float(np.mean(np.bincount(self.subjects) > 1)) if self.outcome.has_classes else 1.0

    def rows(self, x: np.ndarray) -> np.ndarray:
        """Return the rows of these samples, in double precision. A row with a gap is a gap."""
        x = x.astype(np.float64)
        if self.weights is None:
            return x
        if not self.outcome.has_classes and np.isnan(x).any():
            # A visit at the subject's own mean adds nothing to its slope.
            visits = pd.DataFrame(x).groupby(self.subjects)
            means = visits.transform("mean").where(visits.transform("count") > 1)
            x = np.where(np.isnan(x), means, x)
        rows = self.weights @ x
        # What cancels within a subject leaves rounding error.
        rows[np.abs(rows) < _ROUNDING * (abs(self.weights) @ np.abs(x))] = 0
        return rows

    def correlations(self, x: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Return partial correlations on the scale of z, as unit directions by features."""
        left = unit_columns(residualise(self.rows(x), self.nuisance))
        return directions.T @ left * np.sqrt(len(left) - self.nuisance.shape[1])


def class_covariance(x: np.ndarray, classes: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return how a subject's classes vary together, averaged over features (Smyth et al., 2005).

    With two classes it only weighs pairs against single samples, so an error costs only power.
    """
    spaced = np.argsort(x.std(axis=0), kind="stable")[:: 1 + x.shape[1] // _TYPICAL_FEATURES]
    values = pd.DataFrame(x[:, spaced], dtype=float)
    scores = unit_columns((values - values.groupby(classes).transform("mean")).to_numpy())
    by_class = np.zeros((classes.max() + 1, subjects.max() + 1, scores.shape[1]))
    is_present = np.zeros(by_class.shape[:2])
    by_class[classes, subjects], is_present[classes, subjects] = scores, 1
    flat, together = by_class.reshape(len(by_class), -1), is_present @ is_present.T
    covariance, is_own = flat @ flat.T / np.maximum(together, 1), np.eye(len(flat), dtype=bool)
    shared = np.average(covariance[~is_own], weights=together[~is_own])
    if x.shape[1] < FEWEST_TO_BORROW:
        covariance = np.where(is_own, covariance.diagonal().mean(), shared)
    sizes, axes = np.linalg.eigh(np.where(together > 0, covariance, shared))
    sizes = np.maximum(sizes / (sizes.mean() or 1), _LEAST_VARIANCE)
    return axes * sizes @ axes.T


def _span(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis, for columns whose lengths are about 1 unless they cancel."""
    directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, lengths > _ROUNDING]


def _class_rows(
    outcome: Outcome, subjects: np.ndarray, covariance: np.ndarray | None
) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Keep what each subject adds to the generalised least squares estimate of class differences.

    Two classes leave one row for each subject. If all are paired, it is the paired difference.
    Unpaired samples give the members of a pair unequal weights, and are rows themselves.
    """
    classes, indicators = outcome.values, np.eye(outcome.values.max() + 1)
    covariance = indicators if covariance is None else covariance
    rows: list[tuple[np.ndarray, np.ndarray]] = []
    row_patterns: list[_Pattern] = []
    # An unpaired sample says nothing of the pairs in another cohort.
    for samples in outcome.cohort_rows():
        order = samples[np.lexsort((classes[samples], subjects[samples]))]
        members: dict[_Pattern, list[np.ndarray]] = {}
        for own in np.split(order, np.flatnonzero(np.diff(subjects[order])) + 1):
            members.setdefault(tuple(classes[own]), []).append(own)
        counts = {pattern: len(members[pattern]) for pattern in sorted(members)}
        for pattern, combinations in _combinations(counts, covariance).items():
            rows += [(own, weights) for own in members[pattern] for weights in combinations]
            row_patterns += [pattern] * (len(rows) - len(row_patterns))
    groups = list(map(sorted(set(row_patterns)).index, row_patterns))
    columns, entries = zip(*rows, strict=True)
    bounds = np.cumsum([0, *map(len, columns)])
    weights = csr_array(
        (np.concatenate(entries), np.concatenate(columns), bounds), shape=(len(rows), len(classes))
    )
    return weights, subjects[[own[0] for own in columns]], np.array(groups)


def _combinations(
    counts: dict[_Pattern, int], covariance: np.ndarray
) -> dict[_Pattern, np.ndarray]:
    """Return the rows that a subject of each pattern gives, from how many subjects have each."""
    indicators = np.eye(len(covariance))
    whiteners = {
        pattern: np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(pattern, pattern)]))
        for pattern in counts
    }
    whitened = {pattern: own @ indicators[list(pattern)] for pattern, own in whiteners.items()}
    information = sum(counts[pattern] * own.T @ own for pattern, own in whitened.items())
    differences = np.linalg.pinv(information) @ (indicators - 1 / len(indicators))
    differences *= sum(counts.values())
    # A lone sample tells of the variance even if the differences do not need it.
    return {
        pattern: (_span(own @ differences).T if len(pattern) > 1 else np.eye(1))
        @ whiteners[pattern]
        for pattern, own in whitened.items()
    }


def _slope_rows(outcome: Outcome, subjects: np.ndarray) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Give one row to each subject whose outcome varies: its slope, scaled to unit variance.

    In a cohort that has one sample of each subject, the samples are the rows.
    """
    values, by_subject = outcome.values, pd.Series(outcome.values).groupby(subjects)
    centred = values - by_subject.transform("mean").to_numpy()
    is_lone = np.zeros(subjects.max() + 1, dtype=bool)
    for rows in outcome.cohort_rows():
        is_lone[subjects[rows]] = len(np.unique(subjects[rows])) == len(rows)
    owners = np.flatnonzero(is_lone | (by_subject.nunique() > 1))
    lengths = np.sqrt(np.bincount(subjects, centred**2))
    entries = np.where(is_lone[subjects], 1, centred / np.where(lengths > 0, lengths, 1)[subjects])
    weights = csr_array((entries, (subjects, np.arange(len(values)))))[owners]
    return weights, owners, is_lone[owners].astype(int)
