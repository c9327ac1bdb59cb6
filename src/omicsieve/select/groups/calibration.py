"""Measuring the FDR and power of the list of groups, on the outcomes that calibrate a method."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from omicsieve.core.seeds import child_rng
from omicsieve.select.calibration import Listed, measure_lists
from omicsieve.select.groups.contests import draw_groups, hold_contests
from omicsieve.select.problem import Problem

# Copies never depend on the outcome, and drawing them is half the work.
_OUTCOMES_PER_DRAW = 5


def calibrate_groups(real: Problem, labels: np.ndarray, *, fdr: float) -> pd.DataFrame:
    """`labels` gives each training column's group. A group is false if no member is causal."""
    groups = np.unique(labels, return_inverse=True)[1]

    def lists(problems: Iterable[Problem]) -> Iterator[Listed]:
        for number, problem in enumerate(problems):
            rng = child_rng(problem.seed, "groups")
            if number % _OUTCOMES_PER_DRAW == 0:
                lineup = None  # Frees the last draw before the next.
                lineup = draw_groups(real.training, groups, rng, "quick")
            assert lineup is not None
            found = hold_contests(lineup, problem.outcome, rng)
            yield Listed(found.q_values, groups, "conditional_fdr")

    return measure_lists(lists, real, fdr)
