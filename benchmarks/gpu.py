"""Each kind of network on one CPU thread and on a GPU: the time, and how far the results differ."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import perf_counter

import networkx as nx
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.deepfeature import planted_modules
from benchmarks.outcomes import factor_matrix, plant, standardise, training_set
from omicsieve.core.outcome import as_outcome
from omicsieve.core.terms import Device
from omicsieve.select.problem import Problem
from omicsieve.select.registry import method_class

Run = Callable[[Device], tuple[np.ndarray, np.ndarray]]
"""Returns scores and calls, with a row for each fit."""


def planted(count: int, n: int = 400, p: int = 200) -> list[Problem]:
    problems = []
    for seed in range(count):
        rng = np.random.default_rng(seed)
        x = factor_matrix(n, p, rng)
        problems.append(Problem(training_set(x, seed), plant(x, "linear", rng)[0], seed))
    return problems


def selecting(name: str, problems: list[Problem], **settings: object) -> Run:
    method = method_class(name)(**settings)

    def run(device: Device) -> tuple[np.ndarray, np.ndarray]:
        # A copy forgets the knockoff model, so that each run fits its own.
        fresh = (replace(own, training=replace(own.training, _models={})) for own in problems)
        found = list(method.select(fresh, effort="full", device=device))
        return np.array([f.scores for f in found]), np.array([f.q_values <= 0.2 for f in found])

    return run


def stacked(name: str, count: int, n: int = 400, **settings: object) -> Run:
    return selecting(name, planted(count, n), **settings)


def gedfn() -> Run:
    [problem] = planted(1, 320, 20_000)
    links = nx.to_scipy_sparse_array(nx.barabasi_albert_graph(20_000, 12, seed=0))
    problem = replace(problem, training=replace(problem.training, network=links))
    return selecting("gedfn", [problem], fits=1, epochs=10, stop_loss=0)


def deepfeature(n: int, p: int, classes: int, **settings: object) -> Run:
    x, labels, _ = planted_modules(n, p, classes, 1.0, np.random.default_rng(0))
    problem = Problem(training_set(standardise(x.to_numpy())), as_outcome(labels, "multiclass"), 0)
    return selecting("deepfeature", [problem], **settings)


CASES: dict[str, Callable[[], Run]] = {
    "deeppig-1": partial(stacked, "deeppig", 1),
    "deeppig-100": partial(stacked, "deeppig", 100),
    "deeppig-large": partial(stacked, "deeppig", 20, n=5000),
    "deeppink-100": partial(stacked, "deeppink", 100),
    "deeppig_published-20": partial(stacked, "deeppig_published", 20, sampler="gaussian"),
    "deeppink_published-20": partial(stacked, "deeppink_published", 20, sampler="gaussian"),
    "stg-100": partial(stacked, "stg", 100),
    "shap-100": partial(stacked, "shap", 100),
    "gedfn": gedfn,
    "compact": partial(deepfeature, 300, 2000, 4),
    "squeezenet": partial(deepfeature, 300, 2000, 4, architecture="squeezenet", stages=1),
}


def timed(run: Run, device: Device) -> tuple[float, np.ndarray, np.ndarray]:
    """The results are on the host, so the GPU has finished."""
    start = perf_counter()
    scores, calls = run(device)
    return perf_counter() - start, scores, calls


def compare(name: str) -> None:
    run = CASES[name]()
    # The first run also pays for imports, compilation and loading kernels.
    _, first, _ = timed(run, "cuda")
    torch.cuda.reset_peak_memory_stats()
    gpu_seconds, scores, calls = timed(run, "cuda")
    cpu_seconds, cpu_scores, cpu_calls = timed(run, "cpu")
    gaps = np.abs(scores - cpu_scores).max(axis=1) / np.abs(cpu_scores).max(axis=1)
    print(
        f"{name}: CPU {cpu_seconds:.1f} s, GPU {gpu_seconds:.1f} s and "
        f"{torch.cuda.max_memory_allocated() / 2**20:.0f} MB; "
        f"rerun {'identical' if np.array_equal(first, scores) else 'DIFFERS'}; "
        f"same calls in {(calls == cpu_calls).all(axis=1).sum()} of {len(calls)} fits "
        f"(CPU {cpu_calls.sum()}, GPU {calls.sum()}, both {(calls & cpu_calls).sum()}); "
        f"gap over the top score: median {np.median(gaps):.0e}, most {gaps.max():.0e}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("torch finds no GPU")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in options.cases:
            compare(name)


if __name__ == "__main__":
    main()
