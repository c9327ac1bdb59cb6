"""Solvers: Newton's method for many small problems at once, and two methods for one."""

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
    SciPy's solvers are slow to import, and spend most of their time on bookkeeping.
    """
    position, stride = start.copy(), 1.0
    # The inverse curvature is diag(reach) + left.T @ right, so a step is linear in the terms.
    left = right = np.empty((0, len(start)))
    first, gradient = objective(position)
    value, direction = first, reach * gradient
    for _ in range(max_steps):
        step = -stride * direction
        if (promised := -step.dot(gradient)) < tolerance:
            break
        new_value, new_gradient = objective(trial := position + step)
        if not new_value <= value - 1e-4 * promised:
            stride /= 4
            continue
        change = new_gradient - gradient
        if (bend := step.dot(change)) > 0:
            expected = reach * change + right.dot(change).dot(left)
            turn = ((1 + expected.dot(change) / bend) / 2 * step - expected) / bend
            left = np.concatenate([left, step[None], turn[None]])
            right = np.concatenate([right, turn[None], step[None]])
        position, value, gradient, stride = trial, new_value, new_gradient, 1.0
        direction = reach * gradient + right.dot(gradient).dot(left)
    return position, first - value


def non_negative_least_squares(design: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Weigh a few columns by Lawson and Hanson's (1974) method, without importing SciPy's."""
    weights, is_free = np.zeros(design.shape[1]), np.zeros(design.shape[1], dtype=bool)
    rounding = 1e-12 * np.linalg.norm(design) * np.linalg.norm(target)
    for _ in range(3 * len(weights)):
        slopes = np.where(is_free, 0, (target - design @ weights) @ design)
        if slopes.max() <= rounding:
            break
        is_free[slopes.argmax()] = True
        while True:
            best = np.zeros(len(weights))
            best[is_free] = np.linalg.lstsq(design[:, is_free], target)[0]
            if not len(below := np.flatnonzero(best < 0)):
                break
            room = weights[below] / (weights[below] - best[below])
            weights += room.min() * (best - weights)
            is_free[below[room.argmin()]] = False
        weights = best
    return weights
