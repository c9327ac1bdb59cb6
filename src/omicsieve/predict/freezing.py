"""Fitting the models of a prepared training set, and freezing them."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, combinations

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_seed
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.data.preprocess.matrices import dense
from omicsieve.predict.decision import Decision
from omicsieve.predict.fitting import Fits, Model, fit_models, largest_panel
from omicsieve.predict.frozen import FrozenPanel, PanelFeature
from omicsieve.predict.landmarks import FEWEST_LANDMARKS, Landmarks, landmark_columns
from omicsieve.predict.layered_panel import Combination, LayeredPanel, LayerFeature
from omicsieve.predict.names import CURVE_SIZES
from omicsieve.predict.restandardising import Recipe
from omicsieve.predict.settings import Prediction, Size
from omicsieve.predict.stacking import Among, Stack, Stacked
from omicsieve.predict.training import Training
from omicsieve.select.dataset import Member, Prepared
from omicsieve.stats.linear import class_intercepts, in_one_unit, null_outputs, to_predictions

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
    if len(prepared.layers) > 1:
        stack = _stack(prepared, largest_panel(sizes), rows)
        return {size: stack.stacked(size) for size in sizes}
    models = fit_models(training_of(prepared, rows), sizes)
    return {size: model.renumbered(prepared.candidates) for size, model in models.items()}


def _stack(prepared: Prepared, largest: int, rows: np.ndarray | slice) -> Stack:
    train, layers = prepared.train, prepared.layers
    used = np.arange(len(train.samples))[rows]
    own_rows = (np.flatnonzero(np.isin(one.rows, used)) for one in layers)
    return Stack(
        [Fits(training_of(one.prepared, next(own_rows)), largest) for one in layers],
        [one.columns for one in layers],
        train.has_layers[used],
        train.outcome.take(used),
        len(np.unique(subject_codes(train)[used])),
    )


def training_of(prepared: Prepared, rows: np.ndarray | slice) -> Training:
    train, fitted, candidates = prepared.train, prepared.preprocessor, prepared.candidates
    x = prepared.x if len(candidates) == len(fitted.kept) else prepared.x[:, candidates]
    return Training.of(
        x[rows],
        train.outcome.take(np.arange(len(x))[rows]),
        child_seed(prepared.seed, "panel"),
        strata=None if prepared.strata is None else prepared.strata[rows],
        covariates=prepared.declared_columns[rows],
        subjects=subject_codes(train)[rows],
        levels=(fitted.mean[candidates], fitted.sd[candidates]),
    )


def value_limits(prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
    """A taxon that was all but absent in training may else lie millions of deviations out."""
    return prepared.x.min(axis=0) - _REACH, prepared.x.max(axis=0) + _REACH


def frozen_panel(prepared: Prepared, size: Size, settings: Prediction | None = None) -> FrozenPanel:
    return freeze(prepared, fit_prepared(prepared, [size])[size], size, settings or Prediction())


def freeze(prepared: Prepared, model: Model, size: Size, settings: Prediction) -> FrozenPanel:
    if isinstance(model, Stacked):
        return _freeze_layers(prepared, model, settings)
    fitted, cohort, panel = prepared.preprocessor, prepared.train, model.features
    inner = to_predictions(cohort.outcome.type, model.inner_outputs)
    is_pooled = cohort.outcome.cohorts is not None
    fields = {
        "name": cohort.features[fitted.kept[panel]],
        "symbol": cohort.symbols[fitted.kept[panel]],
        "coefficients": model.coefficients,
        **{key: own[panel] for key, own in _scaling(prepared, is_pooled).items()},
    }
    rows = zip(*(column.tolist() for column in fields.values()), strict=True)
    assay, reference = fitted.assay, fitted.assay.reference
    frozen = FrozenPanel(
        outcome=cohort.outcome.type,
        labels=list(cohort.outcome.labels),
        guarantee="ranking",
        rule=_rule(size),
        is_whole_profile=size == "all",
        layer=cohort.layer.name,
        scale=assay.scale,
        offset=assay.offset,
        reference=dict(zip(cohort.features[reference.columns], reference.levels, strict=True)),
        weights=None if reference.weights is None else reference.weights.tolist(),
        features=[PanelFeature(**dict(zip(fields, row, strict=True))) for row in rows],
        intercepts=model.intercepts.tolist(),
        decision=Decision.fit(cohort.outcome, inner, settings),
        landmarks=Landmarks() if is_pooled else _landmarks(prepared, panel),
        study_features=cohort.features.tolist(),
    )
    if is_pooled:
        frozen.recipe = Recipe.of(prepared)
        frozen.cohorts = {
            one.name: freeze(one.prepared, _in_cohort(model, one, cohort.outcome), size, settings)
            for one in prepared.members
        }
    return frozen


def _freeze_layers(prepared: Prepared, model: Stacked, settings: Prediction) -> LayeredPanel:
    stack, size, outcome = model.stack, model.size, prepared.train.outcome
    layers, columns, features = {}, {}, {}
    for at, (name, rows, own_columns, own) in enumerate(prepared.layers):
        alone = stack.model(size, (at,))
        columns[name] = alone.features
        local = replace(
            alone, features=alone.features - own_columns[0], inner_outputs=alone.inner_outputs[rows]
        )
        layers[name] = freeze(own, local, size, settings)
        for column, one in zip(alone.features.tolist(), layers[name].features, strict=True):
            features[column] = dict(one, layer=name)

    def combination(measured: Among) -> Combination:
        if size == "all":
            matrices, intercepts = stack.blend(measured)
            by_name = {prepared.layers[at].name: own.tolist() for at, own in matrices.items()}
            return Combination(coefficients=by_name, intercepts=intercepts.tolist())
        own = stack.model_for(size, stack.everything, measured)
        rows = {name: pd.Index(own.features).get_indexer(at) for name, at in columns.items()}
        used = {name: at[at >= 0] for name, at in rows.items() if at[0] >= 0}
        coefficients = {name: own.coefficients[at].tolist() for name, at in used.items()}
        return Combination(coefficients=coefficients, intercepts=own.intercepts.tolist())

    subsets = (combinations(stack.everything, count + 1) for count in stack.everything)
    terms = zip(model.features.tolist(), model.coefficients.tolist(), strict=True)
    return LayeredPanel(
        outcome=outcome.type,
        labels=list(outcome.labels),
        guarantee="ranking",
        rule=f"{_rule(size)} Do so in each layer, and weigh the layers by out-of-fold scores.",
        is_whole_profile=size == "all",
        scale="as_is",
        offset=0,
        reference={},
        features=[
            LayerFeature.model_validate(features[at] | {"coefficients": own}) for at, own in terms
        ],
        intercepts=model.intercepts.tolist(),
        decision=Decision.fit(outcome, to_predictions(outcome.type, model.inner_outputs), settings),
        layers=layers,
        combinations={
            "+".join(prepared.layers[at].name for at in own): combination(own)
            for own in chain.from_iterable(subsets)
        },
    )


def _scaling(prepared: Prepared, is_pooled: bool) -> dict[str, np.ndarray]:
    """The average cohort's scale is no instrument's, so a pooled panel takes standard scores."""
    fitted, (lowest, highest) = prepared.preprocessor, value_limits(prepared)
    if is_pooled:
        zeros = np.zeros(len(lowest))
        return {"fill": zeros, "low": lowest, "high": highest, "mean": zeros, "sd": zeros + 1}
    return {
        "fill": fitted.fill,
        "low": np.maximum(fitted.low, fitted.mean + lowest * fitted.sd),
        "high": np.minimum(fitted.high, fitted.mean + highest * fitted.sd),
        "mean": fitted.mean,
        "sd": fitted.sd,
    }


def _landmarks(prepared: Prepared, panel: np.ndarray) -> Landmarks:
    cohort, kept, assay = prepared.train, prepared.preprocessor.kept, prepared.preprocessor.assay
    others = np.delete(kept, panel)
    others = landmark_columns(others if len(others) >= FEWEST_LANDMARKS else kept)
    raw = pd.DataFrame(dense(cohort.values[:, others]), columns=cohort.features[others])
    is_normalised = len(assay.reference.columns) > 0
    return Landmarks.fit(raw, assay.scale, trusted=True, normalised=is_normalised)


def _in_cohort(model: Model, member: Member, everyone: Outcome) -> Model:
    """Return the model on the features of one training cohort, with its intercept and its unit."""
    outcome, inner = member.prepared.train.outcome, model.inner_outputs[member.rows]
    stretch, intercepts = 1.0, model.intercepts
    if outcome.has_classes:
        intercepts = intercepts + class_intercepts(inner, outcome)
    elif outcome.type == "continuous":
        stretch = outcome.values.std() / (in_one_unit(everyone).values.std() or 1.0)
        intercepts = null_outputs(outcome)
    features = pd.Index(member.columns).get_indexer(model.features)
    return Model(
        features[features >= 0],
        stretch * model.coefficients[features >= 0],
        intercepts,
        stretch * (inner - model.intercepts) + intercepts,
    )


def _rule(size: Size) -> str:
    if size == "all":
        return f"Fit {_PROFILE_RULE}."
    return f"Fit {_PROFILE_RULE}, and add features one at a time to follow its score."
