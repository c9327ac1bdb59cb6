"""Telling whether cohorts give their times or measurements in different units."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.cohort.usable import FEWEST_SAMPLES

# Weeks are 7 days, and years 12 months.
_UNIT_RATIO = 6


def units_differ(spreads: list[float]) -> bool:
    return bool(max(spreads) > _UNIT_RATIO * min(spreads))


def unit_notes(cohorts: Mapping[str, Cohort], settings: StudyInput) -> list[str]:
    """Say where times or measurements are plainly in different units."""
    first = next(iter(cohorts.values()))
    if settings.outcome.long_term or first.outcome.has_classes:
        return []
    is_time = first.survival is not None
    spreads = {
        name: float(np.mean(one.outcome.values) if is_time else np.std(one.outcome.values))
        for name, one in cohorts.items()
    }
    if not units_differ([*spreads.values()]):
        return []
    low, high = min(spreads, key=spreads.__getitem__), max(spreads, key=spreads.__getitem__)
    if is_time:
        fault = _fault("The mean time", spreads, low, high)
        return [f"{fault} Tests compare within cohorts, but risks at a stated time need one unit."]
    fault = _fault("The outcome's spread", spreads, low, high)
    return [f"{fault} Effects in the outcome's unit then cannot be compared between them."]


def refuse_one_cut(times: Mapping[str, np.ndarray], settings: StudyInput) -> None:
    """`times` include the cohorts that a cut in the wrong unit has left with one class."""
    means = {name: float(own.mean()) for name, own in times.items() if len(own) >= FEWEST_SAMPLES}
    for low, high in permutations(means, 2):
        cuts = [settings.cohorts.get(name, settings).outcome.long_term for name in (low, high)]
        if cuts[0] and cuts[0] == cuts[1] and means[high] > _UNIT_RATIO * means[low] > 0:
            raise InputError(
                f"{_fault('The mean time', means, low, high)} Convert the times, or list each "
                'cohort under "cohorts" with a "long_term" in its own unit.'
            )


def _fault(what: str, spreads: Mapping[str, float], low: str, high: str) -> str:
    return (
        f'{what} in the cohort "{high}" is {spreads[high] / spreads[low]:,.0f} times that in '
        f'"{low}", so their units seem to differ.'
    )
