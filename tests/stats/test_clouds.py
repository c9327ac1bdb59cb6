import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from omicsieve.core.outcome import Outcome, as_outcome
from omicsieve.stats.adjust import standardise
from omicsieve.stats.clouds import Clouds
from omicsieve.stats.components import principal_components, varimax
from omicsieve.stats.outliers import outlying


def matrix(rng, *groupings, n=150, p=400):
    x = rng.standard_normal((n, 6)) @ rng.standard_normal((6, p)) / 2 + rng.standard_normal((n, p))
    for groups in groupings:
        x += (rng.standard_normal((groups.max() + 1, p)) * (rng.random(p) < 0.3))[groups]
    return standardise(x)


def clouds(x, outcome, subjects=None):
    outcome = outcome if isinstance(outcome, Outcome) else as_outcome(outcome, "binary")
    return Clouds.find(x, outcome, np.arange(len(x)) if subjects is None else subjects)


@pytest.mark.parametrize("n_batches", [2, 3, 4, 8])
def test_batches_are_found_and_new_rows_join_their_own(n_batches):
    rng = np.random.default_rng(n_batches)
    batches = np.arange(240) % n_batches
    x = matrix(rng, batches, n=240)
    labels = clouds(x[:180], rng.permutation(180) % 2).labels(x)
    assert adjusted_rand_score(batches[:180], labels[:180]) == 1
    assert adjusted_rand_score(batches[180:], labels[180:]) > 0.95


@pytest.mark.parametrize("n", [12, 30, 150])
@pytest.mark.parametrize("shape", [np.asarray, np.exp, lambda x: np.maximum(x, 0.5)])
def test_one_cloud_is_left_whole(n, shape):
    rng = np.random.default_rng(0)
    found = [clouds(standardise(shape(matrix(rng, n=n))), np.arange(n) % 2) for _ in range(10)]
    assert not any(one.splits for one in found)


def test_the_classes_are_no_batch_but_a_batch_across_them_is():
    rng, y, batches = np.random.default_rng(0), np.arange(150) % 2, np.arange(150) // 90
    alone = clouds(matrix(rng, y), y)
    assert not alone.splits
    assert len(alone.refused) == 1
    x = matrix(rng, y, y, batches)
    assert adjusted_rand_score(batches, clouds(x, y).labels(x)) == 1


@pytest.mark.parametrize(("n_across", "is_used"), [(4, False), (5, True)])
def test_a_cloud_needs_five_of_every_class_or_five_events(n_across, is_used):
    batches = np.arange(150) // 100
    x = matrix(np.random.default_rng(0), batches)
    is_case = np.isin(np.arange(150), [*range(50 - n_across), *range(100, 100 + n_across)])
    assert bool(clouds(x, is_case).splits) == is_used
    assert bool(clouds(x, Outcome("survival", np.arange(150.0), is_case)).splits) == is_used


@pytest.mark.parametrize(("n_swapped", "is_used"), [(18, False), (20, True)])
def test_clouds_that_are_mostly_the_classes_need_a_tenth_of_each(n_swapped, is_used):
    batches = np.arange(200) % 2
    x = matrix(np.random.default_rng(0), batches, n=200)
    assert bool(clouds(x, batches ^ (np.arange(200) < n_swapped)).splits) == is_used


@pytest.mark.parametrize(("step", "is_used"), [(3, True), (20, False)])
def test_clouds_must_leave_some_of_a_continuous_outcome(step, is_used):
    rng, batches = np.random.default_rng(0), np.arange(150) % 2
    outcome = Outcome("continuous", step * batches + rng.standard_normal(150))
    assert bool(clouds(matrix(rng, batches), outcome).splits) == is_used


def test_a_few_two_valued_features_or_a_few_subjects_make_no_clouds():
    rng, y = np.random.default_rng(0), np.arange(150) % 2
    x = matrix(rng, p=60)
    x[:, :6] = standardise(1.0 * (np.arange(150) < 70)[:, None])
    assert not clouds(x, y).splits
    subjects = np.arange(150) // 25
    assert not clouds(matrix(rng, subjects), y, subjects).splits


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
def test_components_agree_with_the_singular_vectors(shape):
    x = standardise(np.random.default_rng(0).standard_normal(shape), dtype=float)
    scores, squares = principal_components(x, 5)
    left, sizes, _ = np.linalg.svd(x)
    np.testing.assert_allclose(squares, sizes[:5] ** 2)
    np.testing.assert_allclose(np.abs(scores.T @ left[:, :5]), np.eye(5), atol=1e-8)


def test_varimax_agrees_with_scikit_learn():
    from sklearn.decomposition import FactorAnalysis

    x = matrix(np.random.default_rng(0), p=40)
    plain, turned = (
        FactorAnalysis(3, rotation=how).fit(x).components_.T for how in (None, "varimax")
    )
    agreement = np.corrcoef((plain @ varimax(plain)).T, turned.T)[:3, 3:]
    np.testing.assert_allclose(np.abs(agreement).max(axis=1), 1, atol=1e-4)


def test_a_noisy_or_mislabelled_sample_lies_out_but_a_noisy_class_does_not():
    rng, kinds = np.random.default_rng(0), np.arange(60) % 2
    x = rng.standard_normal((60, 300)) * (1 + kinds[:, None]) + 2 * kinds[:, None]
    assert not outlying(x, kinds)[1].any()
    x[1] *= 2
    kinds[3] = 0
    assert list(np.flatnonzero(outlying(x, kinds)[1])) == [1, 3]
