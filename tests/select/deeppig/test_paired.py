import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import binomtest

from benchmarks.outcomes import (
    binary,
    factor_matrix,
    load_matrix,
    plant,
    power_and_fdp,
    standardise,
    training_set,
)
from omicsieve.core.outcome import Outcome
from omicsieve.select.deeppig.deeppig import DeepPIG
from omicsieve.select.deeppig.deeppink import DeepPINK
from omicsieve.select.deeppig.networks import Gated
from omicsieve.select.knockoffs import lineup
from omicsieve.select.knockoffs.threshold import contest_wins
from omicsieve.select.neural import device, trainer
from omicsieve.select.problem import Problem, TrainingSet

both_methods = pytest.mark.parametrize("method", [DeepPIG, DeepPINK])


def planted(x, scenario, count):
    training = training_set(x)
    drawn = [plant(x, scenario, np.random.default_rng(seed)) for seed in range(count)]
    problems = [Problem(training, outcome, seed) for seed, (outcome, _) in enumerate(drawn)]
    return problems, [causal for _, causal in drawn]


def simulated(scenario, count, n=200, p=30):
    return planted(factor_matrix(n, p, np.random.default_rng(99)), scenario, count)


def select(method, problems, effort="full"):
    return list(method.select(iter(problems), effort=effort, device="cpu"))


def mean_power_and_fdp(selections, truths):
    return np.mean(list(map(power_and_fdp, (s.q_values <= 0.2 for s in selections), truths)), 0)


def test_the_statistic_has_its_known_answer():
    weights = {
        "gates": np.array([[1, 0.5], [1, 1]]),
        "filter": np.array([[2, 1], [1, 2]]),
        "hidden": np.array([[1.0, 1.0], [0.0, 1.0]]),
        "output": np.array([[1.0, 2.0]]),
    }
    real, knockoff = Gated(2, 2, 0).importances(weights)
    assert list(real - knockoff) == [3, -31.5]


def test_untying_scales_the_gates_and_favours_no_place():
    network = Gated(2, 3, 0)
    tied = network.start(4, 0, 1, np.random.default_rng(0))
    weights = network.untie(tied | {"filter": np.array([[0.1, -0.3, 0.5]])})
    np.testing.assert_allclose(weights["gates"], [[0, 0.5, 1]] * 2)
    np.testing.assert_array_equal(*network.importances(weights))


@pytest.mark.parametrize(("l1", "moved"), [(0, {"gates"}), (1e-3, {"gates", "filter", "hidden"})])
def test_every_penalty_moves_its_weights(l1, moved):
    [problem], _ = simulated("linear", 1, n=40, p=10)
    job = DeepPIG(l1=l1)._prepare(problem, "full")[1]
    # With no inputs, the data give these weights no gradient.
    blank = replace(job.examples, inputs=np.zeros_like(job.examples.inputs))
    job = replace(job, examples=blank, weights=job.network.untie(job.weights), epochs=1)
    [fit] = trainer.train([job], "cpu")
    shrunk = {
        name
        for name in ("gates", "filter", "hidden")
        if abs(fit.weights[name]).sum() < abs(job.weights[name]).sum() - 1e-3
    }
    assert shrunk == moved


@pytest.mark.slow
@both_methods
@pytest.mark.parametrize("scenario", ["linear", "survival"])
def test_swapping_a_feature_with_its_knockoff_flips_its_sign_alone(method, scenario, monkeypatch):
    problems, _ = simulated(scenario, 1, n=100, p=12)
    [before] = select(method(copies=1), problems)
    swapped = np.arange(12) % 3 == 0
    draw_lineup, stack_data = lineup.draw_lineup, trainer._StackData

    def swap(places):
        return np.where(swapped, places[::-1], places)

    def swapped_lineup(*arguments, **options):
        drawn = draw_lineup(*arguments, **options)
        return replace(drawn, columns=swap(drawn.columns))

    class SwappedNoise(stack_data):
        """Gate noise is exchangeable. Swapping it too turns equality in law into equality."""

        def __init__(self, jobs, place):
            super().__init__(jobs, place)
            if self.noise.numel():
                halves = np.stack(np.hsplit(self.noise.numpy(), 2))
                self.noise = torch.tensor(np.hstack(swap(halves)))

    monkeypatch.setattr(lineup, "draw_lineup", swapped_lineup)
    monkeypatch.setattr(trainer, "_StackData", SwappedNoise)
    [after] = select(method(copies=1), problems)
    assert np.all(before.scores != 0)
    expected = np.where(swapped, -before.scores, before.scores)
    np.testing.assert_allclose(after.scores, expected, rtol=1e-2, atol=1e-4 * abs(expected).max())


@pytest.mark.slow
@both_methods
def test_null_signs_are_fair_and_lists_are_rare(method):
    selections = select(method(copies=1), simulated("null", 40)[0])
    scores = np.concatenate([selection.scores for selection in selections])
    assert binomtest(np.sum(scores > 0), np.sum(scores != 0)).pvalue > 0.01
    assert np.mean([selection.q_values.min() <= 0.2 for selection in selections]) <= 0.2


@pytest.mark.slow
@both_methods
def test_by_default_a_null_feature_wins_as_often_as_each_of_three_copies(method):
    found = method().importances(simulated("null", 12)[0], effort="full", device="cpu")
    wins = np.concatenate([contest_wins(scores, drawn.real) for drawn, scores in found])
    assert binomtest(int(wins.sum()), len(wins), 1 / 4).pvalue > 0.01


@pytest.mark.slow
@both_methods
@pytest.mark.parametrize("scenario", ["linear", "multiclass", "continuous", "survival"])
def test_planted_features_are_found(method, scenario):
    problems, truths = simulated(scenario, 6, n=300)
    power, fdp = mean_power_and_fdp(select(method(), problems), truths)
    assert power > 0.7
    assert fdp < 0.3


@both_methods
def test_features_that_only_follow_a_covariate_are_null(method):
    problems = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        stage, x = rng.standard_normal((300, 1)), rng.standard_normal((300, 40))
        values = 3 * stage[:, 0] + x[:, :8].sum(axis=1) + rng.standard_normal(300)
        x[:, 20:] += stage
        training = TrainingSet(standardise(x), standardise(stage), seed)
        problems.append(Problem(training, Outcome("continuous", values), seed))
    power, fdp = mean_power_and_fdp(select(method(), problems), [np.arange(8)] * 8)
    assert power > 0.9
    assert fdp < 0.3


@both_methods
def test_a_selection_does_not_depend_on_its_chunk(method, monkeypatch):
    problems, _ = simulated("linear", 3, n=80, p=15)
    together = select(method(copies=2), problems)
    monkeypatch.setattr(device, "_HOST_BYTES", 0)
    for first, second in zip(together, select(method(copies=2), problems), strict=True):
        np.testing.assert_array_equal(first.scores, second.scores)
        assert first.copies == 2


def test_the_users_screen_replaces_the_default():
    [problem], _ = simulated("linear", 1, n=40, p=260)
    default, users = select(DeepPINK(), [problem, replace(problem, keep=230)], "quick")
    assert (default.n_screened, np.count_nonzero(default.scores)) == (200, 200)
    assert (users.n_screened, len(users.scores)) == (230, 260)


@both_methods
def test_one_feature_and_few_rows_give_an_empty_list(method):
    x = factor_matrix(8, 1, np.random.default_rng(0))
    [selection] = select(method(copies=1), [Problem(training_set(x), binary(x[:, 0] > 0), 0)])
    assert np.isfinite(selection.scores).all()
    assert selection.q_values == [1]


@pytest.mark.slow
def test_deeppig_has_power_and_few_false_lists_on_real_genes(shared_data):
    x = load_matrix(shared_data, "crukpap")[:, :200]
    problems, truths = planted(x, "linear", 20)
    power, fdp = mean_power_and_fdp(select(DeepPIG(), problems), truths)
    assert power >= 0.3
    assert fdp < 0.3
    assert mean_power_and_fdp(select(DeepPIG(), planted(x, "null", 20)[0]), [[]] * 20)[1] <= 0.2


def test_the_settings_load_without_torch():
    code = (
        "import sys, omicsieve.select.deeppig.deeppig, omicsieve.select.deeppig.deeppink;"
        "assert not {'torch', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
