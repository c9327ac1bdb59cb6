"""The metrics of one cohort's scores, and of bootstrap samples of its subjects."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.names import COVARIATES, GAIN, PANEL, WHOLE_PROFILE, WITH_COVARIATES


def bootstrapped(
    judge: Judge, scored: Mapping[str, Scored], n_resamples: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Return each `method`, `metric` and `time`, with its value and its percentile interval."""
    resamples = _resamples(judge.subjects, n_resamples, rng)
    resampled = pd.DataFrame([_measure(judge, scored, rows) for rows in resamples])
    values = _measure(judge, scored, scored[PANEL].rows)
    bounds = resampled.reindex(columns=list(values)).quantile([0.025, 0.975]).to_numpy()
    table = pd.DataFrame(list(values), columns=["method", "metric", "time"]).astype({"time": float})
    return table.assign(value=values.values(), ci_low=bounds[0], ci_high=bounds[1], model="linear")


def _resamples(subjects: np.ndarray, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    n_subjects = subjects.max() + 1
    for _ in range(count):
        draws = np.bincount(rng.integers(n_subjects, size=n_subjects), minlength=n_subjects)
        yield np.repeat(np.arange(len(subjects)), draws[subjects])


def _measure(
    judge: Judge, scored: Mapping[str, Scored], rows: np.ndarray
) -> dict[tuple[str, str, float | None], float]:
    """The panel and the whole profile get every metric, and the others their AUC."""
    values: dict[tuple[str, str, float | None], float] = {}
    for name, whole in scored.items():
        own = whole.take(rows)
        if name in (PANEL, WHOLE_PROFILE):
            values |= {(name, metric, None): value for metric, value in own.metrics().items()}
            values |= {(name, *key): one for key, [one] in judge.further_metrics([own]).items()}
        else:
            values[name, "auc", None] = own.auc()
    if COVARIATES in scored:
        joint, alone = (values[name, "auc", None] for name in (WITH_COVARIATES, COVARIATES))
        values[GAIN, "auc", None] = joint - alone
    return values
