"""Every network on a real GPU: beside the CPU, run again, and through the workflow."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import torch

from benchmarks.deepfeature import planted_modules
from omicsieve import make_selector
from omicsieve.app.jobs.gpus import local_gpus
from omicsieve.core.errors import outside_fault
from omicsieve.select.deepfeature.networks import SqueezeNet
from omicsieve.select.deepfeature.training import Schedule, train_classifier
from omicsieve.select.neural.device import resolve_device
from omicsieve.select.registry import METHODS, method_class
from tests.app.workflow.support import (
    MARKERS,
    assert_same_tables,
    omicsieve,
    read_tables,
    simulate,
    write_study,
)
from tests.select.deepfeature.test_networks import task

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]

ON_TABLES = [name for name in METHODS if method_class(name).uses_gpu and name != "deepfeature"]
OUTCOMES = {
    "binary": "status",
    "multiclass": "grade",
    "continuous": "level",
    "survival": ["time", "event"],
}
SHORT = {
    "deeppig_published": {"epochs": 60},
    "deeppink_published": {"epochs": 60},
    "gedfn": {"fits": 1, "epochs": 10, "stop_loss": 0},
    "gedfn_published": {"epochs": 10, "rate": 1e-3},
}
CLAIM = """
from omicsieve.app.jobs.gpus import claim_gpu
claim_gpu()
import os, torch
print(os.environ["CUDA_VISIBLE_DEVICES"], torch.cuda.device_count())
print(f"GPU-{torch.cuda.get_device_properties(0).uuid}")
"""


def on_each_device(run):
    """Return the CPU's result and the GPU's, which `auto` must repeat to the last bit."""
    results = {}
    for device in ("cpu", "cuda", "auto"):
        before = allocations()
        results[device] = run(device)
        # The choice of device makes a few allocations of its own.
        assert (allocations() - before > 100) == (device != "cpu")
    np.testing.assert_array_equal(results["cuda"], results["auto"])
    return results["cpu"], results["cuda"]


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("method", ON_TABLES)
def test_a_method_scores_as_on_the_cpu_and_repeats(method, outcome):
    x, sheet = simulate(n_samples=300)
    y = sheet.rename(columns={"months": "time", "died": "event"})[OUTCOMES[outcome]]
    given = {"covariates": sheet[["age"]]}
    if method_class(method).needs_network:
        given["network"] = nx.cycle_graph(x.columns)

    def scores(device):
        selector = make_selector(method, outcome=outcome, device=device, **SHORT.get(method, {}))
        return selector.fit(x, y, **given).table_.score.to_numpy()

    cpu, gpu = on_each_device(scores)
    np.testing.assert_allclose(gpu, cpu, atol=0.01 * cpu.max())
    assert set(np.argsort(-gpu)[:4]) == set(np.argsort(-cpu)[:4])


def test_deepfeature_finds_the_modules_that_the_cpu_finds_and_repeats():
    x, y, owners = planted_modules(200, 400, 2, 1.5, np.random.default_rng(0))

    def scores(device):
        table = make_selector("deepfeature", device=device).fit(x, y).table_
        return table[["score", "selected"]].to_numpy(float).T

    (cpu, _), (gpu, listed) = on_each_device(scores)
    assert np.corrcoef(cpu, gpu)[0, 1] > 0.99
    assert np.mean(owners[listed > 0] >= 0) > 0.9


@pytest.mark.parametrize(
    ("architecture", "side"), [("compact", 155), ("squeezenet", 50), ("imagenet", 227)]
)
def test_the_first_steps_on_images_follow_the_cpu_and_repeat(
    architecture, side, tmp_path, monkeypatch
):
    """A whole training of SqueezeNet magnifies rounding, also between two kinds of CPU."""
    stored = SqueezeNet(1000)
    stored.initialise(np.random.default_rng(0))
    torch.save(stored.state_dict(), tmp_path / "weights.pth")
    monkeypatch.setattr("omicsieve.data.download.fetch.fetch", lambda _: tmp_path / "weights.pth")
    values, outcome, camera = task(architecture, side)
    schedule = Schedule(6.66e-5, 0.8, 2.5e-3, batch=10, epochs=2)

    def logits(device):
        place = resolve_device(device)
        return train_classifier(values, outcome, camera, schedule, 0, place, 1).logits(values)

    # The user's own choice must neither reach the network nor be lost.
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    cpu, gpu = on_each_device(logits)
    np.testing.assert_allclose(gpu, cpu, rtol=1e-4)
    assert torch.backends.cudnn.benchmark


def test_a_full_gpu_is_named_as_the_fault():
    x, sheet = simulate(n_samples=20_000, n_features=1000)
    resolve_device("cuda")
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 8 * 2**20
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(torch.OutOfMemoryError) as caught:
            make_selector("stg", device="cuda").fit(x, sheet.status)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert outside_fault(caught.value).startswith("The GPU ran out of memory")


def test_torch_finds_the_gpu_that_a_job_claims(tmp_path):
    if "CUDA_VISIBLE_DEVICES" in os.environ or "SLURM_JOB_ID" in os.environ:
        pytest.skip("the GPUs are granted, so nvidia-smi is not asked")
    printed = subprocess.check_output([sys.executable, "-c", CLAIM], cwd=tmp_path, text=True)
    assert len(local_gpus()) == torch.cuda.device_count()
    assert printed.split() == [local_gpus()[0], "1", local_gpus()[0]]


def test_a_study_trains_on_the_gpu_and_repeats(tmp_path):
    for device in ("cuda", "auto"):
        folder = tmp_path / device
        config = write_study(folder, methods=["stg", "deeppink"])
        config.write_text(f"device: {device}\n{config.read_text()}")
        printed = omicsieve("run", config, "--cores", "4", "--verbose", folder=folder)
        assert "Provided resources: gpu=" in printed
    assert_same_tables(tmp_path / "cuda/results/tiny", tmp_path / "auto/results/tiny")
    listed = read_tables(tmp_path / "cuda/results/tiny")["selection"].query("selected")
    assert set(listed.feature[listed.method == "stg"]) >= set(MARKERS)
