"""Metrics that are biased or undefined in one small split.

Each split gets the estimate from all of them together, plus its own pull on it. So the mean over
the splits is the pooled estimate, and their variance gives its interval.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from omicsieve.predict.evidence.scored import Scored, pooled


def pooled_ratio(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Take each split's two sums."""
    if not denominators.any():
        return np.full(len(denominators), np.nan)
    ratio = numerators.sum() / denominators.sum()
    return ratio + (numerators - ratio * denominators) / denominators.mean()


def with_pooled_errors(evaluation: pd.DataFrame, splits: Sequence[Scored]) -> pd.DataFrame:
    """Replace every model's R² and RMSE. All share the `splits`, which are in their order."""
    if splits[0].outcome.type != "continuous":
        return evaluation
    mean = pooled(splits).observed.values.mean()
    sums = pd.DataFrame(
        [(len(one.rows), np.sum((one.observed.values - mean) ** 2)) for one in splits],
        index=np.unique(evaluation["repetition"]),
    )
    parts = [evaluation[~evaluation["metric"].isin(["r2", "rmse"])]]
    for _, own in evaluation[evaluation["metric"] == "rmse"].groupby(["method", "model"]):
        sizes, totals = sums.loc[own["repetition"]].to_numpy().T
        errors = sizes * own["value"].to_numpy() ** 2
        squares = pooled_ratio(errors, sizes)
        root = np.sqrt(squares.mean())
        parts += [
            own.assign(metric="r2", value=1 - pooled_ratio(errors, totals)),
            own.assign(value=root + (squares - root**2) / (2 * root or 1)),
        ]
    return pd.concat(parts)
