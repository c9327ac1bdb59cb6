"""Power, false discovery proportion, difficulty and selection frequency, from the stored lists."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

LEVELS = np.arange(100) / 100
RUN = ["experiment", "cohort", "method", "repetition"]
DIFFICULTIES = ["hard", "medium", "easy"]


def curves(lists: pd.DataFrame, levels: Sequence[float] | np.ndarray = LEVELS) -> pd.DataFrame:
    """Give each run's `size`, `power` and `fdp` at each `level`. An empty list has an FDP of 0."""
    sizes, hits = np.zeros((2, len(lists), len(levels)))
    for row, (features, q_values, causal) in enumerate(
        zip(lists["features"], lists["q_values"], lists["causal"], strict=True)
    ):
        listed = np.greater_equal.outer(levels, q_values)
        sizes[row] = listed.sum(axis=1)
        hits[row] = listed[:, np.isin(features, causal)].sum(axis=1)
    n_causal = np.maximum(lists["causal"].map(len).to_numpy(), 1)
    frame = lists[[*RUN, "guarantee"]].iloc[np.repeat(np.arange(len(lists)), len(levels))]
    return frame.reset_index(drop=True).assign(
        level=np.tile(levels, len(lists)),
        size=sizes.ravel(),
        power=(hits / n_causal[:, None]).ravel(),
        fdp=((sizes - hits) / np.maximum(sizes, 1)).ravel(),
    )


def power_by_fdp(points: pd.DataFrame) -> pd.Series:
    """Average power over all runs and levels, in FDP bins of width 0.05 named by their middles."""
    return points["power"].groupby((points["fdp"] * 20 + 1e-9) // 1 / 20 + 0.025).mean()


def difficulty(lists: pd.DataFrame) -> pd.DataFrame:
    """Give each run's mean power over the levels whose FDP is at most 0.3 or 0.5, and its class."""
    points = curves(lists)
    table = lists.set_index(RUN)[["causal_correlation"]]
    for limit in (0.3, 0.5):
        low = points[points["fdp"] <= limit].groupby(RUN)["power"].mean()
        table[f"power_{limit}"] = low.reindex(table.index, fill_value=0.0)
    power = table["power_0.3"]
    table["difficulty"] = np.select([power <= 0.25, power >= 0.7], ["hard", "easy"], "medium")
    return table.reset_index()


def frequencies(folds: pd.DataFrame, level: float) -> pd.DataFrame:
    """Give the share of folds that list a gene, for each method, outcome and gene ever listed."""
    records = [
        (row["method"], row["repetition"], gene, gene in row["causal"])
        for row in folds.to_dict("records")
        for gene, q_value in zip(row["features"], row["q_values"], strict=True)
        if q_value <= level
    ]
    listed = pd.DataFrame(records, columns=["method", "repetition", "feature", "causal"])
    counts = listed.astype({"causal": bool}).value_counts(sort=False)
    return (counts / folds["fold"].nunique()).rename("frequency").reset_index()


def true_share(genes: pd.DataFrame) -> tuple[float, float]:
    """Give the causal share of `frequencies`' genes, and its standard error over outcomes."""
    share = genes["causal"].mean()
    # An outcome's genes are not independent, so this is the error of a ratio of two sums.
    excess = (genes["causal"] - share).groupby(genes["repetition"])
    return share, excess.sum().sem() / excess.size().mean()
