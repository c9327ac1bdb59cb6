"""Whether a cohort can be standardised and compared on its own."""

import numpy as np

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.classes import MIN_CLASS_SIZE
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.labels import plural
from omicsieve.data.cohort.subjects import as_units, choose_design, require_enough_subjects

FEWEST_SAMPLES = 10
"""With fewer, a feature's standard deviation is typically off by over a quarter."""


def shortfall(cohort: Cohort, fewest: int = FEWEST_SAMPLES) -> str | None:
    """Say what the cohort lacks, if anything."""
    outcome, n_samples = cohort.outcome, len(cohort.samples)
    counts = {label: n for label, n in outcome.class_counts().items() if n}
    if outcome.has_classes and len(counts) == 1:
        return f'it has only one class, "{next(iter(counts))}"'
    if n_samples < fewest:
        return f"it has {plural(n_samples, 'sample')}, but needs {fewest}"
    if outcome.has_classes and sorted(counts.values())[-2] < MIN_CLASS_SIZE:
        label = min(counts, key=counts.__getitem__)
        return f'"{label}" has {plural(counts[label], "sample")}, but needs {MIN_CLASS_SIZE}'
    if outcome.type == "survival" and (n_events := counts.get("event", 0)) < MIN_CLASS_SIZE:
        return f"it has {plural(n_events, 'event')}, but needs {MIN_CLASS_SIZE}"
    if not np.ptp(outcome.values):
        return "all its samples have the same outcome"
    if cohort.subjects is None:
        return None
    try:
        require_enough_subjects(as_units(cohort, choose_design(cohort), np.random.default_rng(0)))
    except InputError as error:
        return str(error).partition(", because")[0]
    return None
