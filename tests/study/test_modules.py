import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.shortlist.planted import KINDS
from benchmarks.shortlist.studies import made, outcome_of, prepare
from omicsieve.study.comparison import Comparison
from omicsieve.study.modules import module_table
from omicsieve.study.records import GeneSets
from tests.study.cohorts import dataset

NO_SETS = GeneSets()


def around(factors, rng, size=20, others=100):
    """Module k holds the features from 20k. Every fourth member runs against its module."""
    signs = np.resize([1, 1, 1, -1], size * factors.shape[1])
    shared = np.repeat(factors, size, axis=1) * signs
    shared = np.hstack([1.3 * shared, np.zeros((len(factors), others))])
    return shared + rng.standard_normal(shared.shape)


def modules(prepared, sets=NO_SETS):
    table = module_table(Comparison.of(prepared), sets)
    return table.set_index(table["lead_feature"].str[1:].astype(int) // 20).sort_index()


def passing(table):
    return list(table.index[table["q_value"] <= 0.01])


@pytest.mark.parametrize("kind", KINDS)
def test_the_modules_that_matter_are_found_with_members_direction_and_share(kind):
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((1500, 4))
    outcome = outcome_of(1.4 * factors[:, 0] - 0.7 * factors[:, 1], kind, rng)
    table = modules(prepare(made(around(factors, rng), outcome)))
    assert passing(table) == [0, 1]
    for number, row in table.iterrows():
        members = np.array(row["features"], dtype=int)
        assert sorted(members) == list(range(20 * number, 20 * number + 20))
        is_against = members % 4 == 3
        np.testing.assert_array_equal(row["loadings"] < 0, is_against != is_against[0])
        if number < 2:
            rises = (number == 0) ^ is_against[0] ^ (row["contrast"] == "a vs rest")
            assert row["direction"] == ("higher" if rises else "lower")
    assert list(table["share"]) == pytest.approx([0.8, 0.2, 0, 0], abs=0.1)


def test_a_module_that_only_follows_another_or_a_covariate_does_not_pass():
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((500, 3))
    factors[:, 1] = 0.4 * factors[:, 0] + 0.9 * factors[:, 1]
    age = factors[:, 2] + rng.standard_normal(500)
    x, y = around(factors, rng), factors[:, 0] + age + rng.standard_normal(500)
    assert passing(modules(dataset(x, y, "continuous").whole())) == [0, 2]
    assert passing(modules(dataset(x, y, "continuous", covariates={"age": age}).whole())) == [0]


def test_pairs_are_compared_within_subjects():
    rng, subjects, y = np.random.default_rng(0), np.arange(120) // 2, np.arange(120) % 2
    factors = rng.standard_normal((60, 3))[subjects] + 0.15 * rng.standard_normal((120, 3))
    factors[:, 2] += 0.25 * y
    x = around(factors, rng)
    assert passing(modules(dataset(x, y, subjects=subjects).whole())) == [2]
    assert passing(modules(dataset(x, y).whole())) == []


def test_a_module_is_named_only_after_a_set_that_fits():
    rng = np.random.default_rng(0)
    names = np.array([f"G{at:04d}" for at in range(140)])
    sets = {"FIRST": list(names[:15]), "SCATTERED": list(names[::5])}
    prepared = dataset(around(rng.standard_normal((100, 2)), rng), np.arange(100) % 2).whole()
    assert list(modules(prepared, GeneSets(libraries={"own": sets}))["name"]) == ["FIRST", ""]


@pytest.mark.slow
def test_zero_heavy_modules_hold_their_level_with_a_rare_class():
    rng = np.random.default_rng(0)
    blooms = np.repeat(rng.random((100, 8)) < 0.05, 10, axis=1)
    x = blooms * rng.lognormal(3, 0.3, blooms.shape) + (rng.random(blooms.shape) < 0.1)
    outcomes = (rng.permutation(100) < 8 for _ in range(150))
    tables = [modules(dataset(x, y, preprocess={"scale": "as_is"}).whole()) for y in outcomes]
    assert min(map(len, tables)) > 0
    assert sum(table["q_value"].min() <= 0.1 for table in tables) <= binom.ppf(0.99, 150, 0.1)
