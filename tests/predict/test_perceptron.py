import numpy as np
import pytest
import torch

from benchmarks.outcomes import factor_matrix, plant
from omicsieve.predict import perceptron
from omicsieve.select.neural.examples import outcome_examples
from omicsieve.select.neural.losses import mean_loss


def outputs_by_torch(weights, x):
    sizes = [(x.shape[1] + 1) * perceptron.WIDTH, (perceptron.WIDTH + 1) * perceptron.WIDTH]
    for depth, flat in enumerate(weights.split([*sizes, len(weights) - sum(sizes)])):
        layer = flat.reshape(x.shape[1] + 1, -1)
        x = (torch.nn.functional.elu(x) if depth else x) @ layer[:-1] + layer[-1]
    return x


@pytest.mark.parametrize("scenario", ["linear", "multiclass", "continuous", "survival"])
def test_steps_and_losses_are_those_of_torch(scenario):
    rng = np.random.default_rng(0)
    x = 3 * factor_matrix(90, 12, rng)
    outcome = plant(x, scenario, rng)[0]
    order = np.argsort(-outcome.values)
    examples = outcome_examples(x[order], outcome.take(order), 0.1, rng)
    x, targets = examples.inputs, examples.targets.astype(np.float32)
    if scenario == "survival":
        targets[:, 0] //= 4  # Ties.
    start = perceptron.starting_weights(12, np.full(examples.n_outputs, 0.3), rng)
    batches, loss = np.sort(rng.integers(0, 90, (20, 32))), perceptron.LOSSES.index(outcome.type)
    state = np.stack([start, 0 * start, 0 * start])
    for n_steps in (0, 10):
        perceptron.descend(state, n_steps, x, targets, loss, batches[n_steps:][:10], 0.005, 0.01)

    weights = torch.tensor(start, requires_grad=True)

    def loss_by_torch(rows):
        outputs = outputs_by_torch(weights, torch.tensor(x[rows]))
        return mean_loss(outcome.type, outputs[None], torch.tensor(targets[rows])[None])[0]

    mean, square = torch.zeros(2, len(start))
    for step, rows in enumerate(batches, 1):
        slope = torch.autograd.grad(loss_by_torch(rows), weights)[0] + 0.01 * weights.detach()
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        spread = (square / (1 - 0.999**step)).sqrt() + 1e-8
        weights.data -= 0.005 * mean / (1 - 0.9**step) / spread
    np.testing.assert_allclose(state[0], weights.detach(), atol=2e-4)
    ours = perceptron.mean_loss(loss, perceptron.forward(state[0], x)[-1], targets)
    assert ours == pytest.approx(loss_by_torch(slice(None)).item(), rel=1e-4)
