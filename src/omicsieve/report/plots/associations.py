"""Plots of features tested one at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator

from omicsieve.report.glossary import Glossary
from omicsieve.report.page import Plot, feature_address
from omicsieve.report.plots.canvas import (
    BLUE,
    GREY,
    INK,
    VERMILION,
    add_legend,
    finish,
    fitted,
    link_rows,
    minus_log10,
    new_figure,
    new_rows,
    reference_line,
    with_points,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import percent

_MOST_ROWS, _CLOSEST, _MOST_LABELS = 50, 10, 10
_DOT: dict[str, Any] = {"ms": 3.6, "mew": 0}
_LETTER = 0.017
"""About how much of the volcano's width a letter takes."""


def volcano(results: StudyResults) -> Iterator[Plot]:
    glossary = results.glossary
    table = glossary.with_changes(results.table("marginal"))
    table = table[np.isfinite(table["effect"]) & table["p_value"].notna()]
    if table.empty:
        return
    passed = (table["q_value"] <= results.summary.fdr).to_numpy()
    # A grey point claims no direction, so its observed difference contradicts none.
    known = table["change"].fillna(table["difference"].where(glossary.is_opposed(table) & ~passed))
    sizes = known.fillna(1.1 * known.abs().max() * np.sign(table["effect"]))
    points = np.column_stack([sizes, minus_log10(table["p_value"])])
    scaled = np.column_stack([table["effect"] if glossary.is_ratio else sizes, points[:, 1]])
    scaled = (scaled - scaled.min(axis=0)) / np.maximum(np.ptp(scaled, axis=0), 1e-12)
    is_listed = table["feature"].isin(results.table("shortlist")["feature"]).to_numpy()
    # One point per cell of a fine grid looks the same, and keeps the file small.
    visible = ~pd.DataFrame(np.round(scaled * (180, 120))).duplicated().to_numpy() | is_listed
    is_higher = (table["effect"] > 0).to_numpy()
    kinds: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        "No clear association": (~passed, {"color": GREY}),
        glossary.directions[1]: (passed & ~is_higher, {"color": BLUE}),
        glossary.directions[0]: (passed & is_higher, {"color": VERMILION}),
        "Shortlist": (is_listed, {"color": INK, "mfc": "none", "mew": 0.8, "ms": 6}),
    }
    [axes] = new_figure(4.6)
    entries = {}
    for label, (rows, look) in kinds.items():
        if rows.any():
            [entries[label]] = axes.plot(*points[rows & visible].T, "o", **(_DOT | look))
    leaders = np.flatnonzero(is_listed if is_listed.any() else passed)[:_MOST_LABELS]
    _name_points(results, axes, table["feature"].iloc[leaders], points[leaders], scaled[leaders])
    axes.set_ylabel("−log10 p-value")
    change_axis(axes, glossary)
    add_legend(axes, entries)
    caption = (
        "Each point is a feature, at its observed size. Coloured ones pass at a false discovery "
        f"rate of {percent(results.summary.fdr)}."
    )
    if known.isna().any():
        caption += (
            " Features that one class lacks, or whose gaps decide their sign, have no size and "
            "stand at the edges."
        )
    plot = finish(
        axes, "volcano", "Volcano plot", caption + _prior_note(results, table.iloc[leaders])
    )
    yield with_points(plot, axes, points[visible], table["feature"][visible])


def _name_points(
    results: StudyResults, axes: Axes, features: pd.Series, points: np.ndarray, scaled: np.ndarray
) -> None:
    taken: list[tuple[float, float, float]] = []
    for feature, label, point, place in zip(
        features, _marked(results, features), points, scaled, strict=True
    ):
        inward = -1 if place[0] > 0.5 else 1
        left, right = sorted([place[0], place[0] + inward * _LETTER * (len(fitted(label)) + 3)])
        if all(abs(place[1] - y) > 0.04 or right < a or left > b for a, b, y in taken):
            taken.append((left, right, place[1]))
            axes.annotate(
                fitted(label),
                point,
                xytext=(5 * inward, 0),
                textcoords="offset points",
                ha="right" if inward < 0 else "left",
                va="center",
                fontsize=8.5,
                in_layout=False,
                url=feature_address(feature),
            )


def forest(results: StudyResults, *, or_closest: bool = True) -> Iterator[Plot]:
    """Show the shortlist and the main method's other hits, or else the closest features."""
    glossary, marginal = results.glossary, results.table("marginal")
    listed = glossary.with_changes(results.table("shortlist")).set_index("feature")
    closest = marginal["feature"][: _CLOSEST * or_closest]
    features = [*listed.index, *results.other_hits["feature"]] or closest
    table = glossary.with_changes(marginal.set_index("feature").loc[features].reset_index())
    table = table[np.isfinite(table["change"])].head(_MOST_ROWS)
    if table.empty:
        return
    axes = new_rows(with_classes(results, _marked(results, table["feature"]), table), 0.185)
    link_rows(axes, table["feature"])
    rows, entries = np.arange(len(table)), {}
    series = {
        "Observed": (table, "change", GREY, "o"),
        "Expected in new samples": (listed.reindex(table["feature"]), "expected", BLUE, "s"),
    }
    for (label, (own, size, colour, mark)), shift in zip(
        series.items(), (0.17, -0.17), strict=True
    ):
        if own[size].notna().any():
            axes.hlines(rows + shift, own[f"{size}_low"], own[f"{size}_high"], color=colour, lw=1.2)
            [entries[label]] = axes.plot(own[size], rows + shift, mark, color=colour, ms=4)
    reference_line(axes, x=float(glossary.is_ratio))
    change_axis(axes, glossary)
    add_legend(axes, entries)
    caption = "Lines are 95% intervals. Being picked as the best inflates an observed size."
    if (n_listed := table["feature"].isin(listed.index).sum()) and n_listed < len(table):
        axes.axhline(n_listed - 0.5, color=GREY, linewidth=0.8)
        caption += f" Below the line: selected by {results.main.method}, but not on the shortlist."
    if len(table) < len(features):
        caption += f" {len(table)} of {len(features):,} features are drawn."
    yield finish(axes, "forest", "Forest plot", caption + _prior_note(results, table))


def _marked(results: StudyResults, features: pd.Series) -> list[str]:
    from_prior = results.from_prior("marginal")
    return ["† " * (feature in from_prior) + results.label(feature) for feature in features]


def _prior_note(results: StudyResults, table: pd.DataFrame) -> str:
    return f" † {results.glossary.term('from_prior').meaning}" * bool(table["from_prior"].any())


def with_classes(
    results: StudyResults, names: list[str] | pd.Series, table: pd.DataFrame
) -> list[str]:
    """Among several classes, an effect means nothing without its class."""
    if len(results.summary.cohort.classes) <= 2:
        return list(names)
    classes = table["contrast"].str.removesuffix(" vs rest")
    return [f"{a} · {b}" if b else a for a, b in zip(names, classes, strict=True)]


def change_axis(axes: Axes, glossary: Glossary) -> None:
    """All plots of effects show one quantity, on the same kind of axis."""
    axes.set_xlabel(glossary.change_axis)
    if not glossary.is_ratio:
        return
    axes.set_xscale("log")
    low, high = np.log10(axes.get_xlim())
    if high - low < 1:
        # Counting the steps from 1 puts a tick on "no effect".
        steps = MaxNLocator(5, steps=[1, 2, 2.5, 5]).tick_values(10**low - 1, 10**high - 1)
        axes.xaxis.set_major_locator(FixedLocator([1 + step for step in steps if step > -1]))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high - low < 2.5 else (1,)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}")
