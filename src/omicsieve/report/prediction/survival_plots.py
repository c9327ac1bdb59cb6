"""The plots of a risk score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicsieve.predict.decision import RISK_GROUPS
from omicsieve.predict.names import PANEL
from omicsieve.report.page import Plot
from omicsieve.report.performance import Performance
from omicsieve.report.plots.canvas import (
    BLUE,
    ORANGE,
    VERMILION,
    add_legend,
    finish,
    label_rows,
    new_figure,
    reference_line,
    series_style,
)
from omicsieve.report.prediction.plots import named_for

_LOOKS = dict(zip(RISK_GROUPS, [(BLUE, "-"), (ORANGE, "--"), (VERMILION, "-.")], strict=True))
_MOST_STEPS = 400
_TIME = "Time, in the outcome's unit"


def risk_groups(found: Performance) -> Iterator[Plot]:
    curves = found.table("curves")
    curves = curves[(curves["curve"] == "risk_groups") & (curves["method"] == PANEL)]
    for cohort, rows in curves.groupby("cohort"):
        axes, below = new_figure(4.2, rows=2, height_ratios=[4.5, 1], sharex=True)
        groups = {str(label): own for label, own in rows.groupby("label", sort=False)}
        entries = {}
        for label, own in groups.items():
            own = pd.concat([own.iloc[:: 1 + len(own) // _MOST_STEPS], own.iloc[-1:]])
            colour, dashes = _LOOKS[label]
            band = own["x"], own["ci_low"], own["ci_high"]
            axes.fill_between(*band, step="post", color=colour, alpha=0.12, linewidth=0)
            [line] = axes.step(own["x"], own["y"], where="post", color=colour, ls=dashes, lw=1.4)
            entries[f"{label.capitalize()} risk"] = line
        end = rows["x"].max() or 1
        axes.set(ylabel="Share without an event", ylim=(0, 1.02), xlim=(-0.05 * end, 1.02 * end))
        axes.tick_params(labelbottom=True)
        axes.set_xlabel(_TIME)
        _numbers_at_risk(below, groups, [time for time in axes.get_xticks() if 0 <= time <= end])
        add_legend(axes, entries)
        caption = (
            "Kaplan-Meier curves, with 95% intervals. Each subject is placed once, by a panel and "
            "cut points that were made without it. The cuts are the thirds of the training scores."
        )
        yield finish(axes, *named_for(str(cohort), "risk_groups", "Risk groups"), caption)


def _numbers_at_risk(axes: Axes, groups: dict[str, pd.DataFrame], times: list[float]) -> None:
    for row, own in enumerate(groups.values()):
        counts = np.append(own["n"], 0)[np.searchsorted(own["x"], times)]
        for time, count in zip(times, counts, strict=True):
            axes.text(time, row, f"{count:,.0f}", ha="center", va="center", fontsize=9)
    label_rows(axes, [label.capitalize() for label in groups])
    axes.set_title("Number at risk")
    axes.tick_params(bottom=False, labelbottom=False)
    axes.spines[:].set_visible(False)


def time_auc(found: Performance) -> Iterator[Plot]:
    lines = {label: found.rows(*key, "time_auc") for key, label in found.series.items()}
    if not (lines := {label: rows for label, rows in lines.items() if len(rows)}):
        return
    [axes] = new_figure(3.4)
    entries = {}
    for number, (label, rows) in enumerate(lines.items()):
        style = series_style(number)
        if rows["method"].iloc[0] == PANEL:
            band = rows["time"], rows["ci_low"], rows["ci_high"]
            axes.fill_between(*band, color=style["color"], alpha=0.12, linewidth=0)
        [entries[label]] = axes.plot(rows["time"], rows["value"], lw=1.2, ms=4, **style)
    entries["Chance"] = reference_line(axes, y=0.5)
    axes.set(xlabel=_TIME, ylabel="AUC", ylim=(min(0.45, axes.get_ylim()[0]), 1.01))
    add_legend(axes, entries)
    caption = (
        "How well the score tells those with an event by each time from those who outlast it, "
        "allowing for censoring. Bands are the panel's 95% intervals."
    )
    yield finish(axes, "time_auc", "AUC over time", caption)
