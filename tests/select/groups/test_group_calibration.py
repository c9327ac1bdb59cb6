import numpy as np
import pytest

from benchmarks.outcomes import binary, factor_matrix, standardise, training_set
from omicsieve.select.calibration import summarise, verdict
from omicsieve.select.groups import contests
from omicsieve.select.groups.calibration import calibrate_groups
from omicsieve.select.knockoffs.gaussian import fit_independent
from omicsieve.select.problem import Problem
from tests.select.groups.test_group_error_rates import chain


@pytest.mark.slow
def test_calibration_counts_a_group_as_true_if_any_member_is_causal():
    rng = np.random.default_rng(1)
    real = Problem(training_set(chain(120, 20, rng)), binary(np.arange(120) % 2), 0)
    runs = calibrate_groups(real, np.arange(20) // 2, fdr=0.1)
    scenarios = summarise(runs, "conditional_fdr")
    assert verdict(scenarios, 0.1) != "failed"
    assert scenarios[0].power > 0.7
    assert runs["n_selected"].max() <= 10


@pytest.mark.slow
def test_copies_that_ignore_correlation_fail(monkeypatch):
    monkeypatch.setattr(
        contests,
        "fit_group_sampler",
        lambda training, _, copies: fit_independent(training, copies).law,
    )
    x = np.repeat(factor_matrix(100, 50, np.random.default_rng(0), 2), 4, axis=1)
    x = standardise(x + 0.2 * np.random.default_rng(1).standard_normal(x.shape))
    real = Problem(training_set(x), binary(np.arange(100) % 2), 0)
    runs = calibrate_groups(real, np.arange(200), fdr=0.1)
    assert verdict(summarise(runs, "conditional_fdr"), 0.1) == "failed"
