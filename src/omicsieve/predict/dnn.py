"""The held-out DNN, stopped early on some of its training rows."""

from dataclasses import replace

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.predict.perceptron import LOSSES, descend, forward, mean_loss, starting_weights
from omicsieve.select.neural.examples import Examples, batch_shape, outcome_examples
from omicsieve.stats.linear import null_outputs, to_predictions

_RATE, _DECAY = 0.005, 0.001
_BATCHES = 5
_FEWEST_EPOCHS, _MOST_EPOCHS, _PATIENCE = 5, 100, 20
_VALIDATION_SHARE = 0.15


def predict_dnn(train_x: np.ndarray, outcome: Outcome, test_x: np.ndarray, seed: int) -> np.ndarray:
    rng, outcome = np.random.default_rng(seed), _on_one_clock(outcome)
    if outcome.events is not None:
        order = np.argsort(-outcome.values, kind="stable")
        train_x, outcome = train_x[order], outcome.take(order)
    examples = outcome_examples(_single(train_x), outcome, _VALIDATION_SHARE, rng)
    intercepts = null_outputs(outcome) if outcome.has_classes else np.zeros(1)
    weights = _best_weights(examples, starting_weights(train_x.shape[1], intercepts, rng), rng)
    outputs = forward(weights, _single(test_x))[-1].astype(np.float64)
    if outcome.type == "continuous":
        outputs = outputs * outcome.values.std() + outcome.values.mean()
    return to_predictions(outcome.type, outputs)


def _best_weights(examples: Examples, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows stay in their order within each batch, as the survival loss needs."""
    x, targets, loss = examples.inputs, _single(examples.targets), LOSSES.index(examples.type)
    training, validation = examples.training, np.sort(examples.validation)
    checked_x, checked_targets = x[validation], targets[validation]
    n_batches, size = batch_shape(len(training), _BATCHES)
    positions = np.arange(n_batches * size).reshape(n_batches, size) % len(training)
    state = np.zeros((3, len(start)), np.float32)
    state[0] = best = start
    best_epoch, best_loss = 0, np.inf
    for epoch in range(1, _MOST_EPOCHS + 1):
        rng.shuffle(training)
        batches = training[positions]
        batches.sort()
        descend(state, (epoch - 1) * n_batches, x, targets, loss, batches, _RATE, _DECAY)
        if epoch < _FEWEST_EPOCHS:
            continue
        if (own := mean_loss(loss, forward(state[0], checked_x)[-1], checked_targets)) < best_loss:
            best, best_epoch, best_loss = state[0].copy(), epoch, own
        if epoch - best_epoch >= _PATIENCE:
            break
    return best


def _on_one_clock(outcome: Outcome) -> Outcome:
    """The network's loss has one baseline, so time runs as each cohort's cumulative hazard."""
    if outcome.cohorts is None or outcome.events is None:
        return outcome
    hazards = outcome.events - outcome.responses()[:, 0]
    return replace(outcome, values=hazards.round(12))


def _single(values: np.ndarray) -> np.ndarray:
    return np.require(values, np.float32, ["C", "W"])
