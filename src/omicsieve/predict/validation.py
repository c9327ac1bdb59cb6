"""Scoring another cohort with frozen models, as `predict` would."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.errors import quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.preprocess.matrices import dense
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.frozen import FEWEST_FOR_A_COHORT, FrozenPanel, describe_faults
from omicsieve.stats.linear import to_predictions


@dataclass(frozen=True, eq=False)
class Admitted:
    """The samples of a cohort that a panel can score."""

    cohort: Cohort
    samples: pd.DataFrame
    restandardise: bool

    def scored(self, panel: FrozenPanel) -> Scored:
        outputs, rows = (
            panel.outputs(self.samples, self.restandardise),
            np.arange(len(self.samples)),
        )
        calls = panel.decision.calls(panel.outcome, to_predictions(panel.outcome, outputs))
        return Scored(self.cohort.outcome, rows, outputs, calls, np.zeros_like(rows))


def admit(panel: FrozenPanel, cohort: Cohort) -> tuple[Admitted | None, list[str]]:
    """Return what can be scored, if anything, and notes."""
    samples = pd.DataFrame(dense(cohort.values), cohort.samples, cohort.features)
    notes = list(cohort.notes)
    missing = [name for name in panel.names if name not in samples]
    if len(missing) == len(panel.names):
        return None, [*notes, "The validation cohort has none of the panel's features."]
    if missing:
        notes.append(
            f"The validation cohort lacks {quoted(missing, 50)} of the panel, so every sample "
            "has the same value for them. The whole panel may do better."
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
        if len(samples) < FEWEST_FOR_A_COHORT:
            return None, [*notes, f"The panel was not validated, because {fault}"]
        notes.append(f"The validation cohort was standardised on its own, because {fault}")
    return Admitted(cohort, samples, fault is not None), notes
