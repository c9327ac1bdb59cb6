"""Plots of the selected features and groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from omicsieve.report.page import Plot
from omicsieve.report.plots.canvas import (
    BLUE,
    GREY,
    INK,
    PALE,
    VERMILION,
    add_legend,
    finish,
    fitted,
    link_rows,
    new_figure,
    new_rows,
    reference_line,
    with_points,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import COMBINED, counted, finest_first, fit_noun, resolution_name

_ROWS = 15


def scores(results: StudyResults) -> Iterator[Plot]:
    main = results.main
    table = results.of_method("selection", main)
    table = table[table["score"].abs() > 0]
    if table.empty:
        return
    table = table.sort_values("score", key=abs, ascending=False, kind="stable")
    table = table.head(max(50, 2 * main.n_selected))
    ranks, values = np.arange(1, len(table) + 1), table["score"].to_numpy()
    kinds = {
        "Selected": (table["selected"].to_numpy(), BLUE),
        "Not selected": (~table["selected"].to_numpy() & (values > 0), GREY),
        "Knockoff won" if main.copies else "Negative": (values < 0, VERMILION),
    }
    [axes] = new_figure(3.2)
    entries = {}
    for label, (rows, colour) in kinds.items():
        if rows.any():
            axes.vlines(ranks[rows], 0, values[rows], color=colour, linewidth=1)
            [entries[label]] = axes.plot(ranks[rows], values[rows], "o", color=colour, ms=4)
    axes.axhline(0, color=GREY, linewidth=0.8)
    # A list that merges several draws, or several classes, need not follow one cutoff.
    lowest = table.loc[table["selected"], "score"].min()
    if main.n_selected and not (table.loc[~table["selected"], "score"] > lowest).any():
        entries["Threshold"] = reference_line(axes, y=lowest)
    axes.set(xlabel="Features, by the size of their score", ylabel="Score")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    add_legend(axes, entries)
    caption = f"The largest scores of the main method ({main.method})."
    if main.copies:
        caption += (
            " Each feature competes with knockoffs: decoys with the same correlations, but no "
            "link to the outcome. Their wins estimate how many real wins are luck."
        )
    if not main.n_selected:
        caption += " No threshold meets the level, so none is drawn."
    plot = finish(axes, "scores", "Knockoff scores" if main.copies else "Scores", caption)
    yield with_points(plot, axes, np.column_stack([ranks, values]), table["feature"])


def frequencies(results: StudyResults) -> Iterator[Plot]:
    table = results.of_method("selection", results.main)
    table = table[table["frequency"] > 0].nlargest(_ROWS, "frequency")
    if table.empty:
        return
    axes = new_rows(map(results.label, table["feature"]))
    link_rows(axes, table["feature"])
    rows = np.arange(len(table))
    axes.barh(rows, table["frequency"], 0.7, color=np.where(table["selected"], BLUE, GREY))
    entries: dict[str, object] = {
        "Selected": Patch(color=BLUE),
        "Not selected": Patch(color=GREY),
    }
    if (more := (table["group_frequency"] > table["frequency"]).to_numpy()).any():
        [entries["It or a near copy"]] = axes.plot(
            table["group_frequency"][more], rows[more], "D", color=INK, ms=4, clip_on=False
        )
    fits = counted(results.summary.repetitions, fit_noun(results.summary.cohort))
    axes.set(xlim=(0, 1), xlabel=f"Share of {fits}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    add_legend(axes, entries)
    caption = (
        f"How often {results.main.method} selected each feature from a part of the samples. "
        "A frequency shows stability, and guarantees nothing."
    )
    yield finish(axes, "frequency", "Selection frequency", caption)


def agreement(results: StudyResults) -> Iterator[Plot]:
    rankings = {}
    for method in results.summary.methods:
        table = results.of_method("selection", method)
        rankings[method.method] = table[table["selected"] | (table["score"] > 0)]
    marginal = results.table("marginal").drop_duplicates("feature")
    n_methods = len(rankings)
    if results.has_shortlist:
        rankings["Shortlist"] = results.table("shortlist").assign(selected=True)
    rankings["Tested alone"] = marginal.assign(selected=marginal["q_value"] <= results.summary.fdr)
    ranks = pd.DataFrame(
        {
            label: pd.Series(np.arange(1, len(table) + 1), index=table["feature"], dtype=float)
            for label, table in rankings.items()
        }
    )
    ranks = ranks.loc[ranks.iloc[:, :n_methods].min(axis=1).dropna().nsmallest(_ROWS).index]
    if ranks.empty:
        return
    listed = {label: table.loc[table["selected"], "feature"] for label, table in rankings.items()}
    selected = np.column_stack([ranks.index.isin(features) for features in listed.values()])
    headers = [f"{fitted(label, 14)}\n{len(listed[label]):,} listed" for label in rankings]
    axes = _tiles(results, list(ranks.index), headers, ranks.to_numpy(), selected)
    caption = (
        "The rank that each method gives the leading features; a dash means no evidence. A feature "
        "can pass one at a time and yet add nothing to the others."
    )
    yield finish(axes, "agreement", "Agreement between methods", caption)


def groups_by_resolution(results: StudyResults) -> Iterator[Plot]:
    groups = results.table("groups")
    groups = groups[groups["resolution"] != COMBINED]
    leads = groups.loc[groups["selected"] | (groups["score"] > 0), "lead_feature"].unique()[:_ROWS]
    if not len(leads):
        return
    resolutions = finest_first(groups["resolution"])
    members = groups.assign(size=groups["features"].map(len)).explode("features")
    members = members[members["features"].isin(leads)].drop_duplicates(["features", "resolution"])
    grid = members.set_index(["features", "resolution"])
    sizes, selected = (
        grid[column].astype(float).unstack().reindex(index=leads, columns=resolutions).to_numpy()
        for column in ("size", "selected")
    )
    counts = groups.groupby("resolution")["selected"].sum()
    headers = [f"{resolution_name(r)}\n{counts[r]:,} listed" for r in resolutions]
    axes = _tiles(results, list(leads), headers, sizes, selected == 1)
    caption = (
        "Each row follows one lead feature from its near copies (left) to its whole module. The "
        "number is the size of its group. The further left a row is blue, the more precisely "
        "the signal is placed. Members of a group correlate at about r. The list is the last."
    )
    yield finish(axes, "groups", "Groups by resolution", caption)


def _tiles(
    results: StudyResults,
    features: list[str],
    columns: list[str],
    numbers: np.ndarray,
    selected: np.ndarray,
) -> Axes:
    rows = list(map(results.label, features))
    axes = new_rows(rows, margin=1.1)
    link_rows(axes, features)
    axes.tick_params(axis="x", length=0, labeltop=True, labelbottom=False)
    for (row, column), number in np.ndenumerate(numbers):
        text = "–" if np.isnan(number) else f"{number:,.0f}"
        colour = "white" if selected[row, column] else INK
        axes.text(column, row, text, color=colour, ha="center", va="center", in_layout=False)
    edges = (np.arange(size + 1) - 0.5 for size in selected.shape[::-1])
    tiles = axes.pcolormesh(*edges, selected, edgecolors="white", linewidth=1.5)
    tiles.set(array=None, facecolor=np.where(selected, BLUE, PALE).ravel())
    room = (76 - max(len(fitted(label)) for label in rows)) / len(columns)
    is_crowded = max(len(line) for header in columns for line in header.split("\n")) > room
    axes.set_xticks(range(len(columns)), columns, fontsize=8.5, rotation=90 * is_crowded)
    axes.spines[:].set_visible(False)
    add_legend(axes, {"Selected": Patch(color=BLUE), "Not selected": Patch(color=PALE)})
    return axes
