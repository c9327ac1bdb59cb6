"""What DeepPINK and DeepPIG share: knockoffs in, a stack of paired networks, knockoff+ out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Device, Effort
from omicsieve.select.knockoffs.descriptions import (
    KNOCKOFF_PLUS,
    SYMMETRIC_SCREEN,
    describe_knockoffs,
)
from omicsieve.select.knockoffs.samplers import SamplerName
from omicsieve.select.method import Method
from omicsieve.select.neural.chunks import chunks
from omicsieve.select.problem import Problem, Selection

if TYPE_CHECKING:
    from omicsieve.select.deeppig.networks import Paired
    from omicsieve.select.knockoffs.lineup import Lineup
    from omicsieve.select.neural.trainer import Fit, Job

MOST_FEATURES = {"quick": 200, "full": 400}
_VALIDATION_SHARE = 0.1
_BATCHES = 12
_PATIENCE = 30
_EPOCHS = 300


class PairedMethod(Method):
    uses_gpu: ClassVar[bool] = True
    screen_description = SYMMETRIC_SCREEN

    sampler: SamplerName = "gaussian"
    """How knockoffs are drawn."""
    copies: int = Field(default=3, ge=1, le=10)
    """Knockoffs per feature."""
    width: int | None = Field(default=32, ge=1, le=1000)
    """Hidden units, or None for one per feature."""
    rate: float = Field(default=0.005, gt=0, le=0.1)
    """Adam's learning rate."""
    l1: float = Field(default=1e-4, ge=0, le=1)
    """The L1 penalty on the weights."""

    def describe(self, level: str) -> str:
        knockoffs = describe_knockoffs(self.sampler, self.copies)
        return (
            f"{self.description}. Features competed with {knockoffs}. "
            f"The list follows {self._describe_threshold()} {level}"
        )

    def _describe_threshold(self) -> str:
        return KNOCKOFF_PLUS

    def select(
        self, problems: Iterable[Problem], *, effort: Effort, device: Device
    ) -> Iterator[Selection]:
        from omicsieve.select.knockoffs.lineup import judge

        for lineup, importances in self.importances(problems, effort=effort, device=device):
            yield judge(lineup, importances)

    def importances(
        self, problems: Iterable[Problem], *, effort: Effort, device: Device
    ) -> "Iterator[tuple[Lineup, np.ndarray]]":
        """Yield each problem's lineup, without its rows, and the importance of each column."""
        from omicsieve.select.neural.device import chunk_bytes

        prepared = (self._prepare(problem, effort) for problem in problems)
        for chunk in chunks(prepared, lambda item: item[1].nbytes, chunk_bytes(device)):
            fits = self._fit([job for _, job in chunk], device)
            for (lineup, job), fit in zip(chunk, fits, strict=True):
                yield lineup, job.network.importances(fit.weights)

    def _network(self, places: int, features: int) -> "Paired":
        raise NotImplementedError

    def _fit(self, jobs: "list[Job[Paired]]", device: Device) -> "list[Fit]":
        """Train the jobs, and return weights with a filter for each place."""
        raise NotImplementedError

    def _prepare(self, problem: Problem, effort: Effort) -> "tuple[Lineup, Job[Paired]]":
        lineup = self._lineup(problem, MOST_FEATURES[effort] if problem.keep is None else None)
        # The job holds the rows, and the judge does not need them.
        return replace(lineup, columns=lineup.columns[:, :0].copy()), self._job(lineup, problem)

    def _lineup(self, problem: Problem, keep: int | None) -> "Lineup":
        from omicsieve.select.knockoffs.lineup import draw_lineup

        return draw_lineup(problem, sampler=self.sampler, copies=self.copies, keep=keep)

    def _job(self, lineup: "Lineup", problem: Problem) -> "Job[Paired]":
        from omicsieve.select.deeppig.networks import paired_inputs
        from omicsieve.select.neural.examples import outcome_examples
        from omicsieve.select.neural.trainer import Job, Schedule

        rng, covariates = child_rng(problem.seed, "network"), problem.training.covariates
        inputs = paired_inputs(lineup.columns, covariates)
        examples = outcome_examples(inputs, problem.outcome, _VALIDATION_SHARE, rng)
        network = self._network(self.copies + 1, len(lineup.features))
        width = self.width or len(lineup.features)
        weights = network.start(width, covariates.shape[1], examples.n_outputs, rng)
        schedule = Schedule(self.rate, _BATCHES, _PATIENCE)
        seed = child_seed(problem.seed, "batches")
        return Job(network, weights, examples, schedule, _EPOCHS, seed)
