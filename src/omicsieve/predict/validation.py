"""Scoring another cohort with frozen models, as `predict` would."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.errors import quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.usable import FEWEST_SAMPLES
from omicsieve.data.preprocess.matrices import dense
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.frozen import FrozenPanel, describe_faults
from omicsieve.stats.linear import to_predictions


@dataclass(frozen=True, eq=False)
class Admitted:
    """The samples of a cohort that a panel can score."""

    cohort: Cohort
    samples: pd.DataFrame
    restandardise: bool

    def outputs(self, panel: FrozenPanel) -> np.ndarray:
        return panel.outputs(self.samples, self.restandardise)

    def absent_weight(self, panel: FrozenPanel) -> float:
        return panel.absent_weight(self.samples)

    def scored(self, panel: FrozenPanel) -> Scored:
        outputs, rows = self.outputs(panel), np.arange(len(self.samples))
        calls = panel.decision.calls(panel.outcome, to_predictions(panel.outcome, outputs))
        return Scored(self.cohort.outcome, rows, outputs, calls, np.zeros_like(rows))

    def scorable(
        self, panels: Mapping[str, FrozenPanel], admitted_for: FrozenPanel
    ) -> tuple[dict[str, FrozenPanel], list[str]]:
        """Leave out the other models whose features are too often absent, and return a note."""
        kept = {
            name: own
            for name, own in panels.items()
            if own is admitted_for or self.absent_weight(own) <= own.spare_weight
        }
        others = [(own, self.absent_weight(own)) for key, own in panels.items() if key not in kept]
        return kept, [_left_out(others)] if others else []


def _left_out(absent: list[tuple[FrozenPanel, float]]) -> str:
    shares = ", ".join(
        f"{weight:.0%} of "
        + ("the whole profile" if own.is_whole_profile else f"the panel of {len(own.features)}")
        for own, weight in absent
    )
    return (
        f"The validation cohort lacks features that carry, by weight, {shares}. "
        f"So {'that model was' if len(absent) == 1 else 'those models were'} not validated."
    )


def admit(panel: FrozenPanel, cohort: Cohort) -> tuple[Admitted | None, list[str]]:
    """Return what can be scored, if anything, and notes."""
    samples = pd.DataFrame(dense(cohort.values), cohort.samples, cohort.features)
    notes = list(cohort.notes)
    missing = [name for name in panel.names if name not in samples]
    if len(missing) == len(panel.names):
        return None, [*notes, "The validation cohort has none of the panel's features."]
    if panel.is_whole_profile and (weight := panel.absent_weight(samples)) > panel.spare_weight:
        return None, [*notes, _left_out([(panel, weight)])]
    if missing:
        notes.append(
            f"The validation cohort lacks {quoted(missing, 50)} of the panel, with "
            f"{panel.absent_weight(samples):.0%} of its weight, so every sample has the same value "
            "for them. The whole panel may do better."
        )
    fault = panel.mismatch(samples)
    faults = panel.sample_faults(samples, restandardise=fault is not None, as_cohort=True)
    if faults.notna().any():
        notes.append(f"Left out of the validation, {describe_faults(faults.dropna(), 50)}")
        kept = np.flatnonzero(faults.isna())
        if 2 * len(kept) <= len(samples):
            return None, [*notes, "The panel was not validated: too few samples remain."]
        samples, cohort = samples.iloc[kept], cohort.take(kept)
    if fault:
        if len(samples) < FEWEST_SAMPLES:
            remedy = f"Standardising it on its own needs {FEWEST_SAMPLES} samples."
            return None, [*notes, f"The panel was not validated, because {fault} {remedy}"]
        notes.append(f"The validation cohort was standardised on its own, because {fault}")
    return Admitted(cohort, samples, fault is not None), notes
