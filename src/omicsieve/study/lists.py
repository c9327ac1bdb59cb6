"""Each method's final list, with its frequencies, its calibration and the label it earns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.terms import Guarantee
from omicsieve.select.calibration import ScenarioSummary, summarise, verdict
from omicsieve.study.explain import why_empty
from omicsieve.study.records import Arrays, FinalList
from omicsieve.study.selection import GROUPS_LABEL
from omicsieve.study.summary import CalibrationSummary, MethodSummary


@dataclass(frozen=True, eq=False)
class MethodResult:
    label: str
    found: FinalList
    arrays: Arrays
    repeated: pd.DataFrame
    """The `repetition`, `feature` and `q_value` of what each repetition could list."""
    calibration: pd.DataFrame
    fdr: float

    @property
    def selected(self) -> np.ndarray:
        return np.array(self.found.q_values) <= self.fdr

    @property
    def scenarios(self) -> list[ScenarioSummary]:
        return summarise(self.calibration, self.found.guarantee) if len(self.calibration) else []

    @property
    def lost_guarantee(self) -> bool:
        failed = verdict(self.scenarios, self.fdr) == "failed"
        return failed and self.found.guarantee != "ranking"

    @property
    def guarantee(self) -> Guarantee:
        return "approximate" if self.lost_guarantee else self.found.guarantee

    def table(self, features: pd.DataFrame, repetitions: int) -> pd.DataFrame:
        """`features` has `feature`, `symbol`, `effect` and `group`, in the list's order."""
        table = features.assign(
            method=self.label,
            selected=self.selected,
            score=self.found.scores,
            q_value=self.found.q_values,
            frequency=np.nan,
            group_frequency=np.nan,
            guarantee=self.guarantee,
        )
        if repetitions:
            picks = self.repeated[self.repeated["q_value"] <= self.fdr].merge(
                features, on="feature"
            )
            for key, column in (("feature", "frequency"), ("group", "group_frequency")):
                shares = picks.groupby(key)["repetition"].nunique() / repetitions
                table[column] = table[key].map(shares).astype(float).fillna(0.0)
        return table.sort_values(["q_value", "score", "feature"], ascending=[True, False, True])

    def summary(self, n_associated: int, n_groups: int) -> MethodSummary:
        scenarios = self.scenarios
        reason, explanation = None, ""
        if not self.selected.any():
            reason, explanation = why_empty(self.found, self.fdr, scenarios, n_associated, n_groups)
        return MethodSummary(
            method=self.label,
            guarantee=self.guarantee,
            n_tested=self.found.n_tested,
            n_screened=self.found.n_screened,
            n_selected=int(self.selected.sum()),
            copies=self.found.copies,
            calibration=verdict(scenarios, self.fdr),
            scenarios=scenarios,
            why_empty=reason,
            explanation=explanation,
            notes=self.found.notes,
        )


def group_check(runs: pd.DataFrame, fdr: float) -> CalibrationSummary | None:
    if runs.empty:
        return None
    scenarios = summarise(runs, "conditional_fdr")
    return CalibrationSummary(
        method=GROUPS_LABEL, calibration=verdict(scenarios, fdr), scenarios=scenarios
    )
