import numpy as np
import pytest

from benchmarks.outcomes import (
    hiv_drugs,
    hiv_known_positions,
    power_and_fdp,
    standardise,
    training_set,
)
from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.bayes.chain import Columns
from omicsieve.select.knockoffs.bayes.linear import no_effects, run_sweeps
from omicsieve.select.knockoffs.bayes.response import linear_responses
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.problem import Problem

TRAINING = training_set(standardise(np.random.default_rng(0).standard_normal((600, 400))))


def planted(n_causal, seed, noise=3.5):
    rng = np.random.default_rng(seed)
    causal = rng.choice(400, n_causal, replace=False)
    y = TRAINING.x[:, causal] @ rng.choice([-1.0, 1.0], n_causal) + noise * rng.normal(size=600)
    return Problem(TRAINING, Outcome("continuous", y), seed), causal


def chances(x, features, y, covariates, background=None):
    columns = Columns(np.ascontiguousarray(x.T), features, np.ones(len(features), np.float32))
    effects = no_effects(standardise(y[:, None])[:, 0], features[-1] + 1)
    ridge = Background.of(x if background is None else background, covariates)
    return run_sweeps(columns, ridge, [effects], 600, np.random.default_rng(0))


@pytest.mark.slow
def test_long_lists_hold_the_fdr():
    problems, causes = zip(*(planted(60, seed) for seed in range(15)), strict=True)
    found = list(Knockoffs().select(problems, effort="quick", device="cpu"))
    pairs = zip(found, causes, strict=True)
    power, fdr = np.mean([power_and_fdp(one.q_values <= 0.1, own) for one, own in pairs], axis=0)
    assert all(one.copies == 10 for one in found)
    assert power > 0.85
    assert fdr < 0.13


def test_equal_places_share_an_effect_equally():
    rng = np.random.default_rng(0)
    x = standardise(rng.standard_normal((200, 30)))
    x[:, 1] = x[:, 0]
    y = x[:, 0] + rng.standard_normal(200)
    found = chances(x, np.arange(30) // 3, y, x[:, :0], background=x[:, -1:])
    assert found[:3] == pytest.approx([0.5, 0.5, 0], abs=1e-3)
    assert found[3:].max() < 0.5


def test_a_covariate_is_not_credited_to_a_feature_that_follows_it():
    rng = np.random.default_rng(0)
    covariate, x = rng.standard_normal((200, 1)), rng.standard_normal((200, 300))
    x[:, 1:2] += 3 * covariate
    y = covariate[:, 0] + x[:, 0] + rng.standard_normal(200)
    ignored, declared = (
        chances(standardise(x), np.arange(300), y, own) for own in (covariate[:, :0], covariate)
    )
    assert min(ignored[0], ignored[1], declared[0]) > 0.99
    assert declared[1] < 0.1


def test_the_background_takes_a_factor_only_if_it_drives_the_outcome():
    rng = np.random.default_rng(0)
    factor, noise = rng.standard_normal((2, 200, 1))
    ridge = Background.of(standardise(factor + rng.standard_normal((200, 300))), factor[:, :0])
    intercept, driving = ridge.precisions(factor + noise)[:2]
    assert intercept == 0
    assert driving < 0.05
    assert ridge.precisions(noise)[1] > 0.2


def test_only_long_tails_are_replaced_by_normal_scores():
    even = np.linspace(-1, 1, 200)
    kept, tamed = (
        linear_responses(Outcome("continuous", y))[:, 0] for y in (even, np.exp(9 * even))
    )
    assert np.corrcoef(kept, even)[0, 1] > 0.99999
    assert tamed == pytest.approx(-tamed[::-1], abs=1e-5)


@pytest.mark.slow
def test_it_finds_the_known_positions_of_hiv_resistance(shared_data):
    known, on, off = hiv_known_positions(shared_data), 0, 0
    for x, outcome, positions in hiv_drugs(shared_data):
        problem = Problem(training_set(x), outcome, 0)
        (found,) = Knockoffs().select([problem], effort="quick", device="cpu")
        listed = set(positions[found.q_values <= 0.1])
        on, off = on + len(listed & known), off + len(listed - known)
    assert on >= 110
    assert off <= on / 4
