"""The settings that shape a study's training sets."""

from omicsieve.core.settings import Settings
from omicsieve.data.preprocess.settings import Preprocessing


class FitSettings(Settings):
    seed: int = 1
    preprocess: Preprocessing = Preprocessing()
    within_clouds: bool = True
    screen: str = "dcor"
    keep: int | None = None
