"""Running a method on the training rows of many repetitions."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from omicsieve.core.progress import with_progress
from omicsieve.core.terms import Device
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.select.distinct import select_each
from omicsieve.select.method import Method
from omicsieve.select.problem import Problem


def select_repetitions(
    method: Method, dataset: Dataset, numbers: Sequence[int], device: Device
) -> pd.DataFrame:
    """Return `repetition`, `feature` and `q_value` for each feature that some level would list."""
    prepared = ((one, dataset.repetition(one)) for one in with_progress(numbers, "repetition"))
    return select_prepared(method, prepared, device)


def select_prepared(
    method: Method, repetitions: Iterable[tuple[int, Prepared]], device: Device
) -> pd.DataFrame:
    """As `select_repetitions`, for repetitions that come with their numbers."""
    layouts = []

    def problems() -> Iterator[Problem]:
        for number, prepared in repetitions:
            names, kept = prepared.dataset.cohort.features, prepared.preprocessor.kept
            layouts.append((number, names, kept, prepared.distinct.columns))
            yield prepared.problem()

    selections = list(select_each(method, problems(), effort="quick", device=device))
    tables = []
    for selection, (number, names, kept, columns) in zip(selections, layouts, strict=True):
        q_values = np.append(selection.q_values, 1.0)[columns]
        listed = q_values < 1
        features = names[kept[listed]]
        tables.append(
            pd.DataFrame({"repetition": number, "feature": features, "q_value": q_values[listed]})
        )
    return pd.concat(tables, ignore_index=True).astype({"feature": "string"})
