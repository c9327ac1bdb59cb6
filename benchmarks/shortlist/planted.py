"""Outcomes of known cause: one module, a hidden batch, and clouds that the outcome makes."""

from collections.abc import Callable

import numpy as np

from benchmarks.shortlist.studies import made, outcome_of, tables
from omicsieve.data.cohort.cohort import Cohort

KINDS = ("binary", "multiclass", "continuous", "survival")
Planted = tuple[Cohort, np.ndarray]
"""A cohort, and which of its features are truly associated."""


def _some_features(x: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.random(x.shape[1]) < share


def one_module(x: np.ndarray, kind: str, rng: np.random.Generator) -> Planted:
    factor, members = rng.standard_normal(len(x)), _some_features(x, 0.05, rng)
    x, tightness = x.copy(), rng.uniform(0.6, 0.95)
    noise = rng.standard_normal((len(x), members.sum()))
    x[:, members] = tightness**0.5 * factor[:, None] + (1 - tightness) ** 0.5 * noise
    return made(x, outcome_of(1.5 * factor, kind, rng)), members


def _with_batches(x: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shifts = rng.standard_normal((batches.max() + 1, x.shape[1])) * _some_features(x, 0.3, rng)
    return x + shifts[batches]


def _only_batch(n_batches: int) -> Callable[[np.ndarray, str, np.random.Generator], Planted]:
    def plant(x: np.ndarray, kind: str, rng: np.random.Generator) -> Planted:
        batches = rng.integers(n_batches, size=len(x))
        outcome = outcome_of(np.linspace(-0.8, 0.8, n_batches)[batches], kind, rng)
        return made(_with_batches(x, batches, rng), outcome), np.zeros(x.shape[1], dtype=bool)

    return plant


def batch_and_markers(x: np.ndarray, kind: str, rng: np.random.Generator) -> Planted:
    """Five markers, which the batch also shifts. The other features are null within batches."""
    batches, markers = rng.integers(2, size=len(x)), np.arange(x.shape[1]) < 5
    x = x.copy()
    x[:, markers] = rng.standard_normal((len(x), 5))
    outcome = outcome_of(1.6 * (batches - 0.5) + 0.7 * x[:, markers].sum(axis=1), kind, rng)
    return made(_with_batches(x, batches, rng), outcome), markers


def outcome_makes_clouds(x: np.ndarray, kind: str, rng: np.random.Generator) -> Planted:
    """A subtype follows the outcome and a null factor. Within subtypes those two are related."""
    cause, factor = rng.standard_normal((2, len(x)))
    subtype = cause + factor > 0
    shifted = _some_features(x, 0.2, rng)
    followers = _some_features(x, 0.05, rng) & ~shifted
    x = x + 2.0 * np.outer(subtype, shifted) + 2.0 * np.outer(factor, followers)
    return made(x, outcome_of(1.5 * cause, kind, rng)), shifted


SCENARIOS = {
    "one module": one_module,
    "two batches": _only_batch(2),
    "three batches": _only_batch(3),
    "batch and markers": batch_and_markers,
    "outcome makes clouds": outcome_makes_clouds,
}


def planted_run(x: np.ndarray, scenario: str, kind: str, rng: np.random.Generator) -> dict:
    cohort, is_true = SCENARIOS[scenario](x, kind, rng)
    found = tables(cohort, "as_is")
    listed = is_true[found["shortlist"]["feature"].astype(int)]
    return {
        "fdp": np.sum(~listed) / max(len(listed), 1),
        "true": listed.sum(),
        "empty": not len(listed),
        "within_clouds": (found["splits"]["handling"] == "within").any(),
    }
