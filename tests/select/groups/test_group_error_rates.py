from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from benchmarks.groups import grouper
from benchmarks.outcomes import binary, standardise, training_set
from omicsieve.core.outcome import Outcome
from omicsieve.select.groups.contests import COPIES, _log_odds, draw_groups


def chain(n, p, rng):
    """Neighbours correlate at 0.95 and 0.6 in turn."""
    x = rng.standard_normal((n, p))
    for j in range(1, p):
        r = 0.95 if j % 2 else 0.6
        x[:, j] = r * x[:, j - 1] + np.sqrt(1 - r**2) * x[:, j]
    return standardise(x)


def test_the_statistic_cannot_tell_which_place_of_a_finalist_is_real():
    rng = np.random.default_rng(0)
    training, groups = training_set(chain(100, 180, rng)), np.arange(180) // 3
    outcome = Outcome("continuous", training.x[:, ::30].sum(axis=1) + rng.standard_normal(100))
    lineup = draw_groups(training, groups, rng)
    stacked, real = lineup.reserve.stacked, lineup.real

    def log_odds(real):
        features = np.arange(180)
        seen = replace(lineup, training=training_set(stacked[features, real[groups]].T), real=real)
        return _log_odds(seen, outcome, np.random.default_rng(1))

    before = log_odds(real)
    is_finalist = before.any(axis=0)
    assert is_finalist[::10].all() and not is_finalist.all()
    np.testing.assert_array_equal(log_odds((real + is_finalist) % (COPIES + 1)), before)


def test_a_group_s_component_does_not_mark_its_real_place():
    """A component fits best the columns that gave its weights."""
    rng = np.random.default_rng(0)
    training, groups = training_set(standardise(rng.normal(size=(60, 900)))), np.arange(900) // 9
    lineup = draw_groups(training, groups, rng)
    members, components = np.split(lineup.reserve.stacked.transpose(1, 2, 0), [900], axis=2)
    overlaps = np.einsum("knj,knj->kj", members, components[:, :, groups])
    guesses = np.sum(overlaps.reshape(COPIES + 1, 100, 9) ** 2, axis=2).argmax(axis=0)
    assert binomtest(int(np.sum(guesses == lineup.real)), 100, 1 / (COPIES + 1)).pvalue > 0.01


@pytest.mark.slow
def test_the_whole_table_is_rarely_non_empty_on_noise():
    rng = np.random.default_rng(0)
    select = grouper(chain(60, 12, rng))
    tables = [select(binary(rng.permutation(60) % 2), seed) for seed in range(20)]
    assert tables[0].groupby("resolution").size().nunique() > 1
    for level in (0.1, 0.3):
        n_hits = sum(table["q_value"].min() <= level for table in tables)
        assert n_hits <= binom.ppf(0.99, len(tables), level)
