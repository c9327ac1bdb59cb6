"""The shortlist in words: the headline, what to follow up, and whether it will hold."""

import pandas as pd

from omicsieve.core.terms import A_SPLIT, NAME_ORDER
from omicsieve.report.directions import by_direction
from omicsieve.report.page import Answer
from omicsieve.report.results import StudyResults
from omicsieve.report.sample_findings import is_split_the_signal, is_within_clouds
from omicsieve.report.wording import chance, counted, independent_noun, joined, percent, sentence

_MANY_DOUBTED = 0.25


def finding(results: StudyResults) -> str:
    n_listed, n_tested = len(results.table("shortlist")), len(results.table("marginal"))
    level = f"at a false discovery rate of {percent(results.summary.fdr)}"
    within = " within the clouds of samples" * is_within_clouds(results)
    if n_listed:
        return (
            f"{counted(n_listed, 'feature')} to follow up, of {n_tested:,} tested{within}, {level}."
        )
    if is_split_the_signal(results):
        return (
            "The samples fall into clouds that differ in outcome, but within them no feature "
            f"makes a shortlist {level}."
        )
    if others := _other_signal(results):
        return f"No shortlist{within} {level}, but there is other signal: {joined(others)}."
    none = f"none of the {n_tested:,} features is" if n_tested > 1 else "the one feature is not"
    return f"No signal found{within}: {none} associated with the outcome {level}."


def _other_signal(results: StudyResults) -> list[str]:
    groups = results.table("groups")
    counts = {
        "selected feature": len(results.other_hits),
        "weak association": len(results.hits("marginal")),
        "module": len(results.hits("modules")),
        "group": groups.loc[groups["selected"], "lead_feature"].nunique(),
        "gene set": results.hits("enrichment")["gene_set"].nunique(),
    }
    return [counted(number, noun) for noun, number in counts.items() if number]


def answers(results: StudyResults) -> list[Answer]:
    if not results.has_shortlist:
        return []
    table = results.table("shortlist")
    return [_why_none(results)] if table.empty else [_which(results, table), _trust(results, table)]


def _which(results: StudyResults, table: pd.DataFrame) -> Answer:
    names = list(map(results.label, table["feature"]))
    details = by_direction(results, table)
    if len(needed := table.loc[table["evidence"] == "needed", "feature"]):
        which = "all" if len(needed) == len(table) > 1 else joined(map(results.label, needed), 5)
        details.append(f"Needed even given all other features: {which}.")
    verdict = f"Led by {joined(names[:3])}" if len(names) > 3 else joined(names)
    return Answer("What to follow up", verdict, details + _other_hits(results), "shortlist")


def _other_hits(results: StudyResults) -> list[str]:
    if (hits := results.other_hits).empty:
        return []
    names = joined(map(results.label, hits["feature"]), 3)
    return [f"Beside the shortlist, {results.main.method} selected {names}."]


def _trust(results: StudyResults, table: pd.DataFrame) -> Answer:
    chances, noun = table["replication_chance"], independent_noun(results.summary.cohort)
    verdict = (
        f"About {chances.sum():.0f} of {len(table)} should replicate in a cohort like this one"
    )
    if round(chances.sum()) == len(table):
        verdict = "All or nearly all should replicate in a cohort like this one"
    if len(table) == 1:
        verdict = f"Its chance to replicate in a cohort like this one is {chance(chances.sum())}"
    details = [
        f"On average, at most {percent(results.summary.fdr)} of such a list is false. A true "
        "marker is associated with the outcome; it need not be a cause.",
        _validation_size(table["samples_needed"], noun),
    ]
    doubts = _doubts(table)
    # The chances to replicate know nothing of these doubts.
    if (table["needs_outliers"] | (table["explained_by"] != "")).mean() < _MANY_DOUBTED:
        return Answer("Will they hold", verdict, [*details, *map(sentence, doubts)], "shortlist")
    details = [*map(sentence, doubts[1:]), *details]
    return Answer("Will they hold", f"Take care: {doubts[0]}", details, "shortlist", "caution")


def _doubts(table: pd.DataFrame) -> list[str]:
    doubts, explained = [], table.loc[table["explained_by"] != "", "explained_by"]
    if len(explained):
        rivals = (one if one in (NAME_ORDER, A_SPLIT) else f"“{one}”" for one in explained.unique())
        doubts.append(f"{len(explained)} of {len(table)} may only follow {joined(rivals, 2)}")
        doubts.append("If that is a batch or a confounder, add it to the covariates")
    if n_fragile := table["needs_outliers"].sum():
        doubts.append(f"{n_fragile} of {len(table)} would be lost without the outlying samples")
    return doubts


def _validation_size(needed: pd.Series, noun: str) -> str:
    first, largest = needed.iloc[0], needed.max(skipna=False)
    if pd.isna(first):
        return "The evidence is too weak to say how large a validation study must be."
    text = f"For 80% power, a validation study needs about {counted(int(first), noun)}"
    if len(needed) == 1 or largest == first:
        return f"{text}."
    rest = "" if pd.isna(largest) else f", and {largest:,.0f} for the weakest"
    return f"{text} for the first feature{rest}."


def _why_none(results: StudyResults) -> Answer:
    question, marginal = "What to follow up", results.table("marginal")
    if len(results.other_hits):
        details = ["No feature stands out alone.", *_other_hits(results)]
        return Answer(question, "The selected features", details, "features")
    if is_split_the_signal(results):
        detail = (
            "If the clouds are batches, they explain the differences between the outcomes. If they "
            "are biology, such as two kinds of tissue, their markers are the finding: set "
            "“within_clouds: false” to list those."
        )
        return Answer(question, "The signal is the split", [detail], "samples", "caution")
    if len(results.hits("marginal")):
        detail = (
            "Some features pass as a crowd, but they are too alike, and each too weak, for a list "
            "of distinct ones. More samples would help."
        )
        return Answer(question, "No single feature is sure enough", [detail], "associations")
    details = [f"The best q-value is {best:.2f}." for best in marginal["q_value"][:1]]
    details.append("Weaker effects need more samples, or fewer features chosen beforehand.")
    return Answer(question, "No feature stands out", details, "associations")


def evidence_note(results: StudyResults) -> str:
    text = "Each feature is associated with the outcome, and stands for those that vary with it."
    if results.summary.methods and results.main.guarantee == "conditional_fdr":
        text += (
            f" Its evidence is “needed” if {results.main.method} also finds that it adds to all "
            "the other features. That is rare in real cohorts, where many share each signal."
        )
    return text


def methods_sentences(results: StudyResults) -> list[str]:
    if not results.has_shortlist:
        return []
    sentences = [
        "Features that could stand in for each other were clustered without the outcome. "
        f"A shortlist of at most {results.summary.shortlist_size:,} took the best of each cluster, "
        f"with the false discovery rate held at {percent(results.summary.fdr)} over that list by "
        "Focused BH (Katsevich et al., 2023)."
    ]
    if len(results.table("shortlist")):
        sentences.append(
            "Effects were shrunk by empirical Bayes, with a mixture of normal priors fitted to all "
            "features (Stephens, 2017), whose posterior also gave the chances to replicate."
        )
    return sentences
