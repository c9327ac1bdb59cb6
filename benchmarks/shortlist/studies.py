"""Making variants of a cohort, and running the shortlist's step on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.subjects import choose_design, subject_codes
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.select.settings import FitSettings
from omicsieve.study.associations import associations
from omicsieve.study.records import GeneSets, Tables
from omicsieve.study.tables import as_stored

LEVEL, SIZE = 0.1, 20


def prepare(cohort: Cohort, scale: str = "auto") -> Prepared:
    return Dataset(cohort, FitSettings(preprocess=Preprocessing(scale=scale))).whole()


def tables(cohort: Cohort, scale: str) -> Tables:
    found = associations(prepare(cohort, scale), GeneSets(), SIZE, LEVEL)
    return {name: as_stored(table, name) for name, table in found.items()}


def listed_modules(found: Tables) -> list[set[str]]:
    return list(map(set, found["modules"].query("q_value <= @LEVEL")["features"]))


def made(x: np.ndarray, outcome: Outcome) -> Cohort:
    samples, features = (np.array([f"{at:06d}" for at in range(size)]) for size in x.shape)
    layer = Layer(features, x, np.full(len(features), ""))
    survival = outcome if outcome.type == "survival" else None
    return Cohort(samples, (layer,), outcome, pd.DataFrame(index=range(len(x))), survival)


def some_subjects(cohort: Cohort, share: float, rng: np.random.Generator) -> np.ndarray:
    """Return a mask with this share of each class's subjects."""
    codes = subject_codes(cohort)
    strata = pd.Series(cohort.outcome.strata()).groupby(codes).first()
    places = pd.Series(rng.random(len(strata))).groupby(strata).rank(pct=True)
    return places.to_numpy()[codes] <= share


def shuffled_rows(cohort: Cohort, rng: np.random.Generator) -> np.ndarray:
    """Return rows whose outcomes fit the design, and have nothing to do with the matrix."""
    codes = subject_codes(cohort)
    if choose_design(cohort) != "contrasts":
        return rng.permutation(np.unique(codes, return_index=True)[1])[codes]
    rows = np.empty(len(codes), dtype=int)
    rows[np.argsort(codes, kind="stable")] = np.lexsort((rng.random(len(codes)), codes))
    return rows


def with_shuffled_outcome(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    outcome = cohort.outcome.take(shuffled_rows(cohort, rng))
    return replace(cohort, outcome=outcome, survival=outcome if cohort.survival else None)


def with_shuffled_copy(cohort: Cohort, x: np.ndarray, rng: np.random.Generator) -> Cohort:
    """`x` is preprocessed. The copy's features come last, and their names start with "null"."""
    names = [f"{kind}{at:06d}" for kind in ("known", "null") for at in range(x.shape[1])]
    values = np.hstack([x, x[rng.permutation(len(x))]])
    return replace(cohort, layers=(Layer(np.array(names), values, np.full(len(names), "")),))


def outcome_of(score: np.ndarray, kind: str, rng: np.random.Generator) -> Outcome:
    """Draw an outcome whose log odds, log hazard or mean is the score."""
    n = len(score)
    if kind == "continuous":
        return Outcome(kind, score + rng.standard_normal(n))
    if kind == "survival":
        times, ends = rng.exponential(np.exp(-score)), rng.exponential(2, n)
        return Outcome(kind, np.minimum(times, ends), times <= ends)
    bounds = [0.0] if kind == "binary" else [-0.7, 0.7]
    classes = np.searchsorted(bounds, score + rng.logistic(size=n))
    return Outcome(kind, classes, labels=tuple("abc"[: len(bounds) + 1]))
