"""The evidence from a validation cohort, with intervals from a bootstrap over its subjects."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.evidence.bootstrap import bootstrapped
from omicsieve.predict.evidence.intervals import widened
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.fitting import Model
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.joint import beside_covariates
from omicsieve.predict.names import COVARIATES, GAIN, PANEL, WITH_COVARIATES
from omicsieve.predict.units import comparable
from omicsieve.predict.validation import Admitted
from omicsieve.select.dataset import Prepared
from omicsieve.study.prediction.evidence import Evidence, evidence

RESAMPLES = 1000


def validation_evidence(
    prepared: Prepared,
    model: Model,
    panels: Mapping[str, FrozenPanel],
    admitted: Admitted,
    name: str | None = None,
) -> Evidence:
    """`panels` are by method, and `model` is that of the panel itself."""
    cohort = admitted.cohort
    judge = Judge(cohort.outcome, subject_codes(cohort), panels[PANEL].decision)
    scored = {method: admitted.scored(panel) for method, panel in panels.items()}
    if has_covariates_of(prepared.train.covariates, cohort.covariates):
        beside = beside_covariates(prepared, model, scored[PANEL].outputs, cohort.covariates)
        scored |= {method: replace(scored[PANEL], outputs=own) for method, own in beside.items()}
    sizes = {method: len(panel.features) for method, panel in panels.items()}
    sizes |= {COVARIATES: 0, WITH_COVARIATES: sizes[PANEL], GAIN: sizes[PANEL]}
    table = bootstrapped(judge, scored, RESAMPLES, child_rng(prepared.seed, "validation"))
    table = widened(table.assign(n_features=table["method"].map(sizes)), judge.trials)
    table = comparable(table, prepared.train, cohort)
    return evidence("validation", judge, scored, table, cohort.samples, name)


def has_covariates_of(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    """The cohort must declare all the study's covariates, each as the same type."""
    numbers = [set(own.select_dtypes("number")) & set(ours) for own in (ours, theirs)]
    return not ours.columns.empty and set(ours) <= set(theirs) and numbers[0] == numbers[1]
