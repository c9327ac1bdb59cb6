"""Plots of calibration."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from omicsieve.report.page import Plot
from omicsieve.report.plots.canvas import (
    add_legend,
    finish,
    label_rows,
    new_figure,
    reference_line,
    series_style,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import SCENARIOS, percent


def calibration(results: StudyResults) -> Iterator[Plot]:
    methods = [method for method in results.summary.calibrations if method.scenarios]
    if not methods:
        return
    measured = {scenario.scenario for method in methods for scenario in method.scenarios}
    scenarios = [scenario for scenario in SCENARIOS if scenario in measured]
    errors, powers = new_figure(2.6, columns=2, sharey=True, gridspec_kw={"wspace": 0.1})
    label_rows(errors, [SCENARIOS[scenario] for scenario in scenarios])
    entries = {}
    for number, method in enumerate(methods):
        offset = (number - (len(methods) - 1) / 2) * 0.6 / len(methods)
        heights = [scenarios.index(each.scenario) + offset for each in method.scenarios]
        fdr, error, power = np.array(
            [(each.fdr, each.fdr_standard_error, each.power) for each in method.scenarios], float
        ).T
        style: dict[str, Any] = series_style(number) | {"linestyle": "", "clip_on": False}
        span = np.clip([fdr - 2 * error, fdr + 2 * error], 0, 1)
        errors.hlines(heights, *span, color=style["color"], linewidth=1.2)
        [entries[f"{method.method}: {method.calibration}"]] = errors.plot(fdr, heights, **style)
        powers.plot(power, heights, **style)
    level = results.summary.fdr
    entries[f"Target: {percent(level)}"] = reference_line(errors, x=level)
    errors.set(xlabel="False discovery rate", xlim=(0, max(2 * level, errors.get_xlim()[1])))
    powers.set(xlabel="Power", xlim=(0, 1))
    powers.tick_params(axis="y", length=0)
    for axes in (errors, powers):
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    add_legend(errors, entries)
    caption = (
        "The share of discoveries that were false, give or take two standard errors, and the "
        "share of true features that were found."
    )
    yield finish(errors, "calibration", "Measured error and power", caption)
