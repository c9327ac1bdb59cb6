import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from benchmarks.outcomes import factor_matrix, load_matrix
from omicsieve.core.outcome import as_outcome
from omicsieve.select.calibration import (
    Listed,
    ScenarioSummary,
    calibrate,
    fdr_upper_bound,
    measure_lists,
    plant,
    summarise,
    verdict,
)
from omicsieve.select.choice import choose_method
from omicsieve.study.explain import why_empty
from omicsieve.study.lists import MethodResult
from omicsieve.study.records import FinalList
from tests.study.cohorts import dataset


def calibrated(x, **method):
    problem = dataset(x, np.arange(len(x)) % 2).whole().problem()
    return calibrate(choose_method(method).method(), problem, fdr=0.1, device="cpu")


def final(q_values, guarantee="conditional_fdr", copies=10):
    n = len(q_values)
    return FinalList(
        scores=[0.0] * n,
        q_values=q_values,
        guarantee=guarantee,
        n_tested=n,
        n_screened=n,
        copies=copies,
        notes=[],
    )


@pytest.mark.parametrize("scenario", ["sparse", "module", "shuffled"])
def test_a_planted_outcome_keeps_the_real_times_and_censoring(scenario):
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"time": rng.exponential(size=200), "event": rng.random(200) < 0.4})
    real = as_outcome(sheet, "survival")
    planted, causal = plant(scenario, factor_matrix(200, 100, rng), real, rng)
    assert len(causal) == {"sparse": 10, "module": 20, "shuffled": 0}[scenario]
    pairs = [sorted(zip(one.values, one.events, strict=True)) for one in (planted, real)]
    assert pairs[0] == pairs[1]


@pytest.mark.slow
def test_a_sampler_that_ignores_correlation_fails_on_crukpap(shared_data):
    runs = calibrated(load_matrix(shared_data, "crukpap"), name="knockoffs", sampler="independent")
    result = MethodResult("knockoffs", final([0.05]), {}, pd.DataFrame(), runs, 0.1)
    assert result.summary(0, 0).calibration == "failed"


@pytest.mark.slow
def test_the_default_passes_on_crukpap(shared_data):
    runs = calibrated(load_matrix(shared_data, "crukpap"), name="knockoffs")
    scenarios = summarise(runs, "conditional_fdr")
    assert verdict(scenarios, 0.1) == "passed"
    assert scenarios[0].power > 0.15


def summary(shares, power=0.5):
    shares = pd.Series(shares, dtype=float)
    return ScenarioSummary(
        scenario="sparse",
        runs=len(shares),
        fdr=shares.mean(),
        fdr_standard_error=shares.sem(),
        power=power,
    )


@pytest.mark.parametrize("n_false", [0, 1, 5, 20])
def test_the_bound_is_clopper_and_pearsons_for_lists_that_are_all_or_nothing(n_false):
    exact = binomtest(n_false, 20, alternative="less").proportion_ci().high
    assert fdr_upper_bound(summary(np.arange(20) < n_false)) == pytest.approx(exact)


def test_a_clean_record_passes_only_with_power_and_enough_runs():
    assert verdict([summary([0] * 20)], 0.1) == "passed"
    assert verdict([summary([0] * 20, power=0.015)], 0.1) == "inconclusive"
    assert verdict([summary([0] * 20)], 0.01) == "inconclusive"


@pytest.mark.parametrize(("true_fdr", "passes"), [(0.02, (45, 50)), (0.2, (0, 6))])
def test_twice_the_level_seldom_passes(true_fdr, passes):
    rng = np.random.default_rng(0)
    real = dataset(rng.standard_normal((20, 5)), np.arange(20) % 2).whole().problem()

    def lists(problems):
        """All features are one entry, so only a shuffled outcome can make the list false."""
        for _ in problems:
            yield Listed(rng.random(1) * 0.1 / true_fdr, np.zeros(5, int), "marginal_fdr")

    checks = [summarise(measure_lists(lists, real, 0.1), "marginal_fdr") for _ in range(50)]
    assert passes[0] <= [verdict(one, 0.1) for one in checks].count("passed") <= passes[1]


def test_the_false_share_leaves_out_the_empty_lists():
    runs = pd.DataFrame({"n_selected": [0, 0, 1, 2], "fdp": [0, 0, 1, 0.5], "power": 0.0})
    (found,) = summarise(runs.assign(scenario="sparse"), "conditional_fdr")
    assert (found.fdr, found.lists, found.false_share) == (0.375, 2, 0.75)


def test_a_list_loses_its_label_only_if_its_own_promise_fails():
    """Wilcoxon lists the neighbours of causal features, which it never promised to leave out."""
    runs = calibrated(factor_matrix(150, 100, np.random.default_rng(0), 2), name="wilcoxon")
    labels = {
        promise: MethodResult("m", final([0.05], promise), {}, pd.DataFrame(), runs, 0.1).guarantee
        for promise in ("conditional_fdr", "marginal_fdr", "ranking")
    }
    assert labels == {
        "conditional_fdr": "approximate",
        "marginal_fdr": "marginal_fdr",
        "ranking": "ranking",
    }


@pytest.mark.parametrize(
    ("q_values", "power", "n_associated", "reason", "words"),
    [
        (
            [1 / 3] * 3 + [1.0] * 97,
            0.9,
            3,
            "too_few_hits",
            "at least 10. They would be listed at 0.34",
        ),
        ([1.0] * 100, 0.05, 0, "low_power", "5%"),
        ([1.0] * 100, 0.9, 40, "shared_signal", "one at a time"),
        ([1.0] * 100, 0.9, 0, "no_signal", "90%"),
    ],
)
def test_an_empty_list_says_why(q_values, power, n_associated, reason, words):
    measured = ScenarioSummary(scenario="sparse", runs=20, fdr=0, fdr_standard_error=0, power=power)
    found, text = why_empty(final(q_values, copies=1), 0.1, [measured], n_associated, 0)
    assert found == reason
    assert words in text
