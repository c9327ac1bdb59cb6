from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import binomtest, ks_2samp

from benchmarks.outcomes import binary, factor_matrix, plant, power_and_fdp, training_set
from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.bayes.chain import NONE, Model, fit_model
from omicsieve.select.knockoffs.bayes.response import responses
from omicsieve.select.knockoffs.bayes.statistic import PLANS, Plan, bayes_scores
from omicsieve.select.knockoffs.lineup import draw_lineup
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.knockoffs.reserve import DrawnReserve
from omicsieve.select.problem import Problem

SHORT = Plan(1, (2, 2, 3), (4, 4, 12), (0.5, 1), pair_scan_limit=1e9)
NARROW = replace(PLANS["quick"], breadth=0)
"""Its first stage has room for only 25 features."""


def score(columns, real, outcome, seed, plan=SHORT, groups=None):
    no_covariates, rng = np.empty((len(outcome), 0)), np.random.default_rng(seed)
    reserve = DrawnReserve.of(columns, no_covariates, columns.shape[2])
    return bayes_scores(reserve, real, outcome, no_covariates, plan, rng, groups)


def listed(x, outcome, level=0.1):
    problems = [Problem(training_set(x), outcome, 0)]
    (selection,) = Knockoffs().select(problems, effort="quick", device="cpu")
    return selection.q_values <= level


def test_the_evidence_agrees_with_a_general_optimiser():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((3, 200), dtype=np.float32)
    design = np.column_stack([np.ones(200), values[0], values[1] * values[2]])
    cases = rng.random(200) < expit(design @ [0.3, 1, -1])
    (response,) = responses(binary(cases), np.empty((200, 0)))
    model = Model(np.array([[0, NONE, 1], [1, 2, -1]]), np.zeros(4), 1.0, 1.0)
    evidence = fit_model(values, response, model).evidence

    precision = np.array([1e-3, 1, 1])
    signed = design * np.where(cases, 1, -1)[:, None]
    mode = minimize(lambda b: precision @ b**2 / 2 - log_expit(signed @ b).sum(), np.zeros(3))
    weights = expit(design @ mode.x) * expit(-design @ mode.x)
    hessian = design.T * weights @ design + np.diag(precision)
    # A binary outcome's level column is zero, and leaves only its prior in the determinant.
    expected = -mode.fun - (np.linalg.slogdet(hessian)[1] + np.log(1e-3)) / 2
    assert evidence == pytest.approx(expected, abs=0.15)


@pytest.fixture(scope="module")
def case():
    """A lineup and an outcome whose effects are too weak for the scores to be certain."""
    rng = np.random.default_rng(0)
    x = factor_matrix(120, 60, rng, 2)
    outcome = binary(rng.random(120) < expit(1.3 * x[:, :4].sum(axis=1)))
    problem = Problem(training_set(x), outcome, 0)
    return draw_lineup(problem, sampler="gaussian", copies=2, keep=None), outcome


@pytest.mark.slow
def test_swapping_features_with_their_knockoffs_swaps_their_scores_in_distribution(case):
    lineup, outcome = case
    features = np.arange(60)
    swap = np.tile(np.arange(3)[:, None], 60)
    rival = (lineup.real + 1) % 3
    swap[lineup.real[:4], features[:4]], swap[rival[:4], features[:4]] = rival[:4], lineup.real[:4]
    swapped = np.take_along_axis(lineup.columns, swap[:, None], axis=0)

    def sample(columns, seeds):
        return np.array([score(columns, lineup.real, outcome, seed)[0] for seed in seeds])

    before, after = sample(lineup.columns, range(80)), sample(swapped, range(80, 160))
    undone = np.take_along_axis(after, swap[None], axis=1)
    assert ks_2samp(before[:, :, :4], undone[:, :, :4]).pvalue.min() > 0.01 / 12
    assert ks_2samp(before[:, :, :4], after[:, :, :4]).pvalue.min() < 1e-10


@pytest.mark.slow
@pytest.mark.parametrize("plan", [*PLANS.values(), NARROW])
def test_the_statistic_never_reads_which_place_of_a_listable_feature_is_real(case, plan):
    lineup, outcome = case
    scores, eligible = score(lineup.columns, lineup.real, outcome, 0, plan)
    misled = np.where(eligible, (lineup.real + 1) % 3, lineup.real)
    again, still_eligible = score(lineup.columns, misled, outcome, 0, plan)
    assert eligible.any()
    assert np.array_equal(scores, again)
    assert np.array_equal(eligible, still_eligible)


@pytest.mark.slow
def test_large_groups_leave_their_idle_members_out_without_showing_the_real_place():
    rng, groups, best = np.random.default_rng(0), np.arange(4000) // 500, []
    for _ in range(5):
        real = rng.integers(3, size=8)
        columns = rng.standard_normal((3, 400, 4000), dtype=np.float32)
        outcome = binary(columns[real[2], :, 1200] + 0.5 * rng.standard_normal(400) > 0)
        scores, eligible = score(columns, real[groups], outcome, 1, SHORT, groups)
        misled, _ = score(columns, (real[groups] + 1) % 3, outcome, 1, SHORT, groups)
        assert eligible.all()
        assert scores[real[2], 2] == scores.max()
        assert np.array_equal(scores, misled)
        best.append(scores.max())
    # Now and then, a copy of one of the 499 other members fits by chance, and takes a share.
    assert np.median(best) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("p", [60, 300])
def test_a_null_finalist_wins_no_more_often_than_one_of_its_copies(p):
    rng, wins = np.random.default_rng(0), []
    for seed in range(60):
        x = factor_matrix(150, p, rng, 3)
        outcome, causal = plant(x, "noisy", rng)
        problem = Problem(training_set(x), outcome, seed)
        lineup = draw_lineup(problem, sampler="gaussian", copies=3, keep=None)
        scores, eligible = score(lineup.columns, lineup.real, outcome, seed)
        eligible[causal] = False
        wins.extend((scores.argmax(axis=0) == lineup.real)[eligible])
    assert len(wins) > 100
    assert binomtest(int(np.sum(wins)), len(wins), 1 / 4, alternative="greater").pvalue > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["linear", "pairs", "continuous", "heavy", "multiclass"])
def test_it_finds_most_causes_of_each_kind_of_outcome(scenario):
    rng = np.random.default_rng(0)
    x = factor_matrix(500, 80, rng, 3)
    outcome, causal = plant(x, scenario, rng)
    power, fdp = power_and_fdp(listed(x, outcome), causal)
    assert power >= 0.8
    assert fdp <= 0.25


def test_it_finds_features_that_act_only_on_the_spread():
    rng = np.random.default_rng(0)
    x = factor_matrix(400, 100, rng, 3)
    outcome = Outcome("continuous", rng.standard_normal(400) * np.exp(x[:, :5].sum(axis=1) / 2))
    assert power_and_fdp(listed(x, outcome), np.arange(5))[0] >= 0.8


def test_a_list_can_be_longer_than_the_usual_number_of_finalists():
    rng = np.random.default_rng(0)
    x = factor_matrix(400, 150, rng, 2)
    outcome = Outcome("continuous", x[:, :40].sum(axis=1) + rng.standard_normal(400))
    assert listed(x, outcome)[:40].sum() >= 36


def test_a_cause_that_shows_only_given_the_others_joins_a_later_stage():
    rng = np.random.default_rng(0)
    columns = rng.standard_normal((3, 200, 2000), dtype=np.float32)
    strong, weak = columns[0, :, :3].sum(axis=1), columns[0, :, 3]
    weak -= strong * (strong @ weak) / (strong @ strong)
    y = strong + 0.1 * weak + 0.05 * rng.standard_normal(200)
    assert np.sum(np.abs(y @ columns).max(axis=0) > abs(y @ weak)) > 1000
    scores, eligible = score(columns, np.zeros(2000, int), Outcome("continuous", y), 0, NARROW)
    assert eligible[:4].all()
    assert scores[0, :4].min() > 0.5


def test_more_effects_can_be_listed_than_the_first_stage_has_room_for():
    rng = np.random.default_rng(0)
    columns = rng.standard_normal((2, 1500, 400), dtype=np.float32)
    outcome = Outcome("continuous", columns[0, :, :80].sum(axis=1) + rng.standard_normal(1500))
    scores, eligible = score(columns, np.zeros(400, int), outcome, 0, NARROW)
    assert np.sum((scores[0] * eligible)[:80] > 0.5) >= 76
