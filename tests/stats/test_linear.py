import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.optimize import lsq_linear
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV

from benchmarks.outcomes import binary, factor_matrix, plant
from omicsieve.core.outcome import Outcome
from omicsieve.stats.linear import fit_linear
from omicsieve.stats.newton import minimise, non_negative_least_squares


def study(scenario, n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = factor_matrix(n, p, rng).astype(np.float64)
    return x + 0.5, plant(x, scenario, rng)[0]


@pytest.mark.parametrize("p", [25, 300])
@pytest.mark.parametrize("scenario", ["noisy", "multiclass"])
def test_classifiers_match_scikit_learn_at_the_same_penalty(scenario, p):
    x, outcome = study(scenario, 150, p)
    model = fit_linear(x, outcome)
    peer = LogisticRegression(C=1 / model.penalty, tol=1e-9, max_iter=5000).fit(x, outcome.values)
    shares = peer.predict_proba(x)
    np.testing.assert_allclose(model.coefficients, peer.coef_.T, atol=2e-3)
    np.testing.assert_allclose(
        model.predict(x), shares[:, 1] if scenario == "noisy" else shares, atol=2e-3
    )


@pytest.mark.parametrize("p", [25, 300])
def test_least_squares_matches_scikit_learn_and_its_choice_of_penalty(p):
    x, outcome = study("continuous", 150, p)
    model = fit_linear(x, outcome)
    peer = Ridge(model.penalty).fit(x, outcome.values)
    np.testing.assert_allclose(model.predict(x), peer.predict(x), atol=1e-6)
    chosen = RidgeCV(p * np.geomspace(1e-3, 1e3, 25)).fit(x, outcome.values).alpha_
    assert model.penalty == pytest.approx(chosen, rel=1e-4)


def test_cox_matches_lifelines_at_the_same_penalty():
    x, outcome = study("survival", 200, 12)
    model = fit_linear(x, outcome)
    frame = pd.DataFrame(x).add_prefix("x").assign(time=outcome.values, event=outcome.events)
    # lifelines penalises the mean log-likelihood, on columns of unit sample variance.
    peer = CoxPHFitter(penalizer=model.penalty * 199 / 200**2).fit(frame, "time", "event")
    np.testing.assert_allclose(model.coefficients[:, 0], peer.params_, atol=2e-3)


@pytest.mark.slow
def test_the_penalty_predicts_as_well_as_a_cross_validated_one():
    gaps = []
    for seed in range(4):
        x, outcome = study("noisy", 1200, 60, seed)
        train, test = np.arange(200), np.arange(200, 1200)
        ours = fit_linear(x[train], outcome.take(train)).predict(x[test])
        grid = {"C": np.logspace(-4, 4, 10)}
        peer = GridSearchCV(LogisticRegression(max_iter=1000), grid, scoring="neg_log_loss")
        theirs = peer.fit(x[train], outcome.values[train]).predict_proba(x[test])
        gaps.append(log_loss(outcome.values[test], ours) - log_loss(outcome.values[test], theirs))
    assert np.mean(gaps) < 0.01


def test_a_perfect_marker_has_a_finite_coefficient():
    cases = np.arange(40) < 10
    marker = (cases[:, None] - cases.mean()) / cases.std()
    model = fit_linear(marker, binary(cases))
    assert 2 < model.coefficients[0, 0] < 10
    np.testing.assert_allclose(model.predict(marker), cases, atol=0.05)


@pytest.mark.parametrize("p", [0, 2])
def test_no_information_gives_the_base_rate(p):
    model = fit_linear(np.ones((40, p)), binary(np.arange(40) < 10))
    np.testing.assert_allclose(model.predict(np.zeros((3, p))), 0.25)


@pytest.mark.slow
def test_the_model_loads_without_torch_or_numba():
    code = "import sys, omicsieve.stats.linear; assert not {'torch', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_cohorts_share_the_slope_but_not_the_intercept_or_the_baseline(kind):
    rng, cohorts = np.random.default_rng(0), np.arange(8000) % 2
    x = rng.standard_normal((8000, 2)) + np.outer(cohorts, [0, 3])
    risks = x[:, 0] + 4 * cohorts - 2
    outcome = binary(rng.logistic(size=8000) < risks)
    if kind == "survival":
        outcome = Outcome("survival", rng.exponential(np.exp(-risks)), np.ones(8000, dtype=bool))
    model = fit_linear(x, replace(outcome, cohorts=cohorts))
    np.testing.assert_allclose(model.coefficients[:, 0], [1, 0], atol=0.08)
    assert fit_linear(x, outcome).coefficients[1, 0] > 0.3
    if kind == "binary":
        assert model.predict(x).mean() == pytest.approx(outcome.values.mean(), abs=1e-3)


def test_a_class_that_one_cohort_lacks_is_still_predicted_in_new_ones():
    rng, cohorts = np.random.default_rng(0), np.arange(600) % 2
    y = rng.integers(2 + cohorts)
    outcome = Outcome("multiclass", y, labels=tuple("abc"), cohorts=cohorts)
    x = 2 * np.eye(3)[y] + rng.standard_normal((600, 3))
    shares = fit_linear(x, outcome).predict(x).mean(axis=0)
    np.testing.assert_allclose(shares, np.bincount(y) / 600, atol=0.01)


def test_bfgs_finds_a_known_minimum_and_holds_a_term_without_reach():
    lowest = np.array([3.0, -2.0, 0.5])

    def objective(position):
        return np.sum(np.cosh(position - lowest)), np.sinh(position - lowest)

    position, gain = minimise(objective, np.zeros(3), np.array([1.0, 0.01, 0.0]))
    np.testing.assert_allclose(position, [3, -2, 0], atol=1e-3)
    assert gain == pytest.approx(np.cosh(3) + np.cosh(2) - 2)


@pytest.mark.parametrize("shape", [(30, 4), (6, 6), (3, 5), (4, 1)])
def test_non_negative_least_squares_agrees_with_scipy(shape):
    rng = np.random.default_rng(0)
    for _ in range(100):
        design = rng.normal(size=shape) + 2 * rng.normal(size=(shape[0], 1))
        target = rng.normal(size=shape[0])
        weights = non_negative_least_squares(design, target)
        assert (weights >= 0).all()
        # SciPy 1.15's nnls can stop short of the minimum.
        peer = lsq_linear(design, target, (0, np.inf), method="bvls", tol=1e-14).x
        assert design @ weights == pytest.approx(design @ peer, abs=1e-8)
