"""The stored values agree with plain computations, and with the study's own tables."""

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

import omicsieve
from omicsieve.study.feature_values import QUANTILES

ONLY_TESTS = {"methods": [], "groups": False, "repetitions": 0, "genes": {"hgnc": False}}


@pytest.fixture(autouse=True)
def few_single_values(monkeypatch):
    monkeypatch.setattr("omicsieve.study.feature_values._MOST_VALUES", 0)


def test_profiles_are_the_quantiles_of_the_observed_values_and_leaders_keep_their_samples():
    rng, y = np.random.default_rng(0), np.resize([0, 1], 40)
    X = pd.DataFrame(rng.normal(size=(40, 70))).add_prefix("f")
    X["f69"] += 2 * y
    X.iloc[:5, 69] = np.nan
    result = omicsieve.analyse(X, y, **ONLY_TESTS)
    stored = result._results.feature_values
    assert stored["profiles"].shape == (70, 2, 5) and stored["values"].shape == (50, 40)
    assert stored["features"][stored["detailed"][0]] == "f69"
    expected = X["f69"].groupby(y).quantile(QUANTILES).unstack()
    np.testing.assert_allclose(stored["profiles"][stored["detailed"][0]], expected, atol=1e-5)
    mean = np.nanmean(stored["values"][0][stored["outcomes"] == 1])
    assert mean == pytest.approx(result.marginal["class_mean"][0], abs=1e-5)


def test_survival_profiles_are_kaplan_meier_curves_with_tied_times_and_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(80, 6))).add_prefix("f")
    X["f0"] = np.minimum(X["f0"], -0.3)
    y = pd.DataFrame({"time": rng.integers(1, 11, 80), "event": rng.random(80) < 0.7})
    stored = omicsieve.analyse(X, y, outcome="survival", **ONLY_TESTS)._results.feature_values
    is_high = X["f0"] == -0.3
    for (survival, at_risk), side in zip(stored["profiles"][0], (~is_high, is_high), strict=True):
        fit = KaplanMeierFitter().fit(y["time"][side], y["event"][side])
        np.testing.assert_allclose(survival, fit.predict(stored["grid"]), atol=1e-6)
        assert list(at_risk) == [(y["time"][side] >= time).sum() for time in stored["grid"]]


def test_each_cohort_keeps_its_own_values_and_none_of_a_feature_that_it_lacks(monkeypatch):
    monkeypatch.setattr("omicsieve.study.feature_values._MOST_PROFILES", 8)
    rng, y, site = np.random.default_rng(0), np.resize([0, 1], 60), np.repeat(["a", "b"], 30)
    X = pd.DataFrame(rng.normal(size=(60, 9))).add_prefix("f")
    X[["f0", "f1"]] += 2 * y[:, None]
    X.loc[site == "b"] *= 10
    X.loc[site == "b", "f1"] = np.nan
    found = omicsieve.analyse(X, y, cohort_column=site, panel_size="all", **ONLY_TESTS)._results
    stored = found.feature_values
    assert len(stored["0.features"]) == 4
    assert set(stored["0.features"]) - set(stored["1.features"]) == {"f1"}
    expected = X["f0"][30:].groupby(y[30:]).quantile(QUANTILES).unstack()
    np.testing.assert_allclose(stored["1.profiles"][0], expected, atol=1e-4)
    drawn = found.panel_values.merge(found.tables["samples"], on="sample")
    assert list(drawn["feature:f1"].isna()) == list(drawn["cohort"] == "b")
