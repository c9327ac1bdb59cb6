import numpy as np
import pandas as pd
import pytest

from benchmarks.deepfeature import planted_modules
from omicsieve import make_selector
from omicsieve.core.errors import InputError
from omicsieve.core.outcome import as_outcome
from omicsieve.select.deepfeature.method import DeepFeature
from omicsieve.select.deepfeature.rows import Rows, chance_p_value
from omicsieve.select.deepfeature.settings import Recipe
from omicsieve.select.deepfeature.stages import sieve


def planted(n_genes=200, n_classes=3, shift=1.5, seed=0):
    return planted_modules(120, n_genes, n_classes, shift, np.random.default_rng(seed), size=10)


def fit(x, y, covariates=None, **settings):
    settings = {"outcome": "multiclass", "effort": "quick", "epochs": 10} | settings
    return make_selector("deepfeature", **settings).fit(x, y, covariates)


def run(x, y, **settings):
    rows = Rows.split(x.to_numpy(), as_outcome(y, "multiclass"), np.random.default_rng(0))
    return sieve(rows, Recipe(**{"epochs": 10} | settings), 0, "quick", "cpu")


def test_the_list_is_causal_five_times_as_often_as_chance_and_each_class_finds_its_module():
    # A single list follows the rounding of the libraries, so these are means.
    lifts, shares = [], []
    for seed in range(8):
        x, y, owners = planted(n_genes=400, seed=seed)
        found, causal = run(x, y, epochs=None), owners >= 0
        lifts.append(causal[found.selected].mean() / causal.mean())
        shares.append([own[owners == label].mean() for label, own in enumerate(found.class_lists)])
    assert np.mean(lifts) >= 5
    assert np.mean(shares, axis=0).min() >= 0.6


def test_the_order_of_rows_and_columns_changes_nothing():
    x, y, _ = planted(n_genes=60)
    first, second = fit(x, y), fit(x.iloc[::-1, ::-1], y[::-1])
    assert first.guarantee_ == "ranking" and first.get_support().any()
    pd.testing.assert_frame_equal(first.table_, second.table_[::-1].reset_index(drop=True))


def test_raising_the_threshold_never_adds_a_gene():
    x, y, _ = planted(n_genes=100)
    low, high = (run(x, y, threshold=cut, accumulation="union").class_lists for cut in (0.4, 0.8))
    assert 0 < high.sum() < low.sum() and not (high & ~low).any()


def test_stages_narrow_the_list_to_the_target():
    x, y, _ = planted()
    found = run(x, y, target=12, threshold=0.3)
    assert len(found.stages) > 1 and 0 < found.selected.sum() <= 12
    for earlier, later in zip(found.stages, found.stages[1:], strict=False):
        assert np.array_equal(later.genes, earlier.survivors)
    assert found.scores[found.selected].min() >= found.scores[~found.selected].max()


def test_validation_rows_shape_no_map_and_no_network():
    x, y, _ = planted(n_genes=60)
    rows = Rows.split(x.to_numpy(), as_outcome(y, "multiclass"), np.random.default_rng(0))
    before = sieve(rows, Recipe(epochs=5), 0, "quick", "cpu").stages[0]
    rows.validation_x[:] = 100
    after = sieve(rows, Recipe(epochs=5), 0, "quick", "cpu").stages[0]
    assert np.array_equal(before.activations, after.activations)
    assert before.beats_chance and not after.beats_chance


def test_noise_lists_nothing_and_says_why():
    x, y, _ = planted(n_genes=60, n_classes=2, shift=0)
    selector = fit(x, y, outcome="binary")
    assert not selector.get_support().any()
    assert "no better than chance" in selector.notes_[-1]


def test_the_test_against_chance_holds_its_level(monkeypatch):
    monkeypatch.setattr("omicsieve.select.deepfeature.rows._PERMUTATIONS", 199)
    rng, outcome = np.random.default_rng(0), as_outcome(np.arange(30) % 5 // 2, "multiclass")
    p_values = [chance_p_value(rng.dirichlet([1, 1, 1], 30), outcome, rng) for _ in range(1000)]
    assert 0.03 < np.mean(np.less_equal(p_values, 0.05)) < 0.07


def test_a_covariate_that_explains_the_classes_leaves_nothing():
    x, y, _ = planted(n_genes=60, n_classes=2)
    assert fit(x, y).get_support().any()
    assert not fit(x, y, pd.DataFrame({"site": y})).get_support().any()


def test_a_screen_limits_the_map():
    x, y, owners = planted()
    table = fit(x, y, keep=40).table_
    assert (table["score"] > 0).sum() <= 40 and (owners[table["selected"]] >= 0).mean() > 0.7


@pytest.mark.slow
def test_several_distances_join_their_lists():
    x, y, _ = planted(n_genes=60)
    one, other, both = (
        run(x, y, distance=own, placement="snowfall", norm=2, epochs=15).class_lists
        for own in ("cosine", "chebyshev", ["cosine", "chebyshev"])
    )
    assert (one != other).any() and np.array_equal(both, one | other)


@pytest.mark.parametrize("n_genes", [1, 3])
def test_a_few_features_are_enough(n_genes):
    y = np.arange(40) % 2
    x = np.random.default_rng(0).normal(size=(40, n_genes)) + 4 * y[:, None]
    assert fit(x, y, epochs=30).get_support().any()


def test_bad_settings_are_refused_with_a_remedy():
    x, y, _ = planted(n_genes=60)
    with pytest.raises(InputError, match='Remove "distance"'):
        fit(x, y, embedding="pca", distance="hamming")
    with pytest.raises(InputError, match='not "continuous"'):
        fit(x, y, outcome="continuous")


def test_only_pretrained_networks_need_a_download():
    assert DeepFeature().downloads() == DeepFeature(architecture="squeezenet").downloads() == []
    [weights] = DeepFeature(architecture="imagenet").downloads()
    assert weights.name == "squeezenet-imagenet"
