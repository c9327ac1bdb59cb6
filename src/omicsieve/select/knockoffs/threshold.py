"""Knockoff+ for one or many copies (Barber and Candès, 2015; Gimenez and Zou, 2019).

Scores are places by contests. A feature wins if its real place is among the best `winners`.
"""

from collections.abc import Callable

import numpy as np

Rule = Callable[[np.ndarray, np.ndarray, np.ndarray | bool], tuple[np.ndarray, np.ndarray]]
"""Has the arguments and the result of `contest`."""


def knockoff_q_values(
    margins: np.ndarray, wins: np.ndarray, odds: float, least_levels: np.ndarray | float = 0.0
) -> np.ndarray:
    """Return the smallest level that lists each contest, or 1.

    `odds` are those against a null feature's win: with one winner, the number of copies. Above a
    cutoff on the margin, the estimated FDP is (1 + losses) / (odds × wins). Contests with a margin
    of zero take no part, and a margin is no cutoff at levels below its entry in `least_levels`.
    """
    cutoffs, first, rank = np.unique(-margins, return_index=True, return_inverse=True)
    n_wins = np.cumsum(np.bincount(rank, weights=wins))
    n_losses = np.cumsum(np.bincount(rank, weights=~wins))
    estimates = np.where(cutoffs < 0, (1 + n_losses) / (odds * np.maximum(n_wins, 1)), 1)
    estimates = np.maximum(estimates, np.broadcast_to(least_levels, margins.shape)[first])
    levels = np.minimum.accumulate(estimates[::-1])[::-1]
    return np.where(wins, np.minimum(levels[rank], 1), 1.0)


def contest_margins(scores: np.ndarray, winners: int = 1) -> np.ndarray:
    """Return by how much the best places, together, exceed the mean of the others."""
    ordered = np.sort(scores.astype(np.float64), axis=0)
    return np.sum(ordered[-winners:, None] - ordered[:-winners], axis=0).mean(axis=0)


def contest_wins(scores: np.ndarray, real: np.ndarray, winners: int = 1) -> np.ndarray:
    # A tie goes to the first place, which is as likely to be real as any other.
    return np.any(np.argsort(-scores, axis=0, kind="stable")[:winners] == real, axis=0)


def signed_scores(scores: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Return the real place's score minus the mean of the others: W, for one copy."""
    own = np.take_along_axis(scores, real[None], axis=0)[0]
    return np.sum(own - np.sort(scores.astype(np.float64), axis=0), axis=0) / (len(scores) - 1)


def contest(
    scores: np.ndarray, real: np.ndarray, eligible: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Return a signed score and a q-value for each contest.

    Only `eligible` contests can be listed. That must be decided without reading their `real`.
    """
    margins, wins = contest_margins(scores) * eligible, contest_wins(scores, real)
    return signed_scores(scores, real), knockoff_q_values(margins, wins, len(scores) - 1)
