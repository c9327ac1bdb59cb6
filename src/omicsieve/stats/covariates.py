"""Turning numeric and categorical covariates into standardised columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import qr

_MISSING_LEVEL = "(missing)"


@dataclass(frozen=True, eq=False)
class CovariateCoder:
    """Indicators for levels and for missing values, without constant or redundant columns."""

    medians: dict[str, float]
    levels: dict[str, list[str]]
    kept: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, sheet: pd.DataFrame) -> Self:
        if not sheet.shape[1]:
            return cls({}, {}, np.empty(0, dtype=np.int64), np.empty(0), np.empty(0))
        numeric = sheet.select_dtypes(["number", "bool"]).astype(float)
        medians = numeric.median().fillna(0.0).to_dict()
        levels = {
            name: sorted(set(_as_levels(sheet[name]))) for name in sheet if name not in medians
        }
        columns = _expand(sheet, medians, levels)
        mean, scale = columns.mean(axis=0), columns.std(axis=0)
        kept = np.flatnonzero(scale > 1e-12 * np.abs(mean))
        kept = kept[independent_columns((columns[:, kept] - mean[kept]) / scale[kept])]
        return cls(medians, levels, kept, mean[kept], scale[kept])

    def transform(self, sheet: pd.DataFrame) -> np.ndarray:
        return (_expand(sheet, self.medians, self.levels)[:, self.kept] - self.mean) / self.scale


def independent_columns(columns: np.ndarray) -> np.ndarray:
    """Return the positions of a largest linearly independent set of columns."""
    if columns.shape[1] == 0:
        return np.empty(0, dtype=np.int64)
    triangle, order = qr(columns, mode="r", pivoting=True)
    pivots = np.abs(np.diag(triangle))
    return np.sort(order[: np.sum(pivots > 1e-6 * pivots[0])])


def _as_levels(column: pd.Series) -> np.ndarray:
    return column.astype(object).where(column.notna(), _MISSING_LEVEL).astype(str).to_numpy()


def _expand(
    sheet: pd.DataFrame, medians: dict[str, float], levels: dict[str, list[str]]
) -> np.ndarray:
    columns = []
    for name in sorted(medians, key=str):
        column = sheet[name].astype(float)
        columns += [column.fillna(medians[name]).to_numpy(), column.isna().to_numpy()]
    for name in sorted(levels, key=str):
        column_levels = _as_levels(sheet[name])
        columns += [column_levels == level for level in levels[name][1:]]
    return np.array(columns, dtype=np.float64).reshape(len(columns), len(sheet)).T
