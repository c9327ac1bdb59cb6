import numpy as np
import pytest

from benchmarks.knockoffs import planted, select
from benchmarks.neighbours import DESIGNS, fitted
from benchmarks.outcomes import linked_matrix, power_and_fdp, standardise
from omicsieve.select.knockoffs.gaussian import fit_gaussian
from omicsieve.select.knockoffs.links import fit_links

WIDE = 2100  # too many features for the exact search


def test_links_are_the_slopes_on_the_true_parents():
    x = np.random.default_rng(0).standard_normal((2000, 40))
    x[:, 30] = 2 * x[:, 3] - 1.5 * x[:, 7] + 0.1 * x[:, 30]
    expected = np.eye(40)
    expected[[3, 7], 30] = -2, 1.5
    links = fit_links((x - x.mean(axis=0)).astype(np.float32), 1999)
    assert links.nnz == 42
    assert links.toarray() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("design", ["duplicates", "probes", "modules"])
def test_a_copy_is_as_close_to_its_features_partners_as_the_feature_is(design):
    rng = np.random.default_rng(0)
    both = linked_matrix(800, WIDE, rng, **DESIGNS[design])
    x, other_rows = standardise(both[:200]), standardise(both[200:])
    first, second = np.nonzero(np.triu(other_rows.T @ other_rows > 0.7 * 600, k=1))

    def gap(search):
        (copy,) = fit_gaussian(fitted(x, search), 1).draw(rng)
        return np.mean((x.T @ (x - copy))[[first, second], [second, first]]) / len(x)

    assert abs(gap("default")) < 0.02
    assert gap("none") > 0.1


@pytest.mark.slow
def test_near_duplicates_of_the_causes_keep_the_fdr_only_with_links():
    x = linked_matrix(200, WIDE, np.random.default_rng(0), **DESIGNS["duplicates"])

    def power_and_fdr(search, count):
        training, outcomes = fitted(x, search), enumerate(planted(x, "continuous", count, 0))
        lists = [(select(training, y, seed, "quick")[0], causal) for seed, (y, causal) in outcomes]
        return np.mean([power_and_fdp(q <= 0.1, causal) for q, causal in lists], axis=0)

    power, fdr = power_and_fdr("default", 24)
    assert power > 0.2
    assert fdr < 0.1 + 0.06  # two standard errors
    assert power_and_fdr("none", 4)[1] > 0.3
