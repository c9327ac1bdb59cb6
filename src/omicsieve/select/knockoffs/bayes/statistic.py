"""Posterior inclusion scores for a lineup, unmasking the features that fall out of the race."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.bayes.chain import NONE, Columns, Model
from omicsieve.select.knockoffs.bayes.decision import blend
from omicsieve.select.knockoffs.bayes.linear import Effects, no_effects, run_sweeps
from omicsieve.select.knockoffs.bayes.response import Response, linear_responses, responses
from omicsieve.select.knockoffs.bayes.search import (
    Leg,
    empty_model,
    members,
    promising_pairs,
    renumbered,
    run_leg,
    with_pairs,
)

_FINALISTS = 25
_FINALISTS_PER_TERM = 2.5
_FEW_FEATURES = 400
_MOST_MASKED_MEMBERS = 1000
_CONTENDER_SCORE = 0.03
# Chains end in different modes. Their posterior heights, damped by this power, weigh them.
_CHAIN_POWER = 0.1
_LEVEL_HEAD_START = 4.0
_FEWEST_CHAINS, _GROUPS_PER_CHAIN = 3, 40


@dataclass(frozen=True)
class Plan:
    """How much work to do. It counts operations, not seconds, so that results are repeatable."""

    chains: int
    rounds: tuple[int, ...]
    """Per sparse chain, at each stage."""
    sweeps: tuple[int, ...]
    """Of the linear model, at each stage."""
    narrowing: tuple[float, ...]
    """After each stage but the last: 0 keeps all features masked, and 1 only the finalists."""
    pair_scan_limit: float
    """The most multiplications that a scan of all pairs may take."""


PLANS = {
    "quick": Plan(
        1, (3, 4, 4, 7, 14), (3, 4, 6, 12, 36), (0.25, 0.5, 0.75, 1), pair_scan_limit=1e9
    ),
    "full": Plan(
        6,
        (3, 5, 5, 7, 8, 8, 24),
        (10, 15, 20, 30, 50, 80, 600),
        (0, 0.2, 0.4, 0.6, 0.8, 1),
        pair_scan_limit=3e10,
    ),
}


def bayes_scores(
    columns: np.ndarray,
    real: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
    plan: Plan,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Score a lineup's columns. Return places by groups, and which groups may be selected.

    `groups` numbers each feature's group from 0; by default each feature is its own. A group's
    features must have the same `real` place. That place is read only once the group is retired,
    and a retired group is never selected (Ren and Candès, 2023).
    """
    places, n, p = columns.shape
    groups = np.arange(p) if groups is None else groups
    n_groups = groups.max() + 1
    values = np.ascontiguousarray(columns.transpose(2, 0, 1)).reshape(-1, n)
    feature, place = np.divmod(np.arange(p * places), places)
    parts = responses(outcome, covariates)
    n_chains = min(plan.chains, max(_FEWEST_CHAINS, n_groups // _GROUPS_PER_CHAIN))
    chains = [[empty_model(part) for _ in range(n_chains)] for part in parts]
    masked = np.ones(n_groups, dtype=bool)
    linear = [no_effects(response, p) for response in linear_responses(outcome).T]
    background = Background.of(columns.mean(axis=0), covariates)
    scores, standing = np.zeros((2, places, n_groups)), np.zeros(n_groups)
    # Bayes's rule gives a masked column a share of 1 / places. A root of that helps the features
    # that can still be selected, but lets copies fill a model of few features.
    power = 0.75 if p < _FEW_FEATURES else 0.5
    for stage, rounds in enumerate(plan.rounds):
        share = np.where(masked[groups[feature]], 1 / places, 1) ** power
        live = Columns(values, feature, (share / p).astype(np.float32))
        scan_pairs = stage > 0 and len(parts) * len(values) ** 2 * n / 2 <= plan.pair_scan_limit
        stages = [
            _run_stage(live, part, models, rounds, scan_pairs, rng)
            for part, models in zip(parts, chains, strict=True)
        ]
        if outcome.type == "continuous" and len(parts) > 1:
            is_decisive = scan_pairs or stage >= len(plan.rounds) // 2
            rivals = _rivals_left(stages[0].height, stages[1].height, is_decisive)
            parts, stages = parts[rivals], stages[rivals]
        inclusions = (
            np.sum([each.inclusion for each in stages], axis=0),
            run_sweeps(live, background, linear, plan.sweeps[stage], rng),
        )
        for own, inclusion in zip(scores, inclusions, strict=True):
            totals = np.bincount(place * n_groups + groups[feature], inclusion, places * n_groups)
            own[:, masked] = totals.reshape(places, n_groups)[:, masked]
        if stage == len(plan.narrowing):
            break
        standing = standing / 2 + scores.max(axis=0).sum(axis=0)
        n_contenders = np.sum(scores[0].sum(axis=0)[masked] >= _CONTENDER_SCORE)
        n_terms = max(inclusion.sum() for inclusion in inclusions)
        finalists = max(_FINALISTS, _FINALISTS_PER_TERM * n_terms, n_contenders)
        n_masked = round(n_groups * (finalists / n_groups) ** plan.narrowing[stage])
        masked[np.argsort(-standing * masked, kind="stable")[n_masked:]] = False
        target = feature * places + np.where(masked[groups[feature]], place, real[feature])
        kept = target == feature * places + place
        if n_groups < p:
            # A few large groups would otherwise keep most columns in the race to the end.
            room = round(p * (_MOST_MASKED_MEMBERS / p) ** plan.narrowing[stage])
            promise = np.bincount(feature, np.sum(inclusions, axis=0), p)
            promise[_in_use(feature, stages, linear)] = np.inf
            kept &= ~_beyond(max(room, n_masked), promise, masked[groups])[feature]
        positions = np.searchsorted(target[kept], target).clip(max=kept.sum() - 1)
        values, feature, place = values[kept], feature[kept], place[kept]
        linear = [each._replace(columns=positions[each.columns]) for each in linear]
        chains = [[renumbered(model, positions) for model in each.models] for each in stages]
    return blend(scores[0], scores[1], max(each.height for each in stages), masked), masked


def _rivals_left(level: float, spread: float, is_decisive: bool) -> slice:
    """Choose between the two responses of a continuous outcome, by their posterior heights.

    The level stays until it has had its chance at pairs.
    """
    if spread < level + _LEVEL_HEAD_START:
        return slice(1)
    return slice(1 if is_decisive else 0, 2)


class _Stage(NamedTuple):
    models: list[Model]
    """Where each chain ended, best first."""
    inclusion: np.ndarray
    height: float


def _in_use(feature: np.ndarray, stages: list[_Stage], linear: list[Effects]) -> np.ndarray:
    """Return the features that some chain holds."""
    sparse = (feature[members(model)] for stage in stages for model in stage.models)
    return np.concatenate([*sparse, *(np.flatnonzero(one.kinds != NONE) for one in linear)])


def _beyond(room: int, promise: np.ndarray, is_masked: np.ndarray) -> np.ndarray:
    """Mark the masked features that are not among the most promising. All their places go."""
    order = np.flatnonzero(is_masked)[np.argsort(-promise[is_masked], kind="stable")]
    return np.isin(np.arange(len(promise)), order[room:]) & np.isfinite(promise)


def _run_stage(
    columns: Columns,
    response: Response,
    models: list[Model],
    rounds: int,
    scan_pairs: bool,
    rng: np.random.Generator,
) -> _Stage:
    if scan_pairs:
        pairs = promising_pairs(columns.values, response, models[0])
        models = [with_pairs(columns, response, model, pairs) for model in models]
    return _pooled([run_leg(columns, response, model, rounds, rng) for model in models])


def _pooled(legs: list[Leg]) -> _Stage:
    legs.sort(key=lambda leg: -leg.height)
    weights = softmax([_CHAIN_POWER * leg.height for leg in legs])
    inclusion = weights @ [leg.inclusion for leg in legs]
    return _Stage([leg.model for leg in legs], inclusion, legs[0].height)
