"""The default method: several knockoffs per feature, one statistic and knockoff+.

Any sampler combines with any statistic, and with any aggregation of several draws.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pkgutil import resolve_name
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from omicsieve.core.seeds import child_seed
from omicsieve.core.terms import Device, Effort
from omicsieve.select.knockoffs import descriptions
from omicsieve.select.knockoffs.samplers import PublishedSampler, SamplerName
from omicsieve.select.knockoffs.scoring import Request, Scored
from omicsieve.select.knockoffs.statistics import MOST_COPIES, STATISTICS, StatisticName
from omicsieve.select.method import Method
from omicsieve.select.problem import Problem, Selection

_USUAL_DRAWS = 25


class Knockoffs(Method):
    screen_description = descriptions.SYMMETRIC_SCREEN

    statistic: StatisticName = "bayes"
    """How features are scored against their knockoffs."""
    sampler: SamplerName = "gaussian"
    """How knockoffs are drawn."""
    copies: int = Field(default=10, ge=1, le=MOST_COPIES)
    """Knockoffs per feature. A published sampler has one unless this is given."""
    aggregation: Literal["e_values", "quantile", "kopi"] | None = None
    """How to merge the lists of several draws."""
    draws: int = Field(default=1, ge=1, le=1000)
    """Draws of the knockoffs. An aggregation has 25 unless this is given."""
    inner_fdr: float = Field(default=0.05, gt=0, lt=1)
    """The level within each draw, for e-values. Half of the study's `fdr` suits best."""

    @model_validator(mode="before")
    @classmethod
    def _fill_dependent_defaults(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("sampler") in get_args(PublishedSampler):
            given = {"copies": 1, **given}
        if isinstance(given, dict) and given.get("aggregation") and cls is Knockoffs:
            given = {"draws": _USUAL_DRAWS, **given}
        return given

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.draws > 1 and self.aggregation is None:
            raise ValueError("several draws need an aggregation. Add aggregation: e_values.")
        if self.copies > (most := STATISTICS[self.statistic].most_copies):
            raise ValueError(f"the {self.statistic} statistic takes {most} copies at most.")
        return self

    def describe(self, level: str) -> str:
        rule = f"The list follows {descriptions.KNOCKOFF_PLUS}"
        if self.aggregation is not None:
            how = descriptions.AGGREGATION_WORDS[self.aggregation].format(inner=self.inner_fdr)
            rule = f"The list merges {self.draws} draws {how}"
        return (
            "model-X knockoffs (Candès et al., 2018). Features competed with "
            f"{descriptions.describe_knockoffs(self.sampler, self.copies)}, and were scored by "
            f"{descriptions.STATISTIC_WORDS[self.statistic]}. {rule} {level}"
        )

    def select(
        self, problems: Iterable[Problem], *, effort: Effort, device: Device
    ) -> Iterator[Selection]:
        from omicsieve.select.knockoffs.lineup import judge
        from omicsieve.select.knockoffs.published.combine import collect, combine

        scored = self.score(problems, effort=effort, device=device)
        for first in scored:
            if self.aggregation is None:
                yield judge(*first)
            else:
                draws = collect(chain([first], islice(scored, self.draws - 1)))
                yield combine(draws, self.aggregation, self.inner_fdr)

    def score(
        self, problems: Iterable[Problem], *, effort: Effort, device: Device
    ) -> Iterator[Scored]:
        """Yield all the draws of each problem in turn. The first is that of a single draw."""
        drawn = (
            replace(problem, seed=child_seed(problem.seed, "draw", draw)) if draw else problem
            for problem in problems
            for draw in range(self.draws)
        )
        request = Request(self.sampler, self.copies, effort, device)
        return resolve_name(STATISTICS[self.statistic].scorer)(drawn, request)
