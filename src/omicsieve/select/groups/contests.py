"""One resolution: each group against its knockoff copies."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from omicsieve.core.outcome import Outcome
from omicsieve.select.groups.blocks import members_of
from omicsieve.select.groups.components import by_group, summary_weights
from omicsieve.select.groups.evidence import place_evidence
from omicsieve.select.groups.sampler import fit_group_sampler
from omicsieve.select.knockoffs.bayes.statistic import PLANS, bayes_scores
from omicsieve.select.knockoffs.lineup import hide
from omicsieve.select.knockoffs.threshold import knockoff_q_values
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import covariate_basis, residuals, standardise

COPIES = 10
_SMALLEST_SUMMARISED = 3
_CHAINS = 2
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
    columns: np.ndarray
    """Places by rows by candidates: the features, and then the groups' first components."""
    owners: np.ndarray
    """Each candidate's group."""
    real: np.ndarray
    """Each group's real place."""


def draw_groups(training: TrainingSet, groups: np.ndarray, rng: np.random.Generator) -> GroupLineup:
    """`groups` numbers each feature's group from 0, without gaps."""
    real = rng.integers(COPIES + 1, size=groups.max() + 1)
    drawn, _ = fit_group_sampler(training, groups, COPIES).draw(COPIES, rng)
    hidden = hide(training.x, drawn.transpose(1, 2, 0), real[groups])
    return GroupLineup(training, *_with_components(hidden, groups, training.covariates), real)


def hold_contests(lineup: GroupLineup, outcome: Outcome, rng: np.random.Generator) -> Contests:
    real, training = lineup.real, lineup.training
    log_odds = _log_odds(lineup.columns, real, lineup.owners, training, outcome, rng)
    ordered = np.sort(log_odds, axis=0)
    # The log odds of the best place against all others, or 0 if they are below even.
    margins = np.maximum(ordered[-1] - logsumexp(ordered[:-1], axis=0), 0)
    is_real = np.arange(COPIES + 1)[:, None] == real
    rivals = logsumexp(np.where(is_real, -np.inf, log_odds), axis=0) - np.log(COPIES)
    scores = np.round(np.sum(log_odds * is_real, axis=0) - rivals, 12)
    q_values = knockoff_q_values(margins, log_odds.argmax(axis=0) == real, COPIES)
    return Contests(lineup.owners[: training.x.shape[1]], scores, q_values)


def _with_components(
    hidden: np.ndarray, groups: np.ndarray, covariates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns that the statistic may use, and the group of each.

    These are the features and then each group's first component, with which a sparse model can
    explain an outcome that a whole module drives.
    """
    places, n, p = hidden.shape
    summarised = np.flatnonzero(np.bincount(groups) >= _SMALLEST_SUMMARISED)
    # Weights that were fitted to the real columns would mark their place.
    weights = summary_weights(residuals(hidden[0], covariate_basis(covariates)), groups)
    stacked = hidden.transpose(2, 0, 1)
    summaries = by_group(weights, groups)[:, summarised].T @ stacked.reshape(p, -1)
    summaries = standardise(summaries.reshape(-1, n).T).T.reshape(-1, places, n)
    columns = np.concatenate([stacked, summaries]).transpose(1, 2, 0)
    return columns, np.concatenate([groups, summarised])


def _log_odds(
    columns: np.ndarray,
    real: np.ndarray,
    owners: np.ndarray,
    training: TrainingSet,
    outcome: Outcome,
    rng: np.random.Generator,
) -> np.ndarray:
    """Score places by groups: the default statistic names finalists, and Bayes factors join in.

    The other groups score 0 and can never be listed, so their real columns may be used.
    """
    plan = replace(PLANS["quick"], chains=_CHAINS)
    inclusion, is_masked = bayes_scores(
        columns, real[owners], outcome, training.covariates, plan, rng, owners
    )
    is_finalist = is_masked & (inclusion.sum(axis=0) >= _LEAST_INCLUSION)
    log_odds = np.zeros(inclusion.shape)
    if not is_finalist.any():
        return log_odds
    p, members = training.x.shape[1], members_of(owners)
    background, masked = training.x.copy(), np.flatnonzero(is_finalist[owners[:p]])
    background[:, masked] = sum(place[:, masked] for place in columns) / len(columns)
    finalists = [members[group] for group in np.flatnonzero(is_finalist)]
    # A group's component is as likely as all its features together.
    weights = [np.where(own >= p, len(own) - 1, 1) for own in finalists]
    evidence = place_evidence(
        [columns[:, :, own] for own in finalists],
        [weight / weight.sum() for weight in weights],
        background,
        outcome,
        training.covariates,
    )
    included, total = inclusion[:, is_finalist], inclusion[:, is_finalist].sum(axis=0)
    undecided = 1 - total + _MONTE_CARLO_ERROR
    chances = included + undecided / len(columns)
    log_odds[:, is_finalist] = evidence + np.log(chances)
    return log_odds
