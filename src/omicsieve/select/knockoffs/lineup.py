"""Hiding each feature among its knockoffs, and judging the scores that a statistic returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from omicsieve.core.seeds import child_rng
from omicsieve.core.terms import Guarantee
from omicsieve.select.knockoffs.gaussian import chunks
from omicsieve.select.knockoffs.samplers import fit_sampler
from omicsieve.select.knockoffs.threshold import Rule, contest
from omicsieve.select.problem import Problem, Selection
from omicsieve.stats.adjust import covariate_basis, residuals
from omicsieve.stats.screening.registry import score_features


@dataclass(frozen=True, eq=False)
class Places:
    features: np.ndarray
    """The positions that the screen kept, in ascending order."""
    real: np.ndarray
    """The place of each kept feature's real column. Read it only to judge, or to retire one."""
    n_features: int
    guarantee: Guarantee


@dataclass(frozen=True, eq=False)
class Lineup(Places):
    columns: np.ndarray
    """Places (copies + 1) by rows by kept features; standardised float32, not C-contiguous."""


def draw_lineup(problem: Problem, *, sampler: str, copies: int, keep: int | None) -> Lineup:
    """Draw knockoffs for all features, then screen by each feature's best place.

    The user's screen (`problem.keep`) goes by `problem.screen`. `keep` is the most that the
    caller can afford, and goes by correlation given the covariates.
    """
    x = problem.training.x
    rng = child_rng(problem.seed, "lineup")
    fitted = fit_sampler(problem.training, sampler, copies)
    real = rng.integers(copies + 1, size=(x.shape[1],))
    columns = hide(x, fitted.draw(rng), real)
    lineup = Lineup(np.arange(x.shape[1]), real, x.shape[1], fitted.guarantee, columns)
    screened = narrowed(lineup, problem, problem.keep, _screen_scores)
    return narrowed(screened, problem, keep, correlations)


def narrowed(
    lineup: Lineup,
    problem: Problem,
    size: int | None,
    score: Callable[[np.ndarray, Problem], np.ndarray],
) -> Lineup:
    """Keep at most `size` features, by the score of their best place."""
    if size is None or size >= len(lineup.features):
        return lineup
    best = np.max([score(place, problem) for place in lineup.columns], axis=0)
    kept = np.sort(np.argsort(-best, kind="stable")[:size])
    columns = lineup.columns.transpose(2, 0, 1)[kept].transpose(1, 2, 0)
    return replace(lineup, features=lineup.features[kept], columns=columns, real=lineup.real[kept])


def hide(x: np.ndarray, knockoffs: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Put each feature at its place among its knockoffs, and standardise all alike.

    Knockoffs that were drawn with a spare place are overwritten.
    """
    copies, n, p = knockoffs.shape
    stacked = knockoffs.base
    if stacked is None or stacked.shape != (p, copies + 1, n):
        stacked = np.empty((p, copies + 1, n), dtype=np.float32)
        stacked[:, :copies] = knockoffs.transpose(2, 0, 1)
    hide_among(stacked, x, real)
    return stacked.transpose(1, 2, 0)


def hide_among(stacked: np.ndarray, x: np.ndarray, real: np.ndarray) -> None:
    """Do the same in place, to features by places by rows, whose last place is spare."""
    put_in_place(stacked, x.T, real)
    for chunk in chunks(stacked):
        standardise_rows(stacked[chunk])


def put_in_place(stacked: np.ndarray, own: np.ndarray, real: np.ndarray) -> None:
    """Move the copy at each real place to the spare last one, and put `own` in its stead."""
    features = np.arange(len(stacked))
    stacked[:, -1] = stacked[features, np.minimum(real, stacked.shape[1] - 2)]
    stacked[features, real] = own


def standardise_rows(stacked: np.ndarray) -> None:
    n = stacked.shape[2]
    stacked -= np.einsum("jkn->jk", stacked)[:, :, None] / n
    deviations = np.sqrt(np.einsum("jkn,jkn->jk", stacked, stacked) / n)
    stacked *= 1 / np.maximum(deviations, 1e-6)[:, :, None]


def judge(
    lineup: Places, scores: np.ndarray, eligible: np.ndarray | bool = True, rule: Rule = contest
) -> Selection:
    """Apply knockoff+ to scores of shape places by kept features; larger is more important."""
    signed, q_values = np.zeros(lineup.n_features), np.ones(lineup.n_features)
    kept = lineup.features
    signed[kept], q_values[kept] = rule(scores, lineup.real, eligible)
    return Selection(signed, q_values, lineup.guarantee, len(kept), len(scores) - 1)


def _screen_scores(columns: np.ndarray, problem: Problem) -> np.ndarray:
    return score_features(problem.screen, columns, problem.outcome)


def correlations(columns: np.ndarray, problem: Problem) -> np.ndarray:
    basis = covariate_basis(problem.training.covariates).astype(np.float32)
    responses = residuals(problem.outcome.responses().astype(np.float32), basis)
    unexplained = len(columns) - np.sum((columns.T @ basis) ** 2, axis=1)
    return np.sum((columns.T @ responses) ** 2, axis=1) / np.maximum(unexplained, 1e-3)
