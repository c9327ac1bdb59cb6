"""Real cohorts: python -m benchmarks.panels.cohorts --data DIR [--cache DIR] [--splits 20]"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import omicsieve
from benchmarks.cohorts import SEVEN, real_cohort
from benchmarks.panels.peers import peer_results
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.predict.freezing import frozen_panel
from omicsieve.predict.metrics import auc
from omicsieve.predict.validation import admit
from omicsieve.select.dataset import Dataset
from omicsieve.select.settings import FitSettings
from omicsieve.stats.linear import to_predictions

SIZES = (5, 10, 20, "all")
_SETTINGS = FitSettings(seed=1, preprocess=Preprocessing(most_variable=4000))


def split_arrays(cohort, number):
    """Return the training values and outcome, and then the held-out ones, for every method."""
    prepared = Dataset(cohort, _SETTINGS).repetition(number)
    train, test = prepared.train, prepared.test
    return prepared.x, train.outcome, prepared.preprocessor.apply(test.values), test.outcome


def our_results(x, outcome, new_x, new_outcome):
    """Time the whole of `make_panel`, with its checks, its calibration and its freezing."""
    X, new = (pd.DataFrame(own).add_prefix("f") for own in (x, new_x))
    y = outcome.values
    if outcome.events is not None:
        y = pd.DataFrame({"time": y, "event": outcome.events})
    for size in SIZES:
        start = time.process_time()
        panel = omicsieve.make_panel(omicsieve.Selector(outcome=outcome.type), X, y, size=size)
        seconds = time.process_time() - start
        scores = to_predictions(outcome.type, panel.outputs(new, restandardise=False))
        yield {
            "method": f"ours {size}",
            "auc": auc(new_outcome, scores),
            "seconds": seconds,
            "scores": scores,
            "truth": new_outcome.values if outcome.type == "binary" else None,
        }


def cached_peers(arrays, file):
    if file and file.exists():
        return pd.read_csv(file)
    results = peer_results(*arrays)
    if file:
        results.to_csv(file, index=False)
    return results


def calibration_slope(rows):
    log_odds = logit(np.concatenate(rows["scores"].tolist()))
    fit = LogisticRegression(C=1e6).fit(log_odds[:, None], np.concatenate(rows["truth"].tolist()))
    return fit.coef_.item()


def lung_transfer(data):
    """Train on adenocarcinomas and their normals, and score the squamous ones."""
    trained, other = (real_cohort(data, name) for name in ("LUAD", "LUSC"))
    for seed in range(10):
        prepared = Dataset(trained, FitSettings(seed=seed)).whole()
        panels = {size: frozen_panel(prepared, size) for size in SIZES}
        yield {size: admit(own, other)[0].scored(own).auc() for size, own in panels.items()}


def show(title, table):
    print(title, table.assign(mean=table.mean(axis=1)).round(4).to_string(), sep="\n", end="\n\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' results")
    parser.add_argument("--splits", type=int, default=20)
    given = parser.parse_args()
    parts = []
    for name in SEVEN:
        cohort = real_cohort(given.data, name)
        for number in range(given.splits):
            arrays = split_arrays(cohort, number)
            peers = cached_peers(arrays, given.cache and given.cache / f"{name}-{number}.csv")
            both = pd.concat([pd.DataFrame(our_results(*arrays)), peers])
            parts.append(both.assign(cohort=name, split=number))
    table = pd.concat(parts, ignore_index=True)
    show("AUC or concordance", table.pivot_table("auc", "method", "cohort", sort=False))
    show("CPU seconds", table.pivot_table("seconds", "method", "cohort", "median", sort=False))
    binary = table.dropna(subset="truth").groupby(["method", "cohort"], sort=False)
    show("Calibration slope", binary[["scores", "truth"]].apply(calibration_slope).unstack())
    lung = pd.DataFrame(lung_transfer(given.data)).agg(["mean", "min"]).round(4)
    print("From LUAD to LUSC, by size, over ten seeds", lung, sep="\n")


if __name__ == "__main__":
    main()
