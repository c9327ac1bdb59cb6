from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.outcomes import factor_matrix, plant
from omicsieve.core.errors import InputError
from omicsieve.select.deeppig.networks import Gated, Paired
from omicsieve.select.neural import trainer
from omicsieve.select.neural.examples import outcome_examples, validation_rows
from omicsieve.select.neural.losses import mean_loss
from omicsieve.select.neural.trainer import Job, Schedule, predict, train

SCENARIOS = ["linear", "multiclass", "continuous", "survival"]


def make_job(seed, scenario="linear", n=70, features=6, covariates=0, width=8, kind=Gated):
    rng = np.random.default_rng(seed)
    x = factor_matrix(n, 2 * features + covariates + 10, rng)
    examples = outcome_examples(x[:, 10:], plant(x, scenario, rng)[0], 0.1, rng)
    network = kind(2, features, 1e-3)
    weights = network.untie(network.start(width, covariates, examples.n_outputs, rng))
    return Job(network, weights, examples, Schedule(0.02, 3, patience=2), 3 + seed % 4, seed)


def assert_same_fit(first, second):
    assert (first.epochs, first.best_epoch) == (second.epochs, second.best_epoch)
    np.testing.assert_equal(first.weights, second.weights)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    scenario=st.sampled_from(SCENARIOS),
    n=st.integers(8, 300),
    features=st.integers(1, 70),
    covariates=st.integers(0, 3),
    width=st.integers(1, 40),
    kind=st.sampled_from([Paired, Gated]),
)
def test_a_model_is_the_same_alone_and_anywhere_in_a_stack(n, **shape):
    jobs = [make_job(seed, n=n + seed % 2, **shape) for seed in range(5)]
    together = train(jobs, "cpu")
    assert_same_fit(together[3], train(jobs[3:4], "cpu")[0])
    for fit, reordered in zip(together, train(jobs[::-1], "cpu")[::-1], strict=True):
        assert_same_fit(fit, reordered)


def test_stack_size_and_threads_change_nothing(monkeypatch):
    jobs = [make_job(seed, n=300, features=200, width=32) for seed in range(5)]
    expected, threads = train(jobs, "cpu"), torch.get_num_threads()
    monkeypatch.setattr(trainer, "_stack_size", lambda job, device: 2)
    torch.set_num_threads(2)
    try:
        fits = train(jobs, "cpu")
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(threads)
    for first, second in zip(expected, fits, strict=True):
        assert_same_fit(first, second)


@pytest.mark.slow
def test_steps_match_a_plain_torch_loop():
    job = make_job(0, n=32, kind=Paired)
    examples = replace(job.examples, validation=np.empty(0, int))
    job = replace(job, examples=examples, schedule=Schedule(0.01, 1, decay=0.02), epochs=15)
    own = {
        name: torch.tensor(array, dtype=torch.float32, requires_grad=True)
        for name, array in job.weights.items()
    }
    optimiser = torch.optim.Adam(own.values(), lr=0.01, weight_decay=0.02)
    x, y = torch.tensor(examples.inputs), torch.tensor(examples.targets).float()
    for _ in range(15):
        merged = x[:, :6] * own["filter"][0] + x[:, 6:] * own["filter"][1]
        hidden = torch.nn.functional.elu(merged @ own["hidden"].T + own["hidden_bias"])
        risks = torch.sigmoid(hidden @ own["output"].T + own["output_bias"])
        penalty = sum(own[name].abs().sum() for name in ("filter", "hidden", "output"))
        optimiser.zero_grad()
        (torch.nn.functional.binary_cross_entropy(risks, y) + 1e-3 * penalty).backward()
        optimiser.step()
    for name, array in train([job], "cpu")[0].weights.items():
        np.testing.assert_allclose(array, own[name].detach(), atol=1e-5)


def test_patience_stops_training_and_a_replay_reaches_the_best_weights():
    schedule = Schedule(0.02, 3, patience=4, min_epochs=2, keep_best=True)
    job = replace(make_job(1), schedule=schedule, epochs=500)
    [fit] = train([job], "cpu")
    assert 2 <= fit.best_epoch == fit.epochs - 4
    [replay] = train([replace(job, schedule=Schedule(0.02, 3), epochs=fit.best_epoch)], "cpu")
    np.testing.assert_equal(fit.weights, replay.weights)


def test_validation_rows_are_not_trained_on():
    job = replace(make_job(2), schedule=Schedule(0.02, 3))
    inputs = job.examples.inputs.copy()
    inputs[job.examples.validation] = np.nan
    corrupt = replace(job, examples=replace(job.examples, inputs=inputs))
    assert_same_fit(*train([job, corrupt], "cpu"))


def test_validation_rows_are_stratified():
    strata = np.arange(100) < 20
    rows = validation_rows(strata, 0.1, np.random.default_rng(0))
    assert (len(set(rows)), strata[rows].sum()) == (10, 2)


def test_the_cox_loss_has_a_known_value_under_ties():
    risks = torch.tensor([1.0, 2.0, 3.0, 4.0]).log().view(1, 4, 1)
    targets = torch.tensor([[[0, 1], [1, 1], [1, 0], [2, 1]]]).float()
    expected = -np.log(1 / 10 * 2 / 9 * 4 / 4) / 4
    assert mean_loss("survival", risks + 500, targets).item() == pytest.approx(expected, abs=1e-4)


def test_asking_for_a_missing_gpu_names_the_remedy(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match=r'finds no GPU\. Use "auto" or "cpu"'):
        train([make_job(0)], "cuda")
    assert_same_fit(train([make_job(0)], "auto")[0], train([make_job(0)], "cpu")[0])


@pytest.mark.parametrize(
    "reason", ["no kernel image is available for execution", "CUBLAS_STATUS_ARCH_MISMATCH"]
)
def test_a_gpu_that_runs_no_kernel_is_passed_over_or_named(monkeypatch, reason):
    ones = torch.ones

    def failing_on_the_gpu(*shape, device=None, **options):
        if device == "cuda":
            raise RuntimeError(f"CUDA error: {reason}\nFor debugging, consider more.")
        return ones(*shape, device=device, **options)

    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", failing_on_the_gpu)
    assert_same_fit(train([make_job(0)], "auto")[0], train([make_job(0)], "cpu")[0])
    with pytest.raises(InputError, match=rf'{reason}\)\. Use "auto" or "cpu"'):
        train([make_job(0)], "cuda")


@pytest.mark.parametrize("scenario", ["linear", "survival"])
def test_a_gpu_stack_has_one_size_whatever_memory_is_free(monkeypatch, scenario):
    sizes = []
    for free in (2**20, 2**36):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda free=free: (free, 2**36))
        sizes.append(trainer._stack_size(make_job(0, scenario), torch.device("cuda")))
    assert sizes[0] == sizes[1] > 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_cuda_agrees_with_the_cpu(scenario):
    jobs = [make_job(seed, scenario, covariates=2) for seed in range(4)]
    for job, *fits in zip(jobs, train(jobs, "cpu"), train(jobs, "cuda"), strict=True):
        outputs = [predict(job.network, fit.weights, job.examples.inputs) for fit in fits]
        # The partial likelihood leaves the level free, so rounding alone moves it.
        np.testing.assert_allclose(*(own - own.mean() for own in outputs), atol=1e-2)
