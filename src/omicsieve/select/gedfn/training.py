"""Training as the authors do: no validation rows, and a stop once the training loss is low."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from omicsieve.core.outcome import Outcome
from omicsieve.core.terms import Device
from omicsieve.select.gedfn.network import GraphNetwork
from omicsieve.select.neural.device import one_thread, resolve_device
from omicsieve.select.neural.examples import Examples, outcome_examples
from omicsieve.select.neural.losses import mean_loss
from omicsieve.select.neural.network import Weights


@dataclass(frozen=True)
class Training:
    batch: int
    rate: float
    l2: float
    epochs: int
    stop_loss: float
    is_relative: bool
    """Whether `stop_loss` is a share of the first epoch's loss."""


@dataclass(frozen=True, eq=False)
class Trained:
    network: GraphNetwork
    start: Weights
    weights: Weights
    epochs: int

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        weights = {name: torch.as_tensor(array) for name, array in self.weights.items()}
        with one_thread():
            return self.network.forward(weights, torch.as_tensor(inputs)).double().numpy()


def as_examples(inputs: np.ndarray, outcome: Outcome, rng: np.random.Generator) -> Examples:
    """Give each class an output of its own, also where there are two."""
    if outcome.has_classes:
        targets = np.eye(len(outcome.labels))[outcome.values]
        return Examples(inputs, targets, "multiclass", np.empty(0, np.int64))
    return outcome_examples(inputs, outcome, 0.0, rng)


def train(
    network: GraphNetwork,
    start: Weights,
    examples: Examples,
    training: Training,
    rng: np.random.Generator,
    device: Device,
) -> Trained:
    """An epoch's loss is the mean of its batches, dropout included. The last batch wraps around."""
    place = resolve_device(device)
    to_device = partial(torch.as_tensor, device=place)
    inputs = to_device(np.ascontiguousarray(examples.inputs, np.float32))
    targets = to_device(examples.targets.astype(np.float32))
    weights = {name: torch.tensor(array, device=place) for name, array in start.items()}
    descend = _adam([own.requires_grad_() for own in weights.values()], training)
    shape = ceil(len(inputs) / training.batch), training.batch
    losses: list[float] = []
    with one_thread(), torch.enable_grad():
        while len(losses) < training.epochs:
            batches = np.resize(rng.permutation(len(inputs)), shape)
            draws = map(to_device, (batches, *network.dropout_masks(shape, rng)))
            total = torch.zeros(1, device=place)
            for rows, *masks in zip(*draws, strict=True):
                outputs = network.forward(weights, inputs.index_select(0, rows), masks)
                loss = mean_loss(examples.type, outputs[None], targets[rows][None])
                descend(loss)
                total += loss.detach()
            losses.append(total.item() / shape[0])
            if losses[-1] <= training.stop_loss * (losses[0] if training.is_relative else 1):
                break
    end = {name: own.detach().cpu().numpy() for name, own in weights.items()}
    return Trained(network, start, end, len(losses))


def _adam(weights: list[Tensor], training: Training) -> Callable[[Tensor], None]:
    """The stacked trainer copies all gradients into one tensor, which one wide model can skip."""
    means, squares = ([torch.zeros_like(own) for own in weights] for _ in range(2))
    steps = [own.new_zeros(()) for own in weights]
    settings: dict[str, Any] = {"lr": training.rate, "weight_decay": 2 * training.l2, "fused": True}
    settings |= {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}

    def descend(loss: Tensor) -> None:
        slopes = [own.contiguous() for own in torch.autograd.grad(loss, weights)]
        with torch.no_grad():
            adam(weights, slopes, means, squares, [], steps, **settings)

    return descend
