"""Held-out performance of feature lists, under each model."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_seed
from omicsieve.predict.dnn import predict_dnn
from omicsieve.predict.forest import predict_forest
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.metrics import score_predictions
from omicsieve.stats.linear import fit_linear


def _ridge(train_x: np.ndarray, outcome: Outcome, test_x: np.ndarray, seed: int) -> np.ndarray:
    return fit_linear(train_x, outcome).predict(test_x)


MODELS: dict[str, Callable[[np.ndarray, Outcome, np.ndarray, int], np.ndarray]] = {
    "dnn": predict_dnn,
    "forest": predict_forest,
    "linear": _ridge,
}


def score_holdout(holdout: Holdout, models: Sequence[str]) -> list[tuple[str, str, float]]:
    """Return each model's metrics on the test rows. Without features, it is the intercept alone."""
    records = []
    for model in models:
        predict = MODELS[model] if holdout.train_x.shape[1] else _ridge
        seed = child_seed(holdout.seed, model)
        predictions = predict(holdout.train_x, holdout.train_outcome, holdout.test_x, seed)
        scores = score_predictions(holdout.test_outcome, predictions, holdout.test_strata)
        records += [(model, metric, value) for metric, value in scores.items()]
    return records


def evaluate_holdouts(
    holdouts: Iterable[Holdout], *, models: Sequence[str] = tuple(MODELS)
) -> pd.DataFrame:
    """Return the columns `holdout` (its position), `model`, `metric` and `value`."""
    records = [
        (position, *record)
        for position, holdout in enumerate(holdouts)
        for record in score_holdout(holdout, models)
    ]
    return pd.DataFrame(records, columns=["holdout", "model", "metric", "value"])
