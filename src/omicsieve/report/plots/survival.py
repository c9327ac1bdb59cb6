"""Kaplan-Meier curves, with their numbers at risk."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from omicsieve.report.page import Plot, feature_address
from omicsieve.report.plots.canvas import (
    BLUE,
    ORANGE,
    VERMILION,
    add_legend,
    finish,
    fitted,
    label_rows,
    new_figure,
)
from omicsieve.report.results import StudyResults

_LOOKS = {"low": (BLUE, "--"), "high": (VERMILION, "-")}
_MOST_STEPS = 400


def kaplan_meier(results: StudyResults) -> Iterator[Plot]:
    table = results.table("kaplan_meier")
    if not len(features := table["feature"].unique()[:2]):
        return
    panels = new_figure(4.4, 2, len(features), height_ratios=[6, 1], sharex="col")
    for feature, axes, below in zip(features, panels, panels[len(features) :], strict=False):
        curves = dict(list(table[table["feature"] == feature].groupby("level", sort=False)))
        entries = draw_curves(axes, below, curves, results.outcome_axis, n_ticks=4)
        title = fitted(results.label(feature), 64 // len(features) - 8)
        axes.set_title(title, url=feature_address(feature))
    add_legend(panels[0], entries)
    caption = (
        "Samples below and above the median, with 95% bands. The features were chosen on these "
        "samples, so the gaps are optimistic."
    )
    yield finish(panels[0], "kaplan_meier", "Survival by the leading features", caption)


def draw_curves(
    axes: Axes, below: Axes, curves: dict[Any, pd.DataFrame], time_axis: str, n_ticks: int
) -> dict[str, Any]:
    """Draw tables like `kaplan_meier.parquet`, and return the legend's entries."""
    end, entries = max(own["time"].max() for own in curves.values()) or 1, {}
    ticks = MaxNLocator(n_ticks, steps=[1, 2, 5]).tick_values(0, end)
    times = [time for time in ticks if time <= end]
    for row, (level, own) in enumerate(curves.items()):
        counts = np.append(own["at_risk"], 0)[np.searchsorted(own["time"], times)]
        for time, count in zip(times, counts, strict=True):
            below.text(time, row, f"{count:,.0f}", ha="center", va="center", fontsize=9)
        own = pd.concat([own.iloc[:: 1 + len(own) // _MOST_STEPS], own.iloc[-1:]])
        colour, dashes = _LOOKS.get(level, (ORANGE, "-."))
        band = own["time"], own["ci_low"], own["ci_high"]
        axes.fill_between(*band, step="post", color=colour, alpha=0.12, linewidth=0)
        [line] = axes.step(own["time"], own["survival"], where="post", color=colour, ls=dashes)
        entries[level.capitalize()] = line
    axes.set(xticks=times, xlim=(-0.08 * end, 1.02 * end), ylim=(0, 1.02))
    axes.set(xlabel=fitted(time_axis), ylabel="Free of the event")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(labelbottom=True)
    label_rows(below, list(entries))
    below.set_title("Number at risk")
    below.tick_params(bottom=False, labelbottom=False)
    below.spines[:].set_visible(False)
    return entries
