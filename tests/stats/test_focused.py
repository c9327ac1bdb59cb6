import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr

from omicsieve.stats import focused
from omicsieve.stats.adjust import bh_q_values, standardise
from omicsieve.stats.clusters import cluster_features
from omicsieve.stats.focused import best_of_clusters, focused_list


def blocks(sizes, rng, n=120, noise=0.3):
    shared = np.repeat(rng.standard_normal((n, len(sizes))), sizes, axis=1)
    return standardise(shared + noise * rng.standard_normal(shared.shape))


def listed(x, p_values, most=20, fdr=0.1):
    p_values = np.asarray(p_values)
    return focused_list(x, p_values, np.argsort(p_values, kind="stable"), most, fdr)


def test_a_cluster_counts_once_toward_the_bar():
    x = blocks([7, 1, 1, 1], np.random.default_rng(0))
    p_values = [0.002, 0.001, *[0.003] * 5, 0.015, 0.05, 0.9]
    assert (bh_q_values(np.array(p_values)) <= 0.1).sum() == 9
    columns, q_values = listed(x, p_values)
    assert list(columns) == [1, 7]
    np.testing.assert_allclose(q_values, [0.01, 0.075])


def test_a_shorter_limit_lowers_the_bar_too():
    x = blocks([1] * 10, np.random.default_rng(0))
    assert len(listed(x, [0.03] * 4 + [1] * 6, most=3)[0]) == 3
    assert len(listed(x, [0.03] * 4 + [1] * 6, most=2)[0]) == 0


def test_in_a_tiny_study_only_copies_count_as_one():
    x = blocks([30], np.random.default_rng(0), n=6)
    x[:, 1:4] = standardise(x[:, :1] * [1, 3, -1] + [0, 8, 0])
    assert list(listed(x, np.linspace(1e-6, 1e-4, 30), most=5)[0]) == [0, 4, 5, 6, 7]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 12))
def test_it_is_focused_bh_on_the_clusters_of_the_whole_matrix(seed, most):
    rng = np.random.default_rng(seed)
    x = blocks(rng.integers(1, 6, 15), rng, noise=rng.uniform(0.2, 0.9))
    p_values, labels = rng.random(x.shape[1]) ** 4, cluster_features(x)["r0.7"]
    leads = sorted(
        (min(np.flatnonzero(labels == one), key=p_values.__getitem__) for one in set(labels)),
        key=p_values.__getitem__,
    )[:most]
    passing = [k + 1 for k, at in enumerate(leads) if p_values[at] * len(labels) <= 0.1 * (k + 1)]
    columns, q_values = listed(x, p_values, most)
    assert list(columns) == leads[: max(passing, default=0)]
    for rank, q_value in enumerate(q_values):
        assert len(listed(x, p_values, most, q_value * 1.0001)[0]) > rank
        assert len(listed(x, p_values, most, q_value * 0.9999)[0]) <= rank
    assert len(listed(x, p_values * rng.random(len(labels)), most)[0]) >= len(columns)


def test_one_strong_module_does_not_let_null_features_in():
    rng = np.random.default_rng(0)
    x, shares = blocks([100] + [1] * 100, rng), []
    for _ in range(200):
        p_values = 2 * ndtr(-np.abs(rng.standard_normal(200) + 8 * (np.arange(200) < 100)))
        cut_down = 1 - 1 / (1 + np.sum(bh_q_values(p_values)[100:] <= 0.1))
        shares.append([np.mean(listed(x, p_values)[0] >= 100), cut_down])
    ours, cut_down = np.mean(shares, axis=0)
    assert ours <= 0.1
    assert cut_down == pytest.approx(0.8, abs=0.1)


def test_a_tiny_study_does_not_chain_near_copies_into_one_cluster():
    angles = np.arange(300) * 0.01
    waves = np.arange(6)[:, None] * np.pi / 3
    x = standardise(np.cos(waves + angles))
    assert len(best_of_clusters(x, np.arange(300), 20)) == 20


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 60))
def test_sets_of_any_size_give_the_clusters_of_the_whole_matrix(seed, largest):
    rng = np.random.default_rng(seed)
    x = blocks(rng.integers(1, 12, 15), rng, n=16, noise=0.6)
    order, labels = rng.permutation(x.shape[1]), cluster_features(x)["r0.7"]
    leads = order[np.sort(np.unique(labels[order], return_index=True)[1])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(focused, "_LARGEST_SET", largest)
        assert list(best_of_clusters(x, order, x.shape[1])) == list(leads)


def test_chance_links_among_few_samples_are_not_followed_to_their_end(monkeypatch):
    x = standardise(np.random.default_rng(0).standard_normal((14, 20_000), dtype=np.float32))
    followed, are_linked = [], focused._Clusters._are_linked
    monkeypatch.setattr(focused, "_LARGEST_SET", 1000)
    monkeypatch.setattr(focused, "_BLOCK_VALUES", 2**20)
    monkeypatch.setattr(
        focused._Clusters,
        "_are_linked",
        lambda self, columns: followed.extend(columns) or are_linked(self, columns),
    )
    assert len(best_of_clusters(x, np.arange(100), 20)) == 20
    assert len(followed) < 1000


@pytest.mark.parametrize("step", [0.001, 0.003, 0.006, 0.01])
def test_a_smaller_p_value_never_shortens_a_list_of_near_copies_in_a_tiny_study(step):
    x = standardise(np.cos(np.arange(6)[:, None] * np.pi / 3 + step * np.arange(3)))
    before, after = (listed(x, [1e-3, middle, 2e-3])[0] for middle in (3e-3, 1e-4))
    assert len(after) >= len(before)
