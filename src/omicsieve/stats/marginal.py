"""Features one at a time, given the covariates."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import ndtri

from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import (
    bh_q_values,
    column_blocks,
    covariate_basis,
    observed_means,
    residualise,
    squared_lengths,
    unit_columns,
)
from omicsieve.stats.design import Design, class_covariance, tested_responses
from omicsieve.stats.detection import (
    Detection,
    level_bands,
    two_part_p_values,
    with_confined_features,
)
from omicsieve.stats.effects import ALPHA, Effects, cox_effects, linear_effects
from omicsieve.stats.moderation import FEWEST_TO_BORROW
from omicsieve.stats.score_test import has_few_samples, reshuffled_p_values

Names: TypeAlias = Sequence[str] | np.ndarray | pd.Index

_MOST_TIES = 0.5
_MOST_TIED_READS = 0.25
# A hit at a level of 0.01 among a million features.
_BEYOND_DOUBT = 1e-8


class Gaps(NamedTuple):
    filled: np.ndarray
    """The values as the models see them. They give `effect` and `statistic`."""
    seen: np.ndarray
    """1 where a value was observed, or that share of the samples behind it."""
    are_low: np.ndarray
    """Whether each feature's gaps are taken to lie below detection."""


def response_statistics(x: np.ndarray, outcome: Outcome, covariates: np.ndarray) -> np.ndarray:
    """Return partial correlations on the scale of z, as tested responses by features."""
    basis = covariate_basis(covariates)
    directions = unit_columns(residualise(tested_responses(outcome), basis))
    products = np.column_stack([basis, directions]).T.astype(x.dtype) @ x
    total = squared_lengths(x)
    left = total - squared_lengths(products[: basis.shape[1]])
    # What the covariates explain entirely leaves only rounding error.
    left = np.where(left > 1000 * np.finfo(x.dtype).eps * total, left, np.inf)
    return products[basis.shape[1] :] * np.sqrt((len(x) - basis.shape[1]) / left, dtype=np.float64)


def marginal_statistics(x: np.ndarray, outcome: Outcome, covariates: np.ndarray) -> np.ndarray:
    """Return a signed z-like score for each feature. Rank by its absolute value.

    It is positive for a feature that rises with the positive class, the outcome or the hazard.
    Among several classes, it is that of the class that differs most from the rest.
    """
    statistics = response_statistics(x, outcome, covariates)
    return statistics[np.abs(statistics).argmax(axis=0), np.arange(x.shape[1])]


def marginal_table(
    features: Names,
    x: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
    *,
    subjects: np.ndarray | None = None,
    gaps: Gaps | None = None,
    sd: np.ndarray | None = None,
    borrow: bool = True,
    are_reads: bool = False,
) -> pd.DataFrame:
    """Test every feature, and return one row for each in the order given.

    `x` is in the assay's own unit, as is `difference`, and `effect` is in units of `sd`. A NaN that
    `gaps` does not fill is of a cohort that lacks the feature.
    Without `borrow`, the columns are not taken to have related variances. If they `are_reads`,
    a few features that are mostly zero are low values, and no cause for doubt.
    """
    filled, sd = x if gaps is None else gaps.filled, np.ones(x.shape[1]) if sd is None else sd
    whole, covariance = _centred(filled) if np.isnan(filled).any() else filled, None
    if subjects is not None and outcome.has_classes:
        covariance = class_covariance(whole, outcome.values, subjects)
    design = Design.of(outcome, covariates, subjects, covariance)
    is_few = has_few_samples(design)
    # Between two classes of one size, unequal variances barely move the pooled test.
    sizes = np.bincount(design.groups)
    pool = outcome.has_classes and np.ptp(sizes) == 0 and len(sizes) <= 1 + is_few

    def fit(values: np.ndarray, scale: np.ndarray) -> Effects:
        if outcome.type == "survival":
            return cox_effects(_centred(values) / scale, design)
        fits = linear_effects(values, design, pool=pool, borrow=borrow)
        return fits._replace(effect=fits.effect / scale, margin=fits.margin / scale)

    fits = fit(x, sd)
    p_values, is_guarded = _guarded(fits.p_value, x, design, is_few, are_reads)
    directions = unit_columns(design.responses)
    statistics = np.hstack([design.correlations(whole[:, b], directions) for b in column_blocks(x)])
    lead, columns = np.abs(statistics).round(9).argmax(axis=0), np.arange(x.shape[1])
    effect, margin = fits.effect[lead, columns], fits.margin[lead, columns]
    unit = sd if outcome.has_classes else np.nan
    difference, reach, from_prior = effect * unit, margin * unit, fits.from_prior
    has_gaps = np.zeros(x.shape[1], dtype=bool) if gaps is None else gaps.seen.min(axis=0) < 1
    if gaps is not None and has_gaps.any() and design.tested.size:
        p_values = _with_detection(p_values, x, gaps, design, is_few)
        refit, own = (
            fit(filled[:, has_gaps], sd[has_gaps]),
            (lead[has_gaps], columns[: has_gaps.sum()]),
        )
        effect[has_gaps], margin[has_gaps] = refit.effect[own], refit.margin[own]
        from_prior[has_gaps] = refit.from_prior
    p_values = np.maximum(np.nan_to_num(p_values, nan=1.0), np.finfo(np.float64).tiny)
    name = _model_name(design, pool, borrow and x.shape[1] >= FEWEST_TO_BORROW)
    tests = np.array([name, f"{name}, score", f"{name}, detection", f"{name}, score, detection"])
    return pd.DataFrame(
        {
            "feature": np.asarray(features),
            "effect": effect,
            "ci_low": effect - margin,
            "ci_high": effect + margin,
            "difference": difference,
            "difference_low": difference - reach,
            "difference_high": difference + reach,
            "contrast": np.array(contrast_names(outcome))[lead],
            "statistic": statistics[lead, columns],
            "test": tests[is_guarded + 2 * has_gaps],
            "p_value": p_values,
            "q_value": bh_q_values(p_values),
            "guarantee": "marginal_fdr",
            "from_prior": from_prior,
        }
    )


def _guarded(
    p_values: np.ndarray, x: np.ndarray, design: Design, is_few: bool, are_reads: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Raise the model's p-values to the score test's, so that either premise is enough.

    Reshuffling has a floor. So it leaves small studies to the model unless ties dominate, and
    features that it puts beyond doubt keep the model's order.
    """
    # The paired t test is cautious for any symmetric differences (Efron, 1969).
    needs_none = is_few or (design.paired_share >= 0.5 and design.tested.shape[1] == 1)
    is_guarded, p_values = np.ones(x.shape[1], dtype=bool), p_values.copy()
    if needs_none:
        steps = (np.diff(np.sort(x[:, block], axis=0), axis=0) for block in column_blocks(x))
        is_guarded = np.concatenate(
            [np.sum(own == 0, axis=0) > _MOST_TIES * np.sum(own >= 0, axis=0) for own in steps]
        )
        is_guarded &= not (are_reads and is_few) or is_guarded.mean() > _MOST_TIED_READS
    if is_guarded.any():
        scored = reshuffled_p_values(_centred(x if is_guarded.all() else x[:, is_guarded]), design)
        p_values[is_guarded] = np.maximum(p_values[is_guarded], scored * (scored > _BEYOND_DOUBT))
    return p_values, is_guarded


def _with_detection(
    p_values: np.ndarray, x: np.ndarray, gaps: Gaps, design: Design, is_few: bool
) -> np.ndarray:
    gappy, p_values = np.flatnonzero(gaps.seen.min(axis=0) < 1), p_values.copy()
    bands = level_bands(observed_means(x))[gappy]
    seen = gaps.seen[:, gappy].astype(np.float64)
    detection = Detection(seen, gaps.are_low[gappy], bands, x.shape[1])
    p_values[gappy] = two_part_p_values(p_values[gappy], _centred(x[:, gappy]), detection, design)
    if is_few and design.outcome.has_classes:
        return with_confined_features(np.nan_to_num(p_values, nan=1.0), gappy, detection, design)
    return p_values


def _centred(x: np.ndarray) -> np.ndarray:
    """Put each feature's observed mean at 0, and its gaps there too, where they say nothing."""
    centred = x - observed_means(x).astype(np.promote_types(x.dtype, np.float32))
    centred[np.isnan(centred)] = 0
    return centred


def _model_name(design: Design, pool: bool, is_moderated: bool) -> str:
    if design.outcome.type == "survival":
        return "Cox"
    pairing = {0.0: "", 1.0: "paired "}.get(design.paired_share, "partly paired ")
    if not design.outcome.has_classes:
        statistic = "slope"
    else:
        statistic = ("" if pool else "Welch ") + ("t" if design.responses.shape[1] == 1 else "F")
    return f"{'moderated ' * is_moderated}{pairing}{statistic}"


def standard_errors(table: pd.DataFrame) -> pd.Series:
    """Return the errors that the intervals of a marginal table imply, were they normal."""
    return (table["ci_high"] - table["effect"]) / ndtri(1 - ALPHA / 2)


def contrast_names(outcome: Outcome) -> list[str]:
    """Say what each of the tested responses compares."""
    if not outcome.has_classes:
        return ["hazard" if outcome.type == "survival" else "outcome"]
    if len(outcome.labels) == 2:
        return [f"{outcome.labels[1]} vs {outcome.labels[0]}"]
    return [f"{label} vs rest" for label in outcome.labels]


def effect_unit(outcome: Outcome, paired: bool = False) -> str:
    """Say what `effect` measures, for standardised features."""
    if outcome.type == "survival":
        return "log hazard ratio per standard deviation of the feature"
    if outcome.type == "continuous":
        return "standard deviations of the feature per standard deviation of the outcome"
    if len(outcome.labels) > 2:
        return "mean of the most distinct class minus mean of the rest, in standard deviations"
    difference = f"{outcome.labels[1]} minus {outcome.labels[0]}"
    if paired:
        return f"mean paired difference ({difference}), in standard deviations"
    return f"difference in means ({difference}), in standard deviations"
