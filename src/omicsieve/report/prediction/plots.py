"""The plots of performance that every outcome gets, and that of a continuous one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from omicsieve.predict.names import PANEL, SIZED
from omicsieve.report.page import Plot
from omicsieve.report.performance import CONTROLS, Performance, with_interval
from omicsieve.report.plots.canvas import (
    BLUE,
    INK,
    PALE,
    add_legend,
    finish,
    new_figure,
    new_rows,
    reference_line,
    series_style,
)
from omicsieve.report.prediction_answer import good_size
from omicsieve.report.wording import MODELS, fit_noun

DIAGONAL: dict[str, Any] = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 3))}
_MOST_POINTS = 2000


def named_for(found: Performance, cohort: str, name: str, title: str) -> tuple[str, str]:
    """Return the file name and title of a plot that each cohort has one of."""
    if cohort in found.validation:
        where = f"the validation cohort {found.validation[cohort]}".strip()
        return f"{name}_{cohort}", f"{title}, in {where}"
    return name, f"{title}, held out"


def sizes(found: Performance) -> Iterator[Plot]:
    table = found.metrics.query("metric == 'auc'")
    table = table[table["method"].isin(SIZED)]
    methods = [method for method in SIZED if method in set(table["method"])]
    if len(methods) < 2:
        return
    [axes] = new_figure(3.2)
    entries: dict[str, Any] = {}
    cohorts = table.groupby("cohort")
    for number, (cohort, rows) in enumerate(cohorts):
        rows = rows.set_index("method").reindex(methods)
        places = np.arange(len(methods)) + 0.14 * (number - (len(cohorts) - 1) / 2)
        style = series_style(number)
        axes.vlines(places, rows["ci_low"], rows["ci_high"], color=style["color"], lw=1.2)
        [entries[found.sources[str(cohort)]]] = axes.plot(places, rows["value"], lw=1, **style)
    entries["Chance"] = reference_line(axes, y=0.5)
    labels = [str(SIZED[method]) for method in methods]
    if good_size(found):
        at = labels.index(str(found.panel.smallest_good_size))
        entries["About as good as the best"] = axes.axvspan(
            at - 0.3, at + 0.3, color=PALE, zorder=0
        )
    axes.set_xticks(range(len(labels)), labels)
    axes.set(xlabel="Features in the panel", ylabel=found.metric[0].upper() + found.metric[1:])
    axes.set_ylim(min(0.45, axes.get_ylim()[0]), 1.01)
    add_legend(axes, entries)
    caption = "With 95% intervals. " if table["ci_low"].notna().any() else ""
    if good_size(found):
        caption += f"{good_size(found)} That means within 0.01, or one standard error, held out."
    elif found.get(PANEL):
        caption += "No size clearly beats chance on the held-out samples."
    yield finish(axes, "panel_size", "Performance against size", caption.strip())


def predicted(found: Performance) -> Iterator[Plot]:
    if found.cohort.outcome != "continuous":
        return
    for cohort in found.sources:
        table = found.table("predictions" if cohort == "held_out" else "validation_predictions")
        if name := found.validation.get(cohort):
            table = table[table["cohort_name"] == name]
        if table.empty or not (name or found.results.has_one_outcome_unit):
            continue
        caption = "Each point is one sample, scored by a panel that was made without it."
        if len(table) > _MOST_POINTS:
            table = table.sample(_MOST_POINTS, random_state=0)
            caption += f" A random {_MOST_POINTS:,} are shown."
        [axes] = new_figure(3.6)
        axes.plot(table["score"], table["observed_value"], "o", color=BLUE, ms=4, mew=0, alpha=0.6)
        values = table[["score", "observed_value"]].to_numpy()
        axes.plot(*[[values.min(), values.max()]] * 2, **DIAGONAL)
        axes.set(
            xlabel=f"Predicted: {found.results.outcome_axis}",
            ylabel=f"Observed: {found.results.outcome_axis}",
        )
        for metric, label, style in (("r2", "R²", "z.2f"), ("rmse", "RMSE", ".3g")):
            if row := found.get(PANEL, metric, cohort):
                caption += f" {label} is {with_interval(row, style)}."
        yield finish(
            axes, *named_for(found, cohort, "predicted", "Predicted and observed"), caption
        )


def lists(found: Performance) -> Iterator[Plot]:
    if (table := found.lists).empty:
        return
    each, n_splits = table.drop_duplicates("method"), found.results.summary.repetitions
    noun = fit_noun(found.cohort)
    short = noun.split()[-1]
    labels = [
        row.list + (f"\nempty in {row.n_empty} of {n_splits} {short}s" if row.n_empty else "")
        for row in each.itertuples()
    ]
    axes = new_rows(labels, row_height=0.4)
    by_list = table.groupby("method", sort=False)
    offsets = by_list.cumcount() - (by_list["model"].transform("size") - 1) / 2
    table = table.assign(height=by_list.ngroup() + 0.24 * offsets)
    entries = {}
    for number, (model, label) in enumerate(MODELS.items()):
        if len(rows := table[table["model"] == model]):
            style, heights = series_style(number), rows["height"]
            axes.hlines(heights, rows["ci_low"], rows["ci_high"], color=style["color"], lw=1.2)
            [entries[label.capitalize()]] = axes.plot(rows["value"], heights, ls="", **style)
    entries["Chance"] = reference_line(axes, x=0.5)
    n_lists = (~each["method"].isin(CONTROLS)).sum()
    axes.axhspan(n_lists - 0.5, len(each) - 0.5, color=PALE, alpha=0.6, linewidth=0, zorder=0)
    lowest = table[["value", "ci_low"]].min(axis=None)
    axes.set(xlabel=f"Held-out {found.metric}", xlim=(min(0.45, lowest - 0.02), 1.01))
    add_legend(axes, entries)
    intervals = ", with 95% intervals" if table["ci_low"].notna().any() else ""
    caption = (
        f"Means over the {noun}s{intervals}; controls are shaded. Selection is redone in "
        f"each {short}, without the held-out samples. A {short} that selects nothing scores 0.5."
    )
    yield finish(axes, "performance", f"Held-out {found.metric} beside the controls", caption)
