"""Copies are found however they were processed, and strangers are not."""

import numpy as np
import pytest

from omicsieve.data.cohort.near_copies import _nearest, near_copies

CHANGES = {
    "rounded": lambda x, rng: x.round(1),
    "noisy": lambda x, rng: x + rng.normal(0, 0.3, x.shape),
    "centred": lambda x, rng: (x - x.mean(axis=0)).round(2),
    "counted": lambda x, rng: rng.poisson(2**x * rng.uniform(1, 9, (len(x), 1))).astype(float),
    "platform": lambda x, rng: (x + rng.normal(0, 0.7, x.shape)) * rng.uniform(1, 3, x.shape[1]),
    "gaps": lambda x, rng: np.where(rng.random(x.shape) < 0.1, np.nan, x),
}


def halves(rng, n_features=300, n_kinds=3):
    kinds = rng.normal(0, 1, (n_kinds, n_features)) + rng.normal(8, 2, n_features)
    return np.split(kinds[np.arange(120) % n_kinds] + rng.normal(size=(120, n_features)), 2)


@pytest.mark.parametrize("n_shared", [12, 60])
@pytest.mark.parametrize("change", CHANGES)
def test_copies_and_only_copies_are_found(change, n_shared):
    rng = np.random.default_rng(0)
    ours, theirs = halves(rng)
    theirs[:n_shared] = ours[-n_shared:]
    found = near_copies(ours, CHANGES[change](theirs, rng))
    assert list(np.flatnonzero(found)) == list(range(n_shared))


def test_a_single_copy_is_found():
    ours, theirs = halves(np.random.default_rng(0))
    theirs[7] = ours[3].round(1)
    assert list(np.flatnonzero(near_copies(ours, theirs))) == [7]


@pytest.mark.parametrize("n_features", [3, 8, 20, 300])
@pytest.mark.parametrize("n_kinds", [1, 2, 20])
def test_strangers_stay(n_features, n_kinds):
    for seed in range(3):
        assert not near_copies(*halves(np.random.default_rng(seed), n_features, n_kinds)).any()


def test_two_strangers_of_a_rare_kind_stay():
    rng = np.random.default_rng(0)
    ours, theirs = halves(rng)
    kind = rng.normal(0, 2, ours.shape[1])
    ours[0] += kind
    theirs[0] += kind
    assert not near_copies(ours, theirs).any()


def test_strangers_may_have_the_same_few_mutations():
    mutations = (np.random.default_rng(0).random((400, 200)) < 0.01).astype(float)
    assert not near_copies(*np.split(mutations, 2)).any()


def test_known_copies_cast_no_suspicion_on_the_rest():
    rng = np.random.default_rng(0)
    ours, theirs = halves(rng)
    theirs[:31] = ours[:31] + rng.normal(0, 0.7, ours[:31].shape)
    assert near_copies(ours, theirs)[30]
    assert not near_copies(ours, theirs, known=np.arange(60) < 30).any()


def test_tiles_find_the_matches_of_all_pairs(monkeypatch):
    monkeypatch.setattr("omicsieve.data.cohort.near_copies._TILE", 7)
    ours, theirs = np.split(np.random.default_rng(0).normal(size=(70, 9)).astype("f4") / 9, [30])
    distances = 1 - theirs @ ours.T
    for (best, least), own in zip(_nearest(theirs, ours), (distances, distances.T), strict=True):
        np.testing.assert_array_equal(best, own.argmin(axis=1))
        np.testing.assert_allclose(least, np.sort(own)[:, : least.shape[1]], rtol=1e-6)
