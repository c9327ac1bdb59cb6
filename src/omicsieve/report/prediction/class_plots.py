"""The plots of a classifier."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicsieve.predict.names import PANEL
from omicsieve.report.page import Plot
from omicsieve.report.performance import Performance
from omicsieve.report.plots.canvas import (
    GREY,
    INK,
    add_legend,
    finish,
    fitted,
    label_rows,
    new_figure,
    reference_line,
    series_style,
)
from omicsieve.report.prediction.plots import DIAGONAL, named_for
from omicsieve.report.wording import class_name, percent

Lines = dict[str, pd.DataFrame]
_UNIT = (-0.01, 1.01)
_MOST_WRITTEN_CELLS = 12


def class_plots(found: Performance) -> Iterator[Plot]:
    """Two classes share each plot between models and cohorts, and several between classes."""
    curves = found.table("curves")
    for curve, (name, title, draw) in _PLOTS.items():
        rows = curves[curves["curve"] == curve]
        if found.cohort.outcome == "binary" and len(rows):
            groups = dict(list(rows.groupby(["cohort", "method"])))
            lines = {label: groups[key] for key, label in found.series.items() if key in groups}
            [axes] = new_figure(3.8)
            yield finish(axes, name, title, draw(found, axes, lines))
            continue
        for cohort, own in rows[rows["method"] == PANEL].groupby("cohort"):
            lines = {class_name(str(label)): one for label, one in own.groupby("label", sort=False)}
            [axes] = new_figure(3.8)
            caption = f"Each class against the rest. {draw(found, axes, lines)}"
            yield finish(axes, *named_for(found, str(cohort), name, title), caption)
    if found.cohort.outcome == "multiclass":
        yield from _confusion(found)


def _lines(axes: Axes, lines: Lines) -> dict[str, Any]:
    entries = {}
    for number, (label, rows) in enumerate(lines.items()):
        style, marks = series_style(number), (0.04 * (1 + number), 0.3)
        [entries[label]] = axes.plot(rows["x"], rows["y"], lw=1.4, ms=4, markevery=marks, **style)
    return entries


def _roc(found: Performance, axes: Axes, lines: Lines) -> str:
    entries = _lines(axes, lines)
    [entries["Chance"]] = axes.plot([0, 1], [0, 1], **DIAGONAL)
    caption = "The cases caught against the false alarms, as the threshold falls."
    if found.panel.held_out_cohorts:
        caption += " A held-out curve is the mean of the cohorts' own."
    for cohort in found.sources:
        caught, cleared = (found.get(PANEL, key, cohort) for key in ("sensitivity", "specificity"))
        if caught and cleared:
            axes.vlines(1 - cleared.value, caught.ci_low, caught.ci_high, color=INK, lw=1)
            axes.hlines(caught.value, 1 - cleared.ci_high, 1 - cleared.ci_low, color=INK, lw=1)
            [point] = axes.plot(1 - cleared.value, caught.value, "o", color=INK, mfc="white")
            entries["Threshold, with 95% intervals"] = point
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=_UNIT, ylim=_UNIT)
    add_legend(axes, entries)
    return caption


def _precision_recall(found: Performance, axes: Axes, lines: Lines) -> str:
    entries, caption = _lines(axes, lines), "The share of positive calls that are right."
    if stated := found.panel.stated.prevalence:
        caption += f" It is for a prevalence of {percent(stated)}."
    if found.cohort.outcome == "binary":
        entries["Chance"] = reference_line(axes, y=_prevalence(next(iter(lines.values())), found))
    axes.set(xlabel="Recall (sensitivity)", ylabel="Precision", xlim=_UNIT, ylim=_UNIT)
    add_legend(axes, entries)
    return caption


def _calibration(found: Performance, axes: Axes, lines: Lines) -> str:
    entries = {}
    for number, (label, rows) in enumerate(lines.items()):
        style = series_style(number)
        if rows["method"].iloc[0] == PANEL:
            axes.vlines(rows["x"], rows["ci_low"], rows["ci_high"], color=style["color"], alpha=0.4)
        [entries[label]] = axes.plot(rows["x"], rows["y"], lw=1, clip_on=False, **style)
    [entries["Perfect"]] = axes.plot([0, 1], [0, 1], **DIAGONAL)
    axes.set(xlabel="Predicted probability", ylabel="Observed share", xlim=_UNIT, ylim=_UNIT)
    add_legend(axes, entries)
    return "Samples in equal groups by their probability, with the panel's 95% intervals."


def _decision(found: Performance, axes: Axes, lines: Lines) -> str:
    entries, tops = _lines(axes, lines), []
    # Treating everyone is worth more where cases are more common, so each cohort has its line.
    by_share = {_prevalence(rows, found): rows for rows in reversed(lines.values())}
    for share, rows in by_share.items():
        is_own = len(by_share) > 1 and rows["cohort"].iloc[0] in found.validation
        benefit = share - (1 - share) * rows["x"] / (1 - rows["x"])
        [line] = axes.plot(rows["x"], benefit, color=GREY, lw=1.2, ls=":" if is_own else "-")
        entries["Act on all" + ", validation" * is_own] = line
        tops.append(share)
    entries["Act on none"] = reference_line(axes, y=0)
    axes.set(xlabel="Probability at which one would act", ylabel="Net benefit")
    axes.set(xlim=(0, min(1, 10 * max(tops))), ylim=(-0.15 * max(tops), 1.05 * max(tops)))
    add_legend(axes, entries)
    caption = (
        "True positives for each sample, less the harm of false ones. A model helps where it "
        "lies above both acting on all and acting on none."
    )
    stated = found.panel.stated.prevalence
    return f"{caption} It is for a prevalence of {percent(stated)}." if stated else caption


def _prevalence(line: pd.DataFrame, found: Performance) -> float:
    counts = found.table("confusion")
    counts = counts[(counts["cohort"] == line["cohort"].iloc[0]) & (counts["method"] == PANEL)]
    is_case = counts["observed"] == line["label"].iloc[0]
    return found.panel.stated.prevalence or np.average(is_case, weights=counts["n_samples"])


_PLOTS: dict[str, tuple[str, str, Callable[[Performance, Axes, Lines], str]]] = {
    "roc": ("roc", "ROC curve", _roc),
    "precision_recall": ("precision_recall", "Precision and recall", _precision_recall),
    "calibration": ("probabilities", "Calibration curve", _calibration),
    "decision": ("decision_curve", "Decision curve", _decision),
}


def _confusion(found: Performance) -> Iterator[Plot]:
    table = found.table("confusion")
    for cohort, rows in table[table["method"] == PANEL].groupby("cohort"):
        labels = [class_name(label) for label in rows["observed"].unique()]
        k = len(labels)
        shares, counts = (rows[key].to_numpy().reshape(k, k) for key in ("share", "n_samples"))
        [axes] = new_figure(max(3.2, 1.4 + 0.28 * k))
        axes.pcolormesh(*[np.arange(k)] * 2, shares, cmap="Blues", vmin=0, vmax=1)
        if k <= _MOST_WRITTEN_CELLS:
            for (row, column), share in np.ndenumerate(shares):
                colour = "white" if share > 0.6 else INK
                axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
        sizes = counts.sum(axis=1)
        label_rows(axes, [f"{name} ({n:,.0f})" for name, n in zip(labels, sizes, strict=True)])
        axes.set_xticks(range(k), [fitted(name, 20) for name in labels], rotation=35, ha="right")
        axes.set(xlabel="Called", ylabel="True class (samples)")
        caption = "How the panel called the samples of each class. Each row sums to 100%."
        yield finish(axes, *named_for(found, str(cohort), "confusion", "Confusion matrix"), caption)
