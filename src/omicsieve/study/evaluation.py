"""The step that prepares each repetition once, to select on it and to score its held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.progress import with_progress
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.repetitions import Candidate, fixed_controls, random_list, score_candidates
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.select.method import Method
from omicsieve.select.repeated import select_prepared
from omicsieve.study.prediction_records import ListScoring, PanelScoring
from omicsieve.study.tables import joined


@dataclass(frozen=True, eq=False)
class Repeated:
    lists: dict[str, pd.DataFrame]
    """Of each method, by its label."""
    scores: dict[str, pd.DataFrame]
    """The metrics of those lists."""
    controls: pd.DataFrame
    """The metrics of the panels and the controls."""
    held_out: pd.DataFrame
    """The panels' score of each sample."""


def repeat(
    dataset: Dataset,
    numbers: Sequence[int],
    methods: Sequence[tuple[ListScoring, Method | pd.DataFrame]] = (),
    panels: PanelScoring | None = None,
) -> Repeated:
    """Each method runs on the CPU, unless its lists are given in its place."""
    found = [
        _one(dataset.repetition(number), number, methods, panels)
        for number in with_progress(numbers if methods or panels else [], "repetition")
    ]
    labels = [scoring.label for scoring, _ in methods]
    return Repeated(
        {label: joined(one.lists[label] for one in found) for label in labels},
        {label: joined(one.scores[label] for one in found) for label in labels},
        joined(one.controls for one in found),
        joined(one.held_out for one in found),
    )


def _one(
    prepared: Prepared,
    number: int,
    methods: Sequence[tuple[ListScoring, Method | pd.DataFrame]],
    panels: PanelScoring | None,
) -> Repeated:
    cohorts = prepared.dataset.cohort.source_names
    marks = {"repetition": number} | ({"held_out_cohort": cohorts[number]} if cohorts else {})
    lists, scores = {}, {}
    for scoring, method in methods:
        if isinstance(method, Method):
            own = select_prepared(method, [(number, prepared)], "cpu")
        else:
            own = method[method["repetition"] == number]
        lists[scoring.label] = own
        candidates = _candidates(prepared, scoring, own)
        scores[scoring.label] = score_candidates(prepared, candidates).assign(**marks)
    if panels is None:
        return Repeated(lists, scores, pd.DataFrame(), pd.DataFrame())
    metrics, samples = score_panels(prepared, panels.size, panels.prediction)
    controls = pd.concat(
        [score_candidates(prepared, fixed_controls(prepared, panels.size)), metrics]
    )
    return Repeated(lists, scores, controls.assign(**marks), samples.assign(repetition=number))


def _candidates(
    prepared: Prepared, scoring: ListScoring, found: pd.DataFrame
) -> Iterator[Candidate]:
    names = found["feature"].to_numpy()[found["q_value"].to_numpy() <= scoring.fdr].astype(str)
    yield Candidate(scoring.label, np.searchsorted(prepared.features, names))
    if scoring.with_random:
        yield Candidate("random", random_list(prepared, len(names)))
