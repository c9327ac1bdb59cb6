"""The paper's tables and figures from our runs, and our numbers beside the published ones."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.papers.findings import Comparison, DataKind, Findings, shown_table, summarise
from omicsieve.papers.knockoffs import figures, published
from omicsieve.papers.knockoffs.measures import (
    DIFFICULTIES,
    curves,
    difficulty,
    frequencies,
    true_share,
)
from omicsieve.report.page import Section

_BENCHMARKS = {
    "samplers": ("figure1_samplers", "Figure 1a-b. Samplers, with the lasso statistic"),
    "statistics": ("figure1_statistics", "Figure 1c-d. Statistics"),
    "interactions": ("figure2_interactions", "Figure 2. Interactions"),
    "aggregation": ("figure_aggregation", "Table 1. Aggregation"),
    "baselines": ("figure_baselines", "Table 1. Baselines"),
}
_KOPI_NOTE = (
    "Our KOPI follows the method's definition, and lists more genes than the authors' code. "
    "Theirs always allows for one false gene, and then drops the last gene of the list."
)
_LEVELS = (0.2, 0.5)
_MARGINAL_LEVELS = (1e-6, 0.05)


class Part(NamedTuple):
    section: Section
    table: pd.DataFrame
    comparisons: list[Comparison]


def findings(tables: Mapping[str, pd.DataFrame]) -> Findings:
    experiments = dict(list(tables["lists"].groupby("experiment"))) if "lists" in tables else {}
    parts = [_benchmark(name, experiments[name]) for name in _BENCHMARKS if name in experiments]
    if "folds" in tables:
        parts.append(_stability(tables["folds"]))
    if "cohorts" in experiments:
        parts.append(_cohorts(experiments["cohorts"]))
    if "real" in experiments:
        parts.append(_real(experiments["real"]))
    return Findings(
        [comparison for part in parts for comparison in part.comparisons],
        [part.section for part in parts],
        {part.section.name: part.table for part in parts},
    )


def _benchmark(name: str, lists: pd.DataFrame) -> Part:
    points = pd.concat(
        curves(own, _levels(own["guarantee"].iloc[0]))
        for _, own in lists.groupby("method", sort=False)
    )
    table = summarise(points, ["cohort", "method", "guarantee", "level"], ["power", "fdp", "size"])
    comparisons = []
    for row in table[table["cohort"] == "crukpap"].to_dict("records"):
        numbers = published.POWER_AND_FDP.get((name, row["method"], row["level"]), ())
        label = _label(row["method"], None if row["guarantee"] == "ranking" else row["level"])
        for word, number in zip(("power", "FDP"), numbers, strict=False):
            ours, error = row[word.lower()], row[f"{word.lower()}_se"]
            item = f"{name.capitalize()}: {label}: {word}"
            comparisons.append(Comparison(item, number, ours, error, "exact"))
    table["level"] = table["level"].where(table["guarantee"] != "ranking")
    file, title = _BENCHMARKS[name]
    plots = [figures.benchmark_plot(lists, file, title)]
    shown = shown_table(name, "Means and standard errors", table.drop(columns="size_se"))
    text = [_KOPI_NOTE] if "KOPI" in set(table["method"]) else []
    return Part(Section(name, title, text, plots=plots, tables=[shown]), table, comparisons)


def _levels(guarantee: str) -> tuple[float, ...]:
    """A plain list is the same at every level."""
    return {"ranking": _LEVELS[:1], "marginal_fdr": _MARGINAL_LEVELS}.get(guarantee, _LEVELS)


def _label(method: str, level: float | None) -> str:
    return method if level is None else f"{method}, q = {level:g}"


def _stability(folds: pd.DataFrame) -> Part:
    n_folds, outcomes = folds["fold"].nunique(), folds["repetition"].unique()
    # More folds list more genes at least once, so fewer folds measure something else.
    data: DataKind = "exact" if n_folds == published.STABILITY_FOLDS else "stand_in"
    panels, rows, comparisons = {}, [], []
    for method, own in folds.groupby("method", sort=False):
        guarantee = own["guarantee"].iloc[0]
        for level in _levels(guarantee):
            key = str(method), None if guarantee == "ranking" else level
            genes = panels[_label(*key)] = frequencies(own, level)
            always, causal = genes["frequency"] == 1, genes["causal"]
            rows.append(
                {
                    "method": _label(*key),
                    "true_always": (always & causal).sum(),
                    "false_always": (always & ~causal).sum(),
                    "true_ever": causal.sum(),
                    "false_ever": (~causal).sum(),
                    "unstable": (~always).sum(),
                }
            )
            if key in published.UNSTABLE_GENES:
                counts = (~always).groupby(genes["repetition"]).sum()
                counts = counts.reindex(outcomes, fill_value=0)
                item = f"Stability: {_label(*key)}: unstable genes per outcome"
                number = published.UNSTABLE_GENES[key]
                comparisons.append(Comparison(item, number, counts.mean(), counts.sem(), data))
            if key in published.TRUE_SHARE:
                item = f"Stability: {_label(*key)}: true share of the genes ever listed"
                number = published.TRUE_SHARE[key]
                comparisons.append(Comparison(item, number, *true_share(genes), data))
    table = pd.DataFrame(rows)
    text = (
        f"Each of {len(outcomes)} outcomes is selected again on {n_folds} folds, each with 90% of "
        "the samples. A gene is unstable if some folds list it and others do not."
    )
    section = Section(
        "stability",
        "Stability",
        [text],
        plots=[figures.frequency_plot(panels)],
        tables=[shown_table("stability", "Table 2. Genes listed by every fold, or by any", table)],
    )
    return Part(section, table, comparisons)


def _cohorts(lists: pd.DataFrame) -> Part:
    rated = difficulty(lists)
    classes = {name: (rated["difficulty"] == name).astype(float) for name in DIFFICULTIES}
    shares = summarise(rated.assign(**classes), ["cohort", "method"], DIFFICULTIES)
    comparisons = [
        Comparison(
            f"Difficulty: {row['cohort'].upper()}: share of easy outcomes",
            published.EASY_SHARE[row["cohort"]],
            row["easy"],
            row["easy_se"] or np.nan,
            "exact",
        )
        for row in shares[shares["method"] == "LSCIP"].to_dict("records")
    ]
    means = summarise(curves(lists, _LEVELS), ["cohort", "method", "level"], ["power", "fdp"])
    plots = [figures.extremes_plot(lists, rated)]
    if (in_crukpap := rated["cohort"] == "crukpap").any():
        plots.append(figures.correlation_plot(rated[in_crukpap]))
    text = (
        "An outcome's power is averaged over the levels whose FDP is at most 0.3. It is hard up "
        "to 0.25, and easy from 0.7."
    )
    shown = [
        shown_table("difficulty", "Table 3. Shares of hard, medium and easy outcomes", shares),
        shown_table("cohorts", "Power and FDP by cohort", means),
    ]
    section = Section("cohorts", "Three cohorts", [text], plots=plots, tables=shown)
    return Part(section, rated, comparisons)


def _real(lists: pd.DataFrame) -> Part:
    rows, comparisons = [], []
    for run in lists.to_dict("records"):
        cohort, theirs = run["cohort"], published.REAL_GENES[run["cohort"]]
        for level in published.REAL_LEVELS:
            genes = np.array(run["features"], dtype=str)[np.less_equal(run["q_values"], level)]
            n_shared = int(np.isin(genes, theirs).sum())
            own = {key: run[key] for key in ("cohort", "method", "guarantee")}
            counts = {"level": level, "size": len(genes), "in_published_list": n_shared}
            rows.append(own | counts | {"genes": ", ".join(genes)})
            if run["method"] == "KOPI":
                item = f"Real outcome: {cohort.upper()}: {_label('KOPI', level)}: genes"
                number = len(theirs) if level == published.REAL_LEVELS[-1] else 0
                comparisons.append(Comparison(item, number, len(genes), np.nan, "exact"))
    table = pd.DataFrame(rows)
    text = (
        "The outcome is lung cancer. The breast cancer outcomes are not rerun, because the "
        "authors' published matrix of that cohort has none."
    )
    shown = shown_table("real", "Genes listed at each level", table)
    return Part(Section("real", "Real outcomes", [text], tables=[shown]), table, comparisons)
