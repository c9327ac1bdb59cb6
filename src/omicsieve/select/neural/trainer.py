"""Fit many small networks at once, as batched matrix products.

Each model has its own data, random numbers and stopping time, so its result does not depend on
its neighbours in the stack.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from omicsieve.core.terms import Device
from omicsieve.select.neural.device import one_thread, resolve_device
from omicsieve.select.neural.examples import BLOCK, Examples, batch_shape
from omicsieve.select.neural.losses import mean_loss
from omicsieve.select.neural.network import Network, Weights
from omicsieve.select.neural.stack import WeightStack

# Normal draws cost as much as a training step, so each model draws rows from a table of its own.
_NOISE_ROWS = 256
# On a CPU, a stack is fastest while one step's tensors stay in the cache.
_CPU_STEP_BYTES = 24 * 2**20
# A GPU's rounding may depend on the stack, so its size must not follow the memory that is free.
_GPU_STACK_BYTES = 512 * 2**20

Architecture = TypeVar("Architecture", bound=Network, covariant=True)
Coach = Callable[[int, float, Weights], bool]
"""Hears each epoch's number and validation loss, may edit the weights, and says whether to stop."""


@dataclass(frozen=True)
class Schedule:
    rate: float
    batches: int
    """The most batches in an epoch, of 32 to 512 rows each. An epoch samples a larger cohort."""
    patience: int | None = None
    """Stop after this many epochs without a better validation loss. None runs all epochs."""
    min_epochs: int = 0
    """The validation loss is first looked at after this epoch."""
    keep_best: bool = False
    """Return the weights of the best epoch, and not of the last."""
    decay: float = 0.0
    """The L2 penalty: half this times the squares of all weights."""


@dataclass(frozen=True, eq=False)
class Job(Generic[Architecture]):
    """One model to fit."""

    network: Architecture
    weights: Weights
    examples: Examples
    schedule: Schedule
    epochs: int
    seed: int
    coach: Coach | None = None
    """A rule for stopping that takes the place of the schedule's patience."""

    @property
    def nbytes(self) -> int:
        """The memory of the inputs, and of the weights at the start, the end and in between."""
        return self.examples.inputs.nbytes + 4 * sum(own.nbytes for own in self.weights.values())

    @property
    def batch_shape(self) -> tuple[int, int]:
        """Batches per epoch, and rows per batch."""
        n = len(self.examples.inputs) - len(self.examples.validation)
        return batch_shape(n, self.schedule.batches)


@dataclass(frozen=True, eq=False)
class Fit:
    weights: Weights
    epochs: int
    best_epoch: int
    """The epoch of the lowest validation loss, counted from 1, or 0 if none was looked at."""


def train(jobs: Sequence[Job], device: Device) -> list[Fit]:
    """Fit each job with Adam, stacking those of the same shape."""
    place = resolve_device(device)
    alike = defaultdict(list)
    for position, job in enumerate(jobs):
        alike[_stack_key(job)].append(position)
    fits: dict[int, Fit] = {}
    with one_thread(), torch.enable_grad():
        for positions in alike.values():
            n_stacks = ceil(len(positions) / _stack_size(jobs[positions[0]], place))
            for stack in np.array_split(positions, n_stacks):
                fitted = _train_stack([jobs[position] for position in stack], place)
                fits.update(zip(stack, fitted, strict=True))
    return [fits[position] for position in range(len(jobs))]


def predict(network: Network, weights: Weights, inputs: np.ndarray) -> np.ndarray:
    """Return one model's outputs, rows by outputs."""
    stack = {name: _as_tensor(array)[None] for name, array in weights.items()}
    with one_thread():
        return network.forward(stack, _as_tensor(inputs)[None], None)[0].double().numpy()


def _as_tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(np.ascontiguousarray(array, dtype=np.float32))


def _stack_key(job: Job) -> Hashable:
    examples = job.examples
    shapes = tuple((name, array.shape) for name, array in job.weights.items())
    data = examples.type, examples.inputs.shape[1], len(examples.validation)
    return job.network, job.schedule, job.batch_shape, shapes, data, job.coach is None


def _stack_size(job: Job, device: torch.device) -> int:
    n, width = job.examples.inputs.shape
    n_weights = sum(array.size for array in job.weights.values())
    widest = max(width, *(max(array.shape) for array in job.weights.values()))
    step_bytes = 4 * (6 * n_weights + 8 * job.batch_shape[1] * widest)
    if job.examples.type == "survival":
        step_bytes += 16 * max(job.batch_shape[1], len(job.examples.validation)) ** 2
    if device.type == "cpu":
        return max(1, _CPU_STEP_BYTES // step_bytes)
    data_bytes = 4 * (2 * n * widest + _NOISE_ROWS * job.network.noise_width)
    return max(1, _GPU_STACK_BYTES // (step_bytes + data_bytes))


class _StackData:
    """All models' rows in one table on the device, and each model's draws from it."""

    def __init__(self, jobs: Sequence[Job], device: torch.device) -> None:
        examples = [job.examples for job in jobs]
        self._device, self._batch_shape = device, jobs[0].batch_shape
        self._rngs = [np.random.default_rng(job.seed) for job in jobs]
        self.inputs = self._table([own.inputs for own in examples])
        self.targets = self._table([own.targets for own in examples])
        shape = _NOISE_ROWS // 2, jobs[0].network.noise_width
        halves = [rng.standard_normal(shape, dtype=np.float32) for rng in self._rngs]
        self.noise = self._table([sign * half for half in halves for sign in (1, -1)])
        starts = np.cumsum([0, *(len(own.inputs) for own in examples[:-1])])
        self._training = [start + own.training for start, own in zip(starts, examples, strict=True)]
        self._validation = starts[:, None] + np.stack([own.validation for own in examples])

    def draw_epoch(self, models: np.ndarray) -> Tensor:
        """Return batches × (data, noise) × models × rows. The last batch wraps around."""
        n_batches, size = self._batch_shape
        rows = np.empty((len(models), 2, n_batches * size), np.int64)
        positions = np.arange(n_batches * size)
        for own, model in zip(rows, models, strict=True):
            rng = self._rngs[model]
            own[0] = rng.permutation(self._training[model]).take(positions, mode="wrap")
            own[1] = (rng.random(len(positions)) * _NOISE_ROWS).astype(int) + model * _NOISE_ROWS
        batches = rows.reshape(len(models), 2, n_batches, size).transpose(2, 1, 0, 3)
        return torch.as_tensor(np.ascontiguousarray(batches), device=self._device)

    def validation(self, models: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the validation inputs, padded to whole blocks, and their targets, unpadded."""
        count = self._validation.shape[1]
        padded = np.arange(count + -count % BLOCK) % count
        rows = torch.as_tensor(self._validation[models][:, padded], device=self._device)
        return _gather(self.inputs, rows), _gather(self.targets, rows)[:, :count]

    def _table(self, arrays: Sequence[np.ndarray]) -> Tensor:
        return torch.as_tensor(np.concatenate(arrays, dtype=np.float32), device=self._device)


def _gather(table: Tensor, rows: Tensor) -> Tensor:
    return table.index_select(0, rows.flatten()).unflatten(0, rows.shape)


def _train_stack(jobs: Sequence[Job], device: torch.device) -> list[Fit]:
    network, schedule, type = jobs[0].network, jobs[0].schedule, jobs[0].examples.type
    data, stack = _StackData(jobs, device), WeightStack([job.weights for job in jobs], device)
    kept = stack.values.clone()
    last_epoch = np.array([job.epochs for job in jobs])
    best_epoch, best_loss = np.zeros(len(jobs), int), np.full(len(jobs), np.inf)
    running, epoch = np.arange(len(jobs)), 0
    coaches = [job.coach for job in jobs if job.coach]
    while True:
        if (stopped := last_epoch[running] <= epoch).any():
            if not schedule.keep_best:
                kept[running[stopped].tolist()] = stack.values[stopped.tolist()]
            if stopped.all():
                break
            running = running[~stopped]
            stack.keep(~stopped)
        epoch += 1
        for rows, noise_rows in data.draw_epoch(running):
            noise = _gather(data.noise, noise_rows) if network.noise_width else None
            outputs = network.forward(stack.weights, _gather(data.inputs, rows), noise)
            losses = mean_loss(type, outputs, _gather(data.targets, rows))
            loss = losses.sum() + network.penalty(stack.weights)
            stack.descend(loss, network.l1_rates(), schedule.rate, schedule.decay)
        if not coaches and (schedule.patience is None or epoch < schedule.min_epochs):
            continue
        inputs, targets = data.validation(running)
        with torch.no_grad():
            outputs = network.forward(stack.weights, inputs, None)[:, : targets.shape[1]]
            validation_loss = mean_loss(type, outputs.double(), targets.double()).cpu().numpy()
        better = validation_loss < best_loss[running]
        best_loss[running[better]], best_epoch[running[better]] = validation_loss[better], epoch
        if schedule.keep_best:
            kept[running[better].tolist()] = stack.values[better.tolist()]
        if coaches:
            done = _consult([coaches[model] for model in running], epoch, validation_loss, stack)
        else:
            done = epoch - best_epoch[running] >= schedule.patience
        last_epoch[running[done]] = epoch
    return [
        Fit(stack.unpack(row), int(last), int(best))
        for row, last, best in zip(kept.cpu().numpy(), last_epoch, best_epoch, strict=True)
    ]


def _consult(
    coaches: Sequence[Coach], epoch: int, losses: np.ndarray, stack: WeightStack
) -> np.ndarray:
    rows = stack.values.cpu()
    answers = [
        coach(epoch, loss, stack.unpack(row))
        for coach, loss, row in zip(coaches, losses, rows.numpy(), strict=True)
    ]
    stack.values.copy_(rows)
    return np.array(answers)
