"""The tables that held-out splits, held-out cohorts and validation cohorts all get."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from omicsieve.predict.decision import RISK_GROUPS
from omicsieve.predict.evidence.classes import confusion
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.scored import Scored, once_each
from omicsieve.predict.names import PANEL, WHOLE_PROFILE
from omicsieve.study.prediction_records import PREDICTION_COLUMNS, CohortName
from omicsieve.study.records import Tables
from omicsieve.study.tables import joined


@dataclass(frozen=True, eq=False)
class Evidence:
    tables: Tables = field(default_factory=dict)
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    proportional_hazards: float | None = None


def evidence(
    cohort: CohortName,
    judge: Judge,
    scored: Mapping[str, Scored],
    performance: pd.DataFrame,
    samples: np.ndarray,
    cohort_name: str | None = None,
) -> Evidence:
    """`scored` holds all the scores that the panel and the whole profile, if any, gave."""
    methods = [name for name in (PANEL, WHOLE_PROFILE) if name in scored]
    table = _sample_table(once_each(scored[PANEL]), samples)
    if WHOLE_PROFILE in scored:
        table["whole_profile_score"] = single_scores(once_each(scored[WHOLE_PROFILE]))
    tables = {
        "performance": performance,
        "curves": joined(
            curve.assign(method=name) for name in methods for curve in judge.curves(scored[name])
        ),
        "confusion": joined(
            confusion(scored[name]).assign(method=name)
            for name in methods
            if judge.outcome.has_classes
        ),
    }
    return Evidence(
        {
            name: with_all_columns(own.assign(cohort=cohort, cohort_name=cohort_name), name)
            for name, own in tables.items()
        },
        table.assign(cohort_name=cohort_name),
        judge.proportional_hazards(scored[PANEL]),
    )


def together(parts: Iterable[Evidence]) -> Evidence:
    """Stack the tables and the samples. The test of hazards is that of the first part."""
    if not (found := [one for one in parts if one.tables]):
        return Evidence()
    tables = {name: joined(one.tables[name] for one in found) for name in found[0].tables}
    return Evidence(tables, joined(one.samples for one in found), found[0].proportional_hazards)


def with_all_columns(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.assign(**{key: None for key in PREDICTION_COLUMNS[name] if key not in table})


def _sample_table(panel: Scored, samples: np.ndarray) -> pd.DataFrame:
    observed = panel.observed
    table = pd.DataFrame({"sample": samples[panel.rows]})
    if observed.has_classes:
        labels = np.array(observed.labels)
        table = table.assign(observed=labels[observed.values], predicted=labels[panel.calls])
    else:
        table["observed_value"] = observed.values
    if observed.events is not None:
        table["observed"] = np.where(observed.events, "event", "censored")
        table["risk_group"] = np.array(RISK_GROUPS)[panel.calls]
    if observed.type == "multiclass":
        table["probabilities"] = list(panel.predictions)
    return table.assign(score=single_scores(panel))


def single_scores(scored: Scored) -> np.ndarray:
    """Return the `score` that `predict` gives: of several classes, the largest probability."""
    return scored.predictions.reshape(len(scored.rows), -1).max(axis=1)
