"""Each feature's values in brief, for its view in the report.

Every feature gets a profile of fixed size. The leading ones also keep their single samples.
Each of several cohorts or layers has its own arrays, under names such as `0.profiles`.
"""

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.subjects import Cells
from omicsieve.data.preprocess.matrices import row_quantiles
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import column_blocks
from omicsieve.stats.ranks import above_median
from omicsieve.study.records import Arrays, Tables

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_THIRDS = ("Lowest third", "Middle third", "Highest third")
_TIME_STEPS = 10
_MOST_DOTS = 600
_MOST_VALUES = 400_000
_FEWEST_DETAILED = 50
_MOST_PROFILES = 30_000
"""Several cohorts share these, so only the strongest features may have theirs."""


def feature_values(prepared: Prepared, tables: Tables, panel: np.ndarray) -> Arrays:
    """Return `profiles` for all `features`, and `values` for those at the positions `detailed`."""
    leading = _leading(prepared.features, tables, panel)
    if len(members := prepared.parts) == 1:
        return _of_cohort(prepared, slice(None), leading)
    kept = leading if len(prepared.layers) > 1 else leading[: _MOST_PROFILES // len(members)]
    detailed, arrays = _detailed(kept, len(prepared.train.samples)), dict[str, np.ndarray]()
    for number, one in enumerate(members):
        columns = np.flatnonzero(np.isin(one.columns, kept))
        places = pd.Index(one.columns[columns]).get_indexer(detailed)
        if len(columns):
            own = _of_cohort(one.prepared, columns, places[places >= 0])
            own["features"] = prepared.features[one.columns[columns]].astype(str)
            arrays |= {f"{number}.{name}": array for name, array in own.items()}
    return arrays


def _of_cohort(prepared: Prepared, columns: np.ndarray | slice, leading: np.ndarray) -> Arrays:
    """`leading` has positions among the `columns`."""
    if prepared.units.outcome.type == "survival":
        found = _survival(prepared.unit_x[:, columns], prepared.units.outcome, leading)
    else:
        # These are the rows that the tests compare, so the boxes agree with the class means.
        cells = prepared.unseeded().cells
        values = cells.means(prepared.preprocessor.observed(prepared.train.values)[:, columns])
        found = _spread(values.astype(np.float32, copy=False), cells, leading)
    return {"features": prepared.features[columns].astype(str), **found}


def _leading(features: np.ndarray, tables: Tables, panel: np.ndarray) -> np.ndarray:
    """Order the features' positions: those that the report names, and then by p-value."""
    shortlist, selection = tables["shortlist"], tables["selection"]
    names = [
        *shortlist["feature"],
        *panel[:_FEWEST_DETAILED],
        *shortlist["stand_ins"].explode().dropna(),
        *tables["modules"]["lead_feature"],
        *selection.loc[selection["selected"], "feature"],
        *tables["marginal"]["feature"],
    ]
    return pd.Index(features).get_indexer(list(dict.fromkeys(names)))


def _detailed(leading: np.ndarray, n_rows: int) -> np.ndarray:
    return leading[: max(_FEWEST_DETAILED, _MOST_VALUES // n_rows)]


def _spread(values: np.ndarray, cells: Cells, leading: np.ndarray) -> Arrays:
    """A profile holds the quantiles in each class, or in each third of a continuous outcome."""
    outcome = cells.outcome
    codes, labels = outcome.values, outcome.labels
    if not outcome.has_classes:
        codes, labels = np.searchsorted(np.quantile(codes, [1 / 3, 2 / 3]), codes), _THIRDS
    present, sizes = np.unique(codes, return_counts=True)
    rows = np.sort(child_rng(0).permutation(len(values))[:_MOST_DOTS])
    detailed = _detailed(leading, len(rows))
    pairs = {}
    if outcome.has_classes and cells.subjects is not None:
        pairs["subjects"] = cells.subjects[rows]
    is_seen = ~np.isnan(values)
    quantiles = [row_quantiles(values[codes == code].T, list(QUANTILES)).T for code in present]
    return pairs | {
        "seen": np.stack([is_seen[codes == code].sum(axis=0) for code in present], axis=1),
        "groups": np.array(labels)[present],
        "sizes": sizes,
        "profiles": np.stack(quantiles, axis=1).astype(np.float32),
        # A cohort may lack a class, and the dots find their box by its place.
        "outcomes": (np.searchsorted(present, codes) if outcome.has_classes else outcome.values)[
            rows
        ],
        "detailed": detailed,
        "values": values[np.ix_(rows, detailed)].T,
    }


def _survival(x: np.ndarray, outcome: Outcome, leading: np.ndarray) -> Arrays:
    """A profile holds the survival and the number at risk, below and above the median."""
    assert outcome.events is not None
    # At a tied time, events come before censoring.
    order = np.lexsort((~outcome.events, outcome.values))
    times, events = outcome.values[order], outcome.events[order]
    is_high = np.hstack([above_median(x[:, block]) for block in column_blocks(x)])[order]
    # A few very long times would make the steps too coarse for all the others.
    grid = _round_times(np.quantile(times, 0.95))
    profiles = [
        np.stack([_curves(side, times, events, grid) for side in (~part, part)], axis=1)
        for part in (is_high[:, block] for block in column_blocks(x))
    ]
    detailed = _detailed(leading, len(times))
    return {
        "grid": grid,
        "profiles": np.concatenate(profiles),
        "outcomes": times,
        "events": events,
        "detailed": detailed,
        "values": is_high[:, detailed].T,
    }


def _round_times(end: float) -> np.ndarray:
    least = (end or 1) / (_TIME_STEPS + 1)
    steps = np.array([1, 2, 2.5, 5, 10]) * 10 ** np.floor(np.log10(least))
    step = steps[steps > least][0]
    return step * np.arange(end // step + 1)


def _curves(
    is_member: np.ndarray, times: np.ndarray, events: np.ndarray, grid: np.ndarray
) -> np.ndarray:
    """Return Kaplan-Meier estimates and numbers at risk, as features by those two by `grid`."""
    at_risk = np.cumsum(is_member[::-1], axis=0)[::-1]
    survival = np.cumprod(1 - (is_member & events[:, None]) / np.maximum(at_risk, 1), axis=0)
    n_passed = np.searchsorted(times, grid, side="right")
    reached = np.where(n_passed[:, None] > 0, survival[n_passed - 1], 1)
    return np.stack([reached.T, at_risk[np.searchsorted(times, grid)].T], axis=1).astype(np.float32)
