"""Saying why a list is empty, and what would help."""

from typing import Literal

import numpy as np

from omicsieve.select.calibration import ScenarioSummary
from omicsieve.study.records import FinalList

Reason = Literal["no_signal", "low_power", "too_few_hits", "shared_signal"]
_LOW_POWER = 0.25
_NEAR_MISS_LEVEL = 0.5


def why_empty(
    found: FinalList, fdr: float, scenarios: list[ScenarioSummary], n_associated: int, n_groups: int
) -> tuple[Reason, str]:
    """`n_associated` counts the marginal hits, and `n_groups` the selected groups."""
    power = next((one.power for one in scenarios if one.scenario == "sparse"), None)
    measured = (
        "The power that this matrix allows was not measured."
        if power is None
        else f"On this matrix the method finds {power:.0%} of strong simulated markers."
    )
    if found.n_screened == 0:
        return "low_power", "There are too few independent samples to select from. Add samples."
    if (n_associated or n_groups) and (n_hits := _hits_below_floor(found, fdr)):
        level, shortest = min(found.q_values), np.ceil(1 / (found.copies * fdr) - 1e-9)
        return "too_few_hits", (
            f"{n_hits} features beat their knockoffs, but with {found.copies} for each feature, "
            f"a list at an FDR of {fdr:g} needs at least {shortest:.0f}. "
            f"They would be listed at {np.ceil(round(100 * level, 6)) / 100:g}. "
            "Raise “fdr”, or the method's “copies”."
        )
    if power is not None and power < _LOW_POWER:
        return "low_power", (
            f"{measured} So an empty list says little. More samples would help most, and so would "
            "fewer features, chosen beforehand or by a screen on another cohort."
        )
    if n_associated or n_groups:
        return "shared_signal", (
            "There is signal, but no single feature is clearly needed once the others are known, "
            f"as when many carry the same information. {measured} Start from the "
            + ("groups." if n_groups else "features that are associated one at a time.")
        )
    return "no_signal", (
        f"No feature stands out, alone or given the others. {measured} Any real effects are "
        "weaker, and would need more samples or a less noisy outcome."
    )


def _hits_below_floor(found: FinalList, fdr: float) -> int:
    """Count the best features, if no knockoff outranks them and only their number is short."""
    level = min(found.q_values)
    n_best = found.q_values.count(level)
    wins = found.copies * n_best
    is_at_floor = 0 < wins * fdr < 1 and wins * level < 2
    return n_best if is_at_floor and level <= _NEAR_MISS_LEVEL else 0
