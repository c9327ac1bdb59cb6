"""The evidence from a study's own held-out splits."""

from dataclasses import replace

import pandas as pd

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.intervals import summarise_splits
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.pooling import with_pooled_errors
from omicsieve.predict.evidence.scored import pooled
from omicsieve.predict.held_out import read_splits
from omicsieve.predict.names import PANEL, WHOLE_PROFILE
from omicsieve.study.prediction.evidence import Evidence, evidence, single_scores


def held_out_evidence(
    cohort: Cohort, decision: Decision, evaluation: pd.DataFrame, scores: pd.DataFrame
) -> Evidence:
    judge = Judge(cohort.outcome, subject_codes(cohort), decision)
    splits = {name: list(read_splits(scores, name, cohort)) for name in (PANEL, WHOLE_PROFILE)}
    sizes = evaluation.groupby("method")["n_features"].mean()
    further = [
        pd.DataFrame({"value": values})
        .reset_index(names="repetition")
        .assign(method=name, model="linear", n_features=sizes[name], metric=metric, time=time)
        .astype({"time": float})
        for name, own in splits.items()
        for (metric, time), values in judge.further_metrics(own).items()
    ]
    by_split = pd.concat([with_pooled_errors(evaluation, splits[PANEL]), *further])
    performance = summarise_splits(by_split, judge.trials)
    scored = {name: pooled(own) for name, own in splits.items()}
    found = evidence("held_out", judge, scored, performance, cohort.samples)
    by_row = pd.Series(single_scores(scored[PANEL])).groupby(scored[PANEL].rows)
    over_splits = {"mean_score": by_row.mean().to_numpy(), "n_splits": by_row.size().to_numpy()}
    return replace(found, samples=found.samples.assign(**over_splits))
