import numpy as np
import pytest
from scipy.special import ndtr

from omicsieve.core.outcome import as_outcome
from omicsieve.stats.marginal import marginal_table
from omicsieve.stats.shrinkage import Posterior
from omicsieve.study.shortlist import effect_posterior


def fitted(z):
    return Posterior.fit(2 * ndtr(-np.abs(z)))


def test_a_normal_prior_gives_its_known_posterior():
    z = np.append(3.0, np.random.default_rng(0).normal(0, 5**0.5, 50_000))
    first = fitted(z).take([0])
    assert first.factors == pytest.approx(0.8, abs=0.01)
    bounds = 2.4 + np.array([-1.96, 1.96]) * 0.8**0.5
    assert np.ravel(first.interval(z[:1], np.ones(1))) == pytest.approx(bounds, abs=0.05)
    assert first.replication_chance() == pytest.approx(ndtr(0.44 / 1.8**0.5), abs=0.01)


@pytest.mark.parametrize("draw", ["laplace", "normal", "standard_t"])
def test_the_best_features_keep_their_promises(draw):
    rng, records = np.random.default_rng(1), []
    for _ in range(30):
        sizes = rng.standard_t(4, 3000) if draw == "standard_t" else getattr(rng, draw)(size=3000)
        truth = 1.5 * sizes * (rng.random(3000) < 0.1)
        z = truth + rng.standard_normal(3000)
        best = np.argsort(-np.abs(z))[:20]
        posterior, truth, z = fitted(z).take(best), (truth * np.sign(z))[best], np.abs(z[best])
        low, high = posterior.interval(z, np.ones(20))
        ratio = (posterior.samples_needed(100) - 2) / 100
        records.append(
            [
                np.mean(z - truth),
                np.mean(z * posterior.factors - truth),
                np.mean((low <= truth + 1e-6) & (truth - 1e-6 <= high)),
                np.mean(posterior.replication_chance() - ndtr(truth - 1.96)),
                np.nanmean(ndtr(truth * np.sqrt(ratio) - 1.96)),
            ]
        )
    raw_bias, bias, coverage, chance_error, power = np.mean(records, axis=0)
    assert raw_bias > 0.5
    assert abs(bias) < 0.2
    assert 0.92 < coverage < 0.985
    assert abs(chance_error) < 0.05
    assert power == pytest.approx(0.8, abs=0.05)


def test_a_precise_fold_change_in_three_against_three_keeps_its_size():
    rng, y = np.random.default_rng(0), np.arange(6) % 2
    truth = rng.normal(0, 2, 3000) * (rng.random(3000) < 0.2)
    x = np.outer(y, truth) + rng.standard_normal((6, 3000)) / rng.chisquare(4, 3000) ** 0.5 / 2
    table = marginal_table(np.arange(3000), x, as_outcome(y, "binary"), np.empty((6, 0)))
    best = table["p_value"].nsmallest(100).index
    posterior = effect_posterior(table.assign(within_p_value=np.nan), [np.arange(3000)]).take(best)
    shrunk = table["effect"][best] * posterior.factors
    assert np.abs(shrunk).mean() / np.abs(truth[best]).mean() == pytest.approx(1, abs=0.05)


def test_without_signal_nothing_is_promised():
    posterior = fitted(np.random.default_rng(2).standard_normal(5000))
    assert posterior.factors.max() < 0.2
    assert posterior.replication_chance().max() < 0.15
    assert np.isnan(posterior.samples_needed(100)).all()


@pytest.mark.parametrize("p_values", [[1.0], [1.0, 1.0], [0.0], [1e-320, 0.5]])
def test_extreme_p_values_give_numbers(p_values):
    posterior = Posterior.fit(np.array(p_values))
    assert np.isfinite([posterior.factors, posterior.replication_chance()]).all()
