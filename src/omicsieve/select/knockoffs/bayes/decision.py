"""From posterior chances to q-values. Every choice here is made without reading the real places."""

import numpy as np

from omicsieve.select.knockoffs.threshold import (
    contest_margins,
    contest_wins,
    knockoff_q_values,
    signed_scores,
)

_SHORT_LIST = 8
"""Up to about this many effects, a few chance wins or losses would decide the list."""
_HEIGHT_PER_EFFECT = 10
_LEAST_ODDS = 0.005
"""At level q, the odds that a listed win is true are at least this over q."""
_USUAL_LEVEL = 0.1


def blend(sparse: np.ndarray, linear: np.ndarray, height: float, masked: np.ndarray) -> np.ndarray:
    """Average the two models' chances, places by features.

    On a weak signal either may fit noise, so they count alike, and a feature needs both. A model
    that bears out many effects takes over. The sparse one must show that by its posterior `height`,
    and yields to the linear one where its few terms cannot hold them all.
    """
    chances = [own / np.maximum(own.sum(axis=0), 1) for own in (sparse, linear)]
    n_sparse = np.clip(height / _HEIGHT_PER_EFFECT, 0, 2 * _SHORT_LIST)
    n_linear = contest_margins(chances[1])[masked].sum()
    weights = 1 + (np.array([n_sparse, n_linear]) / _SHORT_LIST) ** 4
    return np.average(chances, axis=0, weights=weights)


def posterior_contest(
    chances: np.ndarray, real: np.ndarray, eligible: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return signed scores and q-values, by knockoff+ and the posterior's own view of each list."""
    signed, q_values = np.zeros(len(real)), np.ones(len(real))
    seen = np.flatnonzero(chances.any(axis=0) | eligible)
    masked = chances[:, seen] * np.broadcast_to(eligible, len(real))[seen]
    places, chances, real = len(chances), chances[:, seen], real[seen]
    # Copies of a rare mutation can nearly equal it, and then split its evidence between them.
    winners = max(range(1, max(places // 3, 1) + 1), key=lambda top: _expected_hits(masked, top))
    margins = contest_margins(masked, winners)
    # Strict lists leave out wins that the posterior hardly believes, which steadies them.
    floors = _LEAST_ODDS * (1 - margins) / np.maximum(margins, 1e-9)
    least_levels = np.maximum(_doubts(margins, winners / places), floors)
    wins, odds = contest_wins(chances, real, winners), (places - winners) / winners
    signed[seen] = signed_scores(chances, real)
    q_values[seen] = knockoff_q_values(margins, wins, odds, least_levels)
    return signed, q_values


def _expected_counts(margins: np.ndarray, luck: float) -> tuple[np.ndarray, ...]:
    """Return the expected true wins, false wins and losses, at or above each margin.

    A margin is the posterior chance of a true win. Otherwise a feature wins by `luck`.
    """
    descending = -np.sort(-margins)
    n_above = np.searchsorted(-descending, -margins, side="right")
    true = np.cumsum(descending)[n_above - 1]
    return true, (n_above - true) * luck, (n_above - true) * (1 - luck)


def _doubts(margins: np.ndarray, luck: float) -> np.ndarray:
    """Return the posterior's false share at each cutoff, discounted as the list grows.

    Knockoff+ alone may spend the whole FDR on a few short lists, because most are empty. In a long
    list its count of losses is the better guide.
    """
    true, false, _ = _expected_counts(margins, luck)
    return false / (true + false) / (1 + (true / _SHORT_LIST) ** 2)


def _expected_hits(chances: np.ndarray, winners: int) -> float:
    """Return the true wins that the posterior expects knockoff+ to list at the usual level."""
    luck = winners / len(chances)
    true, false, losses = _expected_counts(contest_margins(chances, winners), luck)
    passes = (1 + losses) * luck <= _USUAL_LEVEL * (1 - luck) * (true + false)
    return float(np.max(true * passes))
