"""The same evidence from a study's held-out splits and from a validation cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.classes import binary_metrics, class_curves
from omicsieve.predict.evidence.scored import Scored, once_each
from omicsieve.predict.evidence.survival import (
    auc_times,
    event_weights,
    proportional_hazards,
    risk_curves,
    time_aucs,
)

Key = tuple[str, float | None]
"""A metric, and the time that it is for."""


def subjects_by_class(outcome: Outcome, subjects: np.ndarray) -> pd.Series:
    """Count the subjects of each class, those with an event, or else all."""
    events = outcome.events
    kept = slice(None) if events is None or not events.any() else events
    return pd.Series(subjects[kept]).groupby(outcome.strata()[kept]).nunique()


def _by_method(table: pd.DataFrame, metric: str) -> pd.Series:
    return table[table["metric"] == metric].groupby("method")["value"].mean()


@dataclass(frozen=True, eq=False)
class Judge:
    outcome: Outcome
    subjects: np.ndarray
    decision: Decision
    timed_by: Outcome | None = None
    """The outcome that sets the times of `time_auc`, where several cohorts must share them."""

    def of_rows(self, rows: np.ndarray) -> Self:
        """Return the judge of one of several cohorts."""
        subjects = np.unique(self.subjects[rows], return_inverse=True)[1]
        outcome = replace(self.outcome.take(rows), cohorts=None)
        return replace(self, outcome=outcome, subjects=subjects, timed_by=self.outcome)

    def trials(self, table: pd.DataFrame) -> pd.Series:
        """Count the subjects that each row's metric is a share of."""
        by_class = subjects_by_class(self.outcome, self.subjects)
        fewest, everyone = by_class.min(), len(np.unique(self.subjects))
        counts = {"error": everyone, "brier": everyone, "balanced_accuracy": len(by_class) * fewest}
        if self.outcome.type == "binary":
            controls, cases = by_class.reindex([0, 1])
            share = self.decision.stated_prevalence or cases / (controls + cases)
            caught, cleared = (
                table["method"].map(_by_method(table, name))
                for name in ("sensitivity", "specificity")
            )
            called = share * caught + (1 - share) * (1 - cleared)
            # At the cohort's own prevalence, these are the numbers called positive and negative.
            counts["ppv"] = called * controls / (1 - share)
            counts["npv"] = (1 - called) * cases / share
            counts |= {"sensitivity": cases, "specificity": controls}
        trials = pd.Series(float(fewest), table.index)
        for metric, count in counts.items():
            trials = trials.mask(table["metric"] == metric, count)
        return trials

    def further_metrics(self, splits: Sequence[Scored]) -> dict[Key, np.ndarray]:
        """Return, for each split, the metrics that `score_predictions` lacks."""
        if self.outcome.type == "binary":
            found = binary_metrics(splits, self.decision.stated_prevalence)
            return {(name, None): values for name, values in found.items()}
        if self.outcome.type != "survival":
            return {}
        times, weights = self._times_and_weights
        aucs = np.array([time_aucs(one, times, weights) for one in splits])
        return {("time_auc", time): own for time, own in zip(times, aucs.T, strict=True)}

    def curves(self, scored: Scored) -> list[pd.DataFrame]:
        if self.outcome.has_classes:
            return list(class_curves(scored, self.subjects, self.decision))
        if self.outcome.type != "survival":
            return []
        return list(risk_curves(once_each(scored, self.subjects), self.decision))

    def proportional_hazards(self, scored: Scored) -> float | None:
        if self.outcome.type != "survival":
            return None
        return proportional_hazards(once_each(scored, self.subjects))

    @cached_property
    def _times_and_weights(self) -> tuple[list[float], np.ndarray]:
        times = auc_times(self.timed_by or self.outcome, self.decision.times)
        return times, event_weights(self.outcome)
