"""Plots of features tested one at a time, of survival, and of gene sets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from omicsieve.report.directions import directions
from omicsieve.report.listings import PRIOR_NOTE
from omicsieve.report.page import Plot
from omicsieve.report.plots.canvas import (
    BLUE,
    GREY,
    VERMILION,
    add_legend,
    finish,
    fitted,
    minus_log10,
    new_figure,
    new_rows,
    reference_line,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import difference_unit, percent, sentence

_ROWS = 15
_SETS = 12


def volcano(results: StudyResults) -> Iterator[Plot]:
    table = results.table("marginal")
    table = table[np.isfinite(table["effect"]) & table["p_value"].notna()]
    if table.empty:
        return
    # Standardised differences are a function of the p-value, and would draw a bare curve.
    has_classes = table["difference"].notna().any()
    sizes = table["difference" if has_classes else "effect"]
    has_no_size = sizes.isna()
    sizes = sizes.fillna(1.1 * sizes.abs().max() * np.sign(table["effect"]))
    points = np.column_stack([sizes, minus_log10(table["p_value"])])
    scaled = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    # One point per cell of a fine grid looks the same, and keeps the file small.
    visible = ~pd.DataFrame(np.round(scaled * (220, 150))).duplicated().to_numpy()
    passed = (table["q_value"] <= results.summary.fdr).to_numpy()
    higher, lower = directions(results)
    kinds = {
        "Not significant": (~passed, GREY),
        lower: (passed & (points[:, 0] <= 0), BLUE),
        higher: (passed & (points[:, 0] > 0), VERMILION),
    }
    [axes] = new_figure(3.9)
    entries = {}
    for label, (rows, colour) in kinds.items():
        if rows.any():
            [entries[label]] = axes.plot(
                *points[rows & visible].T, "o", color=colour, ms=3.6, mew=0
            )
    labelled: list[np.ndarray] = []
    marked = results.from_prior("marginal").intersection(table["feature"][:8])
    for feature, point, place in zip(table["feature"][:8], points, scaled, strict=False):
        if all((np.abs(place - other) > (0.5, 0.05)).any() for other in labelled):
            labelled.append(place)
            inward = -1 if place[0] > 0.5 else 1
            axes.annotate(
                "† " * (feature in marked) + fitted(results.label(feature)),
                point,
                xytext=(4 * inward, 0),
                textcoords="offset points",
                ha="right" if inward < 0 else "left",
                va="center",
                fontsize=8.5,
                in_layout=False,
            )
    axes.set(xlabel="Difference" if has_classes else "Effect", ylabel="−log10 p-value")
    unit = sentence(results.summary.effect_unit)
    if has_classes:
        unit = unit.replace("in standard deviations", difference_unit(results.summary.cohort))
    add_legend(axes, entries)
    caption = (
        f"Each point is a feature; coloured ones pass at {percent(results.summary.fdr)}. "
        f"Across: {unit}"
    )
    if has_no_size.any():
        caption += " Features that one class lacks have no difference, and stand at the edges."
    if marked:
        caption += f" † {PRIOR_NOTE}"
    yield finish(axes, "volcano", "Volcano plot", caption)


def effects(results: StudyResults) -> Iterator[Plot]:
    """The forest plot of a study without survival times."""
    table = results.table("marginal")
    table = table[np.isfinite(table["effect"])].head(_ROWS)
    if table.empty or results.summary.cohort.outcome == "survival":
        return
    labels = _with_contrasts(results, table["feature"].map(results.label), table)
    axes = _forest(results, labels, table, "effect", no_effect=0)
    axes.set_xlabel("Effect, with 95% interval")
    caption = "The strongest associations. Being picked as the best inflates their effects."
    yield finish(axes, "forest", "Forest plot", caption)


def shortlist(results: StudyResults) -> Iterator[Plot]:
    table = results.table("shortlist")
    table = table[np.isfinite(table["effect"])].head(2 * _ROWS)
    if table.empty:
        return
    is_hazard = results.summary.cohort.outcome == "survival"
    sizes = table[["effect", "shrunk_effect", "shrunk_low", "shrunk_high"]]
    observed, likely, low, high = (np.exp(sizes) if is_hazard else sizes).to_numpy().T
    axes = new_rows(_with_contrasts(results, table["feature"].map(results.label), table))
    rows = np.arange(len(table))
    axes.hlines(rows, low, high, color=BLUE)
    entries = {
        "Likely, with 95% interval": axes.plot(likely, rows, "s", color=BLUE)[0],
        "Observed": axes.plot(observed, rows, "o", color=GREY, mfc="none")[0],
    }
    reference_line(axes, x=float(is_hazard))
    axes.set_xlabel("Effect, in standard deviations")
    if is_hazard:
        _as_hazard_axis(axes, "Hazard ratio per standard deviation")
    add_legend(axes, entries)
    caption = (
        "A feature is listed partly for its luck in these samples, so a new cohort tends to show "
        "less than was observed. The likely effect allows for that."
    )
    yield finish(axes, "shortlist", "Effects to expect", caption)


def _with_contrasts(results: StudyResults, names: pd.Series, table: pd.DataFrame) -> list[str]:
    """Among several classes, an effect means nothing without its class."""
    if results.summary.cohort.outcome != "multiclass":
        return list(names)
    classes = table["contrast"].str.removesuffix(" vs rest")
    return [f"{a} · {b}" if b else a for a, b in zip(names, classes, strict=True)]


def hazard_ratios(results: StudyResults) -> Iterator[Plot]:
    table = results.table("cox")
    table = table[np.isfinite(table["hazard_ratio"]) & (table["hazard_ratio"] > 0)].head(_ROWS)
    if table.empty:
        return
    marked = results.from_prior("cox").intersection(table["feature"])
    labels = ["† " * (feature in marked) + results.label(feature) for feature in table["feature"]]
    axes = _forest(results, labels, table, "hazard_ratio", no_effect=1)
    _as_hazard_axis(axes, "Hazard ratio, with 95% interval")
    caption = "The strongest Cox models, one feature each. Above 1, higher values mean more risk."
    if marked:
        caption += f" † {PRIOR_NOTE}"
    yield finish(axes, "forest", "Forest plot", caption)


def _as_hazard_axis(axes: Axes, label: str) -> None:
    axes.set(xscale="log", xlabel=label)
    low, high = np.log10(axes.get_xlim())
    if high - low < 1:
        # Counting the steps from 1 puts a tick on "no effect".
        steps = MaxNLocator(5, steps=[1, 2, 2.5, 5]).tick_values(10**low - 1, 10**high - 1)
        axes.xaxis.set_major_locator(FixedLocator([1 + step for step in steps if step > -1]))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high - low < 2.5 else (1,)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}")


def _forest(
    results: StudyResults, labels: list[str], table: pd.DataFrame, column: str, no_effect: float
) -> Axes:
    axes = new_rows(labels)
    rows, passed = np.arange(len(table)), (table["q_value"] <= results.summary.fdr).to_numpy()
    level, entries = percent(results.summary.fdr), {}
    kinds = {f"Passes at {level}": (passed, BLUE), "Does not pass": (~passed, GREY)}
    for label, (chosen, colour) in kinds.items():
        if chosen.any():
            part = table[chosen]
            axes.hlines(rows[chosen], part["ci_low"], part["ci_high"], color=colour)
            [entries[label]] = axes.plot(part[column], rows[chosen], "s", color=colour)
    reference_line(axes, x=no_effect)
    add_legend(axes, entries)
    return axes


def kaplan_meier(results: StudyResults) -> Iterator[Plot]:
    table = results.table("kaplan_meier")
    features = table["feature"].unique()[:4]
    if not len(features):
        return
    columns = min(len(features), 2)
    rows = -(-len(features) // columns)
    panels = new_figure(3.9, rows, columns)
    colours = dict(zip(sorted(table["level"].unique()), (VERMILION, BLUE), strict=False))
    entries = {}
    for number, (axes, feature) in enumerate(zip(panels, features, strict=False)):
        for level, curve in table[table["feature"] == feature].groupby("level"):
            time, colour = curve["time"], colours[level]
            dashes = "-" if colour == VERMILION else "--"
            [entries[level]] = axes.step(time, curve["survival"], dashes, where="post", c=colour)
            band = curve["ci_low"], curve["ci_high"]
            axes.fill_between(time, *band, step="post", color=colour, alpha=0.15, linewidth=0)
        axes.set(title=fitted(results.label(feature), 64 // columns - 4), ylim=(0, 1.02))
        axes.set_xlim(left=0)
        axes.set_yticks([0, 0.5, 1])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlabel("Time" if number + columns >= len(features) else "")
        axes.set_ylabel("" if number % columns else "Free of the event")
    for spare in panels[len(features) :]:
        spare.remove()
    add_legend(panels[0], entries)
    caption = (
        "Samples above and below the median of each feature, with 95% bands. The features "
        "were chosen on these samples, so the gaps are optimistic."
    )
    yield finish(panels[0], "kaplan_meier", "Kaplan-Meier curves", caption)


def overrepresentation(results: StudyResults) -> Iterator[Plot]:
    table = results.table("enrichment")
    table = table[(table["analysis"] == "overrepresentation") & (table["q_value"] < 1)]
    table = table.drop_duplicates("gene_set").head(_SETS)
    if table.empty:
        return
    axes = _gene_set_bars(results, table, {"More than chance": (table["effect"] > 0, BLUE)})
    caption = "Gene sets that hold more of the selected features than chance would give."
    yield finish(axes, "overrepresentation", "Gene sets in the list", caption)


def preranked(results: StudyResults) -> Iterator[Plot]:
    table = results.table("enrichment")
    table = table[table["analysis"] == "preranked"].drop_duplicates("gene_set").head(_SETS)
    if table.empty:
        return
    higher, lower = directions(results)
    kinds = {lower: (table["effect"] <= 0, BLUE), higher: (table["effect"] > 0, VERMILION)}
    axes = _gene_set_bars(results, table, kinds)
    caption = "Gene sets that gather at an end of the one-at-a-time ranking. This needs no list."
    yield finish(axes, "preranked", "Gene sets along the ranking", caption)


def _gene_set_bars(
    results: StudyResults, table: pd.DataFrame, kinds: dict[str, tuple[pd.Series, str]]
) -> Axes:
    axes = new_rows(_with_contrasts(results, table["gene_set"], table), row_height=0.22)
    rows, lengths = np.arange(len(table)), minus_log10(table["q_value"])
    passed = table["q_value"] <= results.summary.fdr
    kinds = {label: (chosen & passed, colour) for label, (chosen, colour) in kinds.items()}
    entries = {
        label: axes.barh(rows[chosen], lengths[chosen], 0.7, color=colour)
        for label, (chosen, colour) in (kinds | {"Does not pass": (~passed, GREY)}).items()
        if chosen.any()
    }
    line = reference_line(axes, x=float(minus_log10(results.summary.fdr)))
    axes.set(xlabel="−log10 q-value", xlim=(0, None))
    add_legend(axes, {**entries, f"q = {percent(results.summary.fdr)}": line})
    return axes
