"""Cox models with Efron's ties: one for each feature, all with the same covariates."""

from typing import NamedTuple

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import column_blocks, covariate_basis, residualise
from omicsieve.stats.covariates import independent_columns
from omicsieve.stats.newton import Derivatives, Maxima, maximise

# Too small to move a finite estimate, but it keeps every information matrix invertible.
_RIDGE = 1e-7
_UNBOUNDED_ERROR = 50.0


class CoxFits(NamedTuple):
    log_hazard_ratio: np.ndarray
    standard_error: np.ndarray
    likelihood_ratio: np.ndarray
    """Twice the gain in log likelihood over the covariates alone."""
    unbounded: np.ndarray
    """No finite estimate exists, so it and its error come from a standard normal prior."""


class _Times(NamedTuple):
    bounds: np.ndarray
    """They delimit the tied times of samples that are sorted by cohort, and by falling time."""
    opens_cohort: np.ndarray


class CoxModel:
    """The fit of the covariates alone, from which each feature's fit starts.

    Each of the outcome's cohorts has a baseline hazard of its own.
    """

    def __init__(self, outcome: Outcome, covariates: np.ndarray) -> None:
        cohorts = np.zeros(len(outcome)) if outcome.cohorts is None else outcome.cohorts
        self._order = np.lexsort((-outcome.values, cohorts))
        self._events = outcome.strata()[self._order].astype(np.float64)
        opens = np.diff(cohorts[self._order], prepend=-1) != 0
        starts = np.flatnonzero(opens | (np.diff(outcome.values[self._order], prepend=0) != 0))
        self._times = _Times(np.append(starts, len(outcome)), opens[starts])
        if outcome.cohorts is not None:
            # A baseline leaves nothing for a covariate that is constant within each cohort.
            covariates = residualise(
                covariates, covariate_basis(cohorts[:, None] == np.unique(cohorts))
            )
            covariates = covariates[:, independent_columns(covariates)]
        self._covariates = np.ascontiguousarray(covariates[self._order].T, dtype=np.float64)
        self._expected = np.empty(len(outcome))
        no_feature = np.zeros((1, len(outcome)))
        self._start = np.zeros((1, 1 + covariates.shape[1]))
        self._start, self._null_likelihood, _, _ = self._fit(no_feature, _RIDGE)
        self._derivatives(no_feature, self._start, np.arange(1))
        self.martingale_residuals = (self._events - self._expected)[np.argsort(self._order)]

    def fit_each(self, x: np.ndarray) -> CoxFits:
        """Add each standardised column to the model in turn."""
        blocks = [self._fit_block(x[:, block]) for block in column_blocks(x)]
        return CoxFits(*(np.concatenate(parts) for parts in zip(*blocks, strict=True)))

    def _fit_block(self, block: np.ndarray) -> CoxFits:
        rows = np.ascontiguousarray(block[self._order].T, dtype=np.float64)
        fit = self._fit(rows, _RIDGE)
        estimate, error = fit.position[:, 0], _standard_errors(fit)
        unbounded = ~(fit.converged & (error < _UNBOUNDED_ERROR))
        shrunk = self._fit(rows[unbounded], 1.0)
        estimate[unbounded], error[unbounded] = shrunk.position[:, 0], _standard_errors(shrunk)
        gain = np.maximum(fit.value - self._null_likelihood, 0.0)
        return CoxFits(estimate, error, 2 * gain, unbounded)

    def _fit(self, rows: np.ndarray, feature_penalty: float) -> Maxima:
        penalties = np.array([feature_penalty] + [_RIDGE] * len(self._covariates))

        def evaluate(coefficients: np.ndarray, which: np.ndarray) -> Derivatives:
            value, gradient, information = self._derivatives(rows, coefficients, which)
            return (
                value - coefficients**2 @ penalties / 2,
                gradient - coefficients * penalties,
                information + np.diag(penalties),
            )

        return maximise(evaluate, np.repeat(self._start, len(rows), axis=0), tolerance=1e-10)

    def _derivatives(
        self, rows: np.ndarray, coefficients: np.ndarray, which: np.ndarray
    ) -> Derivatives:
        n_fits, n_terms = coefficients.shape
        out = np.empty(n_fits), np.empty((n_fits, n_terms)), np.empty((n_fits, n_terms, n_terms))
        design = np.vstack([np.zeros(len(self._events)), self._covariates])
        _efron(rows, which, coefficients, design, self._events, self._times, self._expected, *out)
        return out


def _standard_errors(fit: Maxima) -> np.ndarray:
    variances = np.linalg.inv(fit.information)[:, 0, 0]
    return np.sqrt(np.where(variances > 0, variances, np.inf))


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _efron(
    rows: np.ndarray,
    which: np.ndarray,
    coefficients: np.ndarray,
    design: np.ndarray,
    events: np.ndarray,
    times: _Times,
    expected: np.ndarray,
    value: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
) -> None:
    """Fill in the log partial likelihood and its derivatives, for samples by falling time.

    Each feature in turn takes the first row of `design`, and `expected` is left with the last
    fit's expected number of events for each sample.
    """
    bounds = times.bounds
    n_terms, n_samples = design.shape
    n_times = len(bounds) - 1
    risk, inverse, shares = np.empty(n_samples), np.empty(n_samples), np.empty(n_samples)
    means = np.empty((n_terms, n_samples))
    # Events are numbered in order. Efron's k-th of d tied events sees k/d of their risk gone.
    first_event = np.zeros(n_times + 1, np.int64)
    for time in range(n_times):
        n_tied = 0
        for sample in range(bounds[time], bounds[time + 1]):
            n_tied += events[sample] > 0
        first_event[time + 1] = first_event[time] + n_tied
        for tied in range(n_tied):
            shares[first_event[time] + tied] = tied / n_tied
    n_events = first_event[n_times]

    for fit in range(len(which)):
        for sample in range(n_samples):
            design[0, sample] = rows[which[fit], sample]
            risk[sample] = 0.0
        for term in range(n_terms):
            for sample in range(n_samples):
                risk[sample] += coefficients[fit, term] * design[term, sample]
        peak, likelihood = -np.inf, 0.0
        for sample in range(n_samples):
            peak = max(peak, risk[sample])
        for sample in range(n_samples):
            likelihood += events[sample] * (risk[sample] - peak)
            risk[sample] = np.exp(risk[sample] - peak)

        _risk_set_sums(risk, events, times, first_event, shares, inverse)
        for event in range(n_events):
            likelihood -= np.log(inverse[event])
            inverse[event] = 1 / inverse[event]
        value[fit] = likelihood
        for term in range(n_terms):
            for sample in range(n_samples):
                expected[sample] = risk[sample] * design[term, sample]
            _risk_set_sums(expected, events, times, first_event, shares, means[term])
            for event in range(n_events):
                means[term, event] *= inverse[event]

        hazard = 0.0
        for time in range(n_times - 1, -1, -1):
            spared = 0.0
            for event in range(first_event[time], first_event[time + 1]):
                hazard += inverse[event]
                spared += shares[event] * inverse[event]
            for sample in range(bounds[time], bounds[time + 1]):
                expected[sample] = risk[sample] * (hazard - events[sample] * spared)
            if times.opens_cohort[time]:
                hazard = 0.0

        for term in range(n_terms):
            score = 0.0
            for sample in range(n_samples):
                score += (events[sample] - expected[sample]) * design[term, sample]
            gradient[fit, term] = score
            for other in range(term + 1):
                moment = 0.0
                for sample in range(n_samples):
                    moment += expected[sample] * design[term, sample] * design[other, sample]
                for event in range(n_events):
                    moment -= means[term, event] * means[other, event]
                information[fit, term, other] = information[fit, other, term] = moment


@njit(cache=True, forceinline=True)
def _risk_set_sums(
    values: np.ndarray,
    events: np.ndarray,
    times: _Times,
    first_event: np.ndarray,
    shares: np.ndarray,
    sums: np.ndarray,
) -> None:
    at_risk, bounds = 0.0, times.bounds
    for time in range(len(bounds) - 1):
        if times.opens_cohort[time]:
            at_risk = 0.0
        dying = 0.0
        for sample in range(np.uint64(bounds[time]), np.uint64(bounds[time + 1])):
            at_risk += values[sample]
            dying += events[sample] * values[sample]
        for event in range(np.uint64(first_event[time]), np.uint64(first_event[time + 1])):
            sums[event] = at_risk - shares[event] * dying
