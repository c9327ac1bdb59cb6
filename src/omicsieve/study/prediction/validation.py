"""The evidence from a validation cohort, with intervals from a bootstrap over its subjects."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.evidence.intervals import widened
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.fitting import Model
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.joint import fit_joint, training_covariates
from omicsieve.predict.names import COVARIATES, GAIN, PANEL, WHOLE_PROFILE, WITH_COVARIATES
from omicsieve.predict.validation import Admitted
from omicsieve.select.dataset import Prepared
from omicsieve.stats.linear import fit_linear
from omicsieve.study.prediction.evidence import Evidence, evidence

_RESAMPLES = 1000


def validation_evidence(
    prepared: Prepared, model: Model, panels: Mapping[str, FrozenPanel], admitted: Admitted
) -> Evidence:
    """`panels` are by method, and `model` is that of the panel itself."""
    cohort = admitted.cohort
    judge = Judge(cohort.outcome, subject_codes(cohort), panels[PANEL].decision)
    scored = {name: admitted.scored(panel) for name, panel in panels.items()}
    scored |= _beside_covariates(prepared, model, scored[PANEL], cohort.covariates)
    sizes = {name: len(panel.features) for name, panel in panels.items()}
    sizes |= {COVARIATES: 0, WITH_COVARIATES: sizes[PANEL], GAIN: sizes[PANEL]}
    resamples = _resamples(judge.subjects, child_rng(prepared.seed, "validation"))
    resampled = pd.DataFrame([_measure(judge, scored, rows) for rows in resamples])
    values = _measure(judge, scored, scored[PANEL].rows)
    bounds = resampled.reindex(columns=list(values)).quantile([0.025, 0.975]).to_numpy()
    table = pd.DataFrame(list(values), columns=["method", "metric", "time"]).astype({"time": float})
    table = table.assign(value=values.values(), ci_low=bounds[0], ci_high=bounds[1], model="linear")
    table["n_features"] = table["method"].map(sizes)
    return evidence("validation", judge, scored, widened(table, judge.trials), cohort.samples)


def _beside_covariates(
    prepared: Prepared, model: Model, panel: Scored, sheet: pd.DataFrame
) -> dict[str, Scored]:
    """The cohort must declare all the study's covariates, each as the same type."""
    ours, outcome = prepared.train.covariates, prepared.train.outcome
    numbers = [set(own.select_dtypes("number")) & set(ours) for own in (ours, sheet)]
    if ours.columns.empty or not set(ours) <= set(sheet) or numbers[0] != numbers[1]:
        return {}
    new = prepared.coder.transform(sheet)
    outputs = {
        COVARIATES: fit_linear(training_covariates(prepared), outcome).outputs(new),
        WITH_COVARIATES: fit_joint(prepared, model).outputs(np.hstack([panel.outputs, new])),
    }
    return {name: replace(panel, outputs=own) for name, own in outputs.items()}


def _resamples(subjects: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    n_subjects = subjects.max() + 1
    for _ in range(_RESAMPLES):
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
