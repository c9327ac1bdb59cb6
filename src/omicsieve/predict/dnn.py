"""The held-out DNN, fitted for many feature lists and splits at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Device
from omicsieve.predict.holdout import Holdout
from omicsieve.select.neural.dense import Dense
from omicsieve.select.neural.examples import outcome_examples
from omicsieve.select.neural.trainer import Job, Schedule, predict, train
from omicsieve.stats.linear import null_outputs, to_predictions

_NETWORK = Dense(hidden=(32, 32))
_SCHEDULE = Schedule(rate=0.005, batches=5, patience=20, min_epochs=5, keep_best=True, decay=0.001)
_EPOCHS = 100
_VALIDATION_SHARE = 0.15


def predict_dnns(holdouts: Sequence[Holdout], device: Device) -> list[np.ndarray]:
    predictions = []
    for holdout, fit in zip(holdouts, train(list(map(_job, holdouts)), device), strict=True):
        outcome = holdout.train_outcome
        outputs = predict(_NETWORK, fit.weights, _padded(holdout.test_x))
        if outcome.type == "continuous":
            outputs = outputs * outcome.values.std() + outcome.values.mean()
        predictions.append(to_predictions(outcome.type, outputs))
    return predictions


def _job(holdout: Holdout) -> Job:
    rng, outcome = child_rng(holdout.seed, "dnn"), _on_one_clock(holdout.train_outcome)
    examples = outcome_examples(_padded(holdout.train_x), outcome, _VALIDATION_SHARE, rng)
    weights = _NETWORK.start(examples.inputs.shape[1], examples.n_outputs, rng)
    # Starting at the model without features makes an early stop fall back on that model.
    weights["output"][:] = 0
    if outcome.has_classes:
        weights["output_bias"][:] = null_outputs(outcome)
    return Job(_NETWORK, weights, examples, _SCHEDULE, _EPOCHS, child_seed(holdout.seed, "batches"))


def _on_one_clock(outcome: Outcome) -> Outcome:
    """The network's loss has one baseline, so time runs as each cohort's cumulative hazard."""
    if outcome.cohorts is None or outcome.events is None:
        return outcome
    hazards = outcome.events - outcome.responses()[:, 0]
    return replace(outcome, values=hazards.round(12))


def _padded(x: np.ndarray) -> np.ndarray:
    """Add columns of zeros, so that lists of about the same length share a stack."""
    return np.pad(x, ((0, 0), (0, -x.shape[1] % 32)))
