"""The intervals of held-out cohorts, and of their mean."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.outcomes import binary
from benchmarks.several_cohorts import SCENARIOS, one_study
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.cohort_intervals import across_cohorts, within_cohort
from omicsieve.predict.evidence.judge import Judge


def intervals(aucs, n):
    """Return the rows of cohorts of `n` samples, and that of their mean."""
    keys = {"method": "panel", "model": "linear", "metric": "auc", "time": np.nan, "n_features": 3}
    table = pd.DataFrame({"value": aucs}).assign(**keys)
    judge = Judge(binary(np.arange(n) % 2 == 0), np.arange(n), Decision())
    each = within_cohort(table, judge, table[:0].assign(ci_low=0.0, ci_high=0.0))
    return each, across_cohorts(each).iloc[0]


def test_a_cohorts_error_at_chance_is_that_of_the_rank_sum():
    each, _ = intervals([0.5], 200)
    assert each["variance"].item() == pytest.approx(201 / (12 * 100 * 100), rel=0.01)


@pytest.mark.parametrize("auc", [0.5, 0.8, 1.0])
@pytest.mark.parametrize("n_cohorts", [2, 5, 20])
def test_cohorts_that_agree_give_no_narrower_interval_than_all_their_samples(auc, n_cohorts):
    mean, as_one = intervals([auc] * n_cohorts, 40)[1], intervals([auc], 40 * n_cohorts)[0].iloc[0]
    assert mean["ci_low"] < as_one["ci_low"] < auc <= as_one["ci_high"] <= mean["ci_high"] <= 1


def test_two_good_cohorts_beat_chance_and_two_that_disagree_do_not():
    assert 0.6 < intervals([0.9, 0.96], 100)[1]["ci_low"] < 0.85
    assert intervals([0.55, 0.96], 10_000)[1]["ci_low"] < 0.5


def test_two_huge_cohorts_are_still_only_two():
    mean = intervals([0.8, 0.8], 100_000)[1]
    assert mean["ci_high"] - mean["ci_low"] > 0.15


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["no signal", "unlike"])
def test_the_intervals_cover_in_simulated_studies(scenario):
    rng = np.random.default_rng(0)
    studies = [one_study(SCENARIOS[scenario], 2, rng) for _ in range(60)]
    each, means = pd.concat(studies), pd.concat(map(across_cohorts, studies))
    expected = means["method"].map(each.groupby("method")["truth"].mean())
    assert expected.between(means["ci_low"], means["ci_high"]).mean() > 0.9
    assert each["truth"].between(each["ci_low"], each["ci_high"]).mean() > 0.88
