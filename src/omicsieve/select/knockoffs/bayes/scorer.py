"""The default statistic, as the method calls it."""

from collections.abc import Iterable, Iterator

import numpy as np

from omicsieve.core.seeds import child_rng
from omicsieve.select.knockoffs.bayes.decision import posterior_contest
from omicsieve.select.knockoffs.bayes.statistic import PLANS, bayes_scores
from omicsieve.select.knockoffs.gaussian import GaussianSampler
from omicsieve.select.knockoffs.lazy import LazyReserve
from omicsieve.select.knockoffs.lineup import Places
from omicsieve.select.knockoffs.reserve import DrawnReserve, Reserve
from omicsieve.select.knockoffs.samplers import fit_sampler
from omicsieve.select.knockoffs.scoring import Request, Scored
from omicsieve.select.problem import Problem


def bayes_scorer(problems: Iterable[Problem], request: Request) -> Iterator[Scored]:
    return (_score(problem, request) for problem in problems)


def _score(problem: Problem, request: Request) -> Scored:
    plan, rng = PLANS[request.effort], child_rng(problem.seed, "statistic")
    places, reserve = _hidden(problem, request, plan.room(len(problem.outcome)))
    covariates = problem.training.covariates
    found = bayes_scores(reserve, places.real, problem.outcome, covariates, plan, rng)
    return Scored(places, *found, posterior_contest)


def _hidden(problem: Problem, request: Request, room: int) -> tuple[Places, Reserve]:
    """Draw lazily where the models have no room for all features, and no screen reads them all."""
    training, p = problem.training, problem.training.x.shape[1]
    sampler = fit_sampler(training, request.sampler, request.copies)
    if p <= room or (problem.keep or p) < p or not isinstance(sampler, GaussianSampler):
        lineup = request.draw(problem, keep=None)
        return lineup, DrawnReserve.of(lineup.columns, training.covariates, room)
    rng = child_rng(problem.seed, "lineup")
    places = Places(np.arange(p), rng.integers(request.copies + 1, size=(p,)), p, sampler.guarantee)
    return places, LazyReserve(sampler, places.real, training.covariates, room, rng)
