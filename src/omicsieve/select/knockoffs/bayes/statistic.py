"""Posterior inclusion scores for a lineup, unmasking the features that fall out of the race."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from omicsieve.core.outcome import Outcome
from omicsieve.select.knockoffs.bayes.chain import (
    NONE,
    Columns,
    Model,
    fit_model,
    renumbered,
    with_pairs,
)
from omicsieve.select.knockoffs.bayes.decision import blend
from omicsieve.select.knockoffs.bayes.linear import Effects, no_effects, run_sweeps, unexplained
from omicsieve.select.knockoffs.bayes.pairs import promising_pairs
from omicsieve.select.knockoffs.bayes.race import Race
from omicsieve.select.knockoffs.bayes.response import Response, linear_responses, responses
from omicsieve.select.knockoffs.bayes.search import (
    Leg,
    count_pairs,
    empty_model,
    members,
    run_leg,
    term_limit,
)
from omicsieve.select.knockoffs.reserve import Reserve

_FINALISTS = 25
_FINALISTS_PER_TERM = 2.5
_FEW_TO_MANY_FEATURES = 300, 500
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
    pauses_scans: bool = False
    """Whether a scan that finds no pair is repeated only at the last stage."""
    breadth: float = 2e4
    """The features that the first stage takes, times the root of the number of rows."""

    def room(self, n_rows: int) -> int:
        """More rows make a column dearer, and a feature that matters easier to pick out."""
        return max(round(self.breadth / np.sqrt(n_rows)), _FINALISTS)


PLANS = {
    "quick": Plan(
        1,
        (3, 4, 4, 7, 14),
        (3, 4, 6, 12, 36),
        (0.25, 0.5, 0.75, 1),
        pair_scan_limit=1e9,
        pauses_scans=True,
    ),
    "full": Plan(
        6,
        (3, 5, 5, 7, 8, 8, 24),
        (10, 15, 20, 30, 50, 80, 600),
        (0, 0.2, 0.4, 0.6, 0.8, 1),
        pair_scan_limit=3e10,
        breadth=1e5,
    ),
}


def bayes_scores(
    reserve: Reserve,
    real: np.ndarray,
    outcome: Outcome,
    covariates: np.ndarray,
    plan: Plan,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Score hidden features. Return places by groups, and which groups may be selected.

    `groups` numbers each feature's group from 0; by default each feature is its own. A group's
    features must have the same `real` place. That place is read only once the group is retired,
    and a retired group is never selected (Ren and Candès, 2023). Features for which the first
    stage has no room can join a later one, if they fit what the models then leave unexplained.
    """
    p, places, n = reserve.shape
    race = Race(reserve, real, np.arange(p) if groups is None else groups)
    n_groups, room = len(race.masked), min(plan.room(n), p)
    parts = responses(outcome, covariates)
    n_chains = min(plan.chains, max(_FEWEST_CHAINS, n_groups // _GROUPS_PER_CHAIN))
    chains = [[empty_model(part) for _ in range(n_chains)] for part in parts]
    linear = [no_effects(response, p) for response in linear_responses(outcome).T]
    scores, standing = np.zeros((2, places, n_groups)), np.zeros(n_groups)
    # Bayes's rule gives a masked column a share of 1 / places. A root of that helps the features
    # that can still be selected, but lets copies fill a model of few features.
    power = float(np.interp(p, _FEW_TO_MANY_FEATURES, (0.75, 0.5)))
    race.recruit(room, _unexplained(race.columns(power), parts, chains, linear))
    n_starters, can_scan = np.count_nonzero(race.masked), False
    for stage, rounds in enumerate(plan.rounds):
        live = race.columns(power)
        scan_cost = len(parts) * len(live.values) ** 2 * n / 2
        may_pause = plan.pauses_scans and can_scan and stage < len(plan.narrowing)
        can_scan = stage > 0 and scan_cost <= plan.pair_scan_limit
        stages = []
        for part, models in zip(parts, chains, strict=True):
            if can_scan and (count_pairs(models[0]) or not may_pause):
                pairs = promising_pairs(
                    live.values, fit_model(live.values, part, models[0]).residuals
                )
                models = [
                    with_pairs(live, part, model, pairs, term_limit(part)) for model in models
                ]
            stages.append(_pooled([run_leg(live, part, model, rounds, rng) for model in models]))
        if outcome.type == "continuous" and len(parts) > 1:
            is_decisive = can_scan or stage >= len(plan.rounds) // 2
            rivals = _rivals_left(stages[0].height, stages[1].height, is_decisive)
            parts, stages = parts[rivals], stages[rivals]
        inclusions = (
            np.sum([each.inclusion for each in stages], axis=0),
            run_sweeps(live, reserve.background, linear, plan.sweeps[stage], rng),
        )
        del live
        for own, inclusion in zip(scores, inclusions, strict=True):
            race.record(own, inclusion)
        if stage == len(plan.narrowing):
            break
        masked, narrowing = np.flatnonzero(race.masked), plan.narrowing[stage]
        standing[masked] = standing[masked] / 2 + scores[:, :, masked].max(axis=0).sum(axis=0)
        n_contenders = np.sum(scores[0][:, masked].sum(axis=0) >= _CONTENDER_SCORE)
        n_terms = max(inclusion.sum() for inclusion in inclusions)
        finalists = max(_FINALISTS, _FINALISTS_PER_TERM * n_terms, n_contenders)
        n_masked = round(max(n_starters * (finalists / n_starters) ** narrowing, finalists))
        promise, n_members = np.sum(inclusions, axis=0), p
        if n_groups < p:
            # A few large groups would otherwise keep most columns in the race to the end.
            promise[_in_use(stages, linear)] = np.inf
            n_members = max(round(room * (_MOST_MASKED_MEMBERS / room) ** narrowing), n_masked)
        retiring = masked[np.argsort(-standing[masked], kind="stable")[n_masked:]]
        positions = race.retire(retiring, promise, n_members)
        linear = [each._replace(columns=positions[each.columns]) for each in linear]
        chains = [[renumbered(model, positions) for model in each.models] for each in stages]
        if race.n_waiting and narrowing < 1:
            # Twice as many stay as join, unless the effects are so many that most must be waiting.
            count = round(max(room * (finalists / room) ** narrowing / 2, finalists))
            race.recruit(count, _unexplained(race.columns(power), parts, chains, linear))
    seen, blended = np.flatnonzero(race.masked | (standing > 0)), np.zeros((places, n_groups))
    height = max(each.height for each in stages)
    blended[:, seen] = blend(scores[0][:, seen], scores[1][:, seen], height, race.masked[seen])
    return blended, race.masked


def _unexplained(
    columns: Columns, parts: list[Response], chains: list[list[Model]], linear: list[Effects]
) -> np.ndarray:
    """Return the residuals of each response's best sparse model, and of each linear one."""
    sparse = [
        fit_model(columns.values, part, best._replace(coefficients=best.coefficients.copy()))
        for part, (best, *_) in zip(parts, chains, strict=True)
    ]
    of_linear = [unexplained(columns.values, effects) for effects in linear]
    return np.column_stack([*(fit.residuals for fit in sparse), *of_linear])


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


def _in_use(stages: list[_Stage], linear: list[Effects]) -> np.ndarray:
    """Return the columns that some chain holds."""
    sparse = (members(model) for stage in stages for model in stage.models)
    return np.concatenate([*sparse, *(one.columns[one.kinds != NONE] for one in linear)])


def _pooled(legs: list[Leg]) -> _Stage:
    legs.sort(key=lambda leg: -leg.height)
    weights = softmax([_CHAIN_POWER * leg.height for leg in legs])
    inclusion = weights @ [leg.inclusion for leg in legs]
    return _Stage([leg.model for leg in legs], inclusion, legs[0].height)
