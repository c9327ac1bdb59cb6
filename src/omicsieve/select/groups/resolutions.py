"""Group knockoffs at every resolution. The coarsest gives the list, and the others its detail."""

from dataclasses import replace

import numpy as np

from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.select.distinct import is_testable
from omicsieve.select.groups.contests import Contests, draw_groups, hold_contests
from omicsieve.select.problem import TrainingSet


def select_resolutions(
    training: TrainingSet,
    outcome: Outcome,
    clusters: dict[str, np.ndarray],
    seed: int,
) -> dict[str, Contests]:
    """`clusters` labels the training columns at nested resolutions, finest first."""
    # Nested partitions with as many groups are the same.
    by_count: dict[int, Contests] = {}
    found = {}
    for name, labels in clusters.items():
        distinct, groups = np.unique(labels, return_inverse=True)
        if len(distinct) not in by_count:
            rng = child_rng(seed, "groups", name)
            by_count[len(distinct)] = _contests(training, outcome, groups, rng)
        found[name] = by_count[len(distinct)]
    # Otherwise each resolution would have its own chance of listing a group from pure noise.
    # Emptying a list never raises its share of false groups.
    gate = by_count[min(by_count)].q_values.min()
    return {
        name: replace(own, q_values=np.maximum(own.q_values, gate)) for name, own in found.items()
    }


def _contests(
    training: TrainingSet,
    outcome: Outcome,
    groups: np.ndarray,
    rng: np.random.Generator,
) -> Contests:
    if is_testable(training):
        return hold_contests(draw_groups(training, groups, rng), outcome, rng)
    return Contests(groups, np.zeros(groups.max() + 1), np.ones(groups.max() + 1))
