"""Plots of a study's layers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import pandas as pd

from omicsieve.predict.names import LAYER_ALONE
from omicsieve.report.layer_answer import GAIN, layer_measures, the_rest
from omicsieve.report.page import Plot
from omicsieve.report.performance import Performance, with_interval
from omicsieve.report.plots.canvas import (
    add_legend,
    finish,
    new_rows,
    number_rows,
    reference_line,
    series_style,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import capitalised


def in_each_layer(
    results: StudyResults, *drawers: Callable[[StudyResults], Iterable[Plot]]
) -> Iterator[Plot]:
    for number, (name, own) in enumerate(results.by_layer.items(), 1):
        for plot in (plot for draw in drawers for plot in draw(own)):
            named = replace(plot, name=f"{plot.name}_layer_{number}", title=f"{plot.title}: {name}")
            yield named if name else plot


def alone_and_gain(found: Performance) -> Iterator[Plot]:
    table, metric = layer_measures(found), found.metric
    kinds = {
        LAYER_ALONE: ("layers_alone", "Each layer alone", capitalised(metric), 0.5, "chance"),
        GAIN: ("layers_gain", f"Gain over {the_rest(found)}", f"Gain in {metric}", 0, "no gain"),
    }
    for method, (name, title, axis, none, dashes) in kinds.items():
        rows = table[table["method"] == method]
        if rows.empty:
            continue
        axes, entries = new_rows(rows["layer"].mask(rows["layer"].duplicated(), ""), 0.26, 1.2), {}
        for height, row in enumerate(rows.itertuples()):
            style = series_style(pd.Index(found.sources).get_loc(row.cohort))
            axes.plot([row.ci_low, row.ci_high], [height] * 2, color=style["color"], lw=1.2)
            [entries[found.sources[row.cohort]]] = axes.plot(row.value, height, ls="", **style)
        number_rows(axes, [with_interval(row, "z.2f") for row in rows.itertuples()])
        reference_line(axes, x=none)
        low, high = axes.get_xlim()
        # A close look would make a tiny gain seem large.
        axes.set(xlabel=axis, xlim=(min(low, none - 0.05), max(high, none + 0.05)))
        axes.locator_params("x", nbins=6)
        add_legend(axes, entries)
        yield finish(axes, name, title, f"Lines are 95% intervals, and the dashes mark {dashes}.")
