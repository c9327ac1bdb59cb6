from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, ks_2samp, kstest

from benchmarks.outcomes import factor_matrix, plant, standardise, training_set
from omicsieve.select.knockoffs.bayes.statistic import PLANS
from omicsieve.select.knockoffs.gaussian import fit_gaussian
from omicsieve.select.knockoffs.lazy import LazyNoise, LazyReserve
from omicsieve.select.knockoffs.lineup import hide
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.knockoffs.normals import standard_normals
from omicsieve.select.knockoffs.reserve import shares_left
from omicsieve.select.problem import Problem


def test_the_fast_normals_are_normal_and_independent():
    z = standard_normals(2, 500_000, np.random.default_rng(0)).astype(float)
    assert kstest(z.ravel(), "norm").pvalue > 0.01
    assert np.sum(np.abs(z) > 3.5) == pytest.approx(465, abs=65)
    # The rows are the two halves of each pair.
    neighbours = np.vstack([z[:, 1:], z[:, :-1]])
    assert np.corrcoef([*neighbours, *neighbours**2]) == pytest.approx(np.eye(8), abs=0.006)


def test_noise_is_white_and_keeps_its_scores_when_answers_choose_the_next_direction():
    noise = LazyNoise(20_000, 2, 6, np.random.default_rng(0))
    first = np.array([[1.0, 2, 0, 0, 1, 0], [2, 4, 0, 0, 2, 0]]).T
    first_scores = noise.project(first)
    is_early = first_scores[:, 0, 0] > 2
    early = noise.complete(np.flatnonzero(is_early))
    second = early[:1].T
    second_scores = noise.project(second)
    whole = np.empty((20_000, 2, 6))
    whole[is_early] = early.reshape(-1, 2, 6)
    whole[~is_early] = noise.complete(np.flatnonzero(~is_early)).reshape(-1, 2, 6)
    np.testing.assert_allclose(whole @ first, first_scores, atol=1e-4)
    np.testing.assert_allclose((whole @ second)[~is_early], second_scores[~is_early], atol=1e-4)
    assert np.cov(whole.reshape(-1, 12).T) == pytest.approx(np.eye(12), abs=0.03)


def sampler_for(kind):
    rng = np.random.default_rng(0)
    x = factor_matrix(*((400, 200) if kind == "dense" else (60, 900)), rng, 3)
    x[:, 50:100] = x[:, :50] + 0.3 * rng.standard_normal((len(x), 50))
    x[:, 100:130] = x[:, 100:130] > 1
    sampler = fit_gaussian(training_set(standardise(x)), 3)
    assert sampler.law.centred == (kind == "dense")
    if kind == "dependent rows":
        root = (np.eye(60) + np.eye(60, k=1) / 2).astype(np.float32) / 1.12
        return replace(sampler, law=replace(sampler.law, row_root=root, row_own=0))
    if kind == "partly dependent rows":
        root = (np.eye(60) + np.eye(60, k=1))[::2].astype(np.float32) * 0.6
        return replace(sampler, law=replace(sampler.law, row_root=root, row_own=0.8))
    return sampler


@pytest.mark.parametrize("kind", ["dense", "low rank", "dependent rows", "partly dependent rows"])
def test_lazy_columns_agree_with_their_scores_and_have_the_law_of_a_full_draw(kind):
    sampler, rng = sampler_for(kind), np.random.default_rng(1)
    (n, p), directions = sampler.x.shape, standardise(sampler.x[:, :2] ** 3)
    real = rng.integers(4, size=p)
    reserve = LazyReserve(sampler, real, np.empty((n, 0)), 20, rng)
    scores = reserve.project(directions)
    lazy = reserve.take(np.arange(p))
    full = hide(sampler.x, sampler.draw(rng), real).transpose(2, 0, 1)
    np.testing.assert_allclose(lazy[np.arange(p), real], sampler.x.T, atol=1e-4)
    # Only a column's scale may have changed since it was scored.
    again = lazy @ directions
    unit = [each / np.linalg.norm(each, axis=2, keepdims=True) for each in (scores, again)]
    np.testing.assert_allclose(*unit, atol=2e-3)

    def summaries(stacked):
        one, other = (stacked[np.arange(p), (real + step) % 4] for step in (1, 2))
        pairs = (one, sampler.x.T), (one, other), (one[:50], one[50:100]), (one[:, 1:], one[:, :-1])
        return [one @ directions[:, 0], *(np.mean(a * b, axis=1) for a, b in pairs)]

    for ours, theirs in zip(summaries(lazy), summaries(full), strict=True):
        assert ks_2samp(ours, theirs).pvalue > 0.001


def test_the_share_that_weighs_a_rearranged_feature_does_not_point_to_its_real_place():
    sampler, rng = sampler_for("low rank"), np.random.default_rng(1)
    (n, p), flags = sampler.x.shape, sampler.irregular
    real = rng.integers(4, size=p)
    reserve = LazyReserve(sampler, real, np.empty((n, 0)), 20, rng)
    shares = [shares_left(one, sampler.law.fixed) for one in reserve.take(flags).swapaxes(0, 1)]
    closest = np.abs(shares - reserve.own_shares[flags]).argmin(axis=0)
    assert len(flags) >= 30
    assert binomtest(int(np.sum(closest == real[flags])), len(flags), 1 / 4).pvalue > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("rare_flags", [False, True])
def test_a_null_finalist_from_a_lazy_draw_wins_as_often_as_a_copy(monkeypatch, rare_flags):
    monkeypatch.setitem(PLANS, "quick", replace(PLANS["quick"], breadth=500))
    rng, wins = np.random.default_rng(0), []
    for seed in range(60):
        x = factor_matrix(120, 500, rng, 3)
        if rare_flags:
            x[:, ::2] = standardise(rng.permuted(np.tile(np.arange(120) < 5, (250, 1)), axis=1).T)
        outcome, causal = plant(x, "continuous", rng)
        problems = [Problem(training_set(x), outcome, seed)]
        (found,) = Knockoffs(copies=3).score(problems, effort="quick", device="cpu")
        found.eligible[causal] = False
        wins.extend((found.scores.argmax(axis=0) == found.lineup.real)[found.eligible])
    assert len(wins) > 800
    assert binomtest(int(np.sum(wins)), len(wins), 1 / 4).pvalue > 0.01
