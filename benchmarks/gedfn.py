"""Training GEDFN with one weight per edge, beside the authors' dense masked matrix."""

import argparse
import resource
from functools import partial

import networkx as nx
import numpy as np
import torch
from scipy.sparse import csr_array, eye_array

from benchmarks.timing import cpu_seconds
from omicsieve.core.outcome import as_outcome
from omicsieve.papers.gedfn.simulate import simulate
from omicsieve.select.gedfn.published import PublishedGEDFN
from omicsieve.select.problem import Problem, TrainingSet

_SAMPLES = 320
_BATCH = 8
_EPOCHS = 3


def dense_step_seconds(x: np.ndarray, links: csr_array, n_units: int) -> float:
    """Time the masked layer alone, for its first `n_units` units, with fused Adam."""
    mask = torch.tensor((links + eye_array(x.shape[1]))[:, :n_units].astype(np.float32).toarray())
    weights = torch.full_like(mask, 0.1, requires_grad=True)
    optimiser, batch = torch.optim.Adam([weights], 1e-4, fused=True), torch.tensor(x[:_BATCH])

    def step() -> None:
        optimiser.zero_grad()
        (batch @ (weights * mask)).relu().mean().backward()
        optimiser.step()

    return cpu_seconds(step, repeats=4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, default=20_000)
    parser.add_argument(
        "--parts",
        type=int,
        default=10,
        help="time one of this many equal parts of the dense layer; all of it needs about 10 GB",
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    p = options.features
    drawn = simulate(_SAMPLES, p, 40, np.random.default_rng(0))
    x = np.ascontiguousarray(drawn.x)
    problem = Problem(TrainingSet(x, x[:, :0], 0), as_outcome(drawn.y, "binary"), 0)
    method, ours = PublishedGEDFN(epochs=_EPOCHS, stop_loss=0), {}
    for graph in (drawn.graph, nx.barabasi_albert_graph(p, 12, seed=0)):
        links = nx.to_scipy_sparse_array(graph, sorted(graph))
        seconds = cpu_seconds(partial(method.fit_layer, problem, links, "cpu"), repeats=2)
        ours[graph.number_of_edges()] = seconds / (_EPOCHS * _SAMPLES / _BATCH)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    theirs = dense_step_seconds(x, links, p // options.parts) * options.parts
    print(f"{p:,} features. Dense masked layer: {1000 * theirs:.0f} ms a step")
    for n_edges, seconds in ours.items():
        print(f"  {n_edges:,} edges: {1000 * seconds:.1f} ms, {theirs / seconds:.0f} times as fast")
    print(f"  Our peak memory, for the whole process: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
