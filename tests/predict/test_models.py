from dataclasses import replace

import numpy as np
import pytest

from benchmarks.outcomes import factor_matrix, plant
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.models import MODELS, evaluate_holdouts

SCENARIOS = ["linear", "multiclass", "continuous", "survival"]


def holdout(scenario, seed=0, width=12, n_train=200, n_test=200):
    rng = np.random.default_rng(seed)
    x = factor_matrix(n_train + n_test, max(width, 12), rng)
    outcome = plant(x, scenario, rng)[0]
    train, test = np.arange(n_train), n_train + np.arange(n_test)
    return Holdout(x[train, :width], outcome.take(train), x[test, :width], outcome.take(test), seed)


def metric(table, name):
    return table[table.metric == name].pivot(index="holdout", columns="model", values="value")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_model_learns_and_an_empty_list_scores_one_half(scenario):
    table = evaluate_holdouts([holdout(scenario, width=0), holdout(scenario)])
    auc = metric(table, "auc")
    assert list(auc.columns) == ["dnn", "forest", "linear"]
    assert (auc.loc[0] == 0.5).all()
    assert (auc.loc[1] > 0.75).all()


def test_continuous_predictions_are_on_the_outcomes_scale():
    own = holdout("continuous")
    train, test = (
        replace(outcome, values=1e6 + 1e3 * outcome.values)
        for outcome in (own.train_outcome, own.test_outcome)
    )
    table = evaluate_holdouts([replace(own, train_outcome=train, test_outcome=test)])
    assert (metric(table, "r2").loc[0] > 0.6).all()


def test_the_dnn_and_the_forest_learn_interactions():
    auc = metric(evaluate_holdouts([holdout("pairs", n_train=600)]), "auc").loc[0]
    assert min(auc.dnn, auc.forest) > 0.75 > auc.linear + 0.1


def test_noise_scores_near_one_half():
    holdouts = [holdout("null", seed, width=40, n_train=80) for seed in range(20)]
    assert metric(evaluate_holdouts(holdouts), "auc").mean().between(0.47, 0.53).all()


@pytest.mark.parametrize("model", MODELS)
def test_other_test_rows_change_no_prediction(model):
    own = holdout("linear")
    corrupt = np.vstack([own.test_x[:100], 1e3 * own.test_x[100:]])
    first, second = (
        MODELS[model](own.train_x, own.train_outcome, x, 0) for x in (own.test_x, corrupt)
    )
    np.testing.assert_array_equal(first[:100], second[:100])


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_tiny_training_set_is_scored(scenario):
    table = evaluate_holdouts([holdout(scenario, n_train=5, n_test=40)])
    assert np.isfinite(table.value).all()


def test_no_holdouts_give_the_columns():
    assert list(evaluate_holdouts([])) == ["holdout", "model", "metric", "value"]
