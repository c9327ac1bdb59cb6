"""Reading the column that splits one matrix into cohorts."""

from dataclasses import replace

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Layer, Platform
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import LabelUse, shifted_codes
from omicsieve.data.cohort.settings import OutcomeInput
from omicsieve.data.preprocess.filters import FEWEST_DETECTIONS

_MOST_COHORTS = 200


def read_cohort_names(info: SampleInfo, name: str) -> np.ndarray:
    """Return each sample's cohort, and leave out those without one."""
    column = info.column(name)
    labels = column.outcomes([])
    info.leave_out(labels == "", f'no value of "{name}"')
    if not 0 < (n_cohorts := len(set(labels[info.kept]))) <= _MOST_COHORTS:
        raise column.error(
            f'it has {n_cohorts:,} values, but "cohort_column" needs 1 to {_MOST_COHORTS}. Name '
            "the column that says where each sample was collected."
        )
    info.notes += column.spelling_notes(info.kept)
    return labels


def refuse_own_codes(
    info: SampleInfo, sources: np.ndarray, outcome: Outcome, declared: OutcomeInput
) -> None:
    """One `positive` or `event_value` cannot serve cohorts that number their outcomes apart."""
    if declared.negative or not (declared.positive or declared.event_value):
        return
    column = info.column(str(declared.column or declared.event))
    labels, is_marked, uses = column.labels(), outcome.strata() == 1, {}
    for name in sorted(set(sources[info.kept])):
        own = info.kept & (sources == name)
        marked, others = (sorted(set(labels[own & side])) for side in (is_marked, ~is_marked))
        uses[name] = LabelUse(positive=marked, negative=others)
    for _, fault in shifted_codes(uses):
        raise column.error(
            f'{fault} Code the column in one way, or list the cohorts under "cohorts", each '
            'with this matrix, a "where" and its own outcome.'
        )


def with_own_pooled(layer: Layer, owners: np.ndarray, names: set[str]) -> Layer:
    """QC samples of several cohorts would vary between them. Those without one serve all."""
    if layer.pooled is None:
        return layer
    platforms = {}
    for name in sorted(names):
        offers = (layer.pooled[owners == one] for one in (name, ""))
        own = next((rows for rows in offers if len(rows) >= FEWEST_DETECTIONS), None)
        platforms[name] = Platform(layer.scale, own)
    return replace(layer, platforms=platforms)
