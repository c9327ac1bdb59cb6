"""The rerun's tables and figures, and our numbers beside the published ones."""

from collections.abc import Mapping

import pandas as pd

from omicsieve.papers.findings import Comparison, DataKind, Findings, shown_table, summarise
from omicsieve.papers.gedfn.experiments import PENALISED, UNPENALISED
from omicsieve.papers.gedfn.rivals import DENSE, FDR, NO_GRAPH, OURS, PUBLISHED, REWIRED
from omicsieve.papers.gedfn.settings import GEDFNSettings
from omicsieve.report.page import Plot, Section
from omicsieve.report.plots.canvas import add_legend, finish, label_rows, new_figure, series_style

_NOTEBOOK = [
    (PENALISED, "accuracy", "test accuracy", 0.93),
    (UNPENALISED, "accuracy", "test accuracy without penalties", 0.78),
    (PENALISED, "found_by_sign", "true features among the largest signed weights", 20),
    (PENALISED, "found_by_size", "true features among the largest |w| (from its ranks)", 38),
]
_NOTEBOOK_SIZES = {"samples": 4000, "features": 5000, "causal": 40, "epochs": 750}
_EXAMPLE = [
    (PUBLISHED, "accuracy", "test accuracy", 0.85),
    (PUBLISHED, "auc", "test AUC", 0.94),
    (PUBLISHED, "epochs", "epochs until the loss is 0.1", 76),
    (PUBLISHED, "mean_score", "mean score", 5.13),
    (PUBLISHED, "degree_correlation", "correlation of the score with degree", 0.55),
]
_WARNING = (
    "Each published number comes from a single run, which varies more than the standard error of "
    "our mean. The authors' paper was not available, so its simulation is reconstructed and has "
    "no published number to compare with."
)


def findings(paper: GEDFNSettings, tables: Mapping[str, pd.DataFrame]) -> Findings:
    notebook = summarise(
        tables["notebook"], ["model"], ["accuracy", "found_by_size", "found_by_sign"]
    )
    rivals = summarise(
        tables["rivals"],
        ["link", "singletons", "causal", "method"],
        ["auc", "pr_auc", "degree_correlation", "listed", "fdp"],
    )
    overall = summarise(
        tables["rivals"], ["singletons", "method"], ["auc", "pr_auc", "degree_correlation"]
    )
    gains = _gains(tables["rivals"])
    measures = ["accuracy", "auc", "epochs", "mean_score", "degree_correlation"]
    example = summarise(tables["example"], ["method"], [*measures, "correlation_with_authors"])
    is_notebook = paper.notebook.model_dump(include=set(_NOTEBOOK_SIZES)) == _NOTEBOOK_SIZES
    comparisons = [
        *_compared("Notebook", notebook, _NOTEBOOK, "exact" if is_notebook else "stand_in"),
        *_compared("Example", example, _EXAMPLE, "exact"),
    ]
    sections = [
        Section(
            "notebook",
            "The notebook's one-node model",
            [
                f"{paper.notebook.causal} of {paper.notebook.features:,} features cause the class. "
                "The notebook ranks signed weights, which misses the true features of one sign. "
                "Each count is among as many top features as there are true ones."
            ],
            tables=[shown_table("notebook", "Means and standard errors", notebook)],
        ),
        Section(
            "rivals",
            "GEDFN and its rivals",
            [
                "AUC is measured on held-out samples. PR AUC is the average precision with which "
                "a method's scores rank the true features. Singletons are true features chosen "
                "without regard to the graph. A rewired graph keeps each feature's degree.",
                "Gates is omicsieve's method gedfn, and Published is gedfn_published. The dense "
                "network is the latter without its graph layer. Change is how far training moved "
                "a feature's weights.",
                f"Knockoffs is omicsieve's default method. It predicts from its list at {FDR:.0%} "
                "FDR, so an empty list has AUC 0.5.",
            ],
            plots=[_rivals_plot(own) for _, own in tables["rivals"].groupby("link", sort=False)],
            tables=[
                shown_table("gains", "The gain in PR AUC from gates on the true graph", gains),
                shown_table("overall", "Means and standard errors, over all settings", overall),
                shown_table("rivals", "Means and standard errors of each setting", rivals),
            ],
        ),
        Section(
            "example",
            "The authors' example",
            ["Each run is an 80/20 split. The authors' script, unlike ours, does not scale."],
            tables=[shown_table("example", "Means and standard errors", example)],
        ),
    ]
    saved = {"notebook_means": notebook, "rivals_means": rivals, "example_means": example}
    saved |= {"rivals_overall": overall, "gains": gains}
    return Findings(comparisons, sections, saved, [_WARNING])


def _compared(
    title: str, means: pd.DataFrame, published: list[tuple[str, str, str, float]], data: DataKind
) -> list[Comparison]:
    rows = means.set_index(means.columns[0]).to_dict("index")
    return [
        Comparison(f"{title}: {words}", number, rows[row][value], rows[row][f"{value}_se"], data)
        for row, value, words, number in published
        if row in rows
    ]


def _gains(runs: pd.DataFrame) -> pd.DataFrame:
    """Differences within a data set, whose errors are smaller than those of the two means."""
    data_set = ["link", "singletons", "causal", "repetition"]
    pr_auc = runs.pivot(index=data_set, columns="method", values="pr_auc")
    gains = pr_auc[[REWIRED, NO_GRAPH, DENSE]].rsub(pr_auc[OURS], axis=0)
    long = gains.melt(var_name="over", value_name="gain", ignore_index=False).reset_index()
    return summarise(
        long.sort_values("singletons", kind="stable"), ["singletons", "over"], ["gain"]
    )


def _rivals_plot(runs: pd.DataFrame) -> Plot:
    means = summarise(runs, ["singletons", "method"], ["auc", "pr_auc"])
    methods, link = list(means["method"].unique()), runs["link"].iloc[0]
    grid, marks = new_figure(5.0, columns=2, sharey=True), {}
    shares = means.groupby("singletons")
    for number, (share, own) in enumerate(shares):
        shift = 0.6 * ((number + 0.5) / shares.ngroups - 0.5)
        rows = own["method"].map(methods.index) + shift
        style = series_style(number)
        style.update(markersize=3.5, linestyle="none", elinewidth=0.8)
        for axes, value in zip(grid, ("auc", "pr_auc"), strict=True):
            drawn = axes.errorbar(own[value], rows, xerr=own[f"{value}_se"].fillna(0), **style)
        marks[f"{share:.0%} singletons"] = drawn.lines[0]
    label_rows(grid[0], methods)
    grid[0].set_xlabel("Test AUC")
    grid[1].set_xlabel("PR AUC of the scores")
    grid[1].tick_params(axis="y", length=0)
    add_legend(grid[0], marks)
    caption = "Means and standard errors, over all numbers of true features."
    return finish(grid[0], f"rivals_{link}", f"Prediction and selection, {link} link", caption)
