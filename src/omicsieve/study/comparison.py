"""What the tests of a study compare and allow for: subjects, covariates and clouds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from omicsieve.data.cohort.subjects import Cells
from omicsieve.select.dataset import Prepared
from omicsieve.select.distinct import full_rank
from omicsieve.stats.adjust import bh_q_values, covariate_basis, residualise, standardise
from omicsieve.stats.confounding import are_related
from omicsieve.stats.design import Design


@dataclass(frozen=True, eq=False)
class Comparison:
    prepared: Prepared
    cells: Cells

    @classmethod
    def of(cls, prepared: Prepared) -> Self:
        return cls(prepared, prepared.cells)

    @cached_property
    def declared(self) -> np.ndarray:
        """The study's covariates and cohorts, with a row for each cell."""
        return full_rank(self.cells.means(self.prepared.declared_columns))

    @cached_property
    def _clouds(self) -> np.ndarray:
        return self.cells.means(self.prepared.cloud_columns)

    @cached_property
    def covariates(self) -> np.ndarray:
        """The covariates and the clouds."""
        both = np.hstack([self.declared, self._clouds])
        return full_rank(both) if self._clouds.size else self.declared

    @cached_property
    def design(self) -> Design:
        return Design.of(self.cells.outcome, self.covariates, self.cells.subjects)

    @cached_property
    def adjusted(self) -> np.ndarray:
        """What the covariates and clouds leave of the features, standardised."""
        x = self.cells.means(self.prepared.x).astype(np.float32, copy=False)
        if self.covariates.size:
            x = residualise(x, covariate_basis(self.covariates).astype(np.float32))
        return standardise(x)

    @property
    def n_independent(self) -> int:
        subjects = self.cells.subjects
        return len(self.cells.outcome) if subjects is None else len(np.unique(subjects))

    def layer_of(self, columns: np.ndarray) -> np.ndarray:
        return np.searchsorted([one.columns[-1] for one in self.prepared.layers], columns)

    @cached_property
    def clouds_follow_outcome(self) -> bool:
        if self.covariates.shape[1] == self.declared.shape[1]:
            return False
        return are_related(self._clouds, self.cells.outcome)

    def held(self, test: Callable[[np.ndarray], pd.DataFrame]) -> pd.DataFrame:
        """Run a test, which takes the covariates, so that it holds whatever made the clouds.

        If they are batches, only the test within them is valid. If the outcome made them, only
        the test across them is, as a null feature that helps to make a cloud would seem to matter
        within it. So where clouds and outcome are related, both tests must agree.
        """
        table = test(self.covariates).assign(within_p_value=np.nan)
        if not self.clouds_follow_outcome:
            return table
        across = test(self.declared).loc[table.index]
        is_opposed = table["effect"] * across["effect"] < 0
        is_opposed &= table["contrast"] == across["contrast"]
        p_values = np.maximum(table["p_value"], across["p_value"]).mask(is_opposed, 1.0)
        q_values = bh_q_values(p_values.to_numpy())
        return table.assign(within_p_value=table["p_value"], p_value=p_values, q_value=q_values)
