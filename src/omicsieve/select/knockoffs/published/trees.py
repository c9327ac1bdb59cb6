"""Tree statistics: Gini importance, and the risk reduction of boosting (Shen et al., 2019)."""

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.lasso import FOLDS, Lasso, by_place, side_by_side
from omicsieve.select.knockoffs.losses import evaluate, fold_masks, held_out_loss
from omicsieve.select.knockoffs.scoring import column_scorer

_TREES = 500
_STEPS = 200
_RATE = 0.1
_PATIENCE = 30
_CUTS = 32
_SMALLEST_LEAF = 3
_LANES = 16
"""The folds and the full fit are scanned together, in one vector of this length."""


def forest_scores(
    columns: np.ndarray, outcome: Outcome, covariates: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Squared error on class indicators is the Gini index."""
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(_TREES, max_features="sqrt", random_state=rng.integers(2**31))
    forest.fit(np.hstack([covariates, side_by_side(columns)]), outcome.responses().squeeze())
    return by_place(forest.feature_importances_[covariates.shape[1] :], columns)


def boosting_scores(
    columns: np.ndarray, outcome: Outcome, covariates: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Boost stumps from the covariates' fit, for as many steps as cross-validation favours."""
    models = Lasso.each(side_by_side(columns), outcome, covariates)
    masks = np.vstack([models[0].everyone, fold_masks(outcome.strata(), FOLDS, rng)])
    return by_place(np.sum([_risk_reductions(model, masks) for model in models], axis=0), columns)


def _risk_reductions(model: Lasso, masks: np.ndarray) -> np.ndarray:
    """Credit each step's fall in loss to its column. The first mask is all rows."""
    values, target, n = model.design[model.n_free :], model.target, masks.shape[1]
    order = np.argsort(values, axis=1, kind="stable").astype(np.uint32)
    ends = _cut_positions(np.take_along_axis(values, order, axis=1))
    counts = np.zeros((n, _LANES), np.float32)
    counts[:, : len(masks)] = masks.T
    scales = _split_scales(order, ends, counts)
    predictors = np.array([model.null_fit(mask)[1] for mask in masks])
    pulls, weights = np.zeros((2, len(masks), n), np.float32)
    risks, held_out = [], []
    picked: list[int] = []
    while True:
        fits = list(zip(predictors, masks, pulls, weights, strict=True))
        losses = [evaluate(target, *fit) for fit in fits]
        risks.append(losses[0])
        held_out.append(sum(held_out_loss(target, *fit[:2]) for fit in fits[1:]))
        best = int(np.argmin(held_out))
        if len(picked) == min(_STEPS, best + _PATIENCE):
            break
        centred = np.zeros_like(counts)
        centred[:, : len(masks)] = (pulls - masks * (pulls.sum(1) / masks.sum(1))[:, None]).T
        column, cut = np.divmod(_best_splits(order, ends, scales, centred), ends.shape[1])
        for lane, (predictor, _, pull, weight) in enumerate(fits):
            for leaf in np.split(order[column[lane]], [ends[column[lane], cut[lane]]]):
                predictor[leaf] += _RATE * pull[leaf].sum() / (weight[leaf].sum() + 0.1)
        picked.append(column[0])
    return np.bincount(picked[:best], np.maximum(-np.diff(risks[: best + 1]), 0), len(values))


def _cut_positions(ordered: np.ndarray) -> np.ndarray:
    """Count the rows left of evenly spaced cuts, each moved past any tied values."""
    ranks = np.arange(1, _CUTS) * ordered.shape[1] // _CUTS
    return np.array([np.searchsorted(row, row[ranks], side="right") for row in ordered])


def _split_scales(order: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return what turns a squared left sum into a split's gain, as columns by cuts by lanes."""
    left = np.array([np.cumsum(counts[o], axis=0)[e - 1] for o, e in zip(order, ends, strict=True)])
    right = counts.sum(axis=0) - left
    return (np.minimum(left, right) >= _SMALLEST_LEAF) / np.maximum(left * right, 1)


@njit(cache=True, fastmath=True)
def _best_splits(
    order: np.ndarray, ends: np.ndarray, scales: np.ndarray, pulls: np.ndarray
) -> np.ndarray:
    """Return each lane's best split, as a flat position in columns by cuts."""
    n_columns, n_cuts = ends.shape
    best, splits = np.zeros(_LANES, np.float32), np.zeros(_LANES, np.int32)
    left = np.empty(_LANES, np.float32)
    for column in range(n_columns):
        left[:], start = 0, 0
        for cut in range(n_cuts):
            for position in range(start, ends[column, cut]):
                row = order[column, np.uint64(position)]
                for lane in range(len(left)):
                    left[lane] += pulls[row, lane]
            start, split = ends[column, cut], np.int32(column * n_cuts + cut)
            for lane in range(len(left)):
                gain = left[lane] * left[lane] * scales[column, cut, lane]
                splits[lane] = split if gain > best[lane] else splits[lane]
                best[lane] = max(gain, best[lane])
    return splits


forest_scorer = column_scorer(forest_scores)
boosting_scorer = column_scorer(boosting_scores)
