"""The panel at each size, and the whole profile, on the held-out rows of a repetition."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.scored import Scored, pooled
from omicsieve.predict.fitting import Model
from omicsieve.predict.freezing import fit_prepared, study_sizes, value_limits
from omicsieve.predict.joint import beside_covariates
from omicsieve.predict.layer_gains import layer_scores
from omicsieve.predict.metrics import score_predictions
from omicsieve.predict.names import PANEL, WHOLE_PROFILE, WITH_COVARIATES, method_sizes
from omicsieve.predict.repetitions import training_rows
from omicsieve.predict.settings import Prediction, Size
from omicsieve.predict.stacking import Stacked
from omicsieve.predict.units import comparable
from omicsieve.select.dataset import Prepared
from omicsieve.stats.linear import to_predictions

_NO_STRATUM = -1


def score_panels(
    prepared: Prepared, size: Size, settings: Prediction
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return rows of `evaluation.parquet`, and each held-out sample's scores.

    A row is scored as `predict` would score it. Its cloud only decides whom it is compared with.
    """
    test, rows = prepared.test, training_rows(prepared)
    assert test is not None, "only a repetition has held-out rows"
    trained = prepared.train.outcome.take(rows)
    models = fit_prepared(prepared, study_sizes(prepared, size), rows)
    x = np.clip(prepared.test_x_or_gaps, *value_limits(prepared))
    scored = {
        own: held_out_scores(model, trained, settings, x, test.outcome, prepared.test_strata)
        for own, model in models.items()
    }
    sizes = method_sizes(size, models)
    metrics = {method: scored[own].metrics() for method, own in sizes.items()}
    kept = {name: scored[sizes[name]] for name in (PANEL, WHOLE_PROFILE)}
    if prepared.train.covariates.shape[1]:
        panel = scored[size]
        beside = beside_covariates(prepared, models[size], panel.outputs, test.covariates, rows)
        predictions = to_predictions(trained.type, beside[WITH_COVARIATES])
        metrics[WITH_COVARIATES] = score_predictions(test.outcome, predictions, panel.strata)
        sizes[WITH_COVARIATES] = size
        if trained.cohorts is not None:  # The gain in one cohort needs these for its interval.
            kept |= {name: replace(panel, outputs=own) for name, own in beside.items()}
    records = [
        (method, "linear", len(models[sizes[method]].features), metric, value)
        for method, own in metrics.items()
        for metric, value in own.items()
    ]
    table = pd.DataFrame(records, columns=["method", "model", "n_features", "metric", "value"])
    if isinstance(whole := models["all"], Stacked):
        of_layers = layer_scores(prepared, whole.stack, x, test, scored["all"].strata, rows)
        aucs = [
            {
                "layer": layer,
                "method": method,
                "n_features": len(whole.features),
                "value": one.auc(),
            }
            for layer, own in of_layers
            for method, one in own.items()
        ]
        table = pd.concat([table, pd.DataFrame(aucs).assign(model="linear", metric="auc")])
    return comparable(table, prepared.dataset.cohort), _as_rows(kept, test)


def held_out_scores(
    model: Model,
    trained: Outcome,
    settings: Prediction,
    x: np.ndarray,
    outcome: Outcome,
    strata: np.ndarray | None,
) -> Scored:
    strata = np.full(len(x), _NO_STRATUM) if strata is None else strata
    decision = Decision.fit(trained, to_predictions(trained.type, model.inner_outputs), settings)
    outputs = model.outputs(x)
    calls = decision.calls(trained.type, to_predictions(trained.type, outputs))
    return Scored(outcome, np.arange(len(x)), outputs, calls, strata)


def _as_rows(by_method: dict[str, Scored], test: Cohort) -> pd.DataFrame:
    scored = pooled(list(by_method.values()))
    return pd.DataFrame(
        {
            **{f"output_{at}": own for at, own in enumerate(scored.outputs.T)},
            "method": np.repeat(list(by_method), len(test.samples)),
            "sample": np.tile(test.samples, len(by_method)),
            "call": scored.calls,
            "stratum": scored.strata,
        },
        index=scored.rows,
    )


def read_splits(table: pd.DataFrame, method: str, cohort: Cohort) -> Iterator[Scored]:
    """Turn the stored scores of all repetitions back into one `Scored` for each, in order."""
    own = table[table["method"] == method]
    scored = Scored(
        cohort.outcome,
        pd.Index(cohort.samples).get_indexer(own["sample"]),
        own.filter(like="output_").to_numpy(),
        own["call"].to_numpy(),
        own["stratum"].to_numpy(),
    )
    repetitions = own["repetition"].to_numpy()
    return (scored.take(repetitions == number) for number in np.unique(repetitions))


def within_clouds(table: pd.DataFrame) -> pd.Series:
    """Say for each repetition whether its training rows fell into separate clouds."""
    return table.groupby("repetition")["stratum"].max() != _NO_STRATUM
