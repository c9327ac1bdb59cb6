"""Our default form: a dense network whose inputs pass through gates that the graph helps to set.

The published graph layer mixes neighbours by random weights, which a few hundred samples hardly
move. Here each round trains the network, measures how much it relies on each feature, and turns
that into a chance of mattering. The mean of those chances so far is the next round's gate.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logsumexp

from omicsieve.core.seeds import child_rng
from omicsieve.core.terms import Device
from omicsieve.select.gedfn.evidence import Evidence
from omicsieve.select.gedfn.neighbourhoods import posterior_log_odds
from omicsieve.select.gedfn.network import GraphNetwork, Wiring
from omicsieve.select.gedfn.scores import sensitivities
from omicsieve.select.gedfn.training import Trained, Training, as_examples, train
from omicsieve.select.neural.examples import Examples
from omicsieve.select.neural.network import Weights
from omicsieve.select.problem import Problem

_ROUNDS = 4
# Adam's steps ignore an input's scale, so a gate acts as the prior variance of the input's effect.
# With a fixed total, the network learns equally fast from any number of features.
_TOTAL_GATE = 500.0
_COVARIATE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Gated:
    scores: np.ndarray
    """−log(1 − the mean chance over the rounds), which does not round to ties near certainty."""
    gates: np.ndarray
    """What multiplies each input of `last`."""
    last: Trained


def fit_gated(
    network: GraphNetwork,
    links: csr_array | None,
    problem: Problem,
    training: Training,
    fits: int,
    device: Device,
) -> Gated:
    x, covariates = problem.training.x, problem.training.covariates
    inputs, n_features = np.hstack([x, covariates], dtype=np.float32), x.shape[1]
    contrasts = len(problem.outcome.labels) - 1 if problem.outcome.has_classes else 1
    unlinked = Wiring(csr_array((n_features, n_features), dtype=bool))
    chances, log_odds = np.ones(n_features), []
    for number in range(_ROUNDS):
        shares = np.append(chances / chances.sum(), [_COVARIATE_SHARE] * covariates.shape[1])
        gates, rng = (_TOTAL_GATE * shares).astype(np.float32), child_rng(problem.seed, number)
        examples = as_examples(inputs * gates, problem.outcome, rng)
        squares = np.zeros(len(gates))
        for _ in range(fits):
            last = train(network, _start(network, examples, rng), examples, training, rng, device)
            squares += sensitivities(network, last.weights, examples.inputs) * gates**2
        if not squares.any():
            return Gated(np.zeros(n_features), gates, last)
        # At first, the correlated neighbours of one true feature would pass for a module.
        graph = Wiring(links) if number and links is not None else unlinked
        evidence = Evidence.of(squares, inputs, shares, graph, contrasts)
        log_odds.append(posterior_log_odds(evidence, graph))
        chances = expit(log_odds).mean(axis=0)
    return Gated(-logsumexp(log_expit(np.negative(log_odds)), axis=0, b=1 / _ROUNDS), gates, last)


def _start(network: GraphNetwork, examples: Examples, rng: np.random.Generator) -> Weights:
    """Start with no effect of any input, so that all reliance on one is learned."""
    weights = network.start(examples.inputs.shape[1], examples.n_outputs, rng)
    weights["hidden0"][:] = 0
    weights["hidden0_bias"][:] = rng.uniform(-0.25, 0.75, network.hidden[0])
    weights["output"] *= 2
    if examples.type == "multiclass":
        weights["output_bias"][:] = np.log(examples.targets.sum(axis=0) + 1)
    return weights
