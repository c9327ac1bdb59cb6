"""A forest plot over the cohorts, for each shortlisted feature."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicsieve.report.page import Plot, feature_address
from omicsieve.report.plots.associations import change_axis, with_classes
from omicsieve.report.plots.canvas import (
    BLUE,
    GREEN,
    INK,
    VERMILION,
    finish,
    fitted,
    new_rows,
    number_rows,
    reference_line,
)
from omicsieve.report.replication import UNTESTED, ForestRow, forest_rows, replication_words
from omicsieve.report.results import StudyResults

MOST_FORESTS = 50
COLOURS = {"cohort": INK, "pooled": BLUE, "random": VERMILION, "validation": GREEN}


def forests(results: StudyResults) -> Iterator[Plot]:
    table, glossary = results.table("shortlist").head(MOST_FORESTS), results.glossary
    rows, words = forest_rows(results, table["feature"]), replication_words(table)
    names = with_classes(results, list(map(results.label, table["feature"])), table)
    for place, listed in enumerate(table.itertuples()):
        axes = new_rows([fitted(row.label, 28) for row in rows], 0.185, margin=0.8)
        sizes = np.array([row.sizes[place] for row in rows])
        _draw(axes, rows, sizes, glossary.is_ratio)
        frame = pd.DataFrame(sizes, columns=["change", "change_low", "change_high"])
        number_rows(axes, [text or UNTESTED for text in glossary.with_intervals(frame, "change")])
        change_axis(axes, glossary)
        spread = f", I² = {listed.heterogeneity:.0%}" * (listed.n_cohorts > 1)
        title = f"{fitted(names[place], 56)}{spread}"
        address = feature_address(listed.feature)
        axes.figure.suptitle(title, fontsize="medium", fontweight="bold", url=address)
        heading = f"{listed.rank}. {names[place]}: {words.iloc[place]}"
        yield finish(axes, f"forest_shortlist_{listed.rank}", heading, "")


def _draw(axes: Axes, rows: list[ForestRow], sizes: np.ndarray, is_ratio: bool) -> None:
    """Few cohorts make the random-effects interval so wide that it may run off the axis."""
    scaled = np.log(sizes) if is_ratio else sizes
    spanned = np.append(scaled[[row.kind != "random" for row in rows]], 0)
    spanned = spanned[np.isfinite(spanned)]
    limits = np.array([spanned.min(), spanned.max()]) + 0.08 * np.ptp(spanned) * np.array([-1, 1])
    left, right = np.exp(limits) if is_ratio else limits
    for height, (row, (size, low, high)) in enumerate(zip(rows, sizes, strict=True)):
        look: dict[str, Any] = {"color": COLOURS[row.kind], "clip_on": False}
        if np.isnan(size):
            continue
        axes.plot([max(low, left), min(high, right)], [height] * 2, lw=1.2, **look)
        axes.plot(size, height, "D" if row.kind in ("pooled", "random") else "s", ms=4.5, **look)
        for edge, arrow, is_past in ((left, "<", low < left), (right, ">", high > right)):
            if is_past:
                axes.plot(edge, height, arrow, ms=4, **look)
    reference_line(axes, x=float(is_ratio))
    axes.set_xlim(left, right)
    axes.spines["left"].set_visible(False)
