"""The plots of a risk score."""

from collections.abc import Iterator

import pandas as pd

from omicsieve.predict.names import PANEL
from omicsieve.report.page import Plot
from omicsieve.report.performance import Performance
from omicsieve.report.plots.canvas import (
    add_legend,
    finish,
    new_figure,
    reference_line,
    series_style,
)
from omicsieve.report.plots.survival import draw_curves
from omicsieve.report.prediction.plots import named_for

_AS_CURVE = {"x": "time", "y": "survival", "n": "at_risk"}


def risk_groups(found: Performance) -> Iterator[Plot]:
    """Several cohorts differ in baseline and perhaps in unit, so each has its own curves."""
    for cohort, rows in found.table("curves").groupby("cohort"):
        if cohort != "held_out" or not found.panel.held_out_cohorts:
            naming = named_for(found, str(cohort), "risk_groups", "Risk groups")
            yield from _risk_groups(rows, found.results.outcome_axis, *naming)
    each = found.of_held_out("curves")
    for number, name in enumerate(found.panel.held_out_cohorts, 1):
        title = f"Risk groups in {found.results.short(name)}, held out"
        naming = f"risk_groups_cohort_{number}", title
        rows = each[each["cohort_name"] == name]
        yield from _risk_groups(rows, found.results.outcome_axis_of(name), *naming)


def _risk_groups(curves: pd.DataFrame, time_axis: str, name: str, title: str) -> Iterator[Plot]:
    rows = curves[(curves["curve"] == "risk_groups") & (curves["method"] == PANEL)]
    if rows.empty:
        return
    axes, below = new_figure(4.0, rows=2, height_ratios=[4.5, 1], sharex=True)
    groups = dict(list(rows.rename(columns=_AS_CURVE).groupby("label", sort=False)))
    entries = draw_curves(axes, below, groups, time_axis, n_ticks=7)
    add_legend(axes, {f"{label} risk": line for label, line in entries.items()})
    caption = (
        "Kaplan-Meier curves, with 95% intervals. Each subject is placed once, by a panel and "
        "cut points that were made without it. The cuts are the thirds of the training scores."
    )
    yield finish(axes, name, title, caption)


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
    axes.set(
        xlabel=found.results.outcome_axis, ylabel="AUC", ylim=(min(0.45, axes.get_ylim()[0]), 1.01)
    )
    add_legend(axes, entries)
    caption = (
        "How well the score tells those with an event by each time from those who outlast it, "
        "allowing for censoring. Bands are the panel's 95% intervals."
    )
    yield finish(axes, "time_auc", "AUC over time", caption)
