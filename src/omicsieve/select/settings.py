"""The settings that shape a study's training sets."""

from pydantic import Field

from omicsieve.core.settings import Settings
from omicsieve.data.preprocess.settings import Preprocessing


class FitSettings(Settings):
    seed: int = 1
    preprocess: Preprocessing = Preprocessing()
    cohort_preprocess: dict[str, Preprocessing] = Field(default_factory=dict)
    """For those of several cohorts that have their own."""
    within_clouds: bool = True
    screen: str = "dcor"
    keep: int | None = None
