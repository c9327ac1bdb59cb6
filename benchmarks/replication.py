"""Error rates of studies of several cohorts: python -m benchmarks.replication

The cohorts differ in assay, scale, size and outcome, and each lacks some features.
"""

import argparse

import numpy as np
import pandas as pd

from omicsieve.core.outcome import as_outcome
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.predict.settings import Prediction
from omicsieve.select.choice import choose_method
from omicsieve.select.pooled import Cohorts
from omicsieve.select.settings import FitSettings
from omicsieve.study.associations import associations
from omicsieve.study.evaluation import repeat
from omicsieve.study.prediction_records import PanelScoring
from omicsieve.study.records import GeneSets
from omicsieve.study.selection import feature_clusters, final_list, group_lists

FDR = 0.1
N_FEATURES, N_PLANTED, MODULE = 400, 10, 20
FEATURES = np.array([f"G{at:03d}" for at in range(N_FEATURES)])
OUTCOMES = ("binary", "multiclass", "continuous", "survival")


def draw_outcome(kind, n, rng):
    """Return one cohort's outcome, and a standardised score that follows it."""
    score = rng.standard_normal(n)
    if kind == "continuous":
        return pd.DataFrame({"y": rng.normal(0, 5) + score * rng.lognormal()}), score
    if kind == "survival":
        times, ends = np.exp(-score), rng.exponential(rng.uniform(0.7, 5), n)
        frame = {"time": np.minimum(times, ends) * rng.lognormal(0, 2), "event": times <= ends}
        return pd.DataFrame(frame), score
    share = rng.uniform(0.2, 0.8)
    cuts = [share] if kind == "binary" else [share / 2 + 0.1, share / 2 + 0.4]
    return pd.DataFrame({"y": np.searchsorted(np.quantile(score, cuts), score)}), score


def draw_values(assay, score, shift, rng):
    n = len(score)
    factors = np.repeat(rng.standard_normal((n, N_FEATURES // MODULE)), MODULE, axis=1)
    logs = 0.7 * factors + 0.7 * rng.standard_normal((n, N_FEATURES))
    logs[:, : N_PLANTED * MODULE : MODULE] += shift * score[:, None]
    logs = logs * rng.uniform(0.3, 0.8, N_FEATURES) + rng.normal(0, 1.5, N_FEATURES)
    if assay == "counts":
        values = rng.poisson(np.exp(logs + 4) * rng.lognormal(0, 0.4, (n, 1))).astype(float)
    elif assay == "intensities":
        values = np.where(logs > -2, np.exp(logs + 9), np.nan)
    else:
        values = logs * rng.lognormal() + rng.normal(0, 3)
    values[:, rng.random(N_FEATURES) < 0.1] = np.nan
    return values


def simulate(kind, sizes, shifts, seed):
    rng = np.random.default_rng(seed)
    drawn = [draw_outcome(kind, n, rng) for n in sizes]
    assays = np.resize(["counts", "as_is", "intensities"], len(sizes))
    values = np.vstack(
        [
            draw_values(assay, score, shift, rng)
            for assay, (_, score), shift in zip(assays, drawn, shifts, strict=True)
        ]
    )
    y = pd.concat([frame for frame, _ in drawn])
    outcome = as_outcome(y if kind == "survival" else y["y"], kind)
    names = [f"C{at}" for at in range(len(sizes))]
    cohort = Cohort(
        samples=np.array([f"S{row:04d}" for row in range(len(y))]),
        layers=(Layer(FEATURES, values, np.full(N_FEATURES, "")),),
        outcome=outcome,
        covariates=pd.DataFrame(index=range(len(y))),
        survival=outcome if kind == "survival" else None,
        sources=np.repeat(names, sizes),
    )
    own = {name: {"scale": assay} for name, assay in zip(names, assays, strict=True)}
    return Cohorts(cohort, FitSettings(seed=seed, cohort_preprocess=own))


def lists(dataset, with_selection):
    prepared = dataset.whole()
    sets = {f"S{at}": FEATURES[at : at + MODULE].tolist() for at in range(0, N_FEATURES, MODULE)}
    found = associations(prepared, GeneSets(libraries={"modules": sets}), 20, FDR)
    marginal = found["marginal"]
    listed = {
        "shortlist": found["shortlist"]["feature"],
        "marginal": marginal.loc[marginal["q_value"] <= FDR, "feature"],
        "replicated": marginal.loc[marginal["replicated_q_value"] <= FDR, "feature"],
        "modules": found["modules"].query("q_value <= @FDR")["module"],
        "gene sets": found["enrichment"].query("q_value <= @FDR")["gene_set"],
    }
    if with_selection:
        final, _ = final_list(prepared, choose_method({"name": "knockoffs"}), "cpu")
        listed["knockoffs"] = prepared.features[np.array(final.q_values) <= FDR]
        groups = group_lists(prepared, feature_clusters(prepared))
        listed["groups"] = groups.query("q_value <= @FDR")["group"]
    return listed


def null_row(kind, sizes, seed, with_selection):
    dataset = simulate(kind, sizes, np.zeros(len(sizes)), seed)
    row = {name: len(own) > 0 for name, own in lists(dataset, with_selection).items()}
    if with_selection:
        scoring = PanelScoring(size=10, prediction=Prediction())
        scores = repeat(dataset, range(len(sizes)), panels=scoring).controls
        row["AUC"] = scores.query("method == 'panel' and metric == 'auc'")["value"].mean()
    return row


def planted_row(kind, sizes, shifts, seed):
    found = lists(simulate(kind, sizes, shifts, seed), with_selection=False)
    planted, row = FEATURES[: N_PLANTED * MODULE : MODULE], {}
    for name in ("shortlist", "marginal", "replicated"):
        is_true = np.isin(found[name], planted)
        row |= {f"{name} power": is_true.sum() / N_PLANTED}
        row |= {f"{name} FDP": (~is_true).sum() / max(len(is_true), 1)}
    return row | {"any replicated": len(found["replicated"]) > 0}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=[120, 40, 60, 30])
    parser.add_argument("--parts", nargs="+", default=["null", "one", "all"])
    parser.add_argument("--no-selection", action="store_true")
    given = parser.parse_args()
    sizes, first = given.sizes, np.eye(len(given.sizes))[0]
    parts = {
        "null": lambda kind, seed: null_row(kind, sizes, seed, not given.no_selection),
        "one": lambda kind, seed: planted_row(kind, sizes, 1.5 * first, seed),
        "all": lambda kind, seed: planted_row(kind, sizes, np.full(len(sizes), 0.4), seed),
    }
    for part in given.parts:
        means = {
            kind: pd.DataFrame(
                parts[part](kind, 10_000 * given.seed + 1000 * at + run)
                for run in range(given.runs)
            ).mean()
            for at, kind in enumerate(OUTCOMES)
        }
        table = pd.DataFrame(means)
        print(f"\n{part}\n{table.assign(mean=table.mean(axis=1)).round(3)}", flush=True)


if __name__ == "__main__":
    main()
