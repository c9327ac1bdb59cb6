"""A perceptron with two hidden ELU layers, and its Adam steps.

Every repetition fits a few of these. They are so small that importing torch, and its cost per
step, would be most of the work. Weights are one flat array, in which each layer is a matrix of
inputs by outputs with its biases as a last row.
"""

import numpy as np

from omicsieve.core.compiled import njit

WIDTH = 32
LOSSES = ("binary", "multiclass", "continuous", "survival")
_BINARY, _MULTICLASS, _CONTINUOUS = range(3)
_F = np.float32
_compiled = njit(cache=True, error_model="numpy")


def starting_weights(n_inputs: int, intercepts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Start at the model without features, so that an early stop falls back on that model."""
    parts = []
    for size in (n_inputs, WIDTH):
        parts += [(2 * rng.random(size * WIDTH) - 1) / size**0.5, np.zeros(WIDTH)]
    return np.concatenate([*parts, np.zeros(WIDTH * len(intercepts)), intercepts], dtype=_F)


@_compiled
def forward(weights: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the values of both hidden layers, and the outputs."""
    first, second, last = _layers(weights, x.shape[1])
    inner = _elu(_affine(x, first))
    outer = _elu(_affine(inner, second))
    return inner, outer, _affine(outer, last)


@_compiled
def descend(
    state: np.ndarray,
    n_steps: int,
    x: np.ndarray,
    targets: np.ndarray,
    loss: int,
    batches: np.ndarray,
    rate: float,
    decay: float,
) -> None:
    """Take a step for each batch of rows. `state` holds the weights and Adam's two moments."""
    weights, mean, square = state[0], state[1], state[2]
    gradient = np.empty(len(weights), _F)
    _, second, last = _layers(weights, x.shape[1])
    by_first, by_second, by_last = _layers(gradient, x.shape[1])
    for batch in range(len(batches)):
        inputs = _rows(x, batches[batch])
        inner, outer, pulls = forward(weights, inputs)
        mean_loss(loss, pulls, _rows(targets, batches[batch]))
        _layer_gradient(outer, pulls, by_last)
        pulls = _pulled_back(pulls, last, outer)
        _layer_gradient(inner, pulls, by_second)
        _layer_gradient(inputs, _pulled_back(pulls, second, inner), by_first)
        step = n_steps + batch + 1.0
        stride, correction = _F(rate / (1 - 0.9**step)), _F(1 / (1 - 0.999**step))
        for at in range(len(weights)):
            slope = gradient[at] + _F(decay) * weights[at]
            mean[at] += _F(0.1) * (slope - mean[at])
            square[at] += _F(0.001) * (slope * slope - square[at])
            weights[at] -= stride * mean[at] / (np.sqrt(square[at] * correction) + _F(1e-8))


@_compiled
def mean_loss(loss: int, outputs: np.ndarray, targets: np.ndarray) -> float:
    """Return the loss, and overwrite the outputs with its gradient.

    Survival targets are a time's rank and its event, and the rows must come by falling time.
    """
    n, total = len(outputs), 0.0
    if loss > _CONTINUOUS:
        return _cox_loss(outputs, targets)
    for row in range(n):
        if loss == _CONTINUOUS:
            error = np.float64(outputs[row, 0]) - targets[row, 0]
            total += error * error
            outputs[row, 0] = 2 * error / n
            continue
        # Two classes are a softmax beside a fixed output of zero.
        peak = 0.0 if loss == _BINARY else -np.inf
        for at in range(outputs.shape[1]):
            peak = max(peak, outputs[row, at])
        odds = np.exp(-peak) if loss == _BINARY else 0.0
        for at in range(outputs.shape[1]):
            total -= targets[row, at] * outputs[row, at]
            outputs[row, at] = np.exp(outputs[row, at] - peak)
            odds += outputs[row, at]
        total += peak + np.log(odds)
        for at in range(outputs.shape[1]):
            outputs[row, at] = (outputs[row, at] / odds - targets[row, at]) / n
    return total / n


@_compiled
def _cox_loss(risks: np.ndarray, targets: np.ndarray) -> float:
    """Breslow's partial likelihood, with the given rows as the risk set."""
    n, peak, total = len(risks), -np.inf, 0.0
    for row in range(n):
        peak = max(peak, risks[row, 0])
    jumps, at_risk, n_tied = np.empty(n), 0.0, 0.0
    for row in range(n):
        # The floor keeps every risk set's sum above zero.
        risk = max(risks[row, 0] - peak, -60.0)
        risks[row, 0] = np.exp(risk)
        total -= targets[row, 1] * risk
        at_risk, n_tied, jumps[row] = at_risk + risks[row, 0], n_tied + targets[row, 1], 0.0
        if n_tied and (row == n - 1 or targets[row + 1, 0] != targets[row, 0]):
            total += n_tied * np.log(at_risk)
            jumps[row], n_tied = n_tied / at_risk, 0.0
    hazard = 0.0
    for row in range(n - 1, -1, -1):
        hazard += jumps[row]
        risks[row, 0] = (risks[row, 0] * hazard - targets[row, 1]) / n
    return total / n


@_compiled
def _layers(weights: np.ndarray, n_inputs: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    second = (n_inputs + 1) * WIDTH
    last = second + (WIDTH + 1) * WIDTH
    return (
        weights[:second].reshape(n_inputs + 1, -1),
        weights[second:last].reshape(WIDTH + 1, -1),
        weights[last:].reshape(WIDTH + 1, -1),
    )


@_compiled
def _rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    taken = np.empty((len(rows), table.shape[1]), _F)
    for at in range(len(rows)):
        row = rows[at]
        for column in range(table.shape[1]):
            taken[at, column] = table[row, column]
    return taken


@_compiled
def _affine(inputs: np.ndarray, layer: np.ndarray) -> np.ndarray:
    outputs, biases = np.dot(inputs, layer[:-1]), layer[-1]
    for row in range(len(outputs)):
        for unit in range(len(biases)):
            outputs[row, unit] += biases[unit]
    return outputs


@_compiled
def _elu(units: np.ndarray) -> np.ndarray:
    """A series for exp(x / 64) - 1, doubled six times, runs in vectors where `expm1` would not."""
    values = units.reshape(-1)
    for at in range(len(values)):
        small = max(values[at], _F(-16)) * _F(1 / 64) if values[at] < 0 else _F(0)
        below = small * (_F(1) + small * (_F(1 / 2) + small * (_F(1 / 6) + small * _F(1 / 24))))
        for _ in range(6):
            below *= below + _F(2)
        values[at] = below if values[at] < 0 else values[at]
    return units


@_compiled
def _layer_gradient(inputs: np.ndarray, pulls: np.ndarray, gradient: np.ndarray) -> None:
    np.dot(inputs.T, pulls, gradient[:-1])
    by_bias = gradient[-1]
    by_bias[:] = 0
    for row in range(len(pulls)):
        for unit in range(len(by_bias)):
            by_bias[unit] += pulls[row, unit]


@_compiled
def _pulled_back(pulls: np.ndarray, layer: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Carry the gradient from a layer's outputs to before the ELU that made its inputs."""
    earlier = np.dot(pulls, layer[:-1].T)
    slopes, values = earlier.reshape(-1), inputs.reshape(-1)
    for at in range(len(values)):
        slopes[at] *= _F(1) + min(values[at], _F(0))
    return earlier
