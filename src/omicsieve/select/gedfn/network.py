"""The graph-embedded network. Its first layer has one weight per edge and direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array
from scipy.special import ndtr, ndtri
from torch import Tensor
from torch.nn import functional

from omicsieve.core.compiled import njit
from omicsieve.select.neural.network import Weights

_START_SD = 0.1
_START_LIMIT = 2.0


class Wiring:
    """The links and self-loops of a graph. Edge e leads from input `sources[e]` to `units[e]`."""

    def __init__(self, links: csr_array) -> None:
        self.size = links.shape[0]
        adjacency = csr_array(links.astype(bool) + eye_array(self.size, dtype=bool))
        adjacency.sort_indices()
        self.degrees = np.diff(adjacency.indptr)
        self.sources = adjacency.indices.astype(np.int64)
        self.units = np.repeat(np.arange(self.size), self.degrees)
        self._on_device: dict[torch.device, list[Tensor]] = {}

    def indices(self, device: torch.device) -> list[Tensor]:
        """Return the sources, the units, and each unit's first edge."""
        if device not in self._on_device:
            arrays = self.sources, self.units, np.cumsum(self.degrees) - self.degrees
            self._on_device[device] = [torch.as_tensor(own, device=device) for own in arrays]
        return self._on_device[device]


class _EdgeSums(torch.autograd.Function):
    """The sparse matrix times features × rows. Torch's own gradient is several times slower."""

    @staticmethod
    def forward(context: Any, weights: Tensor, columns: Tensor, wiring: Wiring) -> Tensor:
        sources, units, starts = wiring.indices(columns.device)
        context.save_for_backward(columns, sources, units)
        return functional.embedding_bag(
            sources, columns, starts, mode="sum", per_sample_weights=weights.detach()
        )

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor, None, None]:
        columns, sources, units = context.saved_tensors
        pulls = slopes[0].contiguous()
        if columns.is_cpu:
            arrays = (own.numpy() for own in (columns, sources, pulls, units))
            return torch.from_numpy(paired_dots(*arrays)), None, None
        return (columns.index_select(0, sources) * pulls.index_select(0, units)).sum(1), None, None


@njit(cache=True, fastmath=True)
def paired_dots(
    left: np.ndarray, left_rows: np.ndarray, right: np.ndarray, right_rows: np.ndarray
) -> np.ndarray:
    """Multiply pairs of rows without copying them, which would cost more than the products."""
    dots = np.empty(len(left_rows), np.float32)
    for pair in range(len(dots)):
        one, other, total = np.uint64(left_rows[pair]), np.uint64(right_rows[pair]), np.float32(0)
        for column in range(left.shape[1]):
            total += left[one, column] * right[other, column]
        dots[pair] = total
    return dots


@dataclass(frozen=True)
class GraphNetwork:
    """Inputs past the graph's features are covariates, which skip the graph layer."""

    wiring: Wiring | None
    """None leaves the graph layer out, which gives the paper's dense network."""
    hidden: Sequence[int] = (64, 16)
    dropout: float = 0.1

    def start(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> Weights:
        shapes = pairwise([n_inputs, *self.hidden, n_outputs])
        weights: Weights = {}
        for name, (before, after) in zip(self._layers, shapes, strict=True):
            weights[name] = _truncated_normal((after, before), rng)
            weights[f"{name}_bias"] = np.zeros((1, after), np.float32)
        if self.wiring:
            weights["graph"] = _truncated_normal((len(self.wiring.sources),), rng)
            weights["graph_bias"] = np.zeros((1, self.wiring.size), np.float32)
        return weights

    def graph_layer(self, weights: dict[str, Tensor], inputs: Tensor) -> Tensor:
        """Map rows × inputs to the same shape. Only the weights get a gradient."""
        if self.wiring is None:
            return inputs
        features, covariates = inputs[:, : self.wiring.size], inputs[:, self.wiring.size :]
        sums = _EdgeSums.apply(weights["graph"], features.T.contiguous(), self.wiring)
        units = functional.relu(sums.T.contiguous() + weights["graph_bias"])
        return torch.cat([units, covariates], dim=1) if covariates.numel() else units

    def forward(
        self, weights: dict[str, Tensor], inputs: Tensor, masks: Sequence[Tensor] = ()
    ) -> Tensor:
        """Map rows × inputs to rows × outputs. In training, each hidden layer has a mask."""
        units = self.graph_layer(weights, inputs)
        for depth, name in enumerate(self._layers[:-1]):
            units = functional.linear(units, weights[name], weights[f"{name}_bias"]).relu()
            if masks:
                units = units * masks[depth]
        return functional.linear(units, weights["output"], weights["output_bias"])

    def dropout_masks(self, rows: tuple[int, ...], rng: np.random.Generator) -> list[np.ndarray]:
        draws = (rng.random((*rows, width), dtype=np.float32) for width in self.hidden)
        return [(own >= self.dropout) / np.float32(1 - self.dropout) for own in draws]

    @property
    def _layers(self) -> list[str]:
        return [*(f"hidden{depth}" for depth in range(len(self.hidden))), "output"]


def _truncated_normal(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    shares = rng.uniform(ndtr(-_START_LIMIT), ndtr(_START_LIMIT), shape)
    return (_START_SD * ndtri(shares)).astype(np.float32)
