"""A linear model in which any number of features have effects, small or large, by Gibbs sampling.

The prior on an effect is a point mass and a few normals, whose weights are learned (Stephens,
2017). A ridge on the background is its dense part. Unlike the sparse chain's steps, a sweep costs
about the same however many effects there are.
"""

from typing import Any, NamedTuple

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.bayes.chain import COMPILED, NONE, Columns

# The kinds of effect, in standard errors: about the least that can be listed, and a large one. Each
# sign has its own weight, because the effects on an outcome often point one way.
_MEANS = np.array([-12.0, -4.0, 4.0, 12.0])
_VARIANCES = (0.4 * _MEANS) ** 2


class Effects(NamedTuple):
    """The state of one chain. All arrays but the response have one entry for each feature."""

    response: np.ndarray
    columns: np.ndarray
    sizes: np.ndarray
    kinds: np.ndarray
    """A position in `_MEANS`, or NONE."""


class _Design(NamedTuple):
    values: np.ndarray
    starts: np.ndarray
    """Where each feature's columns begin, and where the last end."""
    axes: np.ndarray
    """With the background integrated out, the rows have the precision I − axesᵀaxes."""
    overlaps: np.ndarray
    """Columns by axes."""
    variances: np.ndarray
    """Columns by kinds: the posterior variance of an effect."""
    heights: np.ndarray
    """Columns by kinds: the part of the log Bayes factor that the response does not move."""


def no_effects(response: np.ndarray, n_features: int) -> Effects:
    columns, kinds = np.zeros(n_features, np.int64), np.full(n_features, NONE)
    return Effects(np.ascontiguousarray(response), columns, np.zeros(n_features, np.float32), kinds)


def run_sweeps(
    columns: Columns,
    background: Background,
    chains: list[Effects],
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Move each chain on. Return each column's largest chance of an effect in any of them.

    The first third of the sweeps do not count.
    """
    values = columns.values
    starts = np.searchsorted(columns.feature, np.arange(len(chains[0].kinds) + 1))
    unexplained = np.column_stack([_unexplained(values, effects) for effects in chains])
    removed = np.sqrt(1 - background.precisions(unexplained))
    axes = np.ascontiguousarray((background.axes * removed)[:, removed > 0].T)
    overlaps = values @ axes.T
    information = 1 - np.einsum("ja,ja->j", overlaps, overlaps) / values.shape[1]
    variances = 1 / (information.clip(min=0)[:, None] + 1 / _VARIANCES)
    heights = (np.log(variances / _VARIANCES) - _MEANS**2 / _VARIANCES) / 2
    design = _Design(values, starts, axes, overlaps, variances, heights)
    return np.max([_sweeps(design, effects, count, rng) for effects in chains], axis=0)


@njit(**COMPILED)
def _sweeps(design: _Design, effects: Effects, count: int, rng: Any) -> np.ndarray:
    values, starts, n = design.values, design.starts, len(effects.response)
    chances, burn_in = np.zeros(len(values)), count // 3
    means, odds = np.zeros((2, np.max(starts[1:] - starts[:-1]), len(_MEANS)))
    error = 0.0
    for sweep in range(count):
        plain = _unexplained(values, effects)
        left = plain - np.dot(np.dot(design.axes, plain), design.axes)
        error = _draw_error(effects, abs(np.dot(left, plain)), error, rng)
        prior = _draw_prior(effects.kinds, rng)
        for j in range(len(effects.kinds)):
            _add_effect(left, design, effects, j, 1)
            places, top = starts[j + 1] - starts[j], 0.0
            for k in range(places):
                at, slope = starts[j] + k, np.float32(0)
                for i in range(n):
                    slope += values[at, i] * left[i]
                for c in range(len(_MEANS)):
                    pull = slope / (n * error) + _MEANS[c] / _VARIANCES[c]
                    means[k, c] = pull * design.variances[at, c]
                    odds[k, c] = prior[c] + design.heights[at, c] + pull * means[k, c] / 2
                    top = max(top, odds[k, c])
            total = places * np.exp(-top)
            for k in range(places):
                for c in range(len(_MEANS)):
                    # Most terms are negligible, and their exponentials would be most of the work.
                    odds[k, c] = np.exp(odds[k, c] - top) if odds[k, c] > top - 16 else 0.0
                    total += odds[k, c]
            u = rng.random() * total
            effects.kinds[j] = NONE
            for k in range(places):
                at = starts[j] + k
                for c in range(len(_MEANS)):
                    chances[at] += (sweep >= burn_in) * odds[k, c] / total
                    if 0 <= u < odds[k, c]:
                        size = rng.normal(means[k, c], np.sqrt(design.variances[at, c]))
                        effects.kinds[j], effects.columns[j], effects.sizes[j] = c, at, error * size
                    u -= odds[k, c]
            _add_effect(left, design, effects, j, -1)
    return chances / (count - burn_in)


@njit(**COMPILED)
def _unexplained(values: np.ndarray, effects: Effects) -> np.ndarray:
    left = effects.response.copy()
    for j in range(len(effects.kinds)):
        if effects.kinds[j] != NONE:
            for i in range(len(left)):
                left[i] -= effects.sizes[j] * values[effects.columns[j], i]
    return left


@njit(**COMPILED)
def _add_effect(left: np.ndarray, design: _Design, effects: Effects, j: int, sign: int) -> None:
    if effects.kinds[j] != NONE:
        at, size = effects.columns[j], np.float32(sign * effects.sizes[j])
        shared = np.dot(design.overlaps[at], design.axes)
        for i in range(len(left)):
            left[i] += size * (design.values[at, i] - shared[i])


@njit(**COMPILED)
def _draw_error(effects: Effects, squares: float, error: float, rng: Any) -> float:
    """Propose the standard error of an effect by the residuals, and accept it by the prior."""
    n = len(effects.response)
    proposal = np.sqrt((squares + 1e-3) / (2 * n * rng.gamma(n / 2, 1.0)))
    if error == 0:
        return proposal
    log_ratio = 0.0
    for j in range(len(effects.kinds)):
        c = effects.kinds[j]
        if c != NONE:
            before, after = effects.sizes[j] / error, effects.sizes[j] / proposal
            log_ratio += ((before - _MEANS[c]) ** 2 - (after - _MEANS[c]) ** 2) / 2 / _VARIANCES[c]
            log_ratio += np.log(error / proposal)
    return proposal if np.log(rng.random()) <= log_ratio else error


@njit(**COMPILED)
def _draw_prior(kinds: np.ndarray, rng: Any) -> np.ndarray:
    """Return the log odds of each kind against no effect. Any share of effects is as likely."""
    counts, n_without = np.full(len(_MEANS), 1 / len(_MEANS)), 1.0
    for kind in kinds:
        if kind == NONE:
            n_without += 1
        else:
            counts[kind] += 1
    without = rng.gamma(n_without, 1.0)
    for c in range(len(counts)):
        counts[c] = np.log(rng.gamma(counts[c], 1.0) / without + 1e-300)
    return counts
