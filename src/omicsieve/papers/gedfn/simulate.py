"""Expression on a scale-free tree, and an outcome caused by hubs and their neighbours."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from math import ceil
from typing import Literal

import networkx as nx
import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from omicsieve.core.errors import InputError

Link = Literal["sigmoid", "tanh_quad", "bernoulli"]
_DECAY = 0.7
_FEATURES_PER_CORE = 20


@dataclass(frozen=True, eq=False)
class Simulated:
    x: np.ndarray
    y: np.ndarray
    graph: nx.Graph
    """Its nodes are the columns of x."""
    causal: np.ndarray

    @cached_property
    def links(self) -> csr_array:
        return nx.to_scipy_sparse_array(self.graph, sorted(self.graph))


def simulate(
    n: int,
    p: int,
    n_causal: int,
    rng: np.random.Generator,
    *,
    singletons: float = 0.0,
    link: Link = "sigmoid",
    modules: bool = False,
) -> Simulated:
    """The defaults are those of the notebook. See `causal_features` and `draw_outcome`."""
    graph = nx.barabasi_albert_graph(p, 1, seed=int(rng.integers(2**32)))
    causal = causal_features(graph, n_causal, singletons, modules, rng)
    x = draw_on_tree(graph, n, rng)
    return Simulated(x, draw_outcome(x[:, causal], link, rng), graph, causal)


def draw_on_tree(tree: nx.Graph, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draw normal rows with correlation 0.7 to the power of the distance, in O(np)."""
    if not nx.is_tree(tree):
        raise InputError(
            "The graph is not a tree, so 0.7 to the power of its distances need not be a "
            "covariance. Attach one edge per new node."
        )
    columns = rng.standard_normal((len(tree), n), dtype=np.float32)
    for parent, child in nx.bfs_edges(tree, 0):
        columns[child] = _DECAY * columns[parent] + (1 - _DECAY**2) ** 0.5 * columns[child]
    return columns.T


def causal_features(
    graph: nx.Graph, count: int, singletons: float, modules: bool, rng: np.random.Generator
) -> np.ndarray:
    """Choose hubs, then their neighbours, then further hubs, and a share `singletons` at random.

    With `modules`, the hubs take turns to give a neighbour. Otherwise the first gives all it has.
    """
    if count > len(graph):
        raise InputError(f"{count} causal features do not fit among {len(graph)}. Ask for fewer.")
    by_degree = sorted(graph, key=lambda node: -graph.degree[node])
    cores = by_degree[: max(1, count // _FEATURES_PER_CORE)]
    around = [rng.permutation(sorted(graph[core])).tolist() for core in cores]
    neighbours = chain.from_iterable(zip_longest(*around) if modules else around)
    ordered = dict.fromkeys(node for node in (*cores, *neighbours, *by_degree) if node is not None)
    n_alone = ceil(round(singletons * count, 9))
    linked = np.array(list(ordered)[: count - n_alone], dtype=np.int64)
    alone = rng.choice(np.setdiff1d(by_degree, linked), n_alone, replace=False)
    return np.sort(np.concatenate([linked, alone]))


def draw_outcome(causes: np.ndarray, link: Link, rng: np.random.Generator) -> np.ndarray:
    """Only `bernoulli` adds noise. `sigmoid` keeps the notebook's reversed sign."""
    count = causes.shape[1]
    slopes = rng.uniform(0.1, 0.2, count) * rng.choice([-1, 1], count)
    predictor = rng.uniform(0.1, 0.2) + causes @ slopes
    if link == "bernoulli":
        return (rng.random(len(causes)) < expit(predictor)).astype(np.int64)
    if link == "sigmoid":
        return (predictor < 0).astype(np.int64)
    bent = 0.7 * np.tanh(predictor) + 0.3 * predictor**2
    return (bent > np.median(bent)).astype(np.int64)
