"""What only a study of several cohorts does: joining them, and testing what replicates."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from omicsieve.report.manuscript.layers import in_layers
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import in_cohort, joined, percent, plain
from omicsieve.study.summary import CohortSummary

Step = Callable[[CohortSummary, dict[str, Any]], Iterable[str]]
"""Gives the sentences on one cohort, from its summary and its config."""


def in_each(results: StudyResults, *steps: Step) -> list[str]:
    """Describe each cohort or layer, and say once what holds for several."""
    if results.layers:
        return in_layers(results, *(partial(_on_its_own, step) for step in steps))
    names = list(results.summary.cohort.cohorts)
    if not names:
        return [text for step in steps for text in _on_its_own(step, results)]
    holders: dict[str, list[str]] = {}
    for step in steps:
        for name in names:
            for text in step(results.summary_of(name), results.config_of(name)):
                holders.setdefault(text, []).append(name)
    return [
        in_cohort("every cohort" if own == names else joined(map(results.short, own)), text)
        for text, own in holders.items()
    ]


def _on_its_own(step: Step, results: StudyResults) -> Iterable[str]:
    return step(results.summary.cohort, results.config_of(""))


def members(results: StudyResults) -> list[str]:
    cohort = results.summary.cohort
    sentences = [
        f"The cohort {name} was left out: {plain(why)}."
        for name, why in cohort.cohorts_left_out.items()
    ]
    if not cohort.cohorts:
        return sentences
    sizes = (f"{name} (n = {one.n_samples:,})" for name, one in cohort.cohorts.items())
    return [
        f"They came from {len(cohort.cohorts)} cohorts: {joined(sizes)}.",
        *sentences,
        "We looked for patients in more than one cohort, by their values and identifiers, and "
        "counted any only in the largest.",
    ]


def matching(results: StudyResults) -> list[str]:
    cohort, n_cohorts = results.summary.cohort, results.table("marginal")["n_cohorts"]
    if not cohort.cohorts:
        return []
    notes = " ".join(cohort.notes)
    key = "gene symbol" if "named by their genes" in notes else "name"
    sentences = [f"Features were matched between the cohorts by {key}."]
    if "the highest on average is kept" in notes:
        sentences.append("Of a gene's several features, a cohort kept the highest on average.")
    n_shared = int((n_cohorts == len(cohort.cohorts)).sum())
    return [
        *sentences,
        "Each cohort was then preprocessed alone, and a feature was tested in the cohorts in which "
        f"it passed the filters: {len(n_cohorts):,} in at least one, and {n_shared:,} in all.",
    ]


def pooling(results: StudyResults) -> list[str]:
    cohort = results.summary.cohort
    if not cohort.cohorts:
        return []
    model = "was stratified by cohort" if cohort.outcome == "survival" else "gave each its own mean"
    return [
        f"The test pooled the cohorts and {model}, so that samples were compared only within a "
        "cohort. Effects refer to the feature's standard deviation within a cohort."
    ]


def replication(results: StudyResults) -> list[str]:
    cohort = results.summary.cohort
    if not cohort.cohorts:
        return []
    classes = " and multiplied by the number of classes" * (len(cohort.classes) > 2)
    return [
        "Each feature was also tested in each cohort alone. Those effects were combined in a "
        "random-effects model, with the variance between cohorts estimated by restricted maximum "
        "likelihood (Viechtbauer, 2005), a Hartung-Knapp interval (Hartung and Knapp, 2001), and "
        "I² as the measure of heterogeneity (Higgins and Thompson, 2002).",
        "To test whether an effect held in at least two cohorts with the same sign, we used "
        "partial conjunction (Benjamini and Heller, 2008): Fisher's combination of the one-sided "
        f"p-values without the smallest, doubled{classes}. A feature counted as replicated if it "
        f"passed the Benjamini-Hochberg procedure at {percent(results.summary.fdr)}, over all "
        "features that at least two cohorts had.",
    ]
