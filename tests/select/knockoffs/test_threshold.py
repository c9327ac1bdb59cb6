import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.outcomes import power_and_fdp
from omicsieve.select.knockoffs.threshold import contest, knockoff_q_values


@pytest.mark.parametrize(("copies", "shortest"), [(1, 10), (4, 3), (10, 1)])
def test_the_shortest_list_at_ten_percent(copies, shortest):
    def n_listed(n_wins):
        wins = np.arange(20) < n_wins
        return np.sum(knockoff_q_values(wins.astype(float), wins, copies) <= 0.1)

    assert (n_listed(shortest - 1), n_listed(shortest)) == (0, shortest)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=30),
    st.integers(1, 10),
    st.sampled_from([0.05, 0.1, 0.2, 0.5]),
    st.sampled_from([0, 2.15]),
)
def test_q_values_give_the_list_of_the_lowest_passing_cutoff(contests, copies, level, floor):
    margins, wins = map(np.array, zip(*contests, strict=True))
    expected = np.zeros(len(wins), dtype=bool)
    for cutoff in range(6, 0, -1):
        above = margins >= cutoff
        estimate = (1 + np.sum(above & ~wins)) / (copies * max(np.sum(above & wins), 1))
        if estimate <= level and cutoff >= floor - level:
            expected = above & wins
    q_values = knockoff_q_values(margins, wins, copies, floor - margins)
    assert np.array_equal(q_values <= level, expected)


@pytest.mark.parametrize("copies", [1, 10])
@pytest.mark.parametrize("n_signals", [0, 15])
def test_exchangeable_scores_hold_the_fdr_even_with_ties(copies, n_signals):
    rng, causal, results = np.random.default_rng(0), np.arange(n_signals), []
    for _ in range(600):
        scores = np.round(rng.standard_normal((copies + 1, 100)), 1)
        real = rng.integers(copies + 1, size=100)
        scores[real[causal], causal] += 4
        results.append(power_and_fdp(contest(scores, real)[1] <= 0.2, causal))
    power, fdp = np.transpose(results)
    assert fdp.mean() <= 0.2 + 2 * fdp.std() / np.sqrt(len(fdp))
    assert n_signals == 0 or power.mean() > 0.7


def test_an_ineligible_contest_neither_wins_nor_counts_as_a_loss():
    scores = np.array([[9.0, 0, 2, 2], [0, 9, 0, 0]])
    _, q_values = contest(scores, np.zeros(4, int), np.array([False, False, True, True]))
    assert q_values.tolist() == [1, 1, 0.5, 0.5]
