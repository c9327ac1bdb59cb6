"""Fitting the models of a prepared training set, and freezing them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_seed
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.data.preprocess.matrices import dense
from omicsieve.predict.decision import Decision
from omicsieve.predict.fitting import Model, fit_models
from omicsieve.predict.frozen import FrozenPanel, PanelFeature
from omicsieve.predict.landmarks import FEWEST_LANDMARKS, Landmarks, landmark_columns
from omicsieve.predict.names import CURVE_SIZES
from omicsieve.predict.settings import Prediction, Size
from omicsieve.predict.training import Training
from omicsieve.select.dataset import Prepared
from omicsieve.stats.linear import to_predictions

# How far a new value may lie outside the training range, in standard deviations.
_REACH = 3.0
_PROFILE_RULE = "a blend of three ridge regressions and an elastic net, on all features"


def study_sizes(prepared: Prepared, size: Size) -> list[Size]:
    """Return the size asked for, and those that it is compared with."""
    smaller = [own for own in CURVE_SIZES if own < len(prepared.candidates)]
    return list(dict.fromkeys([size, *smaller, "all"]))


def fit_prepared(
    prepared: Prepared, sizes: Collection[Size], rows: np.ndarray | slice = slice(None)
) -> dict[Size, Model]:
    """The models' features are positions in `Prepared.features`."""
    train, fitted, candidates = prepared.train, prepared.preprocessor, prepared.candidates
    x = prepared.x if len(candidates) == len(fitted.kept) else prepared.x[:, candidates]
    training = Training.of(
        x[rows],
        train.outcome.take(np.arange(len(x))[rows]),
        child_seed(prepared.seed, "panel"),
        strata=None if prepared.strata is None else prepared.strata[rows],
        covariates=prepared.coder.transform(train.covariates)[rows],
        subjects=subject_codes(train)[rows],
        levels=(fitted.mean[candidates], fitted.sd[candidates]),
    )
    models = fit_models(training, sizes)
    return {size: model.renumbered(candidates) for size, model in models.items()}


def value_limits(prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
    """A taxon that was all but absent in training may else lie millions of deviations out."""
    return prepared.x.min(axis=0) - _REACH, prepared.x.max(axis=0) + _REACH


def frozen_panel(prepared: Prepared, size: Size, settings: Prediction | None = None) -> FrozenPanel:
    return freeze(prepared, fit_prepared(prepared, [size])[size], size, settings or Prediction())


def freeze(prepared: Prepared, model: Model, size: Size, settings: Prediction) -> FrozenPanel:
    fitted, cohort, panel = prepared.preprocessor, prepared.train, model.features
    lowest, highest = value_limits(prepared)
    fields = {
        "name": cohort.features[fitted.kept[panel]],
        "symbol": cohort.symbols[fitted.kept[panel]],
        "coefficients": model.coefficients,
        "fill": fitted.fill[panel],
        "low": np.maximum(fitted.low, fitted.mean + lowest * fitted.sd)[panel],
        "high": np.minimum(fitted.high, fitted.mean + highest * fitted.sd)[panel],
        "mean": fitted.mean[panel],
        "sd": fitted.sd[panel],
    }
    rows = zip(*(column.tolist() for column in fields.values()), strict=True)
    assay, reference = fitted.assay, fitted.assay.reference
    others = np.delete(fitted.kept, panel)
    others = landmark_columns(others if len(others) >= FEWEST_LANDMARKS else fitted.kept)
    raw = pd.DataFrame(dense(cohort.values[:, others]), columns=cohort.features[others])
    inner = to_predictions(cohort.outcome.type, model.inner_outputs)
    return FrozenPanel(
        outcome=cohort.outcome.type,
        labels=list(cohort.outcome.labels),
        guarantee="ranking",
        rule=_rule(size),
        is_whole_profile=size == "all",
        scale=assay.scale,
        offset=assay.offset,
        reference=dict(zip(cohort.features[reference.columns], reference.levels, strict=True)),
        weights=None if reference.weights is None else reference.weights.tolist(),
        features=[PanelFeature(**dict(zip(fields, row, strict=True))) for row in rows],
        intercepts=model.intercepts.tolist(),
        decision=Decision.fit(cohort.outcome, inner, settings),
        landmarks=Landmarks.fit(
            raw, assay.scale, trusted=True, normalised=len(reference.columns) > 0
        ),
        study_features=cohort.features.tolist(),
    )


def _rule(size: Size) -> str:
    if size == "all":
        return f"Fit {_PROFILE_RULE}."
    return f"Fit {_PROFILE_RULE}, and add features one at a time to follow its score."
