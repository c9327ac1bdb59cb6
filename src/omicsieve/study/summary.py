"""The facts of a study that are not tables, as stored in `summary.json`."""

from typing import Literal

from pydantic import BaseModel

from omicsieve.core.outcome import OutcomeType
from omicsieve.core.terms import Guarantee, Scale
from omicsieve.select.calibration import ScenarioSummary, Verdict
from omicsieve.study.prediction_records import PanelSummary


class Processing(BaseModel):
    """What was done with one cohort's values."""

    dropped: dict[str, int]
    """How many features each filter removed."""
    n_reference: int
    """How many features measure depth or dilution."""
    by_ratios: bool
    """Whether a size factor is a median of ratios, and not a total."""
    offset: float
    n_gaps: int
    n_low_gaps: int
    zero_is_gap: bool
    missing_covariates: dict[str, int]
    design: str
    """How the samples of a subject become independent rows."""
    n_units: int
    median_follow_up: float | None


class MemberSummary(BaseModel):
    """One of a study's several cohorts or layers."""

    n_samples: int
    classes: dict[str, int]
    n_features: int
    scale: Scale
    processing: Processing


class CohortSummary(BaseModel):
    outcome: OutcomeType
    n_samples: int
    n_features: int
    classes: dict[str, int]
    """Class counts, negative before positive; `event` and `censored` for survival."""
    n_subjects: int | None
    covariates: list[str]
    notes: list[str]
    """What was read and which preprocessing applies."""
    warnings: list[str]
    """What could mislead, such as a batch that predicts the outcome."""
    left_out: dict[str, str]
    processing: Processing | None = None
    scale: Scale | None = None
    normalised: bool = True
    """Whether each sample was divided by its depth or dilution."""
    cohorts: dict[str, MemberSummary] = {}
    cohorts_left_out: dict[str, str] = {}
    """The reason for each."""
    layers: dict[str, MemberSummary] = {}
    """Empty for a study with a `matrix`."""
    n_complete: int | None = None
    """Of several layers, the samples that have all."""


class CalibrationSummary(BaseModel):
    method: str
    calibration: Verdict
    scenarios: list[ScenarioSummary]


class MethodSummary(CalibrationSummary):
    guarantee: Guarantee
    n_tested: int
    n_screened: int
    n_selected: int
    copies: int
    why_empty: Literal["no_signal", "low_power", "too_few_hits", "shared_signal"] | None
    explanation: str
    """Why the list is empty and what would help, in plain words. Empty if there is a list."""
    notes: list[str]


class StudySummary(BaseModel):
    study: str
    fdr: float
    repetitions: int
    shortlist_size: int | None = None
    """The most features that the shortlist may hold. Format 1 has no shortlist."""
    cohort: CohortSummary
    effect_unit: str
    """What `effect` measures in `selection.parquet` and `marginal.parquet`."""
    methods: list[MethodSummary]
    group_calibration: CalibrationSummary | None = None
    panel: PanelSummary
    notes: list[str]

    @property
    def calibrations(self) -> list[CalibrationSummary]:
        return [*self.methods, *filter(None, [self.group_calibration])]
