"""The whole profile, and panels of any size, from one set of training rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from omicsieve.predict.link import fit_link
from omicsieve.predict.panel import follow
from omicsieve.predict.profile import fit_profile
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
    x, profile = training.x, fit_profile(training)
    models: dict[Size, Model] = {}
    if "all" in sizes:
        coefficients = profile.by_fold.mean(axis=0)
        order = np.argsort(-np.abs(coefficients).max(axis=1), kind="stable")
        inner = training.out_of_fold(profile.scores)
        models["all"] = _calibrated(training, order, coefficients[order], inner)
    if counts := [size for size in sizes if size != "all"]:
        final = follow(x, training.whole, profile.scores.mean(axis=0), max(counts))
        paths = [
            follow(x, part, scores, max(counts))
            for part, scores in zip(training.folds, profile.scores, strict=True)
        ]
        for size in counts:
            by_fold = [x[:, path.features[:size]] @ path.coefficients(size) for path in paths]
            inner = training.out_of_fold(by_fold)
            models[size] = _calibrated(
                training, final.features[:size], final.coefficients(size), inner
            )
    return models


def _calibrated(
    training: Training, features: np.ndarray, coefficients: np.ndarray, inner: np.ndarray
) -> Model:
    matrix, intercepts = fit_link(inner, training.outcome, training.n_subjects)
    return Model(features, coefficients @ matrix, intercepts, inner @ matrix + intercepts)
