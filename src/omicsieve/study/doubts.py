"""What else could have put a feature on the shortlist: outliers, a split or a column."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from omicsieve.core.terms import A_SPLIT
from omicsieve.stats.adjust import covariate_basis, residuals, squared_lengths, unit_columns
from omicsieve.stats.clouds import MATCHING
from omicsieve.stats.confounding import indicators, share_explained
from omicsieve.stats.design import Design
from omicsieve.stats.effects import ALPHA
from omicsieve.study.comparison import Comparison
from omicsieve.study.samples import SampleFindings
from omicsieve.study.single_features import p_values_of

_WEAKENING = 10
_SURE = 0.001


def with_doubts(
    shortlist: pd.DataFrame,
    comparison: Comparison,
    found: SampleFindings,
    fdr: float,
) -> pd.DataFrame:
    """The shortlist's index holds its features' positions."""
    if shortlist.empty:
        return shortlist
    is_outlier, splits = found.samples["outlier"].groupby(level=0).any().to_numpy(), found.unhandled
    return shortlist.assign(
        needs_outliers=is_outlier.any() and _need_outliers(shortlist, comparison, is_outlier, fdr),
        explained_by=_rivals(comparison, splits, shortlist.index.to_numpy()),
    )


def _need_outliers(
    shortlist: pd.DataFrame, comparison: Comparison, is_outlier: np.ndarray, fdr: float
) -> pd.Series:
    """Say which features would miss the list's bar without the outliers, and be much weaker."""
    prepared = comparison.prepared
    p_values = p_values_of(prepared.unseeded(~is_outlier), shortlist.index.to_numpy())
    bar = fdr * len(shortlist) / len(prepared.preprocessor.kept) * shortlist["weight"]
    return p_values > np.maximum(bar, _WEAKENING * shortlist["p_value"])


def _candidates(
    comparison: Comparison, splits: list[np.ndarray]
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield splits that nothing allows for, and columns that are more than the outcome again."""
    cells = comparison.cells
    for labels in splits:
        yield A_SPLIT, cells.means(indicators(labels))
    for name, codes in comparison.prepared.train.sheet_codes.items():
        levels = cells.means(indicators(codes))
        # A stage may restate the outcome in one cohort, and be empty in the next.
        shares, p_values = np.transpose(
            [
                share_explained(covariate_basis(levels[rows]), cells.outcome.take(rows))
                for rows in cells.outcome.cohort_rows()
            ]
        )
        if p_values.min() < ALPHA and shares.max() < MATCHING:
            yield name, levels


def _rivals(comparison: Comparison, splits: list[np.ndarray], listed: np.ndarray) -> np.ndarray:
    """Name the column that each feature follows in place of the outcome, if there is one.

    The feature must follow it given the outcome, which spares a column that the outcome decides.
    """
    cells, covariates = comparison.cells, comparison.covariates
    x = comparison.adjusted[:, listed].astype(np.float64)
    known = np.hstack([covariates, cells.outcome.responses()])
    names, best = np.full(len(listed), "", dtype=object), np.full(len(listed), _SURE)
    for name, levels in _candidates(comparison, splits):
        given = Design.of(cells.outcome, np.hstack([covariates, levels]), cells.subjects)
        z = np.abs(given.correlations(x, unit_columns(given.responses))).max(axis=0)
        p_values = _gain_p_values(x, known, levels)
        is_rival = (z < ndtri(1 - ALPHA / 2)) & (p_values < best) & bool(given.tested.size)
        names[is_rival], best[is_rival] = name, p_values[is_rival]
    return names


def _gain_p_values(x: np.ndarray, known: np.ndarray, added: np.ndarray) -> np.ndarray:
    """Test by F whether the added columns explain more of each feature."""
    bases = covariate_basis(known), covariate_basis(np.hstack([known, added]))
    n_added, n_left = bases[1].shape[1] - bases[0].shape[1], len(x) - bases[1].shape[1]
    if min(n_added, n_left) < 1:
        return np.ones(x.shape[1])
    before, after = (np.maximum(squared_lengths(residuals(x, basis)), 1e-9) for basis in bases)
    return fdtrc(n_added, n_left, np.maximum(before / after - 1, 0) * n_left / n_added)
