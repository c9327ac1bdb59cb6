"""The whole profile, and the panels that follow it."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from benchmarks.outcomes import binary, factor_matrix, plant
from omicsieve.core.outcome import Outcome
from omicsieve.predict import profile
from omicsieve.predict.fitting import fit_models
from omicsieve.predict.freezing import frozen_panel
from omicsieve.predict.metrics import auc
from omicsieve.predict.training import Training
from omicsieve.stats.adjust import standardise
from omicsieve.stats.linear import fit_linear, to_predictions
from tests.study.cohorts import dataset

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fitted(x, outcome, size, **others):
    return fit_models(Training.of(x, outcome, 0, **others), [size])[size]


def shifted(seed, n, shifts):
    """Two classes, which differ by these amounts in otherwise standard normal features."""
    y = np.arange(n) % 2
    return np.random.default_rng(seed).standard_normal((n, len(shifts))) + np.outer(
        y - 0.5, shifts
    ), y


def test_the_ridge_path_is_that_of_scikit_learn_with_the_covariates_free():
    rng = np.random.default_rng(0)
    x, age = standardise(rng.standard_normal((60, 200))), rng.standard_normal((60, 1))
    training = Training.of(x, Outcome("continuous", x[:, 0] + age[:, 0]), 0, covariates=age)
    folds = training.folds
    priors = np.array([[profile._prior(part, power) for power in (0, 1, 2)] for part in folds])
    scores = profile._ridge_paths(x, folds, priors)[1]
    part, root = folds[1], np.sqrt(priors[1, 1, 0])
    rows = part.is_used
    peer = Ridge(profile._RIDGE_PENALTIES[3], fit_intercept=False)
    peer.fit(part.adjusted(x)[rows] * root, part.responses[rows, 0])
    np.testing.assert_allclose(scores[1, :, 1, 0, 3], peer.predict(x * root), atol=1e-3)


@pytest.mark.parametrize("scenario", ["linear", "multiclass", "continuous", "survival"])
def test_each_outcome_is_predicted_by_nested_panels_and_the_whole_profile(scenario):
    rng = np.random.default_rng(0)
    x = factor_matrix(600, 300, rng)
    outcome, train, test = plant(x, scenario, rng)[0], np.arange(300), np.arange(300, 600)
    models = fit_models(Training.of(x[train], outcome.take(train), 0), [1, 10, "all"])
    aucs = {
        size: auc(outcome.take(test), to_predictions(outcome.type, model.outputs(x[test])))
        for size, model in models.items()
    }
    assert [len(models[size].features) for size in (1, 10, "all")] == [1, 10, 300]
    assert models[1].features[0] == models[10].features[0]
    assert min(aucs[10], aucs["all"]) > max(0.72, aucs[1])


@pytest.mark.parametrize(("n_causal", "shift", "gain"), [(3, 1.2, 0.1), (500, 0.25, -0.04)])
def test_the_blend_beats_a_ridge_on_few_signals_and_keeps_up_on_many(n_causal, shift, gain):
    shifts = shift * (np.arange(1000) < n_causal)
    (x, y), (new, truth) = shifted(0, 120, shifts), shifted(1, 1000, shifts)
    ours = auc(binary(truth), fitted(x, binary(y), "all").outputs(new)[:, 0])
    assert ours > auc(binary(truth), fit_linear(x, binary(y)).predict(new)) + gain


def test_a_panel_takes_another_signal_before_a_copy_of_the_first():
    x, y = shifted(0, 300, np.append([1.2, 1.0], np.zeros(98)))
    x[:, 2:8] = x[:, [0]] + 0.1 * x[:, 2:8]
    first, second = fitted(standardise(x), binary(y), 2).features
    assert first in (0, *range(2, 8))
    assert second == 1


def test_where_many_features_separate_the_classes_the_panel_takes_strong_ones():
    shifts = np.linspace(6, 0, 1000)
    x, y = shifted(0, 100, shifts)
    assert shifts[fitted(standardise(x), binary(y), 10).features].min() > 4.5


def test_three_against_three_takes_real_changes_and_not_chance_small_variances():
    shares = []
    for seed in range(5):
        values, y = shifted(seed, 6, 6.0 * (np.arange(5000) < 30))
        names = frozen_panel(dataset(8 + 0.2 * values, y).whole(), 10).names
        shares.append(np.mean([int(name[1:]) < 30 for name in names]))
    assert np.mean(shares) > 0.9


def test_one_feature_can_call_the_class_in_the_middle():
    y = np.arange(300) % 3
    x = standardise(
        np.random.default_rng(0).standard_normal((300, 20)) + 4 * np.outer(y, np.eye(20)[0])
    )
    calls = fitted(x, Outcome("multiclass", y, labels=tuple("abc")), 1).outputs(x).argmax(axis=1)
    assert np.mean(calls[y == 1] == 1) > 0.85


@pytest.mark.parametrize("size", [10, "all"])
def test_probabilities_are_calibrated_on_new_samples(size):
    shifts = 0.7 * (np.arange(200) < 8)
    new, truth = shifted(99, 500, shifts)
    studies = (shifted(seed, 100, shifts) for seed in range(15))
    log_odds = np.vstack([fitted(x, binary(y), size).outputs(new) for x, y in studies])
    fit = LogisticRegression(C=1e6).fit(log_odds, np.tile(truth, 15))
    assert 0.8 < fit.coef_.item() < 1.25


@pytest.mark.parametrize("visits", [1, 5])
def test_noise_gives_flat_probabilities_even_where_subjects_repeat(visits):
    spreads, subjects = [], np.repeat(np.arange(40), visits)
    for seed in range(10):
        x, y = shifted(seed, 40, np.zeros(300))
        model = fitted(x[subjects], binary(y[subjects]), 10, subjects=subjects)
        spreads.append(model.outputs(shifted(99, 200, np.zeros(300))[0]).std())
    assert np.median(spreads) < 0.2


@pytest.mark.parametrize("given", ["strata", "covariates"])
def test_no_feature_gets_in_for_following_a_batch(given):
    rng = np.random.default_rng(0)
    x, y = shifted(1, 300, 1.0 * (np.arange(200) < 5))
    batch = (rng.random(300) < 0.2 + 0.6 * y).astype(int)
    x[:, 100:] += 5 * batch[:, None]
    x, known = standardise(x), {given: batch if given == "strata" else batch[:, None]}
    assert (fitted(x, binary(y), 5).features >= 100).any()
    assert set(fitted(x, binary(y), 5, **known).features) == set(range(5))


@pytest.mark.parametrize("case", ["constant", "one feature", "outcome as covariate", "one case"])
def test_rows_with_nothing_to_learn_give_a_finite_model(case):
    x, y = shifted(0, 8, np.zeros(1 if case == "one feature" else 30))
    y = np.arange(8) == 0 if case == "one case" else y
    known = {"covariates": y[:, None]} if case == "outcome as covariate" else {}
    x = standardise(x * (case != "constant"))
    for size in (3, "all"):
        assert np.isfinite(fitted(x, binary(y), size, **known).outputs(x)).all()
