"""Hiding each feature among its knockoffs, and judging the scores that a statistic returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from omicsieve.core.seeds import child_rng
from omicsieve.core.terms import Guarantee
from omicsieve.select.knockoffs.samplers import fit_sampler
from omicsieve.select.knockoffs.threshold import Rule, contest
from omicsieve.select.problem import Problem, Selection
from omicsieve.stats.adjust import covariate_basis, residuals
from omicsieve.stats.screening.registry import score_features


@dataclass(frozen=True, eq=False)
class Lineup:
    features: np.ndarray
    """The positions that the screen kept, in ascending order."""
    columns: np.ndarray
    """Places (copies + 1) by rows by kept features; standardised float32, not C-contiguous."""
    real: np.ndarray
    """The place of each kept feature's real column. Read it only to judge, or to retire one."""
    n_features: int
    guarantee: Guarantee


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
    lineup = Lineup(np.arange(x.shape[1]), columns, real, x.shape[1], fitted.guarantee)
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
    stacked[:, copies] = stacked[np.arange(p), np.minimum(real, copies - 1)]
    stacked[np.arange(p), real] = x.T
    stacked -= stacked.mean(axis=2, keepdims=True)
    deviations = np.sqrt(np.einsum("jkn,jkn->jk", stacked, stacked) / n)
    stacked /= np.maximum(deviations, 1e-6)[:, :, None]
    return stacked.transpose(1, 2, 0)


def judge(
    lineup: Lineup, scores: np.ndarray, eligible: np.ndarray | bool = True, rule: Rule = contest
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
