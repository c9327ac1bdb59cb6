"""Faults that people meet in other tools, through the estimator."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

from benchmarks.outcomes import factor_matrix, plant, training_set
from omicsieve import make_selector
from omicsieve.core.errors import InputError
from omicsieve.select.knockoffs import gaussian, model
from omicsieve.select.knockoffs.bayes import statistic
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.problem import Problem

GLANCE = statistic.Plan(1, (1, 2), (1, 2), (1,), pair_scan_limit=0)


def frame(n, p, rng, factors=3):
    return pd.DataFrame(factor_matrix(n, p, rng, factors)).add_prefix("g")


def fit(x, y, **arguments):
    return make_selector("knockoffs", **{"effort": "quick", **arguments}).fit(x, y)


@pytest.mark.slow
def test_a_seed_gives_one_table_on_any_cores_and_another_seed_a_similar_list():
    rng = np.random.default_rng(0)
    x = frame(300, 500, rng)
    y = plant(x.to_numpy(), "linear", rng)[0].values
    tables = []
    for cores, seed in ((1, 0), (4, 0), (1, 1)):
        with threadpool_limits(cores):
            tables.append(fit(x, y, random_state=seed, effort="full").table_)
    pd.testing.assert_frame_equal(tables[0], tables[1], check_exact=True)
    first, other = tables[0]["selected"], tables[2]["selected"]
    assert not tables[0]["score"].equals(tables[2]["score"])
    assert (first & other).sum() / (first | other).sum() >= 0.7


@pytest.mark.slow
def test_null_outcomes_give_a_list_no_more_often_than_the_level():
    rng = np.random.default_rng(0)
    training = training_set(factor_matrix(60, 100, rng, 3))
    problems = [Problem(training, plant(training.x, "null", rng)[0], seed) for seed in range(200)]
    found = Knockoffs().select(problems, effort="quick", device="cpu")
    lowest = np.array([selection.q_values.min() for selection in found])
    assert np.any(lowest < 1)
    for level in (0.05, 0.1, 0.2):
        n_lists = int(np.sum(lowest <= level))
        assert binomtest(n_lists, 200, level, alternative="greater").pvalue > 0.025


def test_three_markers_need_several_knockoffs_and_the_table_says_at_which_level():
    rng = np.random.default_rng(0)
    x = frame(200, 100, rng)
    y = 3 * x[["g0", "g1", "g2"]].sum(axis=1) + rng.standard_normal(200)
    single = fit(x, y, outcome="continuous", copies=1)
    assert not single.table_["selected"].any()
    assert set(single.table_.nlargest(3, "score")["feature"]) == {"g0", "g1", "g2"}
    # Three wins give 1/3. Null features that win by chance can lengthen the list, and lower that.
    assert single.table_["q_value"][:3].between(0.1, 1 / 3, inclusive="right").all()
    assert set(fit(x, y, outcome="continuous").get_feature_names_out()) == {"g0", "g1", "g2"}


def test_a_quick_fit_of_a_large_matrix_lists_a_lone_marker():
    rng = np.random.default_rng(0)
    x = frame(300, 3400, rng)
    table = fit(x, 2 * x["g0"] + rng.logistic(size=300) > 0).table_
    assert table["selected"][0]


def test_a_hundred_draws_share_one_fit_of_the_sampler(monkeypatch):
    fits = []
    for module, name in ((model, "_fit"), (gaussian, "fit_gaussian")):
        original = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, f=original: fits.append(f) or f(*a))
    monkeypatch.setitem(statistic.PLANS, "quick", GLANCE)
    x = frame(40, 2000, np.random.default_rng(0))
    fit(x, x["g0"] > 0, copies=1, aggregation="e_values", draws=100)
    assert sorted(function.__name__ for function in fits) == ["_fit", "fit_gaussian"]


def test_three_classes_are_never_read_as_numbers():
    rng = np.random.default_rng(0)
    x = frame(300, 60, rng)
    # g0 marks the middle class, which a regression on the codes would miss.
    utilities = np.column_stack([3 * x["g1"], 4 * x["g0"], -3 * x["g1"]])
    codes = (utilities + rng.gumbel(size=(300, 3))).argmax(axis=1)
    as_codes = fit(x, codes, outcome="multiclass").table_
    as_text = fit(x, np.array(list("ABC"))[codes], outcome="multiclass").table_
    pd.testing.assert_frame_equal(as_codes, as_text)
    assert as_codes["selected"][:2].all()
    assert fit(x, (codes + 1) % 3, outcome="multiclass").table_["selected"][:2].all()
    with pytest.raises(InputError, match="3 labels"):
        fit(x, codes)


@pytest.mark.parametrize("settings", [{}, {"statistic": "lcd"}])
def test_a_small_heavily_censored_cohort(settings):
    rng = np.random.default_rng(0)
    x = frame(80, 200, rng)
    times = rng.exponential(np.exp(-2.5 * (x["g0"] - x["g1"])))
    end = np.quantile(times, 0.4)
    y = pd.DataFrame({"time": np.minimum(times, end), "event": times <= end})
    table = fit(x, y, outcome="survival", **settings).table_
    assert np.isfinite(table[["score", "q_value"]]).all(axis=None)
    assert table["selected"][:2].all()
