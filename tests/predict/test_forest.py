import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from benchmarks.outcomes import binary, factor_matrix, plant
from omicsieve.core.outcome import Outcome
from omicsieve.predict.forest import predict_forest
from omicsieve.predict.metrics import score_predictions


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["linear", "pairs", "multiclass", "continuous"])
def test_predictions_agree_with_scikit_learn(scenario):
    rng = np.random.default_rng(0)
    x = factor_matrix(1300, 16, rng)
    outcome = plant(x, scenario, rng)[0]
    train, test = outcome.take(np.arange(300)), outcome.take(np.arange(300, 1300))
    ours = predict_forest(x[:300], train, x[300:], seed=0, trees=1000)
    if outcome.has_classes:
        peer = RandomForestClassifier(200, random_state=0).fit(x[:300], train.values)
        theirs = peer.predict_proba(x[300:])
        theirs = theirs[:, 1] if outcome.type == "binary" else theirs
    else:
        peer = RandomForestRegressor(200, max_features="sqrt", min_samples_leaf=2, random_state=0)
        theirs = peer.fit(x[:300], train.values).predict(x[300:])
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.92
    assert score_predictions(test, ours)["auc"] > score_predictions(test, theirs)["auc"] - 0.015


def test_a_test_row_does_not_affect_the_others():
    rng = np.random.default_rng(1)
    x, outcome = factor_matrix(120, 12, rng), binary(rng.random(80) < 0.5)
    together = predict_forest(x[:80], outcome, x[80:], seed=3)
    assert predict_forest(x[:80], outcome, x[85:86], seed=3) == together[5]
    assert not np.array_equal(predict_forest(x[:80], outcome, x[80:], seed=4), together)


def test_a_rare_value_is_found_among_constant_columns():
    x = np.zeros((500, 50), np.float32)
    x[:6, 17] = -1
    risks = predict_forest(x, binary(x[:, 17] < 0), x[[0, 10]], seed=0)
    assert risks[0] > 0.95
    assert risks[1] < 0.01


def test_every_bin_can_be_told_apart():
    x = np.arange(64, dtype=np.float32).repeat(10)[:, None]
    cases = x[:, 0] % 2 == 1
    np.testing.assert_allclose(predict_forest(x, binary(cases), x, seed=0), cases, atol=0.02)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    arrays(
        np.float32,
        st.tuples(st.integers(2, 90), st.integers(2, 5)),
        elements=st.floats(-9, 9, width=32),
    )
)
def test_predictions_stay_within_the_training_values(table):
    values = table[:, 0].astype(np.float64)
    means = predict_forest(
        table[:, 1:], Outcome("continuous", values), 2 * table[:, 1:], 0, trees=5
    )
    assert (values.min() - 1e-9 <= means).all()
    assert (means <= values.max() + 1e-9).all()
