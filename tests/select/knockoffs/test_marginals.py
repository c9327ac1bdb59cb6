import numpy as np
import pytest
from scipy.stats import norm, rankdata

from benchmarks.outcomes import standardise
from omicsieve.select.knockoffs.marginals import irregular_features, normal_scores, restore_values


def test_ties_and_long_tails_are_irregular():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((500, 600))
    x[:, 3], x[:, 300], x[:, 599] = x[:, 3] > 1, rng.poisson(5, 500), np.exp(2 * x[:, 599])
    assert irregular_features(standardise(x)).tolist() == [3, 300, 599]


def test_normal_scores_are_those_of_middle_ranks():
    x = np.random.default_rng(0).normal(size=(300, 500)).round(1)
    assert normal_scores(x) == pytest.approx(norm.ppf((rankdata(x, axis=0) - 0.5) / 300))


def test_copies_take_the_values_of_rows_with_like_centres_in_the_order_drawn():
    rng, n = np.random.default_rng(0), 24
    x, drawn = (rng.standard_normal(shape, dtype=np.float32) for shape in [(n, 2), (2, 5, n)])
    strata = rng.permutation(n) % 3
    restored = drawn.copy()
    restore_values(restored, np.tile(strata, (2, 1)), x, np.array([1]), rng)
    assert np.array_equal(restored[0], drawn[0])
    for rows in strata == np.arange(3)[:, None]:
        ranks = rankdata(drawn[1][:, rows], axis=1).astype(int) - 1
        assert np.array_equal(restored[1][:, rows], np.sort(x[rows, 1])[ranks])
