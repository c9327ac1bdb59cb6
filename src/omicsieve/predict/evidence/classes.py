"""The clinical evidence on a classifier."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.intervals import wilson
from omicsieve.predict.evidence.pooling import pooled_ratio
from omicsieve.predict.evidence.scored import Scored, pooled

_GRID = np.linspace(0, 1, 201)
_SUBJECTS_PER_BIN, _FEWEST_BINS, _MOST_BINS = 25, 3, 10
_NEWTON_STEPS = 25


def binary_metrics(splits: Sequence[Scored], prevalence: float | None) -> dict[str, np.ndarray]:
    """Return a value for each split, whose mean is the estimate from all of them together."""
    every = pooled(splits)
    truth = every.observed.values
    if not 0 < truth.mean() < 1:
        return {}
    split = np.repeat(np.arange(len(splits)), [len(one.rows) for one in splits])
    weights = _class_weights(truth, prevalence)
    own = np.array([_average_precision(one, prevalence) for one in splits])
    if len(splits) > 1:
        own += _average_precision(every, prevalence) - pd.Series(own).mean()
    return {
        "ppv": _share(truth, weights * (every.calls == 1), split),
        "npv": _share(1 - truth, weights * (every.calls == 0), split),
        "average_precision": own,
        "calibration_slope": _slope(truth, every.outputs[:, 0], split),
    }


def _class_weights(truth: np.ndarray, prevalence: float | None) -> np.ndarray:
    if prevalence is None:
        return np.ones(len(truth))
    return np.where(truth, prevalence / truth.mean(), (1 - prevalence) / (1 - truth.mean()))


def _average_precision(scored: Scored, prevalence: float | None) -> float:
    if not 0 < (truth := scored.observed.values).mean() < 1:
        return np.nan
    precision, recall = _precisions(truth, scored.outputs[:, 0], prevalence)
    return float(np.diff(recall, prepend=0) @ precision)


def _called(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares of cases and of controls at or above each distinct score, from the top."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(scores[order][1:] != scores[order][:-1], True))
    cases = np.cumsum(truth[order])[ends]
    controls = ends + 1 - cases
    return cases / cases[-1], controls / controls[-1]


def _precisions(
    truth: np.ndarray, scores: np.ndarray, prevalence: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the precision and the recall at each distinct score."""
    (recall, false), share = _called(truth, scores), prevalence or truth.mean()
    return share * recall / (share * recall + (1 - share) * false), recall


def _share(hits: np.ndarray, weights: np.ndarray, split: np.ndarray) -> np.ndarray:
    return pooled_ratio(np.bincount(split, weights * hits), np.bincount(split, weights))


def _slope(truth: np.ndarray, log_odds: np.ndarray, split: np.ndarray) -> np.ndarray:
    """Regress the class on the log odds (Cox, 1958). Separated classes have no finite slope."""
    design, line = np.column_stack([np.ones(len(truth)), log_odds]), np.zeros(2)
    n_splits = split.max() + 1
    if log_odds[truth == 1].min() < log_odds[truth == 0].max():
        for _ in range(_NEWTON_STEPS):
            fitted = expit(design @ line)
            inverse = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design, hermitian=True)
            pulls = design @ inverse * (truth - fitted)[:, None]
            line += (step := pulls.sum(axis=0))
            if np.abs(step).max() < 1e-6:
                return line[1] + n_splits * np.bincount(split, pulls[:, 1])
    return np.full(n_splits, np.nan)


def class_curves(
    scored: Scored, subjects: np.ndarray, decision: Decision
) -> Iterator[pd.DataFrame]:
    """Draw each class against the rest, or only the positive one of two.

    Of several cohorts, samples are ranked only within their own.
    """
    outcome, is_binary = scored.observed, scored.outcome.type == "binary"
    columns = scored.predictions.reshape(len(outcome), -1).T
    cohorts, prevalence = outcome.cohort_rows(), decision.stated_prevalence
    for code, probabilities in enumerate(columns, start=is_binary):
        truth = outcome.values == code
        if not (mixed := [at for at in cohorts if 0 < truth[at].mean() < 1]):
            continue
        curves = {
            "roc": _mean(_roc(truth[at], probabilities[at], scored.strata[at]) for at in mixed),
            "precision_recall": _mean(
                _precision_recall(truth[at], probabilities[at], prevalence) for at in mixed
            ),
            "calibration": _calibration(truth, probabilities, subjects[scored.rows], cohorts),
        }
        if is_binary:
            risks = decision.at_stated_prevalence(probabilities)
            curves["decision"] = _net_benefit(truth, risks, prevalence)
        for name, curve in curves.items():
            yield curve.assign(curve=name, label=outcome.labels[code])


def _mean(curves: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Average the heights of curves on one grid. Each cohort counts once, as in the mean AUC."""
    if not (drawn := [one for one in curves if len(one)]):
        return pd.DataFrame()
    return drawn[0].assign(y=np.mean([one["y"] for one in drawn], axis=0))


def _roc(truth: np.ndarray, probabilities: np.ndarray, strata: np.ndarray) -> pd.DataFrame:
    """Average the strata's curves by their numbers of pairs, as the AUC does."""
    heights, pairs = [], []
    for rows in (strata == stratum for stratum in np.unique(strata)):
        if n_pairs := int(truth[rows].sum()) * int((~truth[rows]).sum()):
            caught, false = _called(truth[rows], probabilities[rows])
            heights.append(np.interp(_GRID, np.append(0, false), np.append(0, caught)))
            pairs.append(n_pairs)
    if not pairs:
        return pd.DataFrame()
    mean = np.average(heights, axis=0, weights=pairs)
    return pd.DataFrame({"x": np.append(0, _GRID), "y": np.append(0, mean)})


def _precision_recall(
    truth: np.ndarray, probabilities: np.ndarray, prevalence: float | None
) -> pd.DataFrame:
    precision, recall = _precisions(truth, probabilities, prevalence)
    # The highest threshold that reaches each recall.
    at = np.searchsorted(recall, _GRID[1:] - 1e-12)
    return pd.DataFrame({"x": _GRID[1:], "y": precision[at]})


def _calibration(
    truth: np.ndarray, probabilities: np.ndarray, subjects: np.ndarray, cohorts: list[np.ndarray]
) -> pd.DataFrame:
    n_subjects = len(np.unique(subjects))
    n_bins = np.clip(n_subjects // _SUBJECTS_PER_BIN, _FEWEST_BINS, _MOST_BINS)
    bins = np.empty(len(truth), dtype=np.int64)
    for rows in cohorts:
        edges = np.quantile(probabilities[rows], np.arange(1, n_bins) / n_bins)
        bins[rows] = np.searchsorted(edges, probabilities[rows])
    by_bin = pd.DataFrame({"x": probabilities, "y": truth}).groupby(bins)
    # A subject is in many splits, but counts once.
    table, counts = by_bin.mean(), by_bin.size() * n_subjects / len(truth)
    low, high = wilson(table["y"], counts)
    return table.assign(ci_low=low, ci_high=high, n=counts.round())


def _net_benefit(truth: np.ndarray, risks: np.ndarray, prevalence: float | None) -> pd.DataFrame:
    """Vickers and Elkin (2006)."""
    share = prevalence or truth.mean()
    # Even in the odds, so that the curve has detail around a low prevalence too.
    thresholds = expit(np.log(share / (1 - share)) + np.linspace(-4, 4, 81))
    caught, false = (
        1 - np.searchsorted(np.sort(own), thresholds) / len(own)
        for own in (risks[truth], risks[~truth])
    )
    benefit = share * caught - (1 - share) * false * thresholds / (1 - thresholds)
    return pd.DataFrame({"x": thresholds, "y": benefit})


def confusion(scored: Scored) -> pd.DataFrame:
    """Give each class's calls as shares, and as numbers of its samples."""
    labels, codes = np.array(scored.outcome.labels), np.arange(len(scored.outcome.labels))
    counts = np.zeros((len(codes), len(codes)))
    np.add.at(counts, (scored.observed.values, scored.calls), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    sizes = np.bincount(scored.outcome.values[np.unique(scored.rows)], minlength=len(codes))
    return pd.DataFrame(
        {
            "observed": np.repeat(labels, len(codes)),
            "predicted": np.tile(labels, len(codes)),
            "share": shares.ravel(),
            "n_samples": (shares * sizes[:, None]).ravel(),
        }
    )
