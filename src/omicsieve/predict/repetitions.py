"""Selecting on the training rows of each repetition, and scoring lists on its held-out rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.joint import new_covariates
from omicsieve.predict.models import MODELS, score_holdout
from omicsieve.predict.settings import Size
from omicsieve.predict.training import within_strata
from omicsieve.predict.units import comparable
from omicsieve.select.dataset import Prepared
from omicsieve.stats.linear import in_one_unit
from omicsieve.stats.screening.registry import score_features

_LARGEST_ALL = 1000
# More rows barely change the measured performance, and would take hours for single cells.
_MOST_TRAINING_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Candidate:
    """A list to evaluate, as positions in `Prepared.features`."""

    name: str
    features: np.ndarray
    with_covariates: bool = False
    models: tuple[str, ...] = tuple(MODELS)


def screened(prepared: Prepared) -> np.ndarray:
    """Return the control `all`: the screened features, at most 1,000 by training-row score."""
    candidates, settings = prepared.candidates, prepared.dataset.settings
    size = min(settings.keep or _LARGEST_ALL, _LARGEST_ALL)
    if len(candidates) <= size:
        return candidates
    x = prepared.unit_x
    x = x if len(candidates) == x.shape[1] else x.take(candidates, axis=1)
    scores = score_features(settings.screen, x, prepared.units.outcome)
    return np.sort(candidates[np.argsort(-scores, kind="stable")[:size]])


def fixed_controls(prepared: Prepared, panel_size: Size) -> Iterator[Candidate]:
    yield Candidate("all", screened(prepared))
    if panel_size != "all":
        yield Candidate("random_panel", random_list(prepared, panel_size), models=("linear",))
    if prepared.train.covariates.shape[1]:
        yield Candidate("covariates", np.empty(0, dtype=np.int64), with_covariates=True)


def random_list(prepared: Prepared, size: int) -> np.ndarray:
    pool = screened(prepared) if prepared.dataset.settings.keep else prepared.candidates
    if len(pool) < size:
        pool = prepared.candidates
    return np.sort(child_rng(prepared.seed, "random").permutation(pool)[:size])


def training_rows(prepared: Prepared) -> np.ndarray:
    rows = np.arange(len(prepared.train.samples))
    return np.sort(child_rng(prepared.seed, "rows").permutation(rows)[:_MOST_TRAINING_ROWS])


def holdout(prepared: Prepared, candidate: Candidate) -> Holdout:
    """With strata, every column is centred within them, so that no model can learn the split."""
    train, test = prepared.train, prepared.test
    assert test is not None, "only a repetition has held-out rows"
    rows = training_rows(prepared)
    parts = [
        prepared.x.take(candidate.features, axis=1)[rows],
        prepared.test_x.take(candidate.features, axis=1),
    ]
    if candidate.with_covariates:
        coded = (
            prepared.coder.transform(train.covariates.iloc[rows]),
            new_covariates(prepared, test.covariates),
        )
        parts = [np.hstack(both, dtype=np.float32) for both in zip(parts, coded, strict=True)]
    strata, test_strata = prepared.strata_of(candidate.features)
    strata = None if strata is None else strata[rows]
    return Holdout(
        within_strata(parts[0], strata, parts[0], strata),
        in_one_unit(train.outcome.take(rows)),
        within_strata(parts[1], test_strata, parts[0], strata),
        test.outcome,
        child_seed(prepared.seed, "evaluation"),
        test_strata,
    )


def score_candidates(prepared: Prepared, candidates: Iterable[Candidate]) -> pd.DataFrame:
    """Return one repetition's rows of `evaluation.parquet` for these lists."""
    records = [
        (one.name, len(one.features), *record)
        for one in candidates
        for record in score_holdout(holdout(prepared, one), one.models)
    ]
    table = pd.DataFrame(records, columns=["method", "n_features", "model", "metric", "value"])
    return comparable(table, prepared.dataset.cohort)
