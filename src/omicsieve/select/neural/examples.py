"""One model's data, and its batches."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from omicsieve.core.outcome import Outcome, OutcomeType

BLOCK = 32
"""Each model's share of a tensor is a multiple of this many numbers.

Vector kernels and BLAS round differently in a scalar tail and at an unaligned address. With whole
blocks, a model meets the same arithmetic wherever it sits in the stack.
"""

_LARGEST_BATCH = 512
_MOST_VALIDATION_ROWS = 1024

Loss = OutcomeType | Literal["logarithmic"]
"""An outcome's usual loss, or the squared error between the logs of 1 + each positive part."""


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: np.ndarray
    targets: np.ndarray
    """Rows by columns: indicators, values, or the rank of a survival time and its event."""
    type: Loss
    validation: np.ndarray
    """The rows that judge when to stop, and are not trained on."""

    @property
    def n_outputs(self) -> int:
        return 1 if self.type == "survival" else self.targets.shape[1]

    @property
    def training(self) -> np.ndarray:
        return np.delete(np.arange(len(self.inputs)), self.validation)


def outcome_examples(
    inputs: np.ndarray, outcome: Outcome, validation_share: float, rng: np.random.Generator
) -> Examples:
    """Pair inputs with an outcome. A continuous one is standardised."""
    if outcome.events is not None:
        ranks = np.unique(outcome.values, return_inverse=True)[1]
        targets = np.column_stack([ranks, outcome.events])
    else:
        targets = outcome.responses()
    if outcome.type == "continuous":
        targets = (targets - targets.mean()) / (targets.std() or 1.0)
    validation = validation_rows(outcome.strata(), validation_share, rng)
    return Examples(inputs, targets, outcome.type, validation)


def validation_rows(strata: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Draw a stratified share of the rows."""
    count = min(int(np.ceil(share * len(strata))), _MOST_VALIDATION_ROWS)
    by_stratum = np.lexsort((rng.random(len(strata)), strata))
    return by_stratum[(2 * np.arange(count) + 1) * len(strata) // max(1, 2 * count)]


def batch_shape(n_rows: int, most_batches: int) -> tuple[int, int]:
    """Return the batches per epoch, and the rows per batch."""
    size = min(BLOCK * ceil(n_rows / most_batches / BLOCK), _LARGEST_BATCH)
    return min(ceil(n_rows / size), most_batches), size
