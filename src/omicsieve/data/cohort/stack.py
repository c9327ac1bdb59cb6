"""Several files as one matrix."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse, vstack

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.preprocess.matrices import dense, spaced_rows
from omicsieve.data.read.limits import check_shape
from omicsieve.data.read.table import Matrix, Sheet

FILE_COLUMN = "file"
_INSPECTED_CELLS = 200_000
_FEWEST_VALUES = 50
_UNIT_RATIO = 20


def stack_samples(parts: list[Matrix], labels: list[str]) -> Matrix:
    """Keep the features that all parts share, and add the column `file` with each one's label."""
    name = f"{parts[0].name} and {len(parts) - 1} more"
    shared = reduce(
        lambda left, right: left.intersection(right), (pd.Index(part.features) for part in parts)
    )
    if shared.empty:
        raise InputError(
            f'{name}: the files under "matrix" share no features. They must hold different samples '
            f"of the same features; the first has {quoted(parts[0].features, 3)}."
        )
    n_dropped = len(set().union(*(part.features for part in parts))) - len(shared)
    parts = [part.with_features(pd.Index(part.features).get_indexer(shared)) for part in parts]
    _refuse_mixed_scales(parts)
    sizes = [len(part.samples) for part in parts]
    files = np.repeat(np.array(labels, dtype=object), sizes)
    samples = np.concatenate([part.samples for part in parts])
    if any(issparse(part.values) for part in parts):
        values = vstack([csr_array(part.values) for part in parts], format="csr")
        if pd.Index(samples).has_duplicates:  # Cell barcodes recur from one run to the next.
            samples = files + "_" + samples
    else:
        check_shape(name, (len(samples), len(shared)))
        values = np.concatenate([part.values for part in parts])
    frames = [part.annotations.loc[:, ~part.annotations.columns.duplicated()] for part in parts]
    starts = np.cumsum([0, *sizes])
    note = f"Stacked {len(parts):,} files on the {len(shared):,} features that they share"
    note += f", dropping {n_dropped:,} others." if n_dropped else "."
    return replace(
        parts[0],
        name=name,
        samples=samples,
        values=values,
        annotations=pd.concat(frames, ignore_index=True).fillna("").assign(**{FILE_COLUMN: files}),
        notes=(*parts[0].notes, note),
        sheets=_stacked_sheets(name, parts),
        faults={
            start + row: fault
            for start, part in zip(starts, parts, strict=False)
            for row, fault in part.faults.items()
        },
    )


def _refuse_mixed_scales(parts: list[Matrix]) -> None:
    """One transform serves all samples, so files on different scales would differ in everything."""
    if parts[0].scale and all(
        len(one.samples) == 1 and one.scale == parts[0].scale for one in parts
    ):
        return  # Their format vouches for them, and one sample is too little to judge by.
    profiles = [(part.name, found) for part in parts if (found := _Profile.of(part.values))]
    for name, profile in profiles[1:]:
        if profile.differs_from(first := profiles[0][1]):
            raise InputError(
                f'the files under "matrix" are on different scales: {profiles[0][0]} has {first}, '
                f"and {name} has {profile}. If they are separate cohorts, list them under "
                '"cohorts". Otherwise give them all on one scale, such as raw counts.'
            )


@dataclass(frozen=True)
class _Profile:
    is_whole: bool
    low: float
    middle: float
    high: float
    total: float

    @classmethod
    def of(cls, values: np.ndarray | csr_array) -> Self | None:
        block = dense(spaced_rows(values, _INSPECTED_CELLS))
        if len(seen := block[np.isfinite(block) & (block != 0)]) < _FEWEST_VALUES:
            return None
        low, middle, high = np.quantile(seen, [0.02, 0.5, 0.98])
        total = np.median(np.nansum(block, axis=1))
        return cls(np.mean(seen == np.rint(seen)) > 0.5, low, middle, high, total)

    def differs_from(self, other: Self) -> bool:
        if self.is_whole or other.is_whole:
            # Counts may differ in depth by any factor.
            return self.is_whole != other.is_whole
        if self._is_skewed and other._is_skewed:
            small, large = sorted((self.high, other.high))
            # Logs of values that are mostly near zero stay skewed.
            is_logged = large > 2 * small and 0.25 < small / np.log2(1 + large) < 1.5
            is_same_whole = 0.8 < self.total / other.total < 1.25
            return not is_same_whole and (is_logged or large > _UNIT_RATIO * small)
        narrow, wide = sorted((self.high - self.low, other.high - other.low))
        shift = abs(self.middle - other.middle)
        # Another base of the logarithm stretches the values and moves them.
        is_stretched = wide > 1.35 * narrow and shift > 0.15 * narrow
        return is_stretched or wide > 3 * narrow or shift > 0.5 * wide

    @property
    def _is_skewed(self) -> bool:
        return self.low > 0 and self.high > 5 * self.middle

    def __str__(self) -> str:
        kind = "whole numbers" if self.is_whole else "fractional numbers"
        return f"{kind}, mostly from {self.low:.3g} to {self.high:.3g}"


def _stacked_sheets(name: str, parts: list[Matrix]) -> tuple[Sheet, ...]:
    return tuple(
        Sheet(name, pd.concat([sheet.frame for sheet in sheets], ignore_index=True).fillna(""))
        for sheets in zip(*(part.sheets for part in parts), strict=False)
    )
