"""What GEDFN gains from a real network, with effects planted in real tumours' expression."""

import argparse
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import rdata
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

from omicsieve.papers.findings import summarise
from omicsieve.papers.gedfn import rivals
from omicsieve.papers.gedfn.experiments import hold_out

_CANCERS = ("BRCA", "HNSC", "KIRC", "KIRP", "LIHC", "LUAD", "LUSC", "PRAD", "THCA")
_SAMPLES = 400
_MODULES, _MODULE_SIZE = 3, 10
_SIGNAL_SD = 4.0


def load(folder: Path) -> tuple[np.ndarray, csr_array]:
    """Return the tumours, standardised within each cancer, and HumanNet's links between genes."""
    parts = []
    for name in _CANCERS:
        table = rdata.read_rda(folder / f"tcga-pancancer/{name}.RData")[name].to_pandas().T
        tumours = table[table.index.str[13:15] == "01"]
        parts.append((tumours - tumours.mean()) / tumours.std())
    x = pd.concat(parts).dropna(axis="columns")
    graph = nx.read_edgelist(folder / "networks/HumanNet90_Symbol.txt", data=[("score", float)])
    graph.add_nodes_from(x.columns)
    return x.to_numpy(), nx.to_scipy_sparse_array(graph, list(x.columns), weight=None)


def connected_genes(links: csr_array, rng: np.random.Generator) -> list[int]:
    """Grow a module from a random gene, each time by a random neighbour of a random member."""
    graph = nx.from_scipy_sparse_array(links)
    large = [part for part in nx.connected_components(graph) if len(part) >= _MODULE_SIZE]
    members = [rng.choice(sorted(set().union(*large)))]
    while len(members) < _MODULE_SIZE:
        if (gene := rng.choice(sorted(graph[rng.choice(members)]))) not in members:
            members.append(gene)
    return members


def one_run(x: np.ndarray, links: csr_array, truth: str, seed: int) -> list[dict]:
    rng, degrees = np.random.default_rng(seed), np.diff(links.indptr)
    x = x[rng.choice(len(x), _SAMPLES, replace=False)]
    if truth == "modules":
        causal = np.unique([connected_genes(links, rng) for _ in range(_MODULES)])
    else:
        causal = rng.choice(len(degrees), _MODULES * _MODULE_SIZE, replace=False)
    signal = x[:, causal] @ (rng.uniform(1, 2, len(causal)) * rng.choice([-1, 1], len(causal)))
    chances = 0.5 if truth == "none" else expit(_SIGNAL_SD * signal / signal.std())
    data = hold_out(x, (rng.random(_SAMPLES) < chances).astype(int), seed)
    fits = [
        rivals.gated_network(rivals.OURS, data, links),
        *rivals.published_network(data, links)[:2],
    ]
    if truth != "none":
        fits += [
            rivals.gated_network(rivals.REWIRED, data, rivals.rewired(links, seed)),
            rivals.gated_network(rivals.NO_GRAPH, data, None),
            rivals.dense_network(data),
            rivals.lasso(data),
        ]
    is_causal = np.isin(np.arange(len(degrees)), causal)
    pr_aucs = [average_precision_score(is_causal, fit.scores) for fit in fits]
    return [
        {
            "truth": truth,
            "method": fit.method,
            "pr_auc": pr_auc,
            "our_gain": pr_aucs[0] - pr_auc,
            "with_degree": spearmanr(fit.scores, degrees).statistic,
            "top_degree": degrees[np.argsort(-fit.scores)[:30]].mean() / degrees.mean(),
        }
        for fit, pr_auc in zip(fits, pr_aucs, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds tcga-pancancer/ and networks/")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    x, links = load(options.data)
    print(f"{len(x)} tumours, {x.shape[1]:,} genes, {links.nnz // 2:,} links")
    for truth in ("modules", "singletons", "none"):
        runs = pd.DataFrame(
            [row for seed in range(options.runs) for row in one_run(x, links, truth, seed)]
        )
        means = summarise(runs, ["truth", "method"], list(runs.columns[2:]))
        print(means.round(3).to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
