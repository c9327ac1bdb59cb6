from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.outcomes import factor_matrix, plant, power_and_fdp, training_set
from omicsieve.core.errors import InputError
from omicsieve.select.deeppig import published_networks as published
from omicsieve.select.deeppig.published import PublishedDeepPIG, PublishedDeepPINK, plain_q_values
from omicsieve.select.deeppig.published_networks import (
    FirstPhase,
    PublishedGated,
    SecondPhase,
    lead_p_value,
)
from omicsieve.select.neural.trainer import train
from omicsieve.select.problem import Problem


def planted(scenario, n=200, p=20):
    x = factor_matrix(n, p, np.random.default_rng(0))
    outcome, causal = plant(x, scenario, np.random.default_rng(1))
    return Problem(training_set(x), outcome, 0), causal


def select(method, problem):
    return next(method.select([problem], effort="full", device="cpu"))


def first_job(**options):
    method = PublishedDeepPIG(sampler="gaussian", **options)
    return method._prepare(planted("linear", n=60)[0], "full")[1]


def test_the_rewind_scales_the_gates_and_sets_every_statistic_to_zero():
    network = PublishedGated(2, 3, 0)
    weights = network.start(4, 0, 1, np.random.default_rng(0))
    weights["filter"][0] = 0.1, -0.3, 0.5
    network.begin_second_phase(weights)
    np.testing.assert_allclose(weights["gates"], [[0, 0.5, 1]] * 2)
    np.testing.assert_array_equal(*network.importances(weights))


def test_the_first_phase_ends_although_its_best_epoch_came_before_the_minimum():
    coach = FirstPhase(min_epochs=30)
    stops = [epoch for epoch in range(1, 40) if coach(epoch, abs(epoch - 3), {})]
    assert (stops[0], coach.best_epoch) == (31, 3)


def test_the_second_phase_starts_on_noise(monkeypatch):
    """With these settings the authors' script stays in the first phase, and lists every feature."""
    starts, begin = [], PublishedGated.begin_second_phase
    monkeypatch.setattr(
        PublishedGated, "begin_second_phase", lambda *given: starts.append(begin(*given))
    )
    problem, _ = planted("null", n=105, p=100)
    selection = select(PublishedDeepPIG(sampler="gaussian", min_epochs=30), problem)
    assert len(starts) == 1
    assert np.sum(selection.q_values <= 0.2) < 30


def test_the_first_phase_trains_neither_the_knockoffs_nor_the_gates():
    job = first_job(epochs=2)
    [fit] = train([job], "cpu")
    moved = ~np.isclose(fit.weights["filter"], job.weights["filter"])
    assert moved[0].all()
    assert not moved[1].any()
    assert (fit.weights["gates"] == 1).all()


def test_the_penalty_shrinks_the_real_filters_alone():
    job = first_job(epochs=1, l1=1e-3, rate=0.001)
    job.network.begin_second_phase(job.weights)
    blank = replace(job.examples, inputs=np.zeros_like(job.examples.inputs))
    [fit] = train([replace(job, examples=blank)], "cpu")
    real, knockoff = np.sum(abs(job.weights["filter"]) - abs(fit.weights["filter"]), axis=1)
    assert real > 0.01
    assert knockoff == pytest.approx(0, abs=1e-6)


def test_training_stops_only_when_patience_has_run_out_and_the_test_fails(monkeypatch):
    network = PublishedGated(2, 3, 0)
    weights = network.start(4, 0, 1, np.random.default_rng(0))
    coach, stops = SecondPhase(network, start=0, patience=2), []
    # The gain at the fourth epoch does not restore the patience.
    for epoch, (loss, p) in enumerate([(1, 0.9), (2, 0.9), (2, 0.01), (0, 0.01), (-1, 0.9)], 1):
        monkeypatch.setattr(published, "lead_p_value", lambda _, p=p: p)
        stops.append(coach(epoch, loss, weights))
    assert stops == [False] * 4 + [True]


def test_the_t_test_leaves_out_only_large_leads():
    leads = np.tile([1.0, -1.0], 20)
    knockoffs = np.zeros(41)
    assert lead_p_value(np.stack([np.append(leads, 100), knockoffs])) == pytest.approx(0.5)
    assert lead_p_value(np.stack([np.append(leads, -100), knockoffs])) > 0.8
    assert lead_p_value(np.stack([np.append(leads + 1, 100), knockoffs])) < 1e-6


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(-6, 6), min_size=1, max_size=20), st.floats(0.01, 0.99))
def test_plain_q_values_give_the_papers_threshold(values, level):
    k = np.array(values, dtype=float)
    passing = [t for t in abs(k) if t > 0 and np.sum(k <= -t) / max(np.sum(k >= t), 1) <= level]
    np.testing.assert_array_equal(plain_q_values(k) <= level, k >= min(passing, default=np.inf))


@pytest.mark.slow
@pytest.mark.parametrize("method", [PublishedDeepPIG, PublishedDeepPINK])
@pytest.mark.parametrize("scenario", ["linear", "multiclass", "continuous", "survival"])
def test_planted_features_are_found_and_the_list_claims_no_guarantee(method, scenario):
    problem, causal = planted(scenario, n=300, p=30)
    # One draw's false share has a deviation of 0.17, so the claim is about their mean.
    problems = [replace(problem, seed=seed) for seed in range(8)]
    chosen = method(sampler="gaussian", rate=0.01, patience=5, epochs=30)
    selections = list(chosen.select(problems, effort="full", device="cpu"))
    power, fdp = np.mean([power_and_fdp(one.q_values <= 0.2, causal) for one in selections], axis=0)
    assert power >= 0.5
    assert fdp < 0.5
    assert {one.guarantee for one in selections} == {"ranking"}


def test_the_logarithmic_loss_refuses_classes():
    with pytest.raises(InputError, match="does not fit a binary outcome"):
        select(PublishedDeepPINK(sampler="gaussian", log_loss=True), planted("linear")[0])
