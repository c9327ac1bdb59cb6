"""Leaving one cohort out: python -m benchmarks.several_cohorts real --data DIR, or coverage

`real` needs Debian's r-cran-glmnet.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.cohorts import study_keys
from benchmarks.panels.peers import glmnet_scores
from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.cohort_intervals import across_cohorts, within_cohort
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.fitting import fit_models
from omicsieve.predict.freezing import fit_prepared, value_limits
from omicsieve.predict.metrics import auc
from omicsieve.predict.settings import Prediction, Size
from omicsieve.predict.training import Training
from omicsieve.select.dataset import Prepared
from omicsieve.select.pooled import Cohorts, Pooled
from omicsieve.select.settings import FitSettings
from omicsieve.stats.adjust import standardise
from omicsieve.study.prediction.transfer import transfer

SIZES: tuple[Size, ...] = (3, 5, 10, 20, "all")
_TB = ("101705", "107991", "107992", "112104")
_PANCREAS = (
    *("CHEN", "COLLISON", "ICGCMICRO", "ICGCSEQ", "KIRBY", "OUH"),
    *("PCSI", "TCGA", "UNC", "WINTER", "ZHANG"),
)
_SWEENEY = pd.Series({"GBP5": 0.5, "DUSP3": 0.5, "KLF2": -1.0})


def _studies() -> dict[str, dict[str, Any]]:
    pancreas = study_keys("pancreas-cohorts")
    parts = {
        name: pancreas | {"matrix": pancreas["matrix"] | {"object": name}} for name in _PANCREAS
    }
    return {
        "crc-mmuphin": study_keys("crc-mmuphin") | {"cohort_column": "studyID"},
        "tb": {"cohorts": {f"GSE{number}": study_keys(f"tb-{number}") for number in _TB}},
        "pancreas": {"cohorts": parts},
    }


def our_scores(prepared: Pooled) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    start = process_time()
    models = fit_prepared(prepared, SIZES)
    seconds = {"ours all": process_time() - start}
    x = np.clip(prepared.test_x, *value_limits(prepared))
    return {f"ours {size}": own.outputs(x)[:, 0] for size, own in models.items()}, seconds


def peer_scores(prepared: Pooled) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """glmnet gets the same values, standardised within each cohort."""
    outcome = prepared.train.outcome
    y, family = outcome.values.astype(np.float64), "binomial"
    if outcome.events is not None:
        # glmnet refuses a time of zero.
        y, family = np.column_stack([np.maximum(y, y[y > 0].min() / 2), outcome.events]), "cox"
    x, new = (own.astype(np.float64) for own in (prepared.x, prepared.test_x))
    scores, seconds = glmnet_scores(x, y, new, family)
    return {name: own.to_numpy() for name, own in scores.items()}, seconds.to_dict()


def sweeney_scores(alone: Prepared) -> dict[str, np.ndarray]:
    """The published score takes log values, and is not fitted to any of these cohorts."""
    if not _SWEENEY.index.isin(alone.features).all():
        return {}
    logs = pd.DataFrame(alone.preprocessor.observed(alone.train.values), columns=alone.features)
    return {"Sweeney 3": (logs[_SWEENEY.index] @ _SWEENEY).to_numpy()}


def real(data: Path, n_seeds: int) -> None:
    for title, keys in _studies().items():
        cohort = load_study_cohort(StudyInput.model_validate(keys, context={"folder": data}))
        rows, moved = [], []
        for seed in range(1, n_seeds + 1):
            dataset = Cohorts(cohort, FitSettings(seed=seed))
            moved.append(transfer(dataset, 10, Prediction()).query("metric == 'auc'"))
            for number, name in enumerate(cohort.source_names):
                prepared = dataset.repetition(number)
                assert prepared.test is not None
                scores, seconds = our_scores(prepared)
                if seed == 1:
                    theirs, their_seconds = peer_scores(prepared)
                    scores |= theirs | sweeney_scores(dataset.alone(name))
                    seconds |= their_seconds
                outcome, strata = prepared.test.outcome, prepared.test_strata
                rows += [
                    (
                        method,
                        name.partition(".")[0],
                        seed,
                        auc(outcome, own, strata),
                        seconds.get(method),
                    )
                    for method, own in scores.items()
                ]
        table = pd.DataFrame(rows, columns=["method", "cohort", "seed", "auc", "seconds"])
        shown = table.pivot_table("auc", "method", "cohort", sort=False)
        by_seed = table.groupby(["method", "seed"])["auc"].mean().groupby("method")
        shown = shown.assign(mean=by_seed.mean(), lowest=by_seed.min(), highest=by_seed.max())
        shown["seconds"] = table.groupby("method")["seconds"].median()
        print(f"{title}: {len(cohort.samples)} samples", shown.round(3).to_string(), sep="\n")
        means = pd.concat(moved).groupby("method")["value"].mean().round(3).to_dict()
        print(f"Trained on one cohort: {means}", end="\n\n", flush=True)


class Scenario(NamedTuple):
    effect: float
    spread: float = 0.0
    """The standard deviation of the log of each cohort's own multiple of the effect."""
    outcome: str = "binary"


SCENARIOS = {
    "no signal": Scenario(0.0),
    "alike": Scenario(0.7),
    "unlike": Scenario(0.7, 0.25),
    "very unlike": Scenario(0.7, 0.5),
    "survival": Scenario(1.0, 0.25, "survival"),
}
_N_FEATURES, _N_CAUSAL, _FRESH_SUBJECTS = 60, 6, 1500
_LOADINGS = 0.3 * np.random.default_rng(0).standard_normal((5, _N_FEATURES))
_Sample = tuple[np.ndarray, Outcome]


def simulate(scenario: Scenario, rng: np.random.Generator) -> Iterator[_Sample]:
    """Yield a cohort with its own size, share of cases and effect, and a large sample like it."""
    share, effect = rng.uniform(0.25, 0.75), scenario.effect * rng.lognormal(0, scenario.spread)
    for n in (rng.integers(40, 140), _FRESH_SUBJECTS):
        y = (np.arange(n) < share * n).astype(np.int64)
        x = rng.standard_normal((n, _N_FEATURES)) + rng.standard_normal((n, 5)) @ _LOADINGS
        x[:, :_N_CAUSAL] += effect * y[:, None]
        outcome = Outcome("binary", y, labels=("control", "case"))
        if scenario.outcome == "survival":
            times, ends = rng.exponential(np.exp(-1.5 * y)), rng.exponential(1, n)
            outcome = Outcome("survival", np.minimum(times, ends), events=times <= ends)
        yield standardise(x), outcome


def one_study(scenario: Scenario, n_cohorts: int, rng: np.random.Generator) -> pd.DataFrame:
    """Return the rows of each held-out cohort, with the `truth` for its model in such samples."""
    cohorts, fresh = zip(*(simulate(scenario, rng) for _ in range(n_cohorts)), strict=True)
    x, outcomes = np.vstack([own for own, _ in cohorts]), [own for _, own in cohorts]
    codes = np.repeat(np.arange(n_cohorts), [len(own) for own in outcomes])
    events = [own.events for own in outcomes if own.events is not None]
    everyone = replace(
        outcomes[0],
        values=np.concatenate([own.values for own in outcomes]),
        events=np.concatenate(events) if events else None,
        cohorts=codes,
    )
    each = []
    for number, outcome in enumerate(outcomes):
        rows = codes != number
        training = Training.of(x[rows], everyone.take(rows), number, strata=codes[rows])
        records = [
            (
                method,
                *(auc(y, model.outputs(own)[:, 0]) for own, y in (cohorts[number], fresh[number])),
            )
            for method, model in fit_models(training, [10, "all"]).items()
        ]
        table = pd.DataFrame(records, columns=["method", "value", "truth"]).astype({"method": str})
        table = table.assign(model="linear", metric="auc", time=np.nan, n_features=10)
        judge = Judge(outcome, np.arange(len(outcome)), Decision())
        each.append(within_cohort(table, judge, table[:0].assign(ci_low=0.0, ci_high=0.0)))
    return pd.concat(each)


def coverage(n_studies: int) -> None:
    """The mean's target is the expected AUC in a new cohort, after training on all but one."""
    for title, scenario in SCENARIOS.items():
        for n_cohorts in (2, 3, 5):
            studies = [
                one_study(scenario, n_cohorts, child_rng(number, title, n_cohorts))
                for number in range(n_studies)
            ]
            each, means = pd.concat(studies), pd.concat(map(across_cohorts, studies))
            means["truth"] = means["method"].map(each.groupby("method")["truth"].mean())
            shown = {}
            for name, table in {"mean": means, "own": each}.items():
                covers = table["truth"].between(table["ci_low"], table["ci_high"])
                shown[f"{name} covers"] = covers.groupby(table["method"]).mean()
            shown["width"] = (means["ci_high"] - means["ci_low"]).groupby(means["method"]).mean()
            shown["expected"] = means.groupby("method")["truth"].mean()
            line = pd.DataFrame(shown).round(3).to_dict("list")
            print(f"{title}, {n_cohorts} cohorts (panel of 10, whole profile): {line}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    of_real = parts.add_parser("real")
    of_real.add_argument("--data", type=Path, required=True)
    of_real.add_argument("--seeds", type=int, default=5)
    parts.add_parser("coverage").add_argument("--studies", type=int, default=200)
    given = parser.parse_args()
    if given.part == "real":
        real(given.data, given.seeds)
    else:
        coverage(given.studies)


if __name__ == "__main__":
    main()
