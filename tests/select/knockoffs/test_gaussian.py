import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.sparse import csc_array

from benchmarks.outcomes import factor_matrix, standardise, training_set
from omicsieve.select.knockoffs.entropy import dominant_entropy, maximum_entropy
from omicsieve.select.knockoffs.gaussian import GaussianLaw, _row_law, dense_law, fit_gaussian
from omicsieve.select.knockoffs.model import feature_model
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import covariate_basis


def autoregressive(p, correlation=0.5):
    return toeplitz(correlation ** np.arange(p))


def correlations(first, second):
    return np.mean(standardise(first) * standardise(second), axis=0)


def test_maximum_entropy_has_the_known_answer():
    assert maximum_entropy(autoregressive(3), 1) == pytest.approx(
        [0.6603, 0.4564, 0.6603], abs=1e-3
    )


def test_the_sparse_root_gives_the_shared_noise_its_covariance():
    precision = np.linalg.inv(autoregressive(6, -0.7)).round(12)
    s, root = dominant_entropy(csc_array(precision))
    assert (root @ root.T).toarray() == pytest.approx(np.diag(s) - s[:, None] * precision * s)


def test_a_feature_and_its_copies_have_an_exchangeable_covariance():
    rng, n, p, copies = np.random.default_rng(0), 100_000, 4, 3
    covariance = autoregressive(p, 0.7)
    x = rng.multivariate_normal(np.zeros(p), covariance, n)
    law = dense_law(x, covariate_basis(x[:, :0]), np.linalg.inv(covariance), copies)
    drawn, _ = law.draw(copies, rng)
    between = covariance - np.diag(law.deviation**2)
    expected = np.tile(between, (copies + 1, copies + 1))
    expected += np.diag(np.tile(law.deviation**2, copies + 1))
    assert np.cov(np.vstack([x.T, *drawn.transpose(1, 0, 2)])) == pytest.approx(expected, abs=0.02)
    assert law.deviation.min() ** 2 > 0.1


@pytest.mark.parametrize("p", [3, 12])
def test_the_noise_has_the_mixed_covariance_between_rows(p):
    rng, n, draws = np.random.default_rng(0), 6, 100_000
    left, zeros = rng.standard_normal((n, p)), np.zeros((draws, n), np.float32)
    law = GaussianLaw(zeros, zeros[:, :0], np.ones(draws), np.empty((n, 0)), *_row_law(left, 0.5))
    identity = n / (n + p) / 2
    expected = identity * np.eye(n) + (1 - identity) * left @ left.T / p
    assert np.cov(law.draw(1, rng)[0][:, 0].T) == pytest.approx(expected, abs=0.03)


def test_held_out_likelihood_finds_the_number_of_factors():
    model = feature_model(training_set(factor_matrix(200, 600, np.random.default_rng(0), 4)))
    assert model.factors.scores.shape[1] == 4
    assert model.factor_weight >= 0.9


def test_on_wide_data_a_copy_is_as_close_to_its_feature_as_to_another_copy():
    rng = np.random.default_rng(0)
    x = factor_matrix(150, 900, rng, 4)
    first, second = fit_gaussian(training_set(x), 2).draw(rng)
    to_real, to_copy = correlations(x, first).mean(), correlations(first, second).mean()
    assert to_real == pytest.approx(to_copy, abs=0.015)
    assert to_real < 0.55


def test_copies_keep_the_link_between_two_probes_of_one_gene():
    rng = np.random.default_rng(0)
    x = factor_matrix(200, 600, rng, 4)
    x[:, 50:100] = standardise(x[:, :50] + 0.3 * rng.standard_normal((200, 50)))
    (copy,) = fit_gaussian(training_set(x), 1).draw(rng)
    real = correlations(x[:, :50], x[:, 50:100]).mean()
    assert correlations(copy[:, :50], x[:, 50:100]).mean() == pytest.approx(real, abs=0.01)
    assert correlations(x[:, :50], copy[:, 50:100]).mean() == pytest.approx(real, abs=0.01)


@pytest.mark.parametrize("p", [40, 400])
def test_copies_keep_their_features_fit_on_the_covariates(p):
    rng = np.random.default_rng(0)
    covariates = rng.standard_normal((120, 2))
    x = standardise(factor_matrix(120, p, rng, 3) + covariates @ rng.standard_normal((2, p)))
    sampler = fit_gaussian(TrainingSet(x, covariates, 0), 3)
    differences = np.hstack(np.delete(sampler.draw(rng) - x, sampler.irregular, axis=2))
    assert differences.std() > 0.1
    assert np.abs(covariate_basis(covariates).T @ differences).max() < 1e-4


def test_copies_of_sparse_counts_and_flags_keep_their_values_and_correlations():
    rng = np.random.default_rng(0)
    latent = factor_matrix(800, 300, rng, 2)
    values = np.hstack([rng.poisson(np.exp(latent[:, :150] - 1)), latent[:, 150:] > 0.8])
    x, other_rows = (
        standardise(values[:400]),
        standardise(values[400:]),
    )
    (copy,) = fit_gaussian(training_set(x), 1).draw(rng)
    assert np.array_equal(np.sort(copy, axis=0), np.sort(x, axis=0))
    # Only the correlations that recur in other rows are the copies' to keep.
    recurring = np.triu(other_rows.T @ other_rows, k=1)
    kept = np.sum(recurring * (x.T @ copy)) / np.sum(recurring * (x.T @ x))
    assert kept == pytest.approx(1, abs=0.04)
    assert correlations(x, copy).mean() < 0.5
