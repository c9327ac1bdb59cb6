"""The models of several layers: each layer's own fits, weighed, for any set of the layers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from heapq import merge
from itertools import islice

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.predict.fitting import Fits, Model
from omicsieve.predict.layer_weights import (
    FEWEST_SHARED,
    cosine,
    layer_weights,
    score_correlations,
    weak_signal_reach,
)
from omicsieve.predict.link import fit_link
from omicsieve.predict.settings import Size
from omicsieve.stats.linear import null_outputs

Among = tuple[int, ...]
"""Some of the layers, by position."""
# A weak layer costs the whole profile little, but it takes a panel's places from the others.
_DOUBT_OF_PROFILE, _DOUBT_OF_PANEL = 2.0, 1.0


def by_layers(has: np.ndarray) -> Iterator[tuple[Among, np.ndarray]]:
    """Yield each set of layers that some rows have, with a mask of those rows."""
    for kind in np.unique(has, axis=0):
        yield tuple(np.flatnonzero(kind).tolist()), (has == kind).all(axis=1)


@dataclass(frozen=True, eq=False)
class Stack:
    fits: list[Fits]
    columns: list[np.ndarray]
    """Where each layer's features lie among all."""
    has: np.ndarray
    """Training rows by layers."""
    outcome: Outcome
    n_subjects: int
    _raws: dict[tuple[int, Size], Model] = field(default_factory=dict)
    _models: dict[tuple[Size, Among], Model] = field(default_factory=dict)

    @property
    def everything(self) -> Among:
        return tuple(range(len(self.fits)))

    def stacked(self, size: Size, among: Among | None = None) -> "Stacked":
        among = self.everything if among is None else among
        main = self.model(size, among)
        inner = np.empty_like(main.inner_outputs)
        for own, rows in by_layers(self.has):
            inner[rows] = self.model_for(size, among, own).inner_outputs[rows]
        return Stacked(main.features, main.coefficients, main.intercepts, inner, self, size, among)

    def model_for(self, size: Size, among: Among, measured: Among) -> Model:
        """A sample gets the main model if it has all that this uses, and else that of its own."""
        has_enough = set(self.sizes(size, among)) <= set(measured)
        return self.model(size, among if has_enough else tuple(k for k in among if k in measured))

    def model(self, size: Size, among: Among) -> Model:
        if (size, among) not in self._models:
            self._models[size, among] = self._fit(size, among)
        return self._models[size, among]

    def weights(self, size: Size, among: Among) -> np.ndarray:
        """Of the layers' standardised scores."""
        at, (agreements, alike, _) = list(among), self._moments
        n_subjects = np.array([self.fits[k].training.n_subjects for k in among])
        doubt = _DOUBT_OF_PROFILE if size == "all" else _DOUBT_OF_PANEL
        return layer_weights(
            agreements[at], n_subjects, alike[np.ix_(at, at)], doubt * self._reaches[at]
        )

    @cached_property
    def _reaches(self) -> np.ndarray:
        return np.array([weak_signal_reach(f.training.x, f.training.n_subjects) for f in self.fits])

    def sizes(self, size: Size, among: Among) -> dict[int, Size]:
        """Share out a panel. Each layer's features are the first so many of its own panel."""
        if size == "all":
            return dict.fromkeys(among, size)
        layers, counts = np.unique(self._entries(size, among), return_counts=True)
        return dict(zip(layers.tolist(), counts.tolist(), strict=True))

    def _entries(self, size: int, among: Among) -> list[int]:
        """Name the layer of each feature in turn: the one whose next feature adds most."""
        queues = (
            [(-(factor**2) * gain, k) for gain in self.fits[k].path.gains]
            for k, factor in self._factors(size, among).items()
        )
        return [k for _, k in islice(merge(*queues), size)]

    def _factors(self, size: Size, among: Among) -> dict[int, float]:
        """Of the layers' raw scores."""
        if len(among) < 2:
            return dict.fromkeys(among, 1.0)
        # A panel follows the fitted score, which in a wide layer spreads far more than a new one.
        deviations = (self._moments[2] if size == "all" else self._fitted_deviations)[list(among)]
        return dict(zip(among, (self.weights(size, among) / deviations).tolist(), strict=True))

    @cached_property
    def _fitted_deviations(self) -> np.ndarray:
        fitted = (one.training.whole.adjusted(one.profile.scores.mean(axis=0)) for one in self.fits)
        return np.array([own.std() or np.inf for own in fitted])

    def _raw(self, layer: int, size: Size) -> Model:
        if (layer, size) not in self._raws:
            self._raws[layer, size] = self.fits[layer].raw(size)
        return self._raws[layer, size]

    def _widened(self, layer: int, scores: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(self.has), scores.shape[1]))
        wide[self.has[:, layer]] = scores
        return wide

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scores' correlations with the outcome and each other, given the covariates."""
        parts = [one.training.whole for one in self.fits]
        scores = [one.adjusted(self._raw(k, "all").inner_outputs) for k, one in enumerate(parts)]
        agreements = np.array(list(map(cosine, scores, (one.responses for one in parts))))
        wide = [self._widened(k, own) for k, own in enumerate(scores)]
        deviations = np.array([own.std() or np.inf for own in scores])
        return agreements, score_correlations(wide, self.has, agreements), deviations

    def _fit(self, size: Size, among: Among) -> Model:
        if not among:
            start = null_outputs(self.outcome)
            nothing = np.empty(0, dtype=np.int64), np.empty((0, len(start)))
            return Model(*nothing, start, np.tile(start, (len(self.has), 1)))
        factors = self._factors(size, among)
        raws = {k: self._raw(k, own) for k, own in self.sizes(size, among).items()}
        features = np.concatenate([self.columns[k][one.features] for k, one in raws.items()])
        coefficients = np.vstack([factors[k] * one.coefficients for k, one in raws.items()])
        if size == "all":
            order = np.argsort(-np.abs(coefficients).max(axis=1), kind="stable")
        else:
            order = np.argsort(np.argsort(self._entries(size, among), kind="stable"))
        inner = self._inner_scores(size, among)
        raw = Model(features[order], coefficients[order], np.zeros(inner.shape[1]), inner)
        return raw.calibrated(self.outcome, self.n_subjects)

    def _inner_scores(self, size: Size, among: Among) -> np.ndarray:
        factors, sizes = self._factors(size, among), self.sizes(size, among)
        terms = [
            factors[k] * self._widened(k, self._raw(k, own).inner_outputs)
            for k, own in sizes.items()
        ]
        return _expected_sums(np.array(terms), self.has[:, list(sizes)])

    def blend(self, among: Among) -> tuple[dict[int, np.ndarray], np.ndarray]:
        """Return the whole profile as a matrix for each layer's own outputs, and intercepts."""
        matrix, intercepts = fit_link(
            self._inner_scores("all", among), self.outcome, self.n_subjects
        )
        factors = self._factors("all", among)
        return {k: self._to_raw[k] @ matrix * factors[k] for k in among}, intercepts

    @cached_property
    def _to_raw(self) -> list[np.ndarray]:
        """For each layer, the matrix that undoes the calibration of its whole profile."""
        scores = (self._inner_scores("all", (k,)) for k in self.everything)
        return [np.linalg.pinv(fit_link(own, self.outcome, self.n_subjects)[0]) for own in scores]


def _expected_sums(terms: np.ndarray, has: np.ndarray) -> np.ndarray:
    """Sum the layers' terms. Where a row lacks some, the others tell what to expect of them.

    So every row can calibrate the model, and none is picked for the layers that it has.
    """
    sums, is_complete = terms.sum(axis=0), has.all(axis=1)
    if is_complete.sum() >= FEWEST_SHARED:
        whole = sums[is_complete]
        for own, rows in by_layers(has):
            part = terms[list(own)].sum(axis=0)[is_complete]
            sums[rows] *= max(np.vdot(part, whole) / (np.vdot(part, part) or 1), 1)
    return sums


@dataclass(frozen=True, eq=False)
class Stacked(Model):
    """The model of some layers, which passes a row that lacks one to the model of the rest."""

    stack: Stack
    size: Size
    among: Among

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """A layer that a row lacks is NaN."""
        outputs = np.empty((len(x), len(self.intercepts)))
        for own, rows in by_layers(~np.isnan(x[:, [at[0] for at in self.stack.columns]])):
            outputs[rows] = self.stack.model_for(self.size, self.among, own).outputs(x[rows])
        return outputs
