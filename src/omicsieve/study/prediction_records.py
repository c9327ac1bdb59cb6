"""What the steps of prediction take, and the summary and tables that they leave."""

from typing import Literal

import pyarrow as pa
from pydantic import BaseModel

from omicsieve.core.terms import Guarantee
from omicsieve.predict.settings import Prediction, Size

CohortName = Literal["held_out", "validation"]


class ListScoring(BaseModel):
    label: str
    fdr: float
    with_random: bool
    """Whether random lists of the same sizes are scored too."""


class PanelScoring(BaseModel):
    size: Size
    prediction: Prediction


class ValidationSummary(BaseModel):
    n_samples: int = 0
    """Those that the panel scored. With none, the study's notes say why."""
    restandardised: bool = False
    proportional_hazards: float | None = None


class PanelSummary(BaseModel):
    features: list[str]
    guarantee: Guarantee
    rule: str
    size: Size | None = None
    """As it was asked for. None in results of 0.1.0, whose panel came from a list."""
    unit: str = ""
    """What the values in the formula are."""
    size_factor: str = ""
    """How the size factor in `unit` is made, if there is one."""
    fewest_subjects: int | None = None
    """Those of the smallest class, those with an event, or else all."""
    smallest_good_size: Size | None = None
    """The smallest panel that is about as good as the best. None if none beats chance."""
    within_clouds: float = 0.0
    """The share of repetitions that compared samples only within hidden clouds."""
    auc_within_clouds: float | None = None
    """The panel's mean AUC in those repetitions."""
    threshold: float | None = None
    stated: Prediction = Prediction()
    times: list[float] = []
    proportional_hazards: dict[CohortName, float] = {}
    """The p-value of a trend in the score's hazard ratio. Of validation cohorts, the first's."""
    restandardised: bool = False
    """Whether a validation cohort was standardised on its own values."""
    held_out_cohorts: list[str] = []
    """Those that were left out in turn, in place of random splits."""
    validation: dict[str, ValidationSummary] = {}
    layer_weights: dict[str, float] = {}
    """Of several layers, each one's share in the whole profile."""


_TEXT, _NUMBER, _COUNT = pa.string(), pa.float64(), pa.int64()
_NAME = {"cohort_name": _TEXT}
"""A validation cohort, or one of a study's several. It is empty for the study as a whole."""
_SOURCE = {"cohort": _TEXT, **_NAME, "method": _TEXT}
_INTERVAL = {"ci_low": _NUMBER, "ci_high": _NUMBER}
_SAMPLE_SCORES = {
    "sample": _TEXT,
    "observed": _TEXT,
    "observed_value": _NUMBER,
    "score": _NUMBER,
    "predicted": _TEXT,
    "risk_group": _TEXT,
    "probabilities": pa.list_(_NUMBER),
    "whole_profile_score": _NUMBER,
    **_NAME,
}
PREDICTION_COLUMNS: dict[str, dict[str, pa.DataType]] = {
    "formula": {
        **dict.fromkeys(["method", "term", "layer", "feature", "symbol", "label"], _TEXT),
        **dict.fromkeys(["weight", "mean", "sd", "low", "high", "fill"], _NUMBER),
        "unit": _TEXT,
        **_NAME,
    },
    "performance": {
        **_SOURCE,
        "model": _TEXT,
        "n_features": _NUMBER,
        "metric": _TEXT,
        "time": _NUMBER,
        "value": _NUMBER,
        **_INTERVAL,
    },
    "predictions": {**_SAMPLE_SCORES, "mean_score": _NUMBER, "n_splits": _COUNT},
    "validation_predictions": _SAMPLE_SCORES,
    "curves": {
        **_SOURCE,
        "curve": _TEXT,
        "label": _TEXT,
        "x": _NUMBER,
        "y": _NUMBER,
        **_INTERVAL,
        "n": _NUMBER,
    },
    "confusion": {
        **_SOURCE,
        "observed": _TEXT,
        "predicted": _TEXT,
        "share": _NUMBER,
        "n_samples": _NUMBER,
    },
    "validation": {"metric": _TEXT, "value": _NUMBER, **_INTERVAL, "n_samples": _COUNT, **_NAME},
    "shortlist_validation": {
        **dict.fromkeys(["layer", "feature", "symbol", "cohort"], _TEXT),
        "effect": _NUMBER,
        **_INTERVAL,
        "p_value": _NUMBER,
        "q_value": _NUMBER,
        "replicated": pa.bool_(),
        "guarantee": _TEXT,
    },
    "layers": {
        "layer": _TEXT,
        **_SOURCE,
        "with_covariates": pa.bool_(),
        "n_samples": _COUNT,
        "metric": _TEXT,
        "value": _NUMBER,
        **_INTERVAL,
    },
    "transfer": {
        **dict.fromkeys(["trained_on", "tested_on", "method", "metric"], _TEXT),
        "value": _NUMBER,
    },
}
