"""The same evidence from a study's held-out splits and from a validation cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.classes import binary_metrics, class_curves
from omicsieve.predict.evidence.scored import Scored, once_each

Key = tuple[str, float | None]
"""A metric, and the time that it is for."""


@dataclass(frozen=True, eq=False)
class Judge:
    """The survival module is imported on use, because lifelines takes a second to load."""

    outcome: Outcome
    subjects: np.ndarray
    decision: Decision

    @property
    def n_fewest(self) -> int:
        """Count the subjects of the smallest class, or those with an event."""
        events = self.outcome.events
        kept = slice(None) if events is None or not events.any() else events
        by_class = pd.Series(self.subjects[kept]).groupby(self.outcome.strata()[kept])
        return int(by_class.nunique().min())

    def further_metrics(self, splits: Sequence[Scored]) -> dict[Key, np.ndarray]:
        """Return, for each split, the metrics that `score_predictions` lacks."""
        if self.outcome.type == "binary":
            found = binary_metrics(splits, self.decision.stated_prevalence)
            return {(name, None): values for name, values in found.items()}
        if self.outcome.type != "survival":
            return {}
        from omicsieve.predict.evidence.survival import time_aucs

        times, weights = self._times_and_weights
        aucs = np.array([time_aucs(one, times, weights) for one in splits])
        return {("time_auc", time): own for time, own in zip(times, aucs.T, strict=True)}

    def curves(self, scored: Scored) -> list[pd.DataFrame]:
        if self.outcome.has_classes:
            return list(class_curves(scored, self.subjects, self.decision))
        if self.outcome.type != "survival":
            return []
        from omicsieve.predict.evidence.survival import risk_curves

        return list(risk_curves(once_each(scored, self.subjects), self.decision))

    def proportional_hazards(self, scored: Scored) -> float | None:
        if self.outcome.type != "survival":
            return None
        from omicsieve.predict.evidence.survival import proportional_hazards

        return proportional_hazards(once_each(scored, self.subjects))

    @cached_property
    def _times_and_weights(self) -> tuple[list[float], np.ndarray]:
        from omicsieve.predict.evidence.survival import auc_times, event_weights

        return auc_times(self.outcome, self.decision.times), event_weights(self.outcome)
