"""A linear model in which any number of features have effects, small or large, by Gibbs sampling.

The prior on an effect is a point mass and a few normals, whose weights are learned (Stephens,
2017). A ridge on the background is its dense part. Unlike the sparse chain's steps, a sweep costs
about the same however many effects there are.
"""

from typing import Any, NamedTuple

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.bayes.chain import NONE, Columns, decay
from omicsieve.select.knockoffs.bayes.products import COMPILED, INNER, products

# The kinds of effect, in standard errors: about the least that can be listed, and a large one. Each
# sign has its own weight, because the effects on an outcome often point one way.
_MEANS = np.array([-12.0, -4.0, 4.0, 12.0])
_VARIANCES = (0.4 * _MEANS) ** 2
_F = np.float32
_RUN = 64
_LARGEST_ROUGH_ODDS = 1e4
"""Beyond these, `decay` is too coarse to tell places apart."""


class Effects(NamedTuple):
    """The state of one chain. All arrays but the response have one entry for each feature.

    Features beyond those of the columns have no effect.
    """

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
    """Kinds by columns: the posterior variance of an effect."""
    heights: np.ndarray
    """Kinds by columns: the part of the log Bayes factor that the response does not move."""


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
    starts = np.searchsorted(columns.feature, np.arange(columns.feature[-1] + 2))
    axes = background.removed(np.column_stack([unexplained(values, each) for each in chains]))
    overlaps = products(values, axes)
    information = 1 - np.einsum("ja,ja->j", overlaps, overlaps) / values.shape[1]
    means, priors = _MEANS[:, None].astype(_F), _VARIANCES[:, None].astype(_F)
    variances = 1 / (information.clip(min=0) + 1 / priors)
    heights = (np.log(variances / priors) - means**2 / priors) / 2
    design = _Design(values, starts, axes, overlaps, variances, heights)
    return np.max([_sweeps(design, effects, count, rng) for effects in chains], axis=0)


@njit(**COMPILED)
def _sweeps(design: _Design, effects: Effects, count: int, rng: Any) -> np.ndarray:
    values, starts, axes, overlaps, variances, _ = design
    response, columns, sizes, kinds = effects
    n, burn_in, error = len(response), count // 3, 0.0
    chances = np.zeros(len(values))
    slopes, sums = np.zeros(len(values), _F), np.zeros(len(values), _F)
    logs = np.zeros((len(_MEANS), len(values)), _F)
    for sweep in range(count):
        left = unexplained(values, effects)
        shared, squares = np.dot(np.dot(axes, left), axes), 0.0
        for i in range(n):
            squares += left[i] * (left[i] - shared[i])
            left[i] -= shared[i]
        error = _draw_error(effects, abs(squares), error, rng)
        prior, weighed = _draw_prior(kinds, rng), 0
        for j in range(len(starts) - 1):
            first, last = starts[j], starts[j + 1]
            if kinds[j] != NONE:
                _add_effect(left, values[columns[j]], overlaps[columns[j]], axes, sizes[j])
            if last > weighed:
                # Most features stay without an effect, so one residual serves a run of them.
                stop = j + 1
                while stop < len(starts) - 1 and starts[stop] - first < _RUN:
                    if kinds[j] != NONE or kinds[stop] != NONE:
                        break
                    stop += 1
                weighed = starts[stop]
                _weigh(design, left, _F(1 / (n * error)), prior, first, weighed, slopes, logs, sums)
            total, top = 0.0, 0.0
            for at in range(first, last):
                total += sums[at]
            if total > _LARGEST_ROUGH_ODDS:
                for c in range(len(_MEANS)):
                    for at in range(first, last):
                        top = max(top, logs[c, at])
                total = 0.0
                for at in range(first, last):
                    sums[at] = 0
                    for c in range(len(_MEANS)):
                        sums[at] += np.exp(max(logs[c, at] - top, -60.0))
                    total += sums[at]
            without = (last - first) * (np.exp(-top) if top else 1.0)
            total += without
            if sweep >= burn_in:
                for at in range(first, last):
                    chances[at] += sums[at] / total
            u, kinds[j] = rng.random() * total - without, NONE
            if u > 0:
                at = first
                while at < last - 1 and u >= sums[at]:
                    u, at = u - sums[at], at + 1
                c = _draw_kind(logs[:, at], u / sums[at])
                mean = (slopes[at] + _MEANS[c] / _VARIANCES[c]) * variances[c, at]
                size = error * (mean + np.sqrt(variances[c, at]) * rng.standard_normal())
                kinds[j], columns[j], sizes[j], weighed = c, at, size, 0
                _add_effect(left, values[at], overlaps[at], axes, -sizes[j])
    for at in range(len(chances)):
        chances[at] /= count - burn_in
    return chances


@njit(**INNER)
def _weigh(
    design: _Design,
    left: np.ndarray,
    scale: np.float32,
    prior: np.ndarray,
    first: int,
    last: int,
    slopes: np.ndarray,
    logs: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Set these columns' slopes, each kind's log odds against no effect, and the summed odds."""
    # Unsigned positions cannot wrap round, which lets the loops vectorise.
    run = range(np.uint64(first), np.uint64(last))
    for at in run:
        slope = _F(0)
        for i in range(len(left)):
            slope += design.values[at, i] * left[i]
        slopes[at], sums[at] = slope * scale, 0
    for c in range(len(_MEANS)):
        shift, base = _F(_MEANS[c] / _VARIANCES[c]), _F(prior[c])
        for at in run:
            pull = slopes[at] + shift
            log = base + design.heights[c, at] + pull * pull * design.variances[c, at] * _F(0.5)
            odds = decay(min(abs(log), _F(30)))
            logs[c, at] = log
            sums[at] += _F(1) / odds if log > 0 else odds


@njit(**INNER)
def _draw_kind(logs: np.ndarray, uniform: float) -> int:
    top, total = logs[0], 0.0
    for log in logs:
        top = max(top, log)
    for log in logs:
        total += np.exp(log - top)
    kind, left = 0, min(uniform, 1 - 1e-6) * total - np.exp(logs[0] - top)
    while left >= 0 and kind < len(logs) - 1:
        kind += 1
        left -= np.exp(logs[kind] - top)
    return kind


@njit(**COMPILED)
def unexplained(values: np.ndarray, effects: Effects) -> np.ndarray:
    left = effects.response.copy()
    for j in range(len(effects.kinds)):
        if effects.kinds[j] != NONE:
            for i in range(len(left)):
                left[i] -= effects.sizes[j] * values[effects.columns[j], i]
    return left


@njit(**INNER)
def _add_effect(
    left: np.ndarray, column: np.ndarray, overlaps: np.ndarray, axes: np.ndarray, size: np.float32
) -> None:
    shared = np.dot(overlaps, axes)
    for i in range(len(left)):
        left[i] += size * (column[i] - shared[i])


@njit(**INNER)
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


@njit(**INNER)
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
