"""The `preprocess` block of a study."""

from typing import Literal, Self

from pydantic import Field

from omicsieve.core.settings import Settings
from omicsieve.core.terms import Scale


class Preprocessing(Settings):
    scale: Literal["auto", Scale] = Field(
        default="auto", description="What the values are, which decides their transform."
    )
    normalise: bool = Field(
        default=True,
        description="Divide each sample by its depth or dilution, if the scale has one.",
    )
    max_missing: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        description="Drop features missing in more than this share of samples. "
        "By default, three detections are enough.",
    )
    min_prevalence: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Drop features that are non-zero in less than this share of samples. "
        "The default follows the scale.",
    )
    max_qc_spread: float = Field(
        default=0.3,
        gt=0,
        description="Drop features with a larger coefficient of variation in the `qc` samples.",
    )
    most_variable: int | None = Field(
        default=None,
        ge=2,
        description="Keep only this many features, by variance after the transform.",
    )
    clip_outliers: bool = Field(
        default=True, description="Pull in values far outside a feature's range."
    )

    def for_outside_cohort(self, scale: Scale) -> Self:
        """The filters of rare and steady features are off, since the study has chosen its own."""
        return self.model_copy(update={"scale": scale, "min_prevalence": 0, "most_variable": None})
