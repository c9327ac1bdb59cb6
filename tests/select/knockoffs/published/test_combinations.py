from typing import get_args

import numpy as np
import pandas as pd
import pytest

import omicsieve
from benchmarks.outcomes import binary, factor_matrix, standardise, training_set
from omicsieve.core.errors import InputError
from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs import statistics
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.knockoffs.published import mlr, trees
from omicsieve.select.knockoffs.published.combine import collect, combine
from omicsieve.select.knockoffs.samplers import PublishedSampler
from omicsieve.select.knockoffs.scoring import column_scorer
from omicsieve.select.problem import Problem

SAMPLERS = ("gaussian", *get_args(PublishedSampler))
N_CAUSAL = 4


@pytest.fixture(autouse=True)
def short_fits(monkeypatch):
    monkeypatch.setattr(trees, "_TREES", 20)
    monkeypatch.setattr(trees, "_STEPS", 30)
    monkeypatch.setattr(mlr, "mlr_scorer", column_scorer(mlr.mlr_scores, chains=2, sweeps=100))


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    x = standardise(rng.standard_normal((200, 30)) + 0.4 * rng.standard_normal((200, 1)))
    y = x[:, :N_CAUSAL] @ [1, -1, 1, -1] + 0.3 * rng.standard_normal(200)
    return Problem(training_set(x), Outcome("continuous", y), 0)


@pytest.mark.slow
@pytest.mark.parametrize("statistic", get_args(statistics.StatisticName))
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_every_sampler_statistic_and_aggregation_combine(sampler, statistic, problem):
    method = Knockoffs(sampler=sampler, statistic=statistic, copies=2, aggregation="kopi", draws=2)
    first, second = method.score([problem], effort="quick", device="cpu")
    assert not np.array_equal(first.lineup.real, second.lineup.real)
    draws = collect([first, second])
    for rule in ("e_values", "quantile", "kopi"):
        found = combine(draws, rule, inner_fdr=0.2)
        assert set(np.argsort(-found.scores)[:N_CAUSAL]) == set(range(N_CAUSAL))
        assert found.q_values[:N_CAUSAL].mean() <= found.q_values[N_CAUSAL:].mean()
        is_exact = rule == "e_values" and "lscip" not in sampler
        assert found.guarantee == ("conditional_fdr" if is_exact else "approximate")


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("kopi", {"draws": 10}),
        ("knockoffs", {"aggregation": "e_values", "draws": 5, "inner_fdr": 0.1}),
        ("knockoffs", {"aggregation": "quantile", "draws": 5}),
    ],
)
def test_each_aggregation_lists_strong_features_and_none_under_the_null(method, settings):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.standard_normal((300, 150))).add_prefix("gene")
    selector = omicsieve.make_selector(
        method, outcome="continuous", fdr=0.2, sampler="mvr", statistic="lcd", **settings
    )
    y = x.iloc[:, :25].sum(axis=1) + rng.standard_normal(300)
    lists = [selector.set_params(random_state=seed).fit(x, y).get_support() for seed in range(3)]
    assert all(listed[:25].all() for listed in lists)
    # No aggregation bounds the false share of every single list.
    assert np.median([listed[25:].sum() for listed in lists]) <= 8
    assert not selector.fit(x, rng.standard_normal(300)).get_support().any()


def test_each_problem_gets_its_own_draws(problem):
    method = Knockoffs(sampler="ci", statistic="lcd", aggregation="e_values", draws=3)
    other = Problem(problem.training, binary(problem.training.x[:, 9] > 0), 1)
    _, second = method.select([problem, other], effort="quick", device="cpu")
    [alone] = method.select([other], effort="quick", device="cpu")
    assert np.array_equal(second.scores, alone.scores)


@pytest.mark.parametrize(("n", "p"), [(8, 1), (8, 2), (10, 40)])
@pytest.mark.parametrize(
    "settings",
    [{"sampler": name, "statistic": "lcd"} for name in get_args(PublishedSampler)]
    + [{"sampler": "ci", "statistic": name} for name in ("signed_max", "forest", "boosting", "mlr")]
    + [{"method": name} for name in ("lasso", "stability", "wilcoxon")],
    ids=str,
)
def test_a_tiny_matrix_with_a_rare_class_gives_finite_results(settings, n, p):
    x = pd.DataFrame(factor_matrix(n, p, np.random.default_rng(0))).add_prefix("gene")
    table = omicsieve.make_selector(effort="quick", **settings).fit(x, np.arange(n) < 2).table_
    assert np.isfinite(table["score"]).all()
    assert table["q_value"].between(0, 1).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"draws": 5}, "need an aggregation"),
        ({"method": "kopi", "aggregation": "quantile"}, "aggregation"),
        ({"method": "stability", "threshold": 0.5}, "threshold"),
        ({"method": "lasso", "penalty": 0}, "penalty"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        omicsieve.make_selector(**settings)
