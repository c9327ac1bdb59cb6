"""How well predictions match an outcome.

Every model predicts in one form: the positive class's probability (binary), one column of
probabilities per class (multiclass), the value (continuous), or a risk that is high for an early
event (survival).
"""

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.core.outcome import Outcome


def score_predictions(
    outcome: Outcome,
    predictions: np.ndarray,
    strata: np.ndarray | None = None,
    calls: np.ndarray | None = None,
) -> dict[str, float]:
    """Return `auc` and the metrics that fit the outcome. What these rows cannot measure is NaN.

    AUC and concordance compare only rows of one stratum. Without `calls`, the likeliest class is
    called.
    """
    predictions = np.asarray(predictions, dtype=np.float64)
    agreement = auc(outcome, predictions, strata)
    if outcome.has_classes:
        return {"auc": agreement} | _class_metrics(outcome, predictions, calls)
    if outcome.events is not None:
        return {"auc": agreement, "concordance": agreement}
    squared_error = float(np.mean((outcome.values - predictions) ** 2))
    return {
        "auc": agreement,
        "concordance": agreement,
        "r2": 1 - _ratio(squared_error, np.var(outcome.values)),
        "rmse": squared_error**0.5,
    }


def auc(outcome: Outcome, predictions: np.ndarray, strata: np.ndarray | None = None) -> float:
    """Return the concordance. Of several classes, it is the mean of each against the rest."""
    if outcome.events is not None:
        return concordance(-outcome.values, predictions, outcome.events, strata)
    if outcome.type != "multiclass":
        return concordance(outcome.values, predictions, strata=strata)
    each = (
        concordance(outcome.values == code, predictions[:, code], strata=strata)
        for code in np.unique(outcome.values)
    )
    return _mean([own for own in each if not np.isnan(own)])


def concordance(
    values: np.ndarray,
    predictions: np.ndarray,
    observed: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> float:
    """Harrell's C: the share of pairs that the predictions put in order. A tie counts half.

    A value that is not `observed` is an upper bound. For values of 0 and 1, this is the AUC.
    """
    if not np.isfinite(predictions).all():
        return np.nan
    observed = np.ones(len(values), dtype=bool) if observed is None else observed
    order = np.lexsort((observed, values))
    parts = [order] if strata is None else [order[strata[order] == s] for s in np.unique(strata)]
    counts = np.zeros(2)
    for rows in parts:
        ranks = np.searchsorted(np.sort(predictions[rows]), predictions[rows]) + 1
        counts += _count_pairs(values[rows].astype(np.float64), observed[rows], ranks)
    return _ratio(*counts)


@njit(cache=True)
def _count_pairs(values: np.ndarray, observed: np.ndarray, ranks: np.ndarray) -> tuple[float, int]:
    """Count concordant and comparable pairs, with a Fenwick tree of the lower rows' ranks."""
    n = len(values)
    tree, tied = np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int64)
    concordant, comparable, lower = 0.0, 0, 0
    for row in range(n):
        if not observed[row]:
            continue
        while values[lower] < values[row] or not observed[lower]:
            node = ranks[lower]
            tied[node] += 1
            while node <= n:
                tree[node] += 1
                node += node & -node
            lower += 1
        comparable += lower
        concordant += tied[ranks[row]] / 2
        node = ranks[row] - 1
        while node > 0:
            concordant += tree[node]
            node -= node & -node
    return concordant, comparable


def _class_metrics(
    outcome: Outcome, predictions: np.ndarray, calls: np.ndarray | None
) -> dict[str, float]:
    binary = outcome.type == "binary"
    probabilities = np.column_stack([1 - predictions, predictions]) if binary else predictions
    n, k = probabilities.shape
    calls = probabilities.argmax(axis=1) if calls is None else calls
    n_true, n_called, n_hits = (
        np.bincount(codes, minlength=k).tolist()
        for codes in (outcome.values, calls, calls[calls == outcome.values])
    )
    present = [code for code in range(k) if n_true[code]]
    scored = [1] if binary else present
    f1 = [_ratio(2 * n_hits[code], n_true[code] + n_called[code]) for code in scored]
    metrics = {
        "error": 1 - _ratio(sum(n_hits), n),
        "balanced_accuracy": _mean([n_hits[code] / n_true[code] for code in present]),
        "f1": _mean(f1),
        "brier": _ratio(((np.eye(k)[outcome.values] - probabilities) ** 2).sum(), 2 * n),
    }
    if binary:
        metrics["sensitivity"] = _ratio(n_hits[1], n_true[1])
        metrics["specificity"] = _ratio(n_hits[0], n_true[0])
    return metrics


def _mean(values: list[float]) -> float:
    return _ratio(sum(values), len(values))


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else np.nan
