"""GEDFN (Kong and Yu, 2018): the features that a network guided by a gene graph relies on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Device, Effort
from omicsieve.select.problem import Problem, Selection
from omicsieve.select.top_list import Screened, TopList

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from omicsieve.select.gedfn.gates import Gated
    from omicsieve.select.gedfn.training import Trained

_FITS = {"full": 4, "quick": 1}
_LAYER_BATCH, _GATED_BATCH = 8, 32
_LAYER_RATE, _GATED_RATE = 1e-4, 1e-3
_LAYER_STOP, _GATED_STOP = 0.1, 0.05
_MOST_BATCHES = 64
_KEEPING = ", keeping the {top} with the highest scores"


class GEDFN(TopList):
    description = (
        "a neural network whose inputs are weighted by the evidence around them in a gene network, "
        "a variant of a graph-embedded network (Kong and Yu, 2018)" + _KEEPING
    )
    uses_gpu: ClassVar[bool] = True
    needs_network: ClassVar[bool] = True

    score: Literal["gates", "change", "published", "published_leaving"] = "gates"
    """All but `gates` train the published graph layer, and score its weights."""
    fits: int | None = Field(default=None, ge=1, le=100)
    """Networks whose scores are averaged: by default 4 for the list, and 1 in a repetition."""
    hidden: tuple[PositiveInt, ...] = Field(default=(64, 16), min_length=1)
    """The widths of the dense layers."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    """The share of those layers' units that each training row loses."""
    rate: float | None = Field(default=None, gt=0, le=0.1)
    """Adam's learning rate: by default 0.001 with gates, and 0.0001 with the graph layer."""
    epochs: int = Field(default=100, ge=1)
    """The most passes over the samples."""
    stop_loss: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Training ends at this mean loss: by default 0.05 with gates, and 0.1 with the graph layer.

    With gates or survival, it is a share of the first epoch's loss.
    """
    l2: float = Field(default=0.0, ge=0, le=1)
    """The penalty on the sum of all squared weights."""

    def describe(self, level: str) -> str:
        if self.score == "gates":
            return super().describe(level)
        layer = "a graph-embedded deep feedforward network (Kong and Yu, 2018)"
        return (layer + _KEEPING).format(top=self.top)

    def select(
        self, problems: Iterable[Problem], *, effort: Effort, device: Device
    ) -> Iterator[Selection]:
        from omicsieve.data.links import coverage

        for problem in problems:
            assert problem.training.network is not None
            screened = Screened.of(problem, problem.training.x.shape[1])
            kept, fits = screened.features, self.fits or _FITS[effort]
            links = problem.training.network[kept][:, kept]
            scores, q_values = np.zeros(screened.n_features), np.ones(screened.n_features)
            if self.score == "gates":
                scores[kept] = self.fit_gates(screened.problem, links, fits, device).scores
            else:
                seeds = [child_seed(problem.seed, "fit", number) for number in range(fits)]
                each = [replace(screened.problem, seed=seed) for seed in seeds]
                scores[kept] = np.mean([self._layer_scores(one, links, device) for one in each], 0)
            q_values[self._members(scores)] = 0.0
            notes = (coverage(links, "fitted features"),)
            yield Selection(scores, q_values, "ranking", len(kept), notes=notes)

    def fit_gates(
        self, problem: Problem, links: "csr_array | None", fits: int, device: Device
    ) -> "Gated":
        """Without links, each gate follows its own feature's evidence alone."""
        from omicsieve.select.gedfn.gates import fit_gated
        from omicsieve.select.gedfn.network import GraphNetwork
        from omicsieve.select.gedfn.training import Training

        batch, rate = self._batch(_GATED_BATCH, problem), self.rate or _GATED_RATE
        stop = _GATED_STOP if self.stop_loss is None else self.stop_loss
        training = Training(batch, rate, self.l2, self.epochs, stop, is_relative=True)
        network = GraphNetwork(None, self.hidden, self.dropout)
        return fit_gated(network, links, problem, training, fits, device)

    def fit_layer(self, problem: Problem, links: "csr_array | None", device: Device) -> "Trained":
        """Train the published network, or without links the paper's dense one."""
        from omicsieve.select.gedfn.network import GraphNetwork, Wiring
        from omicsieve.select.gedfn.training import Training, as_examples, train

        batch, rate = self._batch(_LAYER_BATCH, problem), self.rate or _LAYER_RATE
        stop = _LAYER_STOP if self.stop_loss is None else self.stop_loss
        # Cox's loss is low from the start where events are few.
        is_relative = problem.outcome.type == "survival"
        training = Training(batch, rate, self.l2, self.epochs, stop, is_relative)
        network = GraphNetwork(None if links is None else Wiring(links), self.hidden, self.dropout)
        rng = child_rng(problem.seed, "network")
        inputs = np.hstack([problem.training.x, problem.training.covariates], dtype=np.float32)
        examples = as_examples(inputs, problem.outcome, rng)
        start = network.start(inputs.shape[1], examples.n_outputs, rng)
        return train(network, start, examples, training, rng, device)

    def _layer_scores(self, problem: Problem, links: "csr_array", device: Device) -> np.ndarray:
        from omicsieve.select.gedfn.scores import connection_weights, weight_changes

        fit = self.fit_layer(problem, links, device)
        wiring = fit.network.wiring
        assert wiring is not None
        if self.score == "change":
            return weight_changes(wiring, fit.start, fit.weights)
        return connection_weights(wiring, fit.weights, leaving=self.score == "published_leaving")

    def _batch(self, smallest: int, problem: Problem) -> int:
        n = len(problem.outcome)
        return min(n, smallest * ceil(n / _MOST_BATCHES / smallest))
