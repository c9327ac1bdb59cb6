"""The default statistic, as the method calls it."""

from collections.abc import Iterable, Iterator

from omicsieve.core.seeds import child_rng
from omicsieve.select.knockoffs.bayes.decision import posterior_contest
from omicsieve.select.knockoffs.bayes.statistic import PLANS, bayes_scores
from omicsieve.select.knockoffs.scoring import Request, Scored
from omicsieve.select.problem import Problem


def bayes_scorer(problems: Iterable[Problem], request: Request) -> Iterator[Scored]:
    return (_score(problem, request) for problem in problems)


def _score(problem: Problem, request: Request) -> Scored:
    lineup, rng = request.draw(problem, keep=None), child_rng(problem.seed, "statistic")
    covariates, plan = problem.training.covariates, PLANS[request.effort]
    found = bayes_scores(lineup.columns, lineup.real, problem.outcome, covariates, plan, rng)
    return Scored(lineup, *found, posterior_contest)
