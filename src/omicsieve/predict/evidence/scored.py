"""One model's scores of samples that it never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.predict.metrics import auc, score_predictions
from omicsieve.stats.linear import to_predictions


@dataclass(frozen=True, eq=False)
class Scored:
    outcome: Outcome
    """Of the whole cohort."""
    rows: np.ndarray
    outputs: np.ndarray
    """Linear predictors. This and the fields below have one entry for each of `rows`."""
    calls: np.ndarray
    strata: np.ndarray

    @property
    def observed(self) -> Outcome:
        return self.outcome.take(self.rows)

    @property
    def predictions(self) -> np.ndarray:
        return to_predictions(self.outcome.type, self.outputs)

    def take(self, at: np.ndarray) -> Self:
        return replace(self, **{key: getattr(self, key)[at] for key in _BY_ROW})

    def by_stratum(self) -> Iterator[Self]:
        return (self.take(self.strata == stratum) for stratum in np.unique(self.strata))

    def auc(self) -> float:
        return auc(self.observed, self.predictions, self.strata)

    def metrics(self) -> dict[str, float]:
        return score_predictions(self.observed, self.predictions, self.strata, self.calls)


_BY_ROW = ("rows", "outputs", "calls", "strata")


def pooled(splits: Sequence[Scored]) -> Scored:
    columns = {key: np.concatenate([getattr(one, key) for one in splits]) for key in _BY_ROW}
    return Scored(splits[0].outcome, **columns)


def once_each(scored: Scored, owners: np.ndarray | None = None) -> Scored:
    """Keep the first score of each sample, or of each of the cohort's `owners`.

    A mean over splits would be the score of an ensemble, which predicts better than one panel.
    """
    keys = scored.rows if owners is None else owners[scored.rows]
    return scored.take(np.unique(keys, return_index=True)[1])
