"""Every column of the sample information as a few codes, to find what a hidden split follows."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from omicsieve.core.terms import NAME_ORDER
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import label_key
from omicsieve.data.read.cells import fold, is_missing, to_number

_SAMPLES_PER_LEVEL = 4
_BANDS = 12
_MOST_CELLS = 5_000_000


def sheet_codes(info: SampleInfo, rows: np.ndarray, skipped: Collection[str]) -> pd.DataFrame:
    """Code these rows of each column that is not skipped. No cell's text is kept."""
    columns = {NAME_ORDER: info.samples[rows]}
    for sheet in info.sheets:
        for name, column in sheet.frame.iloc[rows, : _MOST_CELLS // len(rows)].items():
            is_name = np.array_equal(column, info.samples[rows])
            if name and not is_name and fold(name) not in map(fold, skipped):
                columns[name] = column.to_numpy(dtype=object)
    codes = pd.DataFrame({name: _codes(cells) for name, cells in columns.items()})
    return codes.loc[:, codes.nunique() > 1]


def _dates(keys: pd.Series) -> pd.Series:
    """Number the dates that end in their year, and so do not sort as text."""
    parts = keys.astype(str).str.extract(r"^(\d\d?)[./-](\d\d?)[./-](\d{2,4})\b").astype(float)
    day, month = (1, 0) if parts[1].max() > parts[0].max() else (0, 1)
    return 10_000 * parts[2] + 100 * parts[month] + parts[day]


def _codes(cells: np.ndarray) -> np.ndarray:
    """Number the labels. Too many, as of ages, dates or barcodes, go in bands by their order."""
    places, distinct = pd.factorize(cells)
    keys = pd.Series([None if is_missing(cell) else label_key(cell) for cell in distinct])
    numbers = keys.map(to_number, na_action="ignore").astype(float).fillna(_dates(keys))
    values = (numbers if numbers.count() == keys.count() else keys)[places]
    codes, levels = pd.factorize(values, sort=True)
    most = max(len(cells) // _SAMPLES_PER_LEVEL, 2)
    if len(levels) <= most:
        return codes
    shares = pd.Series(codes).where(codes >= 0).rank(method="min").sub(1) / np.sum(codes >= 0)
    return np.floor(shares * min(most, _BANDS)).fillna(-1).to_numpy(dtype=np.int64)
