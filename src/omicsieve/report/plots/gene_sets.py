"""Plots of gene sets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicsieve.report.page import Plot
from omicsieve.report.plots.associations import with_classes
from omicsieve.report.plots.canvas import (
    BLUE,
    GREY,
    VERMILION,
    add_legend,
    finish,
    minus_log10,
    new_rows,
    reference_line,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import percent

_SETS = 12


def overrepresentation(results: StudyResults) -> Iterator[Plot]:
    table = results.table("enrichment")
    table = table[(table["analysis"] == "overrepresentation") & (table["q_value"] < 1)]
    table = table.drop_duplicates("gene_set")
    if table.empty:
        return
    table, rest = table.head(_SETS), _left_off(results, table)
    axes = _gene_set_bars(results, table, {"More than chance": (table["effect"] > 0, BLUE)})
    caption = "Gene sets that hold more of the selected features than chance would give."
    yield finish(axes, "overrepresentation", "Gene sets in the list", caption + rest)


def preranked(results: StudyResults) -> Iterator[Plot]:
    table = results.table("enrichment")
    table = table[table["analysis"] == "preranked"].drop_duplicates("gene_set")
    if table.empty:
        return
    table, rest = table.head(_SETS), _left_off(results, table)
    higher, lower = results.glossary.directions
    kinds = {lower: (table["effect"] <= 0, BLUE), higher: (table["effect"] > 0, VERMILION)}
    axes = _gene_set_bars(results, table, kinds)
    caption = "Gene sets whose members gather at one end, when all features are ranked."
    yield finish(axes, "preranked", "Gene sets", caption + rest)


def _left_off(results: StudyResults, table: pd.DataFrame) -> str:
    n_passing = int((table["q_value"] <= results.summary.fdr).sum())
    return f" The best {_SETS} of the {n_passing:,} that pass are drawn." * (n_passing > _SETS)


def _gene_set_bars(
    results: StudyResults, table: pd.DataFrame, kinds: dict[str, tuple[pd.Series, str]]
) -> Axes:
    axes = new_rows(with_classes(results, table["gene_set"], table), row_height=0.22)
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
