import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.special import expit
from sklearn.linear_model import ElasticNet, LassoCV

from benchmarks.outcomes import factor_matrix, plant, standardise
from omicsieve.select.knockoffs.lasso import Lasso
from omicsieve.select.knockoffs.losses import fold_masks, held_out_loss


@pytest.mark.parametrize("mixing", [1.0, 0.5])
def test_least_squares_fit_agrees_with_scikit_learn(mixing):
    rng = np.random.default_rng(0)
    x = factor_matrix(100, 200, rng)
    [lasso] = Lasso.each(x, plant(x, "continuous", rng)[0], x[:, :0], mixing)
    peer = ElasticNet(0.05, l1_ratio=mixing, tol=1e-8).fit(x.astype(float), lasso.target.values)
    assert lasso.fit(0.05)[0] == pytest.approx(peer.coef_, abs=0.005)


@pytest.mark.parametrize("share", [0.5, 0.1, 0.02])
def test_logistic_fit_is_optimal_with_near_copies_and_a_covariate(share):
    rng = np.random.default_rng(0)
    x = factor_matrix(150, 120, rng)
    outcome, covariate = plant(x, "linear", rng)[0], x[:, :1]
    z = standardise(np.hstack([x[:, 1:], x[:, 1:] + 0.15 * rng.standard_normal((150, 119))]))
    [lasso] = Lasso.each(z, outcome, covariate)
    penalty = share * lasso.largest_penalty(lasso.everyone)
    coefficients, predictor = lasso.fit(penalty)
    left = (outcome.values - expit(predictor)) / (150 * penalty)
    slopes, used = z.T @ left, coefficients != 0
    assert used.any()
    assert slopes[used] == pytest.approx(np.sign(coefficients[used]), abs=0.011)
    assert np.abs(slopes).max() < 1.011
    assert [left.sum(), covariate[:, 0] @ left] == pytest.approx([0, 0], abs=0.011)


def test_cox_fit_agrees_with_lifelines_as_the_penalty_vanishes():
    rng = np.random.default_rng(0)
    x = factor_matrix(300, 10, rng)
    outcome = plant(x / 3, "survival", rng)[0]
    frame = pd.DataFrame(x).assign(time=outcome.values, event=outcome.events)
    expected = CoxPHFitter().fit(frame, "time", "event").params_.to_numpy()
    [lasso] = Lasso.each(x, outcome, x[:, :0])
    assert lasso.fit(1e-4)[0] == pytest.approx(expected, abs=0.005)


def test_cross_validation_picks_the_penalty_of_scikit_learn():
    rng = np.random.default_rng(0)
    x = factor_matrix(100, 150, rng)
    outcome = plant(x, "continuous", rng)[0]
    [lasso], masks = Lasso.each(x, outcome, x[:, :0]), fold_masks(outcome.strata(), 5, rng)
    shares = np.geomspace(1, 0.01, 20)
    folds = [(np.flatnonzero(mask), np.flatnonzero(1 - mask)) for mask in masks]
    peer = LassoCV(alphas=shares * lasso.largest_penalty(lasso.everyone), cv=folds, max_iter=10_000)
    expected = peer.fit(x.astype(float), lasso.target.values).alpha_
    assert lasso.best_penalty(masks, shares) == pytest.approx(expected)


def test_folds_hold_out_each_row_once_and_keep_the_classes_balanced():
    classes = np.repeat([0, 1], [40, 10])
    held_out = 1 - fold_masks(classes, 10, np.random.default_rng(0))
    assert np.all(held_out.sum(axis=0) == 1)
    assert np.all(held_out @ classes == 1)


@pytest.mark.parametrize("mixing", [1.0, 0.5])
@pytest.mark.parametrize("scenario", ["linear", "continuous", "survival"])
def test_folds_fitted_on_a_pool_lose_as_much_as_folds_fitted_on_all_columns(scenario, mixing):
    rng = np.random.default_rng(0)
    x = factor_matrix(150, 203, rng)
    outcome = plant(x, scenario, rng)[0]
    [lasso] = Lasso.each(x[:, 1:], outcome, x[:, :1], mixing)
    masks = fold_masks(outcome.strata(), 5, rng)
    # Long steps bring in columns that the pool did not foresee.
    penalties = np.geomspace(1, 0.1, 4) * lasso.largest_penalty(lasso.everyone)
    whole = [
        [held_out_loss(lasso.target, fit[1], mask) for fit in lasso.path(mask, penalties)]
        for mask in masks
    ]
    pooled = list(lasso.held_out_losses(masks, penalties))
    assert pooled == pytest.approx(np.sum(whole, axis=0), rel=0.005)
