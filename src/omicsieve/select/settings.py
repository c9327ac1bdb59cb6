"""The settings that shape a study's training sets."""

from typing import Self

from pydantic import Field

from omicsieve.core.settings import Settings
from omicsieve.data.preprocess.settings import Preprocessing


class FitSettings(Settings):
    seed: int = 1
    preprocess: Preprocessing = Preprocessing()
    cohort_preprocess: dict[str, Preprocessing] = Field(default_factory=dict)
    """For those of several cohorts that have their own."""
    layer_preprocess: dict[str, Preprocessing] = Field(default_factory=dict)
    within_clouds: bool = True
    screen: str = "dcor"
    keep: int | None = None

    def of_layer(self, name: str) -> Self:
        own = self.layer_preprocess.get(name, self.preprocess)
        return self.model_copy(update={"preprocess": own})
