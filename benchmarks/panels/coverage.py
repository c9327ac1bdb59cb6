"""Coverage of the intervals: python -m benchmarks.panels.coverage [--studies 200] [--splits 20]"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.splits import split_rows
from omicsieve.predict.evidence.intervals import summarise_splits
from omicsieve.predict.fitting import fit_models
from omicsieve.predict.metrics import auc
from omicsieve.predict.training import Training

SIZES = {"panel": 10, "whole_profile": "all"}
_FRESH_SUBJECTS = 1000
_SPLITS_FOR_TRUTH = 3


class Scenario(NamedTuple):
    n_subjects: int
    n_features: int
    n_causal: int
    effect: float
    visits: int = 1
    outcome: str = "binary"


SCENARIOS = {
    "no signal": Scenario(80, 300, 0, 0.0),
    "weak": Scenario(120, 300, 20, 0.35),
    "moderate": Scenario(100, 150, 6, 0.8),
    "strong": Scenario(80, 150, 8, 1.1),
    "four visits, no signal": Scenario(40, 100, 0, 0.0, visits=4),
    "four visits": Scenario(60, 100, 6, 0.8, visits=4),
    "survival": Scenario(120, 150, 6, 1.0, outcome="survival"),
}


def simulate(scenario, rng):
    """Five factors correlate the features, and a subject's visits correlate at 0.7."""
    n, p = scenario.n_subjects, scenario.n_features
    loadings = 0.3 * np.random.default_rng(0).standard_normal((5, p))

    def noise(rows):
        return rng.standard_normal((rows, p)) + rng.standard_normal((rows, 5)) @ loadings

    subjects = np.repeat(np.arange(n), scenario.visits)
    y = subjects % 2
    x = np.sqrt(0.7) * noise(n)[subjects] + np.sqrt(0.3) * noise(len(subjects))
    x[:, : scenario.n_causal] += scenario.effect * y[:, None]
    if scenario.outcome == "binary":
        return x, Outcome("binary", y, labels=("control", "case")), subjects
    times, ends = rng.exponential(np.exp(-1.5 * y)), rng.exponential(1, len(y))
    return x, Outcome("survival", np.minimum(times, ends), events=times <= ends), subjects


def one_study(scenario, n_splits, rng):
    """Return each model's interval, and what some of its fits score on fresh subjects."""
    x, outcome, subjects = simulate(scenario, rng)
    fresh_x, fresh, _ = simulate(scenario._replace(n_subjects=_FRESH_SUBJECTS, visits=1), rng)
    rows = []
    for number in range(n_splits):
        train, test = split_rows(outcome, subjects, rng)
        mean, sd = x[train].mean(axis=0), x[train].std(axis=0)
        scaled = (x - mean) / sd
        training = Training.of(scaled[train], outcome.take(train), number, subjects=subjects[train])
        models = fit_models(training, SIZES.values())
        for method, size in SIZES.items():
            model, truth = models[size], np.nan
            if number < _SPLITS_FOR_TRUTH:
                truth = auc(fresh, model.outputs((fresh_x - mean) / sd)[:, 0])
            value = auc(outcome.take(test), model.outputs(scaled[test])[:, 0])
            rows.append((method, number, value, truth))
    table = pd.DataFrame(rows, columns=["method", "repetition", "value", "truth"])
    table = table.assign(model="linear", metric="auc", n_features=1)
    summed = summarise_splits(table, scenario.n_subjects // 2)
    return summed.join(table.groupby("method")["truth"].mean(), on="method")


def coverage(scenario, n_studies, n_splits, seed=0):
    """The truth is the procedure's expected AUC at the training size, over all the studies."""
    rngs = (child_rng(seed, str(scenario), number) for number in range(n_studies))
    table = pd.concat([one_study(scenario, n_splits, rng) for rng in rngs], ignore_index=True)
    table["truth"] = table.groupby("method")["truth"].transform("mean")
    table["covered"] = table["truth"].between(table["ci_low"], table["ci_high"])
    table["width"] = table["ci_high"] - table["ci_low"]
    return table.groupby("method")[["truth", "value", "covered", "width"]].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    given = parser.parse_args()
    for name in given.scenarios:
        table = coverage(SCENARIOS[name], given.studies, given.splits)
        print(name, table.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
