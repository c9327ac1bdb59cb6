"""Ranks by pandas, because importing `scipy.stats` would add a second to every job."""

from typing import Literal

import numpy as np
import pandas as pd


def column_ranks(x: np.ndarray, ties: Literal["average", "max"] = "average") -> np.ndarray:
    return pd.DataFrame(x).rank(method=ties).to_numpy()


def above_median(x: np.ndarray) -> np.ndarray:
    """Values at the median stay together, on the side that leaves the more even split."""
    median = np.median(x, axis=0)
    above, at_least = x > median, x >= median
    is_more_even = np.abs(at_least.mean(axis=0) - 0.5) < np.abs(above.mean(axis=0) - 0.5)
    return np.where(is_more_even, at_least, above)
