"""Merging the scored lineups of one problem into a single selection."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from omicsieve.core.terms import Guarantee
from omicsieve.select.knockoffs.published import aggregation, kopi
from omicsieve.select.knockoffs.scoring import Scored
from omicsieve.select.knockoffs.threshold import contest_margins, contest_wins, signed_scores
from omicsieve.select.problem import Selection

_NOTES = {
    "e_values": "The list averages e-values over {draws} knockoff draws (Ren and Barber, 2024). "
    "With inner_fdr {level:g} it needs about {needed:.0f} strong features.",
    "quantile": "The list merges {draws} knockoff draws through a quantile (Nguyen et al., 2020), "
    "which has no exact guarantee.",
    "kopi": "The list merges {draws} knockoff draws by KOPI (Blain et al., 2023). Its level is a "
    "bound on the false share with nominal 90% confidence, not a false discovery rate. The bound "
    "treats the draws as independent, and they are not.",
}


class Draws(NamedTuple):
    """Arrays are draws by all features. A feature that a screen removed has a margin of 0."""

    signed: np.ndarray
    margins: np.ndarray
    wins: np.ndarray
    copies: int
    guarantee: Guarantee
    n_screened: int


def collect(draws: Iterable[Scored]) -> Draws:
    rows = []
    for lineup, scores, eligible, _ in draws:
        row = np.zeros((3, lineup.n_features))
        row[0, lineup.features] = signed_scores(scores, lineup.real)
        row[1, lineup.features] = contest_margins(scores) * eligible
        row[2, lineup.features] = contest_wins(scores, lineup.real)
        rows.append(row)
    signed, margins, wins = np.swapaxes(rows, 0, 1)
    return Draws(signed, margins, wins > 0, len(scores) - 1, lineup.guarantee, len(lineup.features))


def combine(draws: Draws, rule: str, inner_fdr: float) -> Selection:
    """Only e-values keep the sampler's guarantee."""
    contests, copies = zip(draws.margins, draws.wins, strict=True), draws.copies
    guarantee: Guarantee = "approximate"
    if rule == "e_values":
        e = np.array([aggregation.e_values(*pair, copies, inner_fdr) for pair in contests])
        q_values, guarantee = aggregation.e_value_q_values(e), draws.guarantee
    else:
        pi = np.array([aggregation.pi_statistics(*pair, copies) for pair in contests])
        is_kopi = rule == "kopi"
        q_values = kopi.kopi_q_values(pi, copies) if is_kopi else aggregation.quantile_q_values(pi)
    needed = max(1, 1 / (inner_fdr * copies))
    note = _NOTES[rule].format(draws=len(draws.wins), level=inner_fdr, needed=needed)
    return Selection(
        draws.signed.mean(axis=0), q_values, guarantee, draws.n_screened, copies, notes=(note,)
    )
