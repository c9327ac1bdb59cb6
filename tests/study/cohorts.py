"""Cohorts made in memory."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.outcome import as_outcome
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.select.dataset import Dataset
from omicsieve.select.pooled import Cohorts
from omicsieve.select.settings import FitSettings
from omicsieve.study.checked import dataset_of


def cohort(values, y, outcome="binary", *, subjects=None, covariates=None):
    n, p = values.shape
    coded = as_outcome(y, outcome)
    return Cohort(
        samples=np.array([f"S{row:04d}" for row in range(n)]),
        layers=(Layer(np.array([f"G{at:04d}" for at in range(p)]), values, np.full(p, "")),),
        outcome=coded,
        survival=coded if outcome == "survival" else None,
        covariates=pd.DataFrame(covariates or {}, index=range(n)),
        subjects=None if subjects is None else np.asarray(subjects).astype(str),
    )


def dataset(values, y, outcome="binary", *, subjects=None, covariates=None, **settings):
    made = cohort(values, y, outcome, subjects=subjects, covariates=covariates)
    return Dataset(made, FitSettings(**settings))


def several(values, y, sources, outcome="binary", *, subjects=None, covariates=None, **settings):
    made = cohort(values, y, outcome, subjects=subjects, covariates=covariates)
    return Cohorts(replace(made, sources=np.asarray(sources).astype(str)), FitSettings(**settings))


def layered(layers, y, outcome="binary", *, subjects=None, covariates=None, **settings):
    """A row of NaN is a sample that lacks the layer."""
    made = {
        name: cohort(layers[name], y, outcome, subjects=subjects, covariates=covariates)
        for name in sorted(layers)
    }
    each = [
        replace(own.layer, name=name, scale="as_is", lacking=np.isnan(own.values).all(axis=1))
        for name, own in made.items()
    ]
    return dataset_of(replace(made[min(made)], layers=tuple(each)), FitSettings(**settings))
