"""Studies without any signal: python -m benchmarks.null_studies --data DIR"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.outcomes import binary
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.settings import Prediction
from omicsieve.select.choice import choose_method
from omicsieve.select.dataset import Dataset
from omicsieve.select.distinct import select_each
from omicsieve.select.groups.table import group_table
from omicsieve.select.settings import FitSettings
from omicsieve.stats.adjust import standardise
from omicsieve.stats.clusters import cluster_features
from omicsieve.stats.group_names import group_names
from omicsieve.study.comparison import Comparison
from omicsieve.study.evaluation import repeat
from omicsieve.study.modules import module_table
from omicsieve.study.prediction_records import ListScoring, PanelScoring
from omicsieve.study.records import GeneSets
from omicsieve.study.single_features import marginal_tests

FDR = 0.1


def held_out(dataset, methods, repetitions):
    """Return the mean AUC of each method and control."""
    panels = PanelScoring(size=10, prediction=Prediction())
    lists = [
        (
            ListScoring(label=name, fdr=FDR, with_random=name == methods[0]),
            choose_method({"name": name}).method(),
        )
        for name in methods
    ]
    found = repeat(dataset, repetitions, lists, panels)
    table = pd.concat([found.controls, *found.scores.values()])
    return table[table["metric"] == "auc"].groupby("method")["value"].mean()


def lists_anything(prepared):
    features, outcome = prepared.features, prepared.units.outcome
    x, method = standardise(prepared.unit_x), choose_method({"name": "knockoffs"}).method()
    labels = cluster_features(x)
    names = {name: group_names(name, features, own) for name, own in labels.items()}
    groups = group_table(features, prepared.distinct, outcome, labels, names, prepared.seed)
    (found,) = select_each(method, [prepared.problem()], effort="full", device="cpu")
    q_values = {
        "selection": found.q_values,
        "marginal": marginal_tests(prepared).q_value,
        "modules": module_table(Comparison.of(prepared), GeneSets()).q_value,
    } | {f"groups, {name}": own.q_value for name, own in groups.groupby("resolution")}
    return {name: np.any(own <= FDR) for name, own in q_values.items()}


def noise(runs):
    samples, features = np.arange(100).astype(str), np.sort(np.arange(4000).astype(str))
    for seed in range(runs):
        values, outcome = (
            np.random.default_rng(seed).normal(size=(100, 4000)),
            binary(np.arange(100) % 2),
        )
        none = pd.DataFrame(index=range(100))
        cohort = Cohort(samples, (Layer(features, values, features),), outcome, none)
        dataset = Dataset(cohort, FitSettings(seed=seed, keep=40))
        yield held_out(dataset, ["knockoffs", "deeppig", "deeppink"], range(5))


def shuffled_visits(data, runs):
    settings = CohortInput(
        matrix=data / "hmp2-ibd/HMP2_taxonomy.tsv",
        samples=data / "hmp2-ibd/HMP2_metadata.tsv",
        outcome={"type": "multiclass", "column": "diagnosis"},
        subject="subject",
    )
    cohort = load_cohort(settings)
    codes = subject_codes(cohort)
    first_visits = np.unique(codes, return_index=True)[1]
    for seed in range(runs):
        donors = np.random.default_rng(seed).permutation(first_visits)[codes]
        yield Dataset(replace(cohort, outcome=cohort.outcome.take(donors)), FitSettings(seed=seed))


def show(title, rows):
    table = pd.DataFrame(rows).astype(float)
    print(
        f"{title}, {len(table)} runs", table.agg(["mean", "sem"]).T.round(3), sep="\n", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    show("Noise, 100 x 4,000, screened to 40: AUC", noise(8))
    visits = list(shuffled_visits(data, 50))
    show("HMP2, shuffled: AUC", (held_out(one, ["knockoffs"], [0]) for one in visits[:15]))
    show("HMP2, shuffled: share not empty", (lists_anything(one.whole()) for one in visits))


if __name__ == "__main__":
    main()
