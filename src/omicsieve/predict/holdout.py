"""One feature list on one split."""

from dataclasses import dataclass

import numpy as np

from omicsieve.core.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Holdout:
    """Features are float32 and standardised on the training rows. There may be none."""

    train_x: np.ndarray
    train_outcome: Outcome
    test_x: np.ndarray
    test_outcome: Outcome
    seed: int
    test_strata: np.ndarray | None = None
