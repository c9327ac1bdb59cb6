"""Telling a sample on another scale from an extreme one, by features outside the panel.

Disease moves some features. A logarithm, another unit or a failed run moves them all.
"""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.core.terms import Scale
from omicsieve.stats.adjust import spaced

_MOST_LANDMARKS = 300
FEWEST_LANDMARKS = 10
# How far each summary may always stray. Size and spread are in doublings.
_LEEWAY = pd.Series({"size": 0.5, "spread": 1.0, "negative": 0.35})
_DILUTION_LEEWAY, _NORMALISED_LEEWAY = 2.5, 4.0
_DEVIATIONS = 6.0
_MOST_COMPARED = 500
_WORDS = {
    "size": ("are far smaller than {}, as if logged", "are far larger than {}, as if not logged"),
    "spread": ("vary far less than {}, as if logged", "vary far more than {}, as if not logged"),
    "negative": ("are negative far less often than {}", "are negative far more often than {}"),
}


class Landmarks(BaseModel):
    """What a cohort's raw values look like. Zeros are set aside, since most scales share them."""

    sizes: dict[str, float] = {}
    """The median of each landmark's log2 absolute value."""
    limits: dict[str, tuple[float, float]] = {}
    """The accepted range of each summary of a sample."""
    noise: dict[str, float] = {}
    """What one landmark adds to each summary's error. It widens the limits when few are seen."""
    share_seen: float = 0.0
    """The share of landmarks that are not zero, in a poor sample."""

    @classmethod
    def fit(
        cls, samples: pd.DataFrame, scale: Scale, *, trusted: bool, normalised: bool = False
    ) -> Self:
        """The limits cover nearly all `trusted` samples, and otherwise only the like majority."""
        logs = _log_sizes(samples)
        logs = logs.loc[:, logs.count() >= 3]
        if logs.shape[1] < FEWEST_LANDMARKS:
            return cls()
        sizes = logs.median()
        summaries = _summaries(samples[sizes.index], sizes).dropna(axis=1, how="all")
        leeway = _LEEWAY.copy()
        if scale == "intensities":
            leeway["size"] = _NORMALISED_LEEWAY if normalised else _DILUTION_LEEWAY
        elif scale not in ("as_is", "methylation"):  # Depth is normalised away.
            summaries = summaries.drop(columns="size", errors="ignore")
        centre = summaries.median()
        reach = np.maximum(_DEVIATIONS * summaries.apply(_deviation), leeway)
        low, high = centre - reach, centre + reach
        if trusted:
            low = np.minimum(low, summaries.quantile(0.02) - leeway)
            high = np.maximum(high, summaries.quantile(0.98) + leeway)
        scatter = np.nan_to_num((logs - sizes).std(axis=1).median())
        return cls(
            sizes=sizes.to_dict(),
            limits={name: (low[name], high[name]) for name in summaries},
            noise={"size": scatter, "spread": 1.0, "negative": 0.35},
            share_seen=np.nan_to_num(logs.notna().mean(axis=1).quantile(0.1 if trusted else 0.5)),
        )

    def faults(self, samples: pd.DataFrame, peers: str) -> pd.Series:
        """Say what is wrong with each sample: "" for nothing, and NaN if too little is seen."""
        if not self.sizes:
            return pd.Series(None, samples.index, dtype=object)
        sizes = pd.Series(self.sizes)
        values = samples.reindex(columns=sizes.index)
        summaries, n_seen = _summaries(values, sizes), _log_sizes(values).count(axis=1)
        faults = pd.Series("", samples.index).where(n_seen >= FEWEST_LANDMARKS)
        for name, (low, high) in reversed(self.limits.items()):
            error = 3 * self.noise[name] / np.sqrt(n_seen)
            below, above = (f"its values {words.format(peers)}" for words in _WORDS[name])
            faults = faults.mask(summaries[name] < low - error, below)
            faults = faults.mask(summaries[name] > high + error, above)
        n_expected = self.share_seen * values.count(axis=1)
        is_blank = (n_expected >= FEWEST_LANDMARKS) & (10 * n_seen < n_expected)
        return faults.mask(is_blank, "nearly all its values are zero")


def landmark_columns(columns: np.ndarray) -> np.ndarray:
    """Choose the columns that serve as landmarks."""
    return columns[spaced(len(columns), _MOST_LANDMARKS)]


def _deviation(summary: pd.Series) -> float:
    """Qn (Rousseeuw and Croux, 1993), which stays small even if half are on another scale."""
    values = np.sort(summary.dropna())[:: 1 + len(summary) // _MOST_COMPARED]
    gaps = (values - values[:, None])[np.triu_indices(len(values), 1)]
    return 2.22 * float(np.quantile(gaps, 0.25)) if len(gaps) else 0.0


def _log_sizes(samples: pd.DataFrame) -> pd.DataFrame:
    sizes = np.abs(samples.to_numpy(dtype=np.float64))
    return pd.DataFrame(np.log2(np.where(sizes > 0, sizes, np.nan)), samples.index, samples.columns)


def _summaries(samples: pd.DataFrame, sizes: pd.Series) -> pd.DataFrame:
    logs = _log_sizes(samples)
    n_seen = logs.count(axis=1)
    spread = logs.std(axis=1)
    summaries = {
        "size": (logs - sizes).median(axis=1),
        "spread": np.log2(spread.where(spread > 1e-9)),
        # The root gives a share about the same error at any level.
        "negative": np.sqrt((samples < 0).sum(axis=1) / n_seen),
    }
    return pd.DataFrame(summaries, dtype=float).where(n_seen >= FEWEST_LANDMARKS)
