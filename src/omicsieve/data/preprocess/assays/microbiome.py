"""Compositions: taxa or pathways, as counts, fractions or percent."""

import re
from typing import Self

import numpy as np

from omicsieve.data.preprocess.assays.assay import Assay, generalised_log, knee_share
from omicsieve.data.preprocess.glance import Glance
from omicsieve.data.preprocess.matrices import Matrix, dense
from omicsieve.data.preprocess.reference import FEWEST_FOR_DEPTH, Reference, positive

_TAXON = re.compile(
    r"(?i:^(z?otu|asv|sgb)[ _.-]?\d+)|(^|[;|. ])[kdpcofgst]__|^[0-9a-f]{32}$|^[ACGT]{80}"
    r"|[a-z](bacter|bacteri(um|a)|coccus|monas|bacillus|vibrio|aceae|spira|myces)(\b|_)"
    r"|Bacteroid|Clostridi|Prevotell|Blautia|Alistipes|Veillonell"
)
_LEADERS = 20
_MANY_ZEROS = 0.25
# A standard deviation. The leading genes, proteins and metabolites vary less.
_FOLD, _FOLD_WITH_ZEROS = 4.2, 3.0
_KNEE_LIMITS = 4
# Profilers emit shares like 1e-40, which are no detection limit.
_SMALLEST_SHARE = 1e-6


class Microbiome(Assay):
    scale = "proportions"
    description = (
        "a composition: divided by a total that discounts dominant features, then log2, "
        "which is damped near the detection limit"
    )
    min_prevalence = 0.05

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        if glance.smallest < 0 or glance.n_features < 3:
            return False
        if _are_shares(glance):
            return True
        if glance.share_named(_TAXON) > 0.25:
            return not glance.could_be_logged or glance.totals.max() <= 1
        return _are_counts_of_taxa(glance) or _vary_like_taxa(glance)

    @classmethod
    def fit(cls, values: Matrix, columns: np.ndarray, *, normalise: bool) -> Self:
        reference = Reference.of_damped_total(values, columns) if normalise else Reference()
        amounts = dense(values)
        lowest = np.min(amounts, axis=1, where=amounts > 0, initial=np.inf)
        # A sample's lowest value is its detection limit only if something went undetected.
        limits = np.where((amounts == 0).any(axis=1), lowest, lowest / _KNEE_LIMITS**2)
        limits = np.maximum(limits, _SMALLEST_SHARE * np.nansum(amounts, axis=1))
        limits = (limits / reference.sizes(values))[np.isfinite(limits)]
        knee = _KNEE_LIMITS * knee_share(values.shape[0])
        return cls(knee * float(np.quantile(limits, 0.75)), reference)

    def apply(self, block: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return generalised_log(np.divide(block, sizes, out=block), self.offset)


def _are_shares(glance: Glance) -> bool:
    """Shares of 1 or of 100. Rows may fall well short, if unassigned reads were removed."""
    # Some 200 methylation fractions also sum to about 100, but none of them exceeds 1.
    whole, totals = (100 if glance.largest > 1 else 1), glance.totals
    if np.allclose(totals, 100, rtol=1e-3) and glance.whole_share < 0.9:
        return True
    typical, full = np.quantile(totals, [0.5, 0.9]) / whole
    if glance.whole_share > 0.9 or full > 1.02:
        return False
    # Logs may sum to about 100 by chance, but then their totals vary.
    can_tell = glance.n_features >= FEWEST_FOR_DEPTH or totals.max() > 1.02 * whole
    if full - typical > 0.01 and can_tell and not glance.looks_unlogged:
        return False
    return bool(typical > 0.95 or (glance.zero_share > _MANY_ZEROS and full > 0.7))


def _vary_like_taxa(glance: Glance) -> bool:
    """Many are absent, and even the leading ones vary severalfold between samples.

    This holds in any unit, and for any part of a community.
    """
    if glance.is_sparse or glance.is_coded or glance.n_features < FEWEST_FOR_DEPTH:
        return False
    if glance.zero_share < _MANY_ZEROS or glance.quantile(0.99) < 10 * glance.quantile(0.5):
        return False
    if glance.is_whole and glance.quantile(0.75) <= 5:  # Single cells.
        return False
    shares = np.nan_to_num(glance.block) / positive(glance.totals)[:, None]
    leaders = shares[:, np.argsort(-shares.sum(axis=0))[:_LEADERS]]
    leaders = leaders[:, (leaders > _SMALLEST_SHARE).sum(axis=0) > 1]
    if not leaders.size:
        return False
    drop_out = glance.zero_share > 0.4 and np.mean(leaders == 0) > 0.05
    logs = np.log(np.where(leaders > _SMALLEST_SHARE, leaders, np.nan))
    fold = np.exp(np.median(np.nanstd(logs, axis=0, ddof=1)))
    return bool(fold > (_FOLD_WITH_ZEROS if drop_out else _FOLD))


def _are_counts_of_taxa(glance: Glance) -> bool:
    """Even the leading taxa are absent from many samples. The leading genes never are."""
    if glance.is_sparse or not glance.is_whole or glance.n_features < FEWEST_FOR_DEPTH:
        return False
    leaders = glance.block[:, np.argsort(-np.nansum(glance.block, axis=0))[:_LEADERS]]
    is_deep = np.nanmean(leaders) > 50
    reaches_zero = glance.quantile(0.01) <= 10
    return bool(
        is_deep and reaches_zero and glance.zero_share > 0.4 and np.mean(leaders == 0) > 0.1
    )
