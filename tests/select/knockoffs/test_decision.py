import numpy as np
import pytest

from benchmarks.outcomes import power_and_fdp
from omicsieve.select.knockoffs.bayes.decision import blend, posterior_contest


def first_place(chances, places=11):
    return np.vstack([chances, np.zeros((places - 1, len(chances)))])


def q_values(chances):
    return posterior_contest(chances, np.zeros(chances.shape[1], int), True)[1]


def test_a_lone_win_needs_evidence_that_one_of_a_long_list_does_not():
    assert q_values(first_place([0.9]))[0] == 0.1
    # With the chance 0.2 it is a true win, and with 0.8 / 11 a false one.
    assert q_values(first_place([0.2]))[0] == pytest.approx(0.8 / (0.8 + 11 * 0.2), abs=1e-3)
    assert q_values(first_place([0.9] * 10 + [0.2])).max() <= 0.1


def test_places_that_split_a_feature_s_evidence_win_together():
    chances = first_place(np.full(40, 0.49))
    chances[1] = 0.51
    assert (q_values(chances) <= 0.1).all()
    assert (q_values(chances[:, :1]) == 1).all()


def test_two_winning_places_pay_for_their_extra_luck():
    chances = first_place(np.full(40, 0.5))
    chances[1] = 0.5
    real = np.where(np.arange(40) < 36, np.arange(40) % 2, 5)
    # A null feature wins in 2 places of 11, and so loses 4.5 times as often.
    expected = [(1 + 4) / (4.5 * 36)] * 36 + [1] * 4
    assert posterior_contest(chances, real, True)[1] == pytest.approx(expected)


@pytest.mark.parametrize(("n_signals", "spread"), [(0, 1), (2, 1), (30, 1), (30, 3)])
def test_chances_that_are_far_too_sure_still_hold_the_fdr(n_signals, spread):
    rng, causal, results = np.random.default_rng(0), np.arange(n_signals), []
    for _ in range(300):
        odds, real = np.exp(3 * rng.standard_normal((11, 60)) - 7), rng.integers(11, size=60)
        for shift in range(spread):
            odds[(real[causal] + shift) % 11, causal] = 1e3 * rng.uniform(1, 2, n_signals)
        listed = posterior_contest(odds / (1 + odds.sum(axis=0)), real, True)[1] <= 0.2
        results.append(power_and_fdp(listed, causal))
    power, fdp = np.transpose(results)
    assert fdp.mean() <= 0.2 + 2 * fdp.std() / np.sqrt(len(fdp))
    assert n_signals == 0 or power.mean() > 0.9


def test_models_count_alike_until_one_bears_out_many_effects():
    def sparse_share(height, n_linear):
        sparse, linear = first_place(np.arange(40) == 39), first_place(np.arange(40) < n_linear)
        return blend(sparse, linear, height, np.ones(40, bool))[0, -1]

    assert sparse_share(10, 2) == pytest.approx(0.5, abs=0.01)
    assert sparse_share(200, 2) > 0.9
    assert sparse_share(500, 35) < 0.1
