from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from omicsieve.stats.meta_analysis import random_effects, replicated_p_values

STORED = Path(__file__).parent / "metafor"


def test_summaries_agree_with_metafor():
    wide = pd.read_csv(STORED / "estimates.csv").pivot(index="cohort", columns="feature")
    found = random_effects(wide["effect"].to_numpy(), wide["error"].to_numpy())
    ours = {
        "effect": found.effect,
        "low": found.effect - found.margin,
        "high": found.effect + found.margin,
        "p_value": found.p_value,
        "tau2": found.between_variance,
        "i2": found.heterogeneity,
    }
    for name, theirs in pd.read_csv(STORED / "answers.csv").items():
        np.testing.assert_allclose(ours[name], theirs, rtol=1e-5, atol=1e-7, err_msg=name)


def test_one_cohort_gives_no_summary_and_no_test():
    effects = np.array([[0.5, 0.5], [np.nan, 0.7]])
    assert np.isnan(np.array(random_effects(effects, np.full((2, 2), 0.1)))[:, 0]).all()
    p_values = replicated_p_values(effects, np.array([[1e-9, 1e-9], [np.nan, 0.02]]), np.ones(2))
    assert np.isnan(p_values[0])
    assert p_values[1] == pytest.approx(0.02)


def test_summaries_follow_sign_and_unit():
    rng = np.random.default_rng(0)
    effects, errors = rng.normal(size=(5, 200)), rng.uniform(0.2, 1, (5, 200))
    one, other = random_effects(effects, errors), random_effects(-3 * effects, 3 * errors)
    np.testing.assert_allclose(other.effect, -3 * one.effect, rtol=1e-6)
    np.testing.assert_allclose(other.heterogeneity, one.heterogeneity, atol=1e-6)


def test_partial_conjunction_is_fishers_test_without_the_best():
    effects, p_values = np.array([[1.0], [1], [-1], [1]]), np.array([[1e-8], [0.01], [0.4], [0.2]])
    expected = 2 * stats.combine_pvalues([0.005, 0.8, 0.1]).pvalue
    assert replicated_p_values(effects, p_values, np.ones(1)) == pytest.approx(expected)
    assert replicated_p_values(-effects, p_values, -np.ones(1)) == pytest.approx(expected)


@pytest.mark.parametrize("shifts", [[9, 0], [9, 0, 0, 0, 0], [9, -9, 0]])
def test_effects_that_no_two_cohorts_share_are_null(shifts):
    z = np.random.default_rng(1).standard_normal((len(shifts), 40_000)) + np.c_[shifts]
    p_values = replicated_p_values(z, 2 * stats.norm.sf(np.abs(z)), z.sum(axis=0))
    assert np.mean(p_values <= 0.05) <= 0.05
