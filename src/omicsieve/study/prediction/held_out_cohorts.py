"""The evidence from leaving out each of a study's cohorts in turn."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.bootstrap import bootstrapped
from omicsieve.predict.evidence.cohort_intervals import across_cohorts, within_cohort
from omicsieve.predict.evidence.intervals import KEYS, gains
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.scored import Scored, pooled
from omicsieve.predict.held_out import read_splits
from omicsieve.predict.names import PANEL, WHOLE_PROFILE
from omicsieve.predict.units import comparable
from omicsieve.study.prediction.evidence import Evidence, evidence, together

# These give only a standard error, which needs fewer than a percentile does.
RESAMPLES = 200


def cohort_evidence(
    cohort: Cohort, decision: Decision, evaluation: pd.DataFrame, scores: pd.DataFrame, seed: int
) -> Evidence:
    """Return the rows of the mean over the cohorts, and then each cohort's own."""
    judge = Judge(cohort.outcome, subject_codes(cohort), decision)
    splits = {name: list(read_splits(scores, name, cohort)) for name in scores["method"].unique()}
    each = []
    for number, name in enumerate(cohort.source_names):
        rows = splits[PANEL][number].rows
        own = judge.of_rows(rows)
        scored = {
            method: replace(one[number], outcome=own.outcome, rows=np.arange(len(rows)))
            for method, one in splits.items()
        }
        metrics = evaluation[evaluation["held_out_cohort"] == name]
        performance = _performance(own, scored, metrics, child_rng(seed, "held out", number))
        performance = comparable(performance, cohort)
        each.append(evidence("held_out", own, scored, performance, cohort.samples[rows], name))
    mean = across_cohorts(pd.concat(one.tables["performance"] for one in each))
    scored = {name: _apart(splits[name]) for name in (PANEL, WHOLE_PROFILE)}
    overall = evidence("held_out", judge, scored, mean, cohort.samples)
    samples = together(each).samples.sort_values("sample")
    return replace(
        together([overall, *each]),
        samples=samples.assign(mean_score=samples["score"], n_splits=1),
    )


def _performance(
    judge: Judge, scored: dict[str, Scored], metrics: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    bootstrap = bootstrapped(judge, scored, RESAMPLES, rng)
    sizes = metrics.groupby("method")["n_features"].mean()
    further = bootstrap.assign(n_features=bootstrap["method"].map(sizes))
    table = pd.concat([metrics, *gains(metrics), further])[[*KEYS, "n_features", "value"]]
    table = table.drop_duplicates(KEYS).dropna(subset="value").sort_values(KEYS, ignore_index=True)
    return within_cohort(table, judge, bootstrap)


def _apart(cohorts: list[Scored]) -> Scored:
    """Pool the scores, with strata that no two cohorts share."""
    return pooled(
        [replace(one, strata=one.strata * len(cohorts) + at) for at, one in enumerate(cohorts)]
    )
