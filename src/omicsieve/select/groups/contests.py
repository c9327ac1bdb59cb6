"""One resolution: each group against its knockoff copies."""

from dataclasses import dataclass, replace

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.core.terms import Effort
from omicsieve.select.groups.components import by_group, summary_weights
from omicsieve.select.groups.evidence import log_sum_exp, place_evidence
from omicsieve.select.groups.sampler import fit_group_sampler
from omicsieve.select.knockoffs.bayes.statistic import PLANS, Plan, bayes_scores
from omicsieve.select.knockoffs.lineup import hide_among, standardise_rows
from omicsieve.select.knockoffs.reserve import DrawnReserve
from omicsieve.select.knockoffs.threshold import knockoff_q_values
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import covariate_basis, residuals, spaced

COPIES = 10
_SMALLEST_SUMMARISED = 3
_PLANS = {
    "quick": PLANS["quick"],
    "full": replace(
        PLANS["quick"], chains=2, pauses_scans=False, breadth=2 * PLANS["quick"].breadth
    ),
}
_LEAST_INCLUSION = 0.1
_MONTE_CARLO_ERROR = 0.05


@dataclass(frozen=True, eq=False)
class Contests:
    """One entry per group, except in `groups`."""

    groups: np.ndarray
    """Each feature's group."""
    scores: np.ndarray
    q_values: np.ndarray


@dataclass(frozen=True, eq=False)
class GroupLineup:
    """Each group hidden among its copies. It never sees the outcome."""

    training: TrainingSet
    reserve: DrawnReserve
    """The features, and then the groups' first components."""
    owners: np.ndarray
    """Each candidate's group."""
    real: np.ndarray
    """Each group's real place."""
    plan: Plan


def draw_groups(
    training: TrainingSet, groups: np.ndarray, rng: np.random.Generator, effort: Effort = "full"
) -> GroupLineup:
    """`groups` numbers each feature's group from 0, without gaps."""
    (n, p), plan = training.x.shape, _PLANS[effort]
    real = rng.integers(COPIES + 1, size=groups.max() + 1)
    summarised = np.flatnonzero(np.bincount(groups) >= _SMALLEST_SUMMARISED)
    stacked = np.empty((p + len(summarised), COPIES + 1, n), dtype=np.float32)
    fit_group_sampler(training, groups, COPIES).draw(COPIES, rng, stacked[:p, :COPIES])
    hide_among(stacked[:p], training.x, real[groups])
    if len(summarised):
        stacked[p:] = _components(stacked[:p], groups, summarised, training.covariates)
    reserve = DrawnReserve.of(stacked.transpose(1, 2, 0), training.covariates, plan.room(n))
    return GroupLineup(training, reserve, np.concatenate([groups, summarised]), real, plan)


def hold_contests(lineup: GroupLineup, outcome: Outcome, rng: np.random.Generator) -> Contests:
    real, training = lineup.real, lineup.training
    log_odds = _log_odds(lineup, outcome, rng)
    ordered = np.sort(log_odds, axis=0)
    # The log odds of the best place against all others, or 0 if they are below even.
    margins = np.maximum(ordered[-1] - log_sum_exp(ordered[:-1], axis=0), 0)
    is_real = np.arange(COPIES + 1)[:, None] == real
    rivals = log_sum_exp(np.where(is_real, -np.inf, log_odds), axis=0) - np.log(COPIES)
    scores = np.round(np.sum(log_odds * is_real, axis=0) - rivals, 12)
    q_values = knockoff_q_values(margins, log_odds.argmax(axis=0) == real, COPIES)
    return Contests(lineup.owners[: training.x.shape[1]], scores, q_values)


def _components(
    hidden: np.ndarray, groups: np.ndarray, summarised: np.ndarray, covariates: np.ndarray
) -> np.ndarray:
    """Return the first component of each summarised group, in each place.

    With it, a sparse model can explain an outcome that a whole module drives.
    """
    p, places, n = hidden.shape
    members, weights = np.flatnonzero(np.isin(groups, summarised)), np.zeros(p)
    # Weights that were fitted to the real columns would mark their place.
    adjusted = residuals(hidden[members, 0].T, covariate_basis(covariates))
    weights[members] = summary_weights(adjusted, groups[members])
    mix = by_group(weights, groups)[:, summarised].T.tocsr()
    components = (mix @ hidden.reshape(p, -1)).reshape(-1, places, n)
    standardise_rows(components)
    return components


def _log_odds(lineup: GroupLineup, outcome: Outcome, rng: np.random.Generator) -> np.ndarray:
    """Score places by groups: the default statistic names finalists, and Bayes factors join in.

    The other groups score 0 and can never be listed, so their real columns may be used.
    """
    training, owners, stacked = lineup.training, lineup.owners, lineup.reserve.stacked
    inclusion, is_masked = bayes_scores(
        lineup.reserve, lineup.real[owners], outcome, training.covariates, lineup.plan, rng, owners
    )
    is_finalist = is_masked & (inclusion.sum(axis=0) >= _LEAST_INCLUSION)
    log_odds = np.zeros(inclusion.shape)
    if not is_finalist.any():
        return log_odds
    n, p = training.x.shape
    sample = np.arange(p)[spaced(p, lineup.plan.room(n))]
    background, masked = training.x[:, sample], is_finalist[owners[sample]]
    background[:, masked] = stacked[sample[masked]].mean(axis=1).T
    finalists = [np.flatnonzero(owners == group) for group in np.flatnonzero(is_finalist)]
    # A group's component is as likely as all its features together.
    weights = [np.where(own >= p, len(own) - 1, 1) for own in finalists]
    evidence = place_evidence(
        (stacked[own] for own in finalists),
        [weight / weight.sum() for weight in weights],
        background,
        outcome,
        training.covariates,
    )
    included, total = inclusion[:, is_finalist], inclusion[:, is_finalist].sum(axis=0)
    undecided = 1 - total + _MONTE_CARLO_ERROR
    chances = included + undecided / (COPIES + 1)
    log_odds[:, is_finalist] = evidence + np.log(chances)
    return log_odds
