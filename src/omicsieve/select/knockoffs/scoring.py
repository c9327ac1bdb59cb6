"""What a knockoff statistic takes, and what it returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from omicsieve.core.seeds import child_rng
from omicsieve.core.terms import Device, Effort
from omicsieve.select.knockoffs.samplers import SamplerName
from omicsieve.select.knockoffs.threshold import Rule, contest
from omicsieve.select.problem import Problem

if TYPE_CHECKING:
    from omicsieve.select.knockoffs.lineup import Lineup, Places

_MOST_FEATURES = {"quick": 300, "full": 2000}


@dataclass(frozen=True)
class Request:
    """Which knockoffs to draw, and how much work to spend on them."""

    sampler: SamplerName
    copies: int
    effort: Effort
    device: Device

    def draw(self, problem: Problem, keep: int | None) -> "Lineup":
        from omicsieve.select.knockoffs.lineup import draw_lineup

        return draw_lineup(problem, sampler=self.sampler, copies=self.copies, keep=keep)


class Scored(NamedTuple):
    lineup: "Places"
    scores: np.ndarray
    eligible: np.ndarray | bool = True
    rule: Rule = contest


Scorer = Callable[[Iterable[Problem], Request], Iterator[Scored]]
"""Draws one lineup for each problem, and scores its places."""


def column_scorer(score: Callable[..., np.ndarray], **quick_options: int) -> Scorer:
    """Wrap a function of a lineup's columns, the outcome, the covariates and a generator."""

    def scorer(problems: Iterable[Problem], request: Request) -> Iterator[Scored]:
        options = quick_options if request.effort == "quick" else {}
        for problem in problems:
            lineup = request.draw(problem, keep=_MOST_FEATURES[request.effort])
            covariates, rng = problem.training.covariates, child_rng(problem.seed, "statistic")
            yield Scored(lineup, score(lineup.columns, problem.outcome, covariates, rng, **options))

    return scorer
