"""A panel's score weighed against the covariates."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.predict.fitting import Model
from omicsieve.predict.names import COVARIATES, WITH_COVARIATES
from omicsieve.predict.training import within_strata
from omicsieve.select.dataset import Prepared
from omicsieve.stats.linear import LinearModel, fit_linear


def training_covariates(prepared: Prepared, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return them coded, and centred within any strata, so that none stands in for a cloud."""
    coded = prepared.coder.transform(prepared.train.covariates)[rows]
    strata = None if prepared.strata is None else prepared.strata[rows]
    return within_strata(coded, strata, coded, strata)


def new_covariates(prepared: Prepared, sheet: pd.DataFrame) -> np.ndarray:
    """Code those of other samples. Where each cohort was centred on its own, so is this one."""
    coded = prepared.coder.transform(sheet)
    return coded if prepared.train.outcome.cohorts is None else coded - coded.mean(axis=0)


def beside_covariates(
    prepared: Prepared,
    model: Model,
    outputs: np.ndarray,
    sheet: pd.DataFrame,
    rows: np.ndarray | slice = slice(None),
) -> dict[str, np.ndarray]:
    """Score other samples by their covariates alone, and with the panel's `outputs` for them."""
    outcome, new = prepared.train.outcome, new_covariates(prepared, sheet)
    trained = outcome.take(np.arange(len(outcome))[rows])
    return {
        COVARIATES: fit_linear(training_covariates(prepared, rows), trained).outputs(new),
        WITH_COVARIATES: fit_joint(prepared, model, rows).outputs(np.hstack([outputs, new])),
    }


def fit_joint(
    prepared: Prepared, model: Model, rows: np.ndarray | slice = slice(None)
) -> LinearModel:
    """Return a model of the panel's linear predictors, followed by the coded covariates.

    The fit takes out-of-fold scores, since fitted ones would crowd the covariates out.
    """
    inner, outcome = model.inner_outputs, prepared.train.outcome
    centre, deviation = inner.mean(axis=0), np.std(inner - inner.mean(axis=0)) or 1.0
    columns = np.hstack([(inner - centre) / deviation, training_covariates(prepared, rows)])
    fit = fit_linear(columns, outcome.take(np.arange(len(outcome))[rows]))
    of_scores, of_covariates = np.split(fit.coefficients, [len(centre)])
    return replace(
        fit,
        coefficients=np.vstack([of_scores / deviation, of_covariates]),
        intercepts=fit.intercepts - centre @ of_scores / deviation,
    )
