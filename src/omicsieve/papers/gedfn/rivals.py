"""GEDFN, its controls and its rivals, each fitted on the same training rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestRegressor

from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.predict.holdout import Holdout
from omicsieve.select.gedfn.method import GEDFN
from omicsieve.select.gedfn.published import PublishedGEDFN
from omicsieve.select.gedfn.scores import connection_weights, weight_changes
from omicsieve.select.gedfn.training import Trained
from omicsieve.select.knockoffs.lasso import FOLDS, Lasso
from omicsieve.select.knockoffs.losses import fold_masks
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.problem import Problem, TrainingSet
from omicsieve.stats.linear import fit_linear

FDR = 0.1
OURS, REWIRED, NO_GRAPH = "Gates", "Gates, rewired graph", "Gates, no graph"
PUBLISHED, DENSE = "Published", "Dense network"
_SWAP_ROUNDS = 10


class Fitted(NamedTuple):
    method: str
    scores: np.ndarray
    chances: np.ndarray | None = None
    """Of the positive class, for the test rows. None for another score of the same model."""
    epochs: float = np.nan
    listed: np.ndarray | None = None


def published_network(data: Holdout, links: csr_array) -> list[Fitted]:
    """Return one fit by the published score and by its change, and that score before training."""
    fit = PublishedGEDFN().fit_layer(_problem(data), links, "cpu")
    wiring = fit.network.wiring
    assert wiring is not None
    return [
        _with_chances(PUBLISHED, connection_weights(wiring, fit.weights), fit, data.test_x),
        Fitted("Published, scored by change", weight_changes(wiring, fit.start, fit.weights)),
        Fitted("Published, untrained", connection_weights(wiring, fit.start)),
    ]


def gated_network(method: str, data: Holdout, links: csr_array | None) -> Fitted:
    fit = GEDFN().fit_gates(_problem(data), links, 1, "cpu")
    return _with_chances(method, fit.scores, fit.last, data.test_x * fit.gates)


def all_methods(data: Holdout, links: csr_array, trees: int) -> Iterator[Fitted]:
    wrong = rewired(links, data.seed)
    for method, own in ((OURS, links), (REWIRED, wrong), (NO_GRAPH, None)):
        yield gated_network(method, data, own)
    yield from published_network(data, links)
    published, changes, _ = published_network(data, wrong)
    yield published._replace(method="Published, rewired graph")
    yield changes._replace(method="Published, rewired, scored by change")
    yield dense_network(data)
    yield _forest(data, trees)
    yield lasso(data)
    yield _knockoffs(data)


def rewired(links: csr_array, seed: int) -> csr_array:
    """Swap the ends of random pairs of edges, many at a time. Each node keeps its degree."""
    rng, ends = child_rng(seed, "rewiring"), np.column_stack(triu(links, k=1).nonzero())
    half, digits = len(ends) // 2, np.array([links.shape[0], 1], np.int64)
    for _ in range(_SWAP_ROUNDS):
        ends = rng.permuted(ends[rng.permutation(len(ends))], axis=1)
        pairs = ends[: 2 * half].reshape(2, half, 2)
        swapped = np.stack([pairs[:, :, 0], pairs[::-1, :, 1]], axis=2)
        codes = np.sort(np.vstack([*swapped, ends]), axis=1) @ digits
        _, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
        is_new = (counts[which[: 2 * half]] == 1).reshape(2, half)
        allowed = (is_new & (swapped[:, :, 0] != swapped[:, :, 1])).all(axis=0)
        pairs[:, allowed] = swapped[:, allowed]
    one_way = csr_array((np.ones(len(ends), bool), tuple(ends.T)), links.shape)
    return csr_array(one_way + one_way.T)


def _problem(data: Holdout) -> Problem:
    covariates = np.empty((len(data.train_x), 0))
    training = TrainingSet(data.train_x, covariates, child_seed(data.seed, "model"))
    return Problem(training, data.train_outcome, data.seed)


def _with_chances(method: str, scores: np.ndarray, fit: Trained, test_x: np.ndarray) -> Fitted:
    chances = softmax(fit.predict(test_x), axis=1)[:, 1]
    return Fitted(method, scores, chances, fit.epochs)


def dense_network(data: Holdout) -> Fitted:
    """The paper's rival, trained as published and scored by change."""
    fit = PublishedGEDFN().fit_layer(_problem(data), None, "cpu")
    return _with_chances(DENSE, weight_changes(None, fit.start, fit.weights), fit, data.test_x)


def _forest(data: Holdout, trees: int) -> Fitted:
    """scikit-learn's, as ours keeps no importances. Squared error is the Gini index, but faster."""
    state = child_seed(data.seed, "forest") % 2**32
    forest = RandomForestRegressor(trees, max_features="sqrt", random_state=state)
    forest.fit(np.asfortranarray(data.train_x), data.train_outcome.values)
    return Fitted("Random forest", forest.feature_importances_, forest.predict(data.test_x))


def lasso(data: Holdout) -> Fitted:
    [model] = Lasso.each(data.train_x, data.train_outcome, np.empty((len(data.train_x), 0)))
    masks = fold_masks(data.train_outcome.strata(), FOLDS, child_rng(data.seed, "folds"))
    slopes, fitted = model.fit(model.best_penalty(masks))
    intercept = np.mean(fitted - data.train_x @ slopes)
    chances = expit(intercept + data.test_x @ slopes)
    return Fitted("Lasso", np.abs(slopes), chances, listed=slopes != 0)


def _knockoffs(data: Holdout) -> Fitted:
    """Predict by a ridge model of the list. An empty list leaves the intercept alone."""
    [found] = Knockoffs().select([_problem(data)], effort="quick", device="cpu")
    listed = found.q_values <= FDR
    model = fit_linear(data.train_x[:, listed], data.train_outcome)
    return Fitted("Knockoffs", found.scores, model.predict(data.test_x[:, listed]), listed=listed)
