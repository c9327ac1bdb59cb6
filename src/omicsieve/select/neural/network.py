"""What the trainer needs from an architecture.

A network holds no weights. It maps a stack of weights and a stack of inputs, each with one entry
per model along the first axis, to a stack of outputs.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from omicsieve.select.neural.examples import BLOCK

Weights = dict[str, np.ndarray]
"""One model's weights, by name."""


@dataclass(frozen=True)
class Network:
    """Models with equal networks and shapes share a stack."""

    def forward(self, weights: dict[str, Tensor], inputs: Tensor, noise: Tensor | None) -> Tensor:
        """Map models × rows × inputs to models × rows × outputs. Only training has noise."""
        raise NotImplementedError

    @property
    def noise_width(self) -> int:
        """How many standard normal values each training row needs."""
        return 0

    def l1_rates(self) -> dict[str, float]:
        """The L1 penalty on each named weight."""
        return {}

    def penalty(self, weights: dict[str, Tensor]) -> Tensor | float:
        """Any other penalty, summed over the models."""
        return 0.0


def layer_weights(name: str, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> Weights:
    """Start a dense layer, outputs by inputs, with torch's default weights and zero biases."""
    uniform = 2 * rng.random((n_outputs, n_inputs), dtype=np.float32) - 1
    return {name: uniform / n_inputs**0.5, f"{name}_bias": np.zeros((1, n_outputs), np.float32)}


def apply_layer(name: str, weights: dict[str, Tensor], inputs: Tensor) -> Tensor:
    return product(inputs, weights[name]) + weights[f"{name}_bias"]


def product(inputs: Tensor, matrices: Tensor) -> Tensor:
    """Multiply each model's rows by its matrix of outputs × inputs, rounding alike in any stack."""
    n_outputs, n_inputs = matrices.shape[1:]
    # BLAS has another kernel for a lone product with a vector.
    if 1 in (n_outputs, n_inputs):
        return (inputs[:, :, None] * matrices[:, None]).sum(dim=3)
    if n_outputs * n_inputs % BLOCK == 0:
        return torch.bmm(inputs, matrices.mT)
    padded = functional.pad(matrices, (0, 0, 0, -n_outputs % BLOCK))
    return torch.bmm(inputs, padded.mT)[:, :, :n_outputs]
