"""The weights and Adam state of many models, in one tensor with a row per model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from omicsieve.select.neural.examples import BLOCK
from omicsieve.select.neural.network import Weights


class WeightStack:
    def __init__(self, models: Sequence[Weights], device: torch.device) -> None:
        self._shapes = {name: array.shape for name, array in models[0].items()}
        self._spans, width = {}, 0
        for name, array in models[0].items():
            self._spans[name] = slice(width, width + array.size)
            width += array.size + -array.size % BLOCK
        rows = np.zeros((len(models), width), np.float32)
        for row, weights in zip(rows, models, strict=True):
            for name, span in self._spans.items():
                row[span] = weights[name].ravel()
        self.values = torch.tensor(rows, device=device)
        self._mean, self._square = torch.zeros_like(self.values), torch.zeros_like(self.values)
        self._steps = torch.zeros((), device=device)
        self._make_views()

    def keep(self, models: np.ndarray) -> None:
        """Drop all but these models, so that those that have stopped cost nothing."""
        self.values = self.values[models]
        self._mean, self._square = self._mean[models], self._square[models]
        self._make_views()

    def descend(self, loss: Tensor, l1_rates: dict[str, float], rate: float, decay: float) -> None:
        """Take one Adam step on the sum of the models' losses, with L1 and L2 penalties."""
        slopes = torch.autograd.grad(loss, list(self.weights.values()), materialize_grads=True)
        for (name, weight), slope in zip(self.weights.items(), slopes, strict=True):
            # In torch 2.6, an unused weight's zero slope itself wants a gradient.
            slope = slope.detach()
            if l1_rate := l1_rates.get(name):
                torch.add(slope, weight.detach().sign(), alpha=l1_rate, out=self._slopes[name])
            else:
                self._slopes[name].copy_(slope)
        # The functional form, because the optimiser classes spend seconds importing a compiler.
        adam(
            [self.values],
            [self._gradient],
            [self._mean],
            [self._square],
            [],
            [self._steps],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=decay,
            eps=1e-8,
            maximize=False,
        )

    def unpack(self, row: np.ndarray) -> Weights:
        return {name: row[span].reshape(self._shapes[name]) for name, span in self._spans.items()}

    def _make_views(self) -> None:
        self._gradient = torch.zeros_like(self.values)
        self._slopes = self._split(self._gradient)
        self.weights = {
            name: view.detach().requires_grad_() for name, view in self._split(self.values).items()
        }

    def _split(self, rows: Tensor) -> dict[str, Tensor]:
        return {
            name: rows[:, span].unflatten(1, self._shapes[name])
            for name, span in self._spans.items()
        }
