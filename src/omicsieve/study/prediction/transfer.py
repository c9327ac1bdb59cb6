"""Training on one cohort alone, and testing on each of the others."""

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_seed
from omicsieve.predict.freezing import fit_prepared, value_limits
from omicsieve.predict.held_out import held_out_scores
from omicsieve.predict.names import PANEL, WHOLE_PROFILE
from omicsieve.predict.repetitions import training_rows
from omicsieve.predict.settings import Prediction, Size
from omicsieve.predict.units import comparable
from omicsieve.select.pooled import Cohorts


def transfer(dataset: Cohorts, size: Size, settings: Prediction) -> pd.DataFrame:
    """Each cohort is fitted once and standardised once, however many pairs there are."""
    names, every = list(dataset.datasets), np.arange(len(dataset.cohort.features))
    outsiders = {name: dataset.outsider(name, every) for name in names}
    sizes: dict[str, Size] = {PANEL: size, WHOLE_PROFILE: "all"}
    records = []
    for number, name in enumerate(names):
        # Of two cohorts, this is the very fit that holds out the other, and so it has that seed.
        seed = child_seed(dataset.settings.seed, "repetition", (number + 1) % len(names))
        prepared = dataset.trained_on([name], seed)
        if not len(prepared.candidates):  # It has none of the features of a screening cohort.
            continue
        rows, limits = training_rows(prepared), value_limits(prepared)
        models = fit_prepared(prepared, sizes.values(), rows)
        trained = prepared.train.outcome.take(rows)
        for other in names[:number] + names[number + 1 :]:
            outsider = outsiders[other]
            x = np.zeros((len(outsider.rows), len(every)), dtype=np.float32)
            x[:, outsider.columns] = outsider.prepared.x
            x = np.clip(x[:, prepared.preprocessor.kept], *limits)
            outcome, strata = outsider.prepared.train.outcome, dataset.alone(other).strata
            for method, own in sizes.items():
                scored = held_out_scores(models[own], trained, settings, x, outcome, strata)
                records += [(name, other, method, *one) for one in scored.metrics().items()]
    table = pd.DataFrame(records, columns=["trained_on", "tested_on", "method", "metric", "value"])
    return comparable(table, dataset.cohort)
