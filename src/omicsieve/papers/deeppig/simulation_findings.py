"""Figures 2 and S1 to S5, and the tests of DeepPIG's power against DeepPINK's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

from omicsieve.papers.deeppig import published
from omicsieve.papers.deeppig.figures import SETTING, amplitude_plot
from omicsieve.papers.deeppig.published import PIG, PINK
from omicsieve.papers.deeppig.settings import Simulation
from omicsieve.papers.findings import Comparison, DataKind, Findings, shown_table, summarise
from omicsieve.report.page import Plot, Section

_MEASURES = ["power", "fdp", "f1", "selected"]
_REGRESSIONS = ("linear_regression", "lasso_rfe")
_LAST_WEAK_AMPLITUDE = 15
_ABLATIONS = {
    "rewind": ("figure_s4a_rewind", "Figure S4a. How far training rewinds"),
    "l1": ("figure_s4b_penalty", "Figure S4b. The L1 penalty"),
}


def simulation_findings(settings: Simulation, fdr: float, runs: pd.DataFrame) -> Findings:
    planted, shuffled = runs[~runs["shuffled"]], runs[runs["shuffled"]]
    main = planted[planted["ablation"] == ""]
    tables = {
        "by_amplitude": _means(planted),
        "by_setting": by_setting(main),
        "power_tests": pd.DataFrame(_power_tests(main)),
        "simulation_shuffled": summarise(
            shuffled.assign(any_selected=shuffled["selected"] > 0),
            ["link", "method"],
            ["selected", "any_selected"],
        ),
    }
    sizes = settings.samples, settings.features, settings.true_features
    text = "Each matrix has {} samples and {} features, of which {} are true.".format(*sizes)
    titles = {
        "by_setting": "Power and FDR, averaged over the amplitudes",
        "power_tests": "The published forms: DeepPIG's power against DeepPINK's, by paired t-test",
        "simulation_shuffled": "Shuffled outcomes: every selection is false",
    }
    section = Section(
        "simulations",
        "Simulations",
        [f"{text} The target FDR is {fdr:g}."],
        plots=list(_plots(settings, fdr, planted)),
        tables=[
            shown_table(name, title, tables[name].rename(columns=lambda c: c.replace("fdp", "fdr")))
            for name, title in titles.items()
            if len(tables[name])
        ],
    )
    warnings = [] if sizes == published.GENERATOR else [f"The simulations are stand-ins. {text}"]
    # A p-value depends on the number of runs, so only the same number gives the same quantity.
    is_exact = not warnings and settings.repetitions == published.REPETITIONS
    comparisons = _comparisons(tables["power_tests"], "exact" if is_exact else "stand_in")
    return Findings(list(comparisons), [section], tables, warnings)


def by_setting(runs: pd.DataFrame) -> pd.DataFrame:
    """The amplitudes of one repetition share a matrix, so the errors come from their means."""
    means = runs.groupby([*SETTING, "method", "repetition"], sort=False)[_MEASURES].mean()
    table = summarise(means.reset_index(), [*SETTING, "method"], ["power", "fdp"])
    return table.sort_values(SETTING, kind="stable", ignore_index=True)


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    return summarise(runs, [*SETTING, "ablation", "method", "amplitude"], _MEASURES)


def _plots(settings: Simulation, fdr: float, planted: pd.DataFrame) -> Iterator[Plot]:
    means, everything = _means(planted), list(settings.methods)
    regressions = [key for key in everything if settings.methods[key].name in _REGRESSIONS]
    networks = [key for key in everything if key not in regressions] or everything
    weak = means[means["amplitude"] <= max(_LAST_WEAK_AMPLITUDE, min(settings.amplitudes))]
    yield amplitude_plot(weak, networks, "figure2_power", "Figure 2. Power and FDR", fdr)
    yield amplitude_plot(means, networks, "figure_s1_power", "Figure S1. All amplitudes", fdr)
    yield amplitude_plot(means, everything, "figure_s2_f1", "Figure S2. F1 scores", None)
    if regressions:
        series = list(dict.fromkeys([*networks[:3], *regressions]))
        yield amplitude_plot(means, series, "figure_s3_regressions", "Figure S3. Regressions", fdr)
    for key in settings.ablations:
        series = [PIG, *means.loc[means["ablation"] == key, "method"].unique()]
        usual = f"As published, {key} = {getattr(settings.methods[PIG].method(), key):g}."
        yield amplitude_plot(means, series, *_ABLATIONS[key], fdr, usual)
    if settings.repetitions > 1:
        later = _means(planted[planted["repetition"] >= settings.repetitions // 2])
        title, caption = "Figure S5. Other seeds", "Only the second half of the repetitions."
        yield amplitude_plot(later, networks, "figure_s5_seeds", title, fdr, caption)


def _power_tests(runs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    if not {PIG, PINK} <= set(runs["method"]):
        return
    for (model, link, (low, high)), theirs in published.POWER_P_VALUES.items():
        is_own = (runs["model"] == model) & (runs["link"] == link)
        own = runs[is_own & runs["amplitude"].between(low, high)]
        power = own.pivot_table("power", ["repetition", "amplitude"], "method")
        if len(power) < 2:
            continue
        gains = power[PIG] - power[PINK]
        yield {
            "model": model,
            "link": link,
            "amplitudes": f"{low} to {high}",
            "runs": len(gains),
            "gain_in_power": gains.mean(),
            "gain_in_power_se": gains.groupby("repetition").mean().sem(),
            "p_value": ttest_rel(power[PIG], power[PINK]).pvalue if gains.std() > 1e-9 else np.nan,
            "published_p_value": theirs,
        }


def _comparisons(tests: pd.DataFrame, data: DataKind) -> Iterator[Comparison]:
    for row in tests.to_dict("records"):
        item = (
            f"Simulation: {row['model']} factors, {row['link']} link, amplitudes "
            f"{row['amplitudes']}: p-value of DeepPIG against DeepPINK"
        )
        yield Comparison(item, row["published_p_value"], row["p_value"], np.nan, data)
