"""The paper's figures and counts from our runs, beside the published ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicsieve.papers.edgecount import figures
from omicsieve.papers.edgecount.experiments import LOGISTIC, OURS, PUBLISHED, WELCH
from omicsieve.papers.edgecount.settings import FDR
from omicsieve.papers.findings import Comparison, Findings, shown_table, summarise
from omicsieve.report.page import Section

_SETTING = ["features", "model", "samples"]
_COLON_COUNTS = {PUBLISHED: 36, WELCH: 26, LOGISTIC: 28}
_MISSED_BY_WELCH = {"colon": 11, "cervical": 16, "prostate": 12}
_COLON_GENES = [
    f"Hsa.{number}"
    for number in (3180, 1804, 40177, 4937, 2157, 44676, 2847, 3026, 108, 11632, 27716)
]
_WARNING = (
    "The paper's code, formulas and supplement were not available, and nothing here was tuned to "
    "its numbers. The simulation's cubic and quadratic effects and its dependent features are "
    "reconstructed, and the preprocessing of the cervical and prostate data is ours."
)


def findings(tables: Mapping[str, pd.DataFrame]) -> Findings:
    rates = summarise(tables["simulations"], [*_SETTING, "procedure"], ["power", "fdp"])
    genes = tables["genes"]
    counts = _counts(genes)
    shuffled = summarise(tables["shuffled"], ["cohort", "procedure"], ["any_listed"])
    sections = [
        Section(
            "simulations",
            "Simulations",
            [f"Ten features matter, and every list is made at a level of {FDR}."],
            plots=[figures.rates_plot(rates, kind) for kind in ("independent", "dependent")],
            tables=[shown_table("rates", "Means and standard errors", rates)],
        ),
        Section(
            "cohorts",
            "Three cancers",
            plots=figures.gene_plots(genes[genes["cohort"] == "colon"]),
            tables=[shown_table("counts", "Genes listed, and their overlap (Figure 6)", counts)],
        ),
        Section(
            "shuffled",
            "Shuffled classes",
            [
                "This check is ours. With shuffled classes, a procedure that controls the false "
                f"discovery rate lists anything in at most {FDR:.0%} of the runs."
            ],
            tables=[shown_table("shuffled", "The share of runs with a list", shuffled)],
        ),
    ]
    comparisons = [*_power_gains(tables["simulations"]), *_cohort_comparisons(genes, counts)]
    saved = {"rates": rates, "counts": counts, "shuffled_rates": shuffled}
    return Findings(comparisons, sections, saved, [_WARNING])


def _counts(genes: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for cohort, own in genes.groupby("cohort", sort=False):
        listed = own.loc[:, OURS:] <= FDR
        for name, found in listed.items():
            n_shared = (found & listed[WELCH]).sum()
            rows.append((cohort, name, found.sum(), n_shared, found.sum() - n_shared))
    columns = ["cohort", "procedure", "genes", "also_by_welch", "not_by_welch"]
    return pd.DataFrame(rows, columns=columns)


def _power_gains(runs: pd.DataFrame) -> list[Comparison]:
    """The paper gives only the range of its gain over the other tests."""
    power = runs.pivot(index=[*_SETTING, "repetition"], columns="procedure", values="power")
    others = power[["Welch + Efron", "Mutual information + Efron"]]
    gains = others.rsub(power[PUBLISHED], axis=0).stack().rename("gain").reset_index()
    means = summarise(gains, [*_SETTING, "procedure"], ["gain"]).sort_values("gain")
    return [
        Comparison(
            f"Simulations: {word} gain in power of the edge-count test",
            published,
            means["gain"].iloc[position],
            means["gain_se"].iloc[position],
            "stand_in",
        )
        for word, published, position in (("smallest", 0.17, 0), ("largest", 0.44, -1))
    ]


def _cohort_comparisons(genes: pd.DataFrame, counts: pd.DataFrame) -> list[Comparison]:
    numbers = []
    for cohort, own in counts.set_index("procedure").groupby("cohort", sort=False):
        if cohort == "colon":
            numbers += [
                (f"Colon: genes listed by {name}", published, own.loc[name, "genes"])
                for name, published in _COLON_COUNTS.items()
            ]
            listed = genes.loc[(genes["cohort"] == cohort) & (genes[PUBLISHED] <= FDR), "gene"]
            item = "Colon: how many of the paper's eleven named genes the edge-count test lists"
            numbers.append((item, len(_COLON_GENES), np.isin(_COLON_GENES, listed).sum()))
        item = f"{cohort.capitalize()}: genes listed by the edge-count test and not by Welch's"
        numbers.append((item, _MISSED_BY_WELCH[cohort], own.loc[PUBLISHED, "not_by_welch"]))
    # Only the colon data's preprocessing is published, so only its counts should come out equal.
    return [
        Comparison(item, theirs, ours, 0.0 if item.startswith("Colon") else np.nan, "exact")
        for item, theirs, ours in numbers
    ]
