"""Public matrices, and outcomes planted on them so that the causal features are known."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from scipy.sparse import csc_array
from scipy.special import expit

from omicsieve.core.outcome import Outcome
from omicsieve.select.problem import TrainingSet

_R_MATRICES = {
    "crukpap": ("crukpap/CRUKPAP_data.R", "X_CRUKPAP"),
    "aegis": ("aegis/AEGIS_data.R", "X_AEGIS"),
    "scanb": ("scanb/X_BC_exp.R", "X_BC"),
}
MATRICES = (*_R_MATRICES, "zeller", "kang", "platelets")
SCENARIOS = ("linear", "pairs", "noisy", "diffuse", "null")
SCENARIOS += ("continuous", "heavy", "multiclass", "survival")


def load_matrix(data: Path, name: str) -> np.ndarray:
    """Return one of `MATRICES` on a log scale, standardised, as samples by features."""
    if name in _R_MATRICES:
        path, key = _R_MATRICES[name]
        return standardise(np.asarray(_read_r(data / path)[key], dtype=np.float64))
    if name == "kang":
        cells = _read_r(data / "kang-ifnb/example_sce.rda")["example_sce"]
        m = cells.assays.data.listData["logcounts"]
        values = csc_array((m.x, m.i, m.p), shape=m.Dim).toarray().T
        return standardise(values[:, np.mean(values > 0, axis=0) >= 0.02])
    if name == "platelets":
        path = data / "tep-platelets/GSE68086_TEP_data_matrix.txt.gz"
        counts = pd.read_csv(path, sep="\t", index_col=0).to_numpy(dtype=np.float64).T
        per_million = 1e6 * counts / counts.sum(axis=1, keepdims=True)
        return standardise(np.log2(1 + per_million[:, np.mean(counts > 0, axis=0) >= 0.1]))
    table = pd.read_csv(data / "crc-microbiome/microbiome_data_common.csv")
    shares = table.filter(regex=r"^X\d").to_numpy(dtype=np.float64)
    shares = shares[:, np.mean(shares > 0, axis=0) >= 0.1]
    logs = np.log(shares + 1e-6)
    # Every tenth taxon is a reference, and is left out so that the ratios do not sum to zero.
    ratios = logs - logs.mean(axis=1, keepdims=True)
    return standardise(np.delete(ratios, np.s_[::10], axis=1))


def hiv_drugs(data: Path) -> Iterator[tuple[np.ndarray, Outcome, np.ndarray]]:
    """Yield each protease inhibitor's mutations, its log resistance and the mutations' positions.

    As in Barber and Candès (2015), a mutation must be seen three times, and equal no other.
    """
    mutations = pd.read_csv(data / "hiv/PI_mutations.csv", index_col=0)
    for _, resistance in pd.read_csv(data / "hiv/PI_resistances.csv", index_col=0).items():
        x = mutations[resistance.notna()]
        x = x.loc[:, (x.sum() >= 3) & ~x.T.duplicated(keep=False)]
        outcome = Outcome("continuous", np.log(resistance.dropna().to_numpy()))
        positions = np.array([int(name[1:].split(".")[0]) for name in x])
        yield standardise(x.to_numpy(dtype=np.float64)), outcome, positions


def hiv_known_positions(data: Path) -> set[int]:
    """The positions that treatment selects for (Rhee et al., 2005). The list is incomplete."""
    return set(json.loads((data / "hiv/signal_genes.json").read_text())["PI"][0])


def _read_r(path: Path) -> dict:
    with warnings.catch_warnings(action="ignore"):
        return rdata.read_rda(path)


def standardise(x: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray((x - x.mean(axis=0)) / x.std(axis=0), dtype=np.float32)


def factor_matrix(n: int, p: int, rng: np.random.Generator, factors: int = 10) -> np.ndarray:
    """Gaussian features that owe about half of their variance to a few factors."""
    shared = rng.standard_normal((n, factors)) @ rng.standard_normal((factors, p))
    return standardise(shared / np.sqrt(factors) + rng.standard_normal((n, p)))


def linked_matrix(
    n: int,
    p: int,
    rng: np.random.Generator,
    sizes: tuple[int, int],
    correlations: tuple[float, float],
) -> np.ndarray:
    """Noisy readings of the columns of a `factor_matrix`, in random order.

    Each column has a number of readings, and a correlation between them, from these ranges.
    """
    sources = np.repeat(np.arange(p), rng.integers(*sizes, size=p, endpoint=True))[:p]
    sources = rng.permutation(sources)
    shared = factor_matrix(n, sources.max() + 1, rng)[:, sources]
    share = rng.uniform(*correlations, p)[sources]
    return standardise(np.sqrt(share) * shared + np.sqrt(1 - share) * rng.standard_normal((n, p)))


def training_set(x: np.ndarray, seed: int = 0) -> TrainingSet:
    return TrainingSet(x, np.empty((len(x), 0)), seed)


def plant(x: np.ndarray, scenario: str, rng: np.random.Generator) -> tuple[Outcome, np.ndarray]:
    """Return an outcome of one of `SCENARIOS`, and the positions of its causal features.

    `linear` and `pairs` are the noise-free outcomes of Cartier et al., on ten genes. As theirs
    are, `pairs` outcomes are balanced. `noisy` is logistic in 20 genes. So is `diffuse`, whose log
    odds have a deviation of only 1.5. `null` has no signal.
    """
    n, p = x.shape
    if scenario == "null":
        return binary(rng.permutation(n) % 2), np.empty(0, dtype=np.int64)
    causal = rng.choice(p, 20 if scenario in ("noisy", "diffuse") else 10, replace=False)
    if scenario == "pairs":
        cases = (x[:, causal[:5]] * x[:, causal[5:]]) @ rng.permutation([1, 1, 1, -1, -1]) >= 0
        return (binary(cases), causal) if 0.45 <= cases.mean() <= 0.53 else plant(x, scenario, rng)
    signal = x[:, causal] @ rng.choice([-1.0, 1.0], len(causal))
    match scenario:
        case "linear":
            return binary(signal >= 0), causal
        case "noisy":
            return binary(rng.random(n) < expit(signal)), causal
        case "diffuse":
            return binary(rng.random(n) < expit(1.5 * signal / signal.std())), causal
        case "continuous":
            return Outcome("continuous", signal + rng.standard_normal(n)), causal
        case "heavy":
            return Outcome("continuous", signal + rng.standard_cauchy(n)), causal
        case "multiclass":
            second = x[:, causal] @ rng.choice([-1.0, 1.0], len(causal))
            utilities = 2 * np.column_stack([signal, second, np.zeros(n)]) + rng.gumbel(size=(n, 3))
            return Outcome("multiclass", utilities.argmax(axis=1), labels=("a", "b", "c")), causal
        case "survival":
            times, ends = rng.exponential(np.exp(-signal)), rng.exponential(2, n)
            return Outcome("survival", np.minimum(times, ends), events=times <= ends), causal
    raise ValueError(f"unknown scenario {scenario!r}")


def binary(cases: np.ndarray) -> Outcome:
    return Outcome("binary", cases.astype(np.int64), labels=("0", "1"))


def power_and_fdp(selected: np.ndarray, causal: np.ndarray) -> tuple[float, float]:
    """Score a boolean mask over the features. An empty list has an FDP of zero."""
    n_true, n_selected = selected[causal].sum(), selected.sum()
    return n_true / max(len(causal), 1), (n_selected - n_true) / max(n_selected, 1)
