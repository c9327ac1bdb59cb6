"""Filtering, transforming, imputing and scaling, fitted on training rows only."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import issparse

from omicsieve.core.errors import InputError
from omicsieve.core.terms import Scale
from omicsieve.data.preprocess.assays.assay import Assay
from omicsieve.data.preprocess.assays.registry import ASSAYS
from omicsieve.data.preprocess.filters import unsteady, unusable
from omicsieve.data.preprocess.gaps import are_low
from omicsieve.data.preprocess.matrices import Matrix, dense_columns, spaced_rows
from omicsieve.data.preprocess.settings import Preprocessing

# A block takes a dozen passes, so it should stay in the cache.
_BLOCK_CELLS, _NARROWEST_BLOCK = 100_000, 64
# A sparse matrix becomes dense here, so only its most variable features are kept past this size.
_DENSE_CELLS = 50_000_000
_FEWEST_VARIABLE = 1000
# In widths of the central 90%. For Gaussian values the fence is at 11 standard deviations.
_FENCE = 3.0


@dataclass(frozen=True, eq=False)
class Preprocessor:
    assay: Assay
    kept: np.ndarray
    """The columns that pass the filters. The arrays below have one value for each."""
    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    dropped: dict[str, np.ndarray]
    """The other columns, by reason."""

    @classmethod
    def fit(
        cls,
        values: Matrix,
        scale: Scale,
        settings: Preprocessing,
        controls: Mapping[str, np.ndarray] | None = None,
        pooled: Matrix | None = None,
    ) -> Self:
        """`controls` are columns to drop, by reason. `pooled` holds the rows of QC samples."""
        columns = _Columns(np.arange(values.shape[1]), {})
        columns.drop({why: np.isin(columns.kept, at) for why, at in (controls or {}).items()})
        columns.drop(
            {
                why: mask[columns.kept]
                for why, mask in unusable(values, ASSAYS[scale], settings).items()
            }
        )
        assay = ASSAYS[scale].fit(values, columns.kept, normalise=settings.normalise)
        if pooled is not None:
            in_pool, in_study = (_whole(rows, columns.kept, assay) for rows in (pooled, values))
            columns.drop(unsteady(in_pool, in_study, assay, settings))
        limit = settings.most_variable
        if limit is None and issparse(values):
            limit = max(_FEWEST_VARIABLE, _DENSE_CELLS // values.shape[0])
        if limit is not None and limit < len(columns.kept):
            blocks = _transformed(spaced_rows(values, _DENSE_CELLS), columns.kept, assay)
            variance = np.concatenate([np.ma.masked_invalid(b).var(0).filled(0) for _, b in blocks])
            place = np.argsort(np.argsort(-variance, kind="stable"))
            columns.drop({f"not among the {limit:,} most variable": place >= limit})
        blocks = _transformed(values, columns.kept, assay)
        seen = _Seen(*np.hstack([_summaries(block, settings.clip_outliers) for _, block in blocks]))
        fill, mean, sd = seen.filled(values.shape[0], assay)
        return cls(assay, columns.kept, fill, seen.low, seen.high, mean, sd, columns.dropped)

    def apply(self, values: Matrix) -> np.ndarray:
        """Return the kept features, filled and standardised, as float32."""
        x = np.empty((values.shape[0], len(self.kept)), dtype=np.float32)
        for part, block in _transformed(values, self.kept, self.assay):
            np.minimum(np.maximum(block, self.low[part], out=block), self.high[part], out=block)
            np.copyto(block, self.fill[part], where=np.isnan(block))
            block -= self.mean[part]
            np.divide(block, self.sd[part], out=x[:, part])
        return x

    def observed(self, values: Matrix, excess: np.ndarray | float = 1.0) -> np.ndarray:
        """Return the kept features in the assay's own unit, with NaN for every gap.

        `excess` multiplies each row's size.
        """
        x = np.empty((values.shape[0], len(self.kept)), dtype=np.float32)
        for part, block in _transformed(values, self.kept, self.assay, excess):
            x[:, part] = np.clip(block, self.low[part], self.high[part])
        return x

    def narrowed(self, positions: np.ndarray) -> tuple[np.ndarray, Self]:
        """Return the input columns that some kept features need, and a preprocessor for those."""
        needed, taken = (
            np.union1d(self.kept[positions], self.assay.reference.columns),
            self.taken(positions),
        )
        kept = np.searchsorted(needed, taken.kept)
        return needed, replace(taken, assay=self.assay.renumbered(needed), kept=kept)

    def taken(self, positions: np.ndarray) -> Self:
        """Keep only some of the kept features."""
        arrays = (self.kept, self.fill, self.low, self.high, self.mean, self.sd)
        kept, fill, low, high, mean, sd = (array[positions] for array in arrays)
        return type(self)(self.assay, kept, fill, low, high, mean, sd, {})


@dataclass
class _Columns:
    kept: np.ndarray
    dropped: dict[str, np.ndarray]

    def drop(self, masks: Mapping[str, np.ndarray]) -> None:
        """Take masks over the kept columns. A column is listed under its first reason."""
        stays = np.ones(len(self.kept), dtype=bool)
        for why, mask in masks.items():
            if (mask & stays).any():
                self.dropped[why] = self.kept[mask & stays]
                stays &= ~mask
        self.kept = self.kept[stays]
        if len(self.kept) == 0:
            reasons = "; ".join(f"{len(gone)} {why}" for why, gone in self.dropped.items())
            raise InputError(
                f"no feature passes the filters ({reasons}). "
                "Check the matrix, or loosen the study's `preprocess` settings."
            )


@dataclass(frozen=True, eq=False)
class _Seen:
    """Summaries of each feature's observed values, after clipping."""

    count: np.ndarray
    lower: np.ndarray
    median: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    variance: np.ndarray

    def filled(self, n_rows: int, assay: Assay) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what fills each feature's gaps, and its mean and deviation once filled."""
        n_gaps = n_rows - self.count.astype(int)
        is_low = assay.has_detection_limit & are_low(n_gaps, n_rows, self.median)
        # A few values say little of their spread, so the typical feature's is the least.
        step = np.sqrt(np.maximum(self.variance, np.median(self.variance)))
        fill = np.where(is_low, self.lower - step, self.median)
        share, distance = n_gaps / n_rows, fill - self.mean
        sd = np.sqrt((1 - share) * (self.variance + share * distance**2))
        return fill, self.mean + share * distance, np.where(sd > 0, sd, 1.0)


def _transformed(
    values: Matrix, columns: np.ndarray, assay: Assay, excess: np.ndarray | float = 1.0
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield float64 blocks of columns, so that the whole matrix is never held at that width."""
    sizes = assay.sizes(values) * np.reshape(excess, (-1, 1))
    if not isinstance(values, np.ndarray):
        values, columns = values[:, columns].tocsc(), np.arange(len(columns))
    width = max(_NARROWEST_BLOCK, _BLOCK_CELLS // values.shape[0])
    for start in range(0, len(columns), width):
        part = slice(start, start + width)
        yield part, assay.apply(dense_columns(values, columns[part]), sizes)


def _whole(values: Matrix, columns: np.ndarray, assay: Assay) -> np.ndarray:
    return np.hstack([block for _, block in _transformed(values, columns, assay)])


def _summaries(block: np.ndarray, clip_outliers: bool) -> np.ndarray:
    """Return the fields of `_Seen`."""
    # One sort serves all quantiles, and is much faster than `nanquantile`. NaN sorts last.
    ordered = np.ascontiguousarray(block.T)
    ordered.sort(axis=1)
    is_gap = np.isnan(ordered)
    count = np.where(is_gap[:, -1], is_gap.argmax(axis=1), ordered.shape[1])
    last = count - 1
    tail = np.round(0.05 * last).astype(int)
    positions = np.stack([tail, last // 2, (last + 1) // 2, last - tail], axis=1)
    lower, below_middle, above_middle, upper = np.take_along_axis(ordered, positions, axis=1).T
    median = (below_middle + above_middle) / 2
    reach = np.where(clip_outliers & (upper > lower), _FENCE * (upper - lower), np.inf)
    low, high = lower - reach, upper + reach
    np.clip(ordered, low[:, None], high[:, None], out=ordered)
    ordered -= median[:, None]
    ordered[is_gap] = 0
    shift = ordered.sum(axis=1) / count
    variance = np.maximum(0, np.einsum("ij,ij->i", ordered, ordered) / count - shift**2)
    return np.stack([count, lower, median, low, high, median + shift, variance])
