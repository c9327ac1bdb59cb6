"""The Python interface."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import omicsieve
from tests.app.workflow.support import MARKERS, simulate

X, SHEET = simulate(300, 60)
STATUS = SHEET["status"] == "case"


@pytest.fixture(scope="module")
def fitted():
    return omicsieve.make_selector("knockoffs", outcome="binary", effort="quick").fit(X, STATUS)


def test_the_list_and_the_table_agree(fitted):
    table = fitted.table_
    assert set(MARKERS) <= set(fitted.get_feature_names_out())
    assert list(table["feature"]) == list(X.columns)
    assert list(table["selected"]) == list(table["q_value"] <= 0.1)
    assert {"feature", "selected", "score", "q_value", "group"} <= set(table)
    assert fitted.guarantee_ == "conditional_fdr"


def test_the_order_of_rows_and_columns_changes_nothing(fitted):
    shuffled = X.sample(frac=1, random_state=1).iloc[:, ::-1]
    table = clone(fitted).fit(shuffled, STATUS.loc[shuffled.index]).table_
    pd.testing.assert_frame_equal(table[::-1].reset_index(drop=True), fitted.table_)


def test_q_values_do_not_depend_on_the_level(fitted):
    other = clone(fitted).set_params(fdr=0.3).fit(X, STATUS)
    pd.testing.assert_series_equal(other.table_["q_value"], fitted.table_["q_value"])


def test_it_works_in_a_pipeline_and_survives_pickling():
    selector = omicsieve.make_selector("knockoffs", statistic="lcd", effort="quick")
    pipeline = make_pipeline(selector, LogisticRegression()).fit(X[:200], STATUS[:200])
    assert pickle.loads(pickle.dumps(pipeline)).score(X[200:], STATUS[200:]) > 0.8


@pytest.mark.slow
def test_calibration_measures_power_and_gives_a_verdict(fitted):
    measured = omicsieve.calibrate(fitted, X, STATUS).set_index("scenario")
    assert set(measured["verdict"]) == {"passed"}
    assert measured.loc["sparse", "power"] > 0.8
    assert measured["runs"].min() >= 20


def test_a_saved_panel_scores_new_samples(fitted, tmp_path):
    omicsieve.make_panel(fitted, X, STATUS, size=4).save(tmp_path / "panel.json")
    panel = omicsieve.load_panel(tmp_path)
    assert len(panel.names) == 4
    assert set(panel.names) <= set(fitted.get_feature_names_out())
    assert panel.guarantee == "ranking"
    new, sheet = simulate(100, 60, seed=1)
    assert np.mean((panel.predict(new)["score"] > 0.5).values == (sheet["status"] == "case")) > 0.8


def test_a_declared_confounder_stops_its_genes_being_listed():
    """Stage drives survival and 20 genes. Ten other genes act directly."""
    rng = np.random.default_rng(0)
    found = []
    for seed in range(5):
        stage = rng.integers(1, 5, 400)
        x = pd.DataFrame(rng.standard_normal((400, 200))).add_prefix("g")
        x.iloc[:, :20] += stage[:, None]
        times = rng.exponential(np.exp(-stage - 0.5 * x.iloc[:, 20:30].sum(axis=1)))
        y = pd.DataFrame({"time": times, "event": rng.random(400) < 0.8})
        selector = omicsieve.make_selector(outcome="survival", random_state=seed, effort="quick")
        found.append(selector.fit(x, y, covariates=pd.DataFrame({"stage": stage})).get_support())
    counts = np.sum(found, axis=0)
    assert counts[20:30].sum() >= 35
    assert counts[:20].sum() <= 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "knockofs"}, 'Did you mean "knockoffs"'),
        ({"statistc": "lcd"}, 'Did you mean "statistic"'),
        ({"fdr": 10}, "between 0 and 1"),
    ],
)
def test_bad_settings(arguments, message):
    with pytest.raises(omicsieve.InputError, match=message):
        omicsieve.make_selector(**arguments)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X.assign(G001=np.nan), STATUS, 'missing or infinite values in "G001"'),
        (X.assign(note="a"), STATUS, 'not numbers: "note"'),
        (X.assign(G002=1j), STATUS, 'not numbers: "G002"'),
        (csr_array(X), STATUS, "X is sparse"),
        (X, None, "y is None"),
        (X, STATUS[:10], "300 rows"),
        (X, SHEET["grade"], "3 labels"),
        (X, np.ones(300), "single value"),
    ],
)
def test_bad_data(x, y, message):
    with pytest.raises(omicsieve.InputError, match=message):
        omicsieve.make_selector().fit(x, y)


def test_mutations_are_found_among_more_features_than_samples():
    found = []
    for rng in map(np.random.default_rng, range(3)):
        x = pd.DataFrame(rng.random((300, 500)) < 0.3).add_prefix("g")
        y = 2.5 * (x.iloc[:, :5] - 0.3).sum(axis=1) + rng.logistic(size=300) > 0
        found.append(omicsieve.make_selector(effort="quick").fit(x, y).get_support()[:5])
    assert np.mean(found) > 0.85
