import numpy as np
import pytest

from omicsieve.stats.adjust import unit_columns
from omicsieve.stats.neighbours import exact_neighbours, nearest_neighbours


def unit_rows(values):
    return np.ascontiguousarray(unit_columns(values.T).T, dtype=np.float32)


def with_partners(count, length, pairs, correlation, rng):
    """Each of the last rows correlates with one of the first, by exactly this much."""
    rows = unit_rows(rng.standard_normal((count, length)))
    first, last = rows[:pairs], rows[-pairs:]
    across = unit_rows(last - first * np.sum(first * last, axis=1, keepdims=True))
    last[:] = correlation * first + np.sqrt(1 - correlation**2) * across
    return rows


@pytest.mark.parametrize("earlier", [False, True])
def test_the_exact_search_agrees_with_sorting_all_products(earlier):
    rows = unit_rows(np.random.default_rng(0).standard_normal((600, 30)))
    products = np.abs(rows @ rows.T) * (np.tri(600, k=-1) if earlier else 1 - np.eye(600))
    products[products < 0.45] = 0
    neighbours, strengths = exact_neighbours(rows, 4, 0.45, earlier=earlier)
    assert strengths == pytest.approx(-np.sort(-products)[:, :4], abs=1e-6)
    found = np.take_along_axis(products, neighbours, axis=1)
    assert found[strengths > 0] == pytest.approx(strengths[strengths > 0], abs=1e-6)


@pytest.mark.parametrize(
    ("count", "length", "correlation", "floor"),
    [(3000, 400, -0.45, 0.4), (2500, 1100, 0.45, 0.4), (40_000, 100, -0.75, 0.65)],
)
def test_partners_among_many_rows_are_found_whatever_their_sign(count, length, correlation, floor):
    rows = with_partners(count, length, 500, correlation, np.random.default_rng(0))
    neighbours, strengths = nearest_neighbours(rows, 10, floor, earlier=True)
    is_found = (neighbours[-500:, 0] == np.arange(500)) & (strengths[-500:, 0] > 0)
    assert is_found.mean() >= 0.98
    assert strengths[-500:, 0][is_found] == pytest.approx(abs(correlation), abs=1e-5)
    assert np.count_nonzero(strengths) == is_found.sum()


def test_rows_that_are_mostly_zero_find_their_partners():
    rng = np.random.default_rng(0)
    flags = rng.random((1500, 1200)) < 0.004
    flags[np.arange(1500), rng.integers(1200, size=1500)] = True
    rows = unit_rows(np.vstack([flags, flags | (rng.random(flags.shape) < 0.002)]).astype(float))
    exact = exact_neighbours(rows, 1, 0.6)[1]
    assert np.count_nonzero(exact) > 2500
    assert nearest_neighbours(rows, 8, 0.6)[1][:, :1] == pytest.approx(exact, abs=1e-5)


def test_in_a_large_module_every_member_but_the_first_has_an_earlier_partner():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((40_000, 80))
    members = np.sort(rng.choice(len(values), 1500, replace=False))
    values[members] += 3 * rng.standard_normal(80)
    neighbours, strengths = nearest_neighbours(unit_rows(values), 10, 0.7, earlier=True)
    assert np.array_equal(np.flatnonzero(strengths[:, 0]), members[1:])
    assert np.all((neighbours < np.arange(len(values))[:, None]) | (strengths == 0))


@pytest.mark.parametrize("count", [3000, 34_000])
def test_the_order_of_the_rows_changes_nothing(count):
    rng = np.random.default_rng(0)
    rows, order = unit_rows(rng.standard_normal((count, 24))), rng.permutation(count)
    neighbours, strengths = nearest_neighbours(rows, 4, 0.6)
    shuffled, shuffled_strengths = nearest_neighbours(rows[order], 4, 0.6)
    is_found = shuffled_strengths > 0
    assert is_found.mean() > 0.5
    assert np.array_equal(shuffled_strengths, strengths[order])
    assert np.array_equal(order[shuffled][is_found], neighbours[order][is_found])
