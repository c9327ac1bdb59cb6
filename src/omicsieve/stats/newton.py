"""Newton's method for many small problems at once, and a quasi-Newton method for one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Derivatives = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Values, gradients and negative Hessians, with one problem per row."""


class Maxima(NamedTuple):
    position: np.ndarray
    value: np.ndarray
    information: np.ndarray
    converged: np.ndarray


def maximise(
    evaluate: Callable[[np.ndarray, np.ndarray], Derivatives],
    start: np.ndarray,
    *,
    tolerance: float,
    max_steps: int = 60,
) -> Maxima:
    """Climb from each row of `start`, with `evaluate(positions, problem_numbers)`.

    A step that does not gain is shortened, so a problem without a maximum ends at its best point.
    """
    position = start.copy()
    active = np.arange(len(start))
    value, gradient, information = evaluate(position, active)
    stride = np.ones(len(start))
    converged = np.zeros(len(start), dtype=bool)
    for _ in range(max_steps):
        step = np.linalg.solve(information[active], gradient[active, :, None])[:, :, 0]
        converged[active] = np.abs(np.sum(step * gradient[active], axis=1)) < tolerance
        step, active = step[~converged[active]], active[~converged[active]]
        if not len(active):
            break
        trial = position[active] + stride[active, None] * step
        new_value, new_gradient, new_information = evaluate(trial, active)
        gained = (new_value >= value[active]) & np.isfinite(new_information).all(axis=(1, 2))
        moved = active[gained]
        position[moved], value[moved] = trial[gained], new_value[gained]
        gradient[moved], information[moved] = new_gradient[gained], new_information[gained]
        stride[active] = np.minimum(1.0, stride[active] * np.where(gained, 4.0, 0.25))
    return Maxima(position, value, information, converged)


def minimise(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    reach: np.ndarray,
    *,
    tolerance: float = 1e-9,
    max_steps: int = 300,
) -> tuple[np.ndarray, float]:
    """Return a convex function's lowest point by BFGS, and how far it is below the start.

    `objective` gives a value and a gradient, and `reach` guesses each term's inverse curvature.
    With a few terms, SciPy's solvers spend most of their time on bookkeeping.
    """
    position, inverse, stride = start.copy(), np.diag(reach), 1.0
    first, gradient = objective(position)
    value = first
    for _ in range(max_steps):
        step = -stride * inverse @ gradient
        if (promised := -step @ gradient) < tolerance:
            break
        new_value, new_gradient = objective(position + step)
        if not new_value <= value - 1e-4 * promised:
            stride /= 4
            continue
        change = new_gradient - gradient
        if (bend := step @ change) > 0:
            turn = np.eye(len(step)) - np.outer(step, change / bend)
            inverse = turn @ inverse @ turn.T + np.outer(step, step / bend)
        position, value, gradient, stride = position + step, new_value, new_gradient, 1.0
    return position, first - value
