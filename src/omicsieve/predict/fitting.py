"""The whole profile, and panels of any size, from one set of training rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.predict.link import fit_link
from omicsieve.predict.panel import Path, follow
from omicsieve.predict.profile import Profile, fit_profile
from omicsieve.predict.settings import Size
from omicsieve.predict.training import Part, Training


@dataclass(frozen=True, eq=False)
class Model:
    features: np.ndarray
    """The most important first."""
    coefficients: np.ndarray
    intercepts: np.ndarray
    inner_outputs: np.ndarray
    """Each training row's linear predictors, from a fold that chose and fitted without it."""

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """Return the linear predictors of standardised rows, which hold all features."""
        return x[:, self.features] @ self.coefficients + self.intercepts

    def renumbered(self, columns: np.ndarray) -> Self:
        """Return the model for a wider matrix, of which it was fitted on these columns."""
        return replace(self, features=columns[self.features])

    def calibrated(self, outcome: Outcome, n_subjects: int) -> "Model":
        """Take a model of raw scores."""
        matrix, intercepts = fit_link(self.inner_outputs, outcome, n_subjects)
        inner = self.inner_outputs @ matrix + intercepts
        return Model(self.features, self.coefficients @ matrix, intercepts, inner)


@dataclass(frozen=True, eq=False)
class Fits:
    """The uncalibrated models of one matrix. Each inner fold repeats the whole choice."""

    training: Training
    largest_panel: int

    @cached_property
    def profile(self) -> Profile:
        return fit_profile(self.training)

    @cached_property
    def path(self) -> Path:
        return self._follow(self.training.whole, self.profile.scores.mean(axis=0))

    def raw(self, size: Size) -> Model:
        return self._whole_profile() if size == "all" else self._panel(size)

    @cached_property
    def _due(self) -> np.ndarray:
        return self.training.shifts.due(self.training.out_of_fold(self.profile.scores))

    @cached_property
    def _fold_paths(self) -> list[Path]:
        return list(map(self._follow, self.training.folds, self.profile.scores))

    def _follow(self, part: Part, scores: np.ndarray) -> Path:
        return follow(self.training, part, scores, self._due, self.largest_panel)

    def _whole_profile(self) -> Model:
        training, by_fold, scores = self.training, self.profile.by_fold, self.profile.scores
        if len(self._due):
            levelled = [training.shifts.levelled(own, self._due) for own in by_fold]
            by_fold = np.array(levelled, dtype=np.float32)
            scores = np.array([training.scores(slice(None), own) for own in by_fold])
        coefficients = by_fold.mean(axis=0)
        order = np.argsort(-np.abs(coefficients).max(axis=1), kind="stable")
        return _uncalibrated(order, coefficients[order], training.out_of_fold(scores))

    def _panel(self, size: int) -> Model:
        if len(due := self._due):
            # The outcome moves each panel's score by an amount of its own.
            due = self.training.shifts.due(self._inner_scores(size, due))
        coefficients = self.path.coefficients(size, due)
        return _uncalibrated(self.path.features[:size], coefficients, self._inner_scores(size, due))

    def _inner_scores(self, size: int, due: np.ndarray) -> np.ndarray:
        training, paths = self.training, self._fold_paths
        return training.out_of_fold(
            [training.scores(path.features[:size], path.coefficients(size, due)) for path in paths]
        )


def fit_models(training: Training, sizes: Collection[Size]) -> dict[Size, Model]:
    fits = Fits(training, largest_panel(sizes))
    return {
        size: fits.raw(size).calibrated(training.outcome, training.n_subjects) for size in sizes
    }


def largest_panel(sizes: Collection[Size]) -> int:
    return max((size for size in sizes if size != "all"), default=0)


def _uncalibrated(features: np.ndarray, coefficients: np.ndarray, inner: np.ndarray) -> Model:
    return Model(features, coefficients, np.zeros(inner.shape[1]), inner)
