"""Training one network, and starting again if it did not learn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy.special import entr, log_softmax
from torch import Tensor
from torch.nn import functional

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.core.terms import Effort
from omicsieve.select.deepfeature.camera import Camera
from omicsieve.select.deepfeature.networks import CompactNet, MapNetwork, ResNetProbe, SqueezeNet
from omicsieve.select.deepfeature.settings import Architecture, Recipe, pretrained_weights
from omicsieve.select.neural.device import exact_convolutions

ATTEMPTS = 3
_SLOWER_RESTART = 3
# A network has learned if its training loss is under this share of the class frequencies' own.
_LEARNED_LOSS = 0.95
_FEWEST_STEPS = {"quick": 80, "full": 120}
_MOST_COMPACT_STEPS = {"quick": 500, "full": 2000}
_NEW_LAYER_RATE = 10
_WARM_UP = 0.15
_ROWS_AT_ONCE = 32


@dataclass(frozen=True)
class Schedule:
    rate: float
    momentum: float
    l2: float
    batch: int
    epochs: int
    smoothing: float = 0.0


_SCHEDULES: dict[Architecture, Schedule] = {
    "compact": Schedule(0.03, 0.9, 1e-2, batch=32, epochs=12, smoothing=0.1),
    "resnet": Schedule(0.01, 0.9, 1e-2, batch=32, epochs=5, smoothing=0.1),
    # At 1e-3 its channels often die.
    "squeezenet": Schedule(2e-4, 0.9, 1e-2, batch=10, epochs=30),
    # The optimum in the authors' logs.
    "imagenet": Schedule(6.66e-5, 0.806, 2.53e-3, batch=10, epochs=15),
}
_NETWORKS: dict[Architecture, Callable[[int, int], MapNetwork]] = {
    "compact": CompactNet,
    "resnet": ResNetProbe,
    "squeezenet": SqueezeNet,
    "imagenet": SqueezeNet,
}


def default_schedule(recipe: Recipe, n_rows: int, effort: Effort) -> Schedule:
    """Give few rows enough steps, and the compact network no more than it needs."""
    usual = _SCHEDULES[recipe.architecture]
    batches = -(-n_rows // usual.batch)
    steps = max(usual.epochs * batches, _FEWEST_STEPS[effort])
    if recipe.architecture == "compact":
        steps = min(steps, _MOST_COMPACT_STEPS[effort])
    epochs = recipe.epochs or -(-steps // batches)
    return replace(usual, rate=recipe.rate or usual.rate, epochs=epochs)


@dataclass(frozen=True, eq=False)
class Classifier:
    network: MapNetwork
    camera: Camera
    device: torch.device
    restarts: int = 0

    def maps(self, values: np.ndarray) -> Iterator[Tensor]:
        """Yield the class maps of a few rows at a time."""
        for start in range(0, len(values), _ROWS_AT_ONCE):
            images = torch.from_numpy(self.camera(values[start : start + _ROWS_AT_ONCE]))
            with torch.no_grad(), exact_convolutions():
                maps = self.network(images.to(self.device))
            yield maps.nan_to_num(0.0, 0.0, 0.0)

    def logits(self, values: np.ndarray) -> np.ndarray:
        return torch.cat([maps.mean(dim=(2, 3)) for maps in self.maps(values)]).cpu().numpy()


def log_loss(logits: np.ndarray, outcome: Outcome) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(logits)), outcome.values].mean())


def has_learned(logits: np.ndarray, outcome: Outcome) -> bool:
    """On the training rows: no class's map is dead, and the loss beats the class frequencies."""
    own = logits[np.arange(len(logits)), outcome.values]
    counts = np.bincount(outcome.values)
    alive = np.bincount(outcome.values, own > 0)[counts > 0].all()
    frequencies_loss = entr(counts / len(outcome)).sum()
    return bool(alive and log_loss(logits, outcome) < _LEARNED_LOSS * frequencies_loss)


def train_classifier(
    values: np.ndarray,
    outcome: Outcome,
    camera: Camera,
    schedule: Schedule,
    seed: int,
    device: torch.device,
    attempts: int = ATTEMPTS,
) -> Classifier:
    """Restart from new weights at a lower rate. If no attempt learns, keep the least loss."""
    failed = []
    for restarts in range(attempts):
        rng = child_rng(seed, "attempt", restarts)
        network = _new_network(camera, len(outcome.labels), rng).to(device)
        classifier = Classifier(network, camera, device, restarts)
        slower = replace(schedule, rate=schedule.rate / _SLOWER_RESTART**restarts)
        with exact_convolutions():
            _descend(classifier, values, outcome, slower, rng)
        logits = classifier.logits(values)
        if has_learned(logits, outcome):
            return classifier
        failed.append((log_loss(logits, outcome), classifier))
    return replace(min(failed, key=lambda attempt: attempt[0])[1], restarts=attempts - 1)


def _new_network(camera: Camera, n_classes: int, rng: np.random.Generator) -> MapNetwork:
    # A new layer draws its first weights from torch's global state, which is not ours to move.
    with torch.random.fork_rng(devices=[]):
        network = _NETWORKS[camera.architecture](n_classes, camera.gene_map.side)
    network.initialise(rng)
    if weights := pretrained_weights(camera.architecture):
        from omicsieve.data.download.fetch import fetch

        network.load_features(fetch(weights))
    return network


def _descend(
    classifier: Classifier,
    values: np.ndarray,
    outcome: Outcome,
    schedule: Schedule,
    rng: np.random.Generator,
) -> None:
    network, camera, device = classifier.network, classifier.camera, classifier.device
    batches = -(-len(values) // schedule.batch)
    optimiser, rates = _optimiser(network, camera.architecture, schedule, schedule.epochs * batches)
    for _ in range(schedule.epochs):
        for rows in np.array_split(rng.permutation(len(values)), batches):
            logits = network(torch.from_numpy(camera(values[rows])).to(device), rng).mean((2, 3))
            labels = torch.from_numpy(outcome.values[rows]).to(device, torch.int64)
            optimiser.zero_grad()
            functional.cross_entropy(logits, labels, label_smoothing=schedule.smoothing).backward()
            optimiser.step()
            rates.step()


def _optimiser(
    network: MapNetwork, architecture: Architecture, schedule: Schedule, steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    """Fine-tune by SGD at a fixed rate, as published. All others take AdamW."""
    if isinstance(network, SqueezeNet) and architecture == "imagenet":
        groups: list[dict[str, Any]] = [
            {"params": network.features.parameters()},
            {"params": network.classifier.parameters(), "lr": _NEW_LAYER_RATE * schedule.rate},
        ]
        sgd = torch.optim.SGD(groups, schedule.rate, schedule.momentum, weight_decay=schedule.l2)
        return sgd, torch.optim.lr_scheduler.LambdaLR(sgd, lambda _: 1.0)

    def rise_and_fall(step: int) -> float:
        return float(np.interp((step + 0.5) / steps, [0, _WARM_UP, 1], [0, 1, 0]))

    betas = (schedule.momentum, 0.999)
    adam = torch.optim.AdamW(
        network.parameters(), schedule.rate, betas, weight_decay=schedule.l2, fused=True
    )
    return adam, torch.optim.lr_scheduler.LambdaLR(adam, rise_and_fall)
