"""How often each table lists anything when the outcome is unrelated to a real matrix."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from benchmarks.designs.planting import prepare, read_r, real_matrix
from benchmarks.outcomes import binary
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import Cells
from omicsieve.stats.adjust import bh_q_values
from omicsieve.stats.clusters import cluster_features
from omicsieve.stats.enrichment import preranked
from omicsieve.stats.screening.dcor import dcor_scores
from omicsieve.stats.screening.dcor_tail import dcor_p_values
from omicsieve.study.comparison import Comparison
from omicsieve.study.modules import module_table
from omicsieve.study.records import GeneSets
from omicsieve.study.single_features import marginal_tests

LEVEL = 0.1
MATRICES = ("crukpap", "zeller", "kang", "franzosa")
OUTCOMES = ("balanced", "rare class", "multiclass", "skewed", "survival")


def unrelated_outcome(kind: str, n: int, rng: np.random.Generator) -> Outcome:
    if kind == "survival":
        return Outcome("survival", rng.exponential(size=n), events=rng.random(n) < 0.3)
    if kind == "skewed":
        return Outcome("continuous", rng.lognormal(size=n))
    if kind == "multiclass":
        return Outcome("multiclass", rng.permutation(n) % 3, labels=("a", "b", "c"))
    return binary(rng.permutation(n) < n * (0.5 if kind == "balanced" else 0.1))


def raw_matrix(data: Path, name: str) -> np.ndarray:
    """Return samples by features, as a user would bring them."""
    if name == "crukpap":
        return np.asarray(read_r(data / "crukpap/CRUKPAP_data.R")["X_CRUKPAP"], dtype=float)
    if name == "zeller":
        table = pd.read_csv(data / "crc-microbiome/microbiome_data_common.csv")
        return table.filter(regex=r"^X\d").to_numpy(dtype=float)
    if name == "kang":
        m = read_r(data / "kang-ifnb/example_sce.rda")["example_sce"].assays.data.listData["counts"]
        return csc_array((m.x, m.i, m.p), shape=m.Dim).toarray().T
    return real_matrix(data, "metabolites")


def null_runs(values: np.ndarray, n_runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Return whether each table has a hit, for `n_runs` outcomes of each kind.

    The gene sets are the matrix's own clusters: the most co-expressed sets that it can have.
    """
    fitted = prepare(values, unrelated_outcome("balanced", len(values), rng))
    features, x = fitted.features, fitted.x
    labels, none = cluster_features(x)["r0.3"], np.empty((len(x), 0))
    sets = {str(label): features[labels == label] for label in np.unique(labels)}
    runs = []
    for kind in OUTCOMES * n_runs:
        outcome = unrelated_outcome(kind, len(x), rng)
        cells = Cells(None, outcome, None)
        q_values = {
            "screen": bh_q_values(dcor_p_values(x, outcome, dcor_scores(x, outcome))),
            "marginal": marginal_tests(fitted, cells)["q_value"],
            "modules": module_table(Comparison(fitted, cells), GeneSets())["q_value"],
            "preranked": preranked(features, x, outcome, none, sets)["q_value"],
        }
        if kind == "survival":
            q_values["cox"] = q_values["marginal"]
        runs += [(kind, table, q.min() <= LEVEL) for table, q in q_values.items()]
    return pd.DataFrame(runs, columns=["outcome", "table", "any_hit"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()
    for name in MATRICES:
        runs = null_runs(raw_matrix(arguments.data, name), arguments.runs, np.random.default_rng(0))
        rates = runs.pivot_table("any_hit", "outcome", "table", margins=True)
        print(f"{name}: share of runs with any q <= {LEVEL}\n{rates.round(3).iloc[:, :-1]}")


if __name__ == "__main__":
    main()
