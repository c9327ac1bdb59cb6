"""The steps that score lists, the panels and the controls on held-out rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omicsieve.core.terms import Device
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.repetitions import (
    Candidate,
    evaluate_repetitions,
    fixed_controls,
    random_list,
)
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.study.prediction_records import ListScoring, PanelScoring


def list_scores(
    dataset: Dataset, scoring: ListScoring, lists: pd.DataFrame, numbers: range, device: Device
) -> pd.DataFrame:
    """Score a method's `lists` of these repetitions."""
    listed = lists[lists["q_value"] <= scoring.fdr]

    def candidates(number: int, prepared: Prepared) -> Iterator[Candidate]:
        names = listed.loc[listed["repetition"] == number, "feature"].to_numpy(dtype=str)
        yield Candidate(scoring.label, np.searchsorted(prepared.features, names))
        if scoring.with_random:
            yield Candidate("random", random_list(prepared, len(names)))

    return _with_cohorts(evaluate_repetitions(dataset, numbers, candidates), dataset)


def panel_scores(
    dataset: Dataset, scoring: PanelScoring, numbers: range, device: Device
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the metrics of the panels and the controls, and the panels' score of each sample."""
    metrics, samples = [], []

    # The panels are fitted on the way, so that each repetition is preprocessed once.
    def candidates(number: int, prepared: Prepared) -> Iterator[Candidate]:
        own_metrics, own_samples = score_panels(prepared, scoring.size, scoring.prediction)
        metrics.append(own_metrics.assign(repetition=number))
        samples.append(own_samples.assign(repetition=number))
        return fixed_controls(prepared, scoring.size)

    controls = evaluate_repetitions(dataset, numbers, candidates)
    return _with_cohorts(pd.concat([controls, *metrics]), dataset), pd.concat(samples)


def _with_cohorts(evaluation: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    if not (names := dataset.cohort.source_names):
        return evaluation
    return evaluation.assign(held_out_cohort=np.array(names)[evaluation["repetition"]])
