"""The whole profile, and panels of any size, from one set of training rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from omicsieve.predict.link import fit_link
from omicsieve.predict.panel import Path, follow
from omicsieve.predict.profile import Profile, fit_profile
from omicsieve.predict.settings import Size
from omicsieve.predict.training import Training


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


def fit_models(training: Training, sizes: Collection[Size]) -> dict[Size, Model]:
    """Repeat the whole choice in each inner fold, so that every size is calibrated honestly."""
    profile = fit_profile(training)
    due = training.shifts.due(training.out_of_fold(profile.scores))
    models: dict[Size, Model] = {}
    if "all" in sizes:
        models["all"] = _whole_profile(training, profile, due)
    if counts := [size for size in sizes if size != "all"]:
        final = follow(training, training.whole, profile.scores.mean(axis=0), due, max(counts))
        paths = [
            follow(training, part, scores, due, max(counts))
            for part, scores in zip(training.folds, profile.scores, strict=True)
        ]
        for size in counts:
            # The outcome moves each panel's score by an amount of its own.
            own = training.shifts.due(_inner_scores(training, paths, size, due))
            inner = _inner_scores(training, paths, size, own)
            models[size] = _calibrated(
                training, final.features[:size], final.coefficients(size, own), inner
            )
    return models


def _whole_profile(training: Training, profile: Profile, due: np.ndarray) -> Model:
    shifts, by_fold, scores = training.shifts, profile.by_fold, profile.scores
    if len(due):
        by_fold = np.array([shifts.levelled(own, due) for own in by_fold], dtype=np.float32)
        scores = np.array([training.scores(slice(None), own) for own in by_fold])
    coefficients = by_fold.mean(axis=0)
    order = np.argsort(-np.abs(coefficients).max(axis=1), kind="stable")
    return _calibrated(training, order, coefficients[order], training.out_of_fold(scores))


def _inner_scores(training: Training, paths: list[Path], size: int, due: np.ndarray) -> np.ndarray:
    return training.out_of_fold(
        [training.scores(path.features[:size], path.coefficients(size, due)) for path in paths]
    )


def _calibrated(
    training: Training, features: np.ndarray, coefficients: np.ndarray, inner: np.ndarray
) -> Model:
    matrix, intercepts = fit_link(inner, training.outcome, training.n_subjects)
    return Model(features, coefficients @ matrix, intercepts, inner @ matrix + intercepts)
