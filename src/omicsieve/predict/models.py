"""Held-out performance of feature lists, under each model."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from omicsieve.core.seeds import child_seed
from omicsieve.core.terms import Device
from omicsieve.predict.forest import predict_forest
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.metrics import score_predictions
from omicsieve.select.neural.chunks import chunks
from omicsieve.stats.linear import fit_linear

_CHUNK_BYTES = 128 * 2**20


def _dnns(holdouts: Sequence[Holdout], device: Device) -> list[np.ndarray]:
    from omicsieve.predict.dnn import predict_dnns

    return predict_dnns(holdouts, device)


def _forests(holdouts: Sequence[Holdout], device: Device) -> list[np.ndarray]:
    return [
        predict_forest(own.train_x, own.train_outcome, own.test_x, child_seed(own.seed, "forest"))
        for own in holdouts
    ]


def _ridges(holdouts: Sequence[Holdout], device: Device) -> list[np.ndarray]:
    # The rounding of threaded BLAS depends on the number of cores.
    with threadpool_limits(1):
        return [fit_linear(own.train_x, own.train_outcome).predict(own.test_x) for own in holdouts]


MODELS: dict[str, Callable[[Sequence[Holdout], Device], list[np.ndarray]]] = {
    "dnn": _dnns,
    "forest": _forests,
    "linear": _ridges,
}


def evaluate_holdouts(
    holdouts: Iterable[Holdout], *, models: Sequence[str] = tuple(MODELS), device: Device
) -> pd.DataFrame:
    """Fit each model on each holdout's training rows, and score it on the test rows.

    The columns are `holdout` (its position), `model`, `metric` and `value`. Holdouts are read
    lazily. One without features is scored with the intercept alone.
    """
    records = []
    for chunk in chunks(enumerate(holdouts), lambda item: _bytes(item[1]), _CHUNK_BYTES):
        with_features = [holdout for _, holdout in chunk if holdout.train_x.shape[1]]
        fitted = {model: iter(MODELS[model](with_features, device)) for model in models}
        for position, holdout in chunk:
            for model in models:
                predictions = next(fitted[model]) if holdout.train_x.shape[1] else _null(holdout)
                scores = score_predictions(holdout.test_outcome, predictions, holdout.test_strata)
                records += [(position, model, metric, value) for metric, value in scores.items()]
    return pd.DataFrame(records, columns=["holdout", "model", "metric", "value"])


def _bytes(holdout: Holdout) -> int:
    """Count the features, and about as many more as the DNN's padding and the outcome take."""
    return 4 * (len(holdout.train_x) + len(holdout.test_x)) * (holdout.train_x.shape[1] + 32)


def _null(holdout: Holdout) -> np.ndarray:
    return fit_linear(holdout.train_x, holdout.train_outcome).predict(holdout.test_x)
