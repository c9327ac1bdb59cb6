"""Disjoint sets for compiled loops, as an array of each member's parent."""

import numpy as np

from omicsieve.core.compiled import njit


@njit(cache=True, inline="always")
def find_root(parents: np.ndarray, member: int) -> int:
    """Return the member that stands for this one's set, and halve the path to it."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member
