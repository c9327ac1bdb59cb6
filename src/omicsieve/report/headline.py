"""A study's answer in plain text. It needs only the tests of single features."""

import pandas as pd

from omicsieve.core.terms import A_SPLIT, NAME_ORDER
from omicsieve.report.feature_names import feature_labels
from omicsieve.report.glossary import Glossary
from omicsieve.report.number_formats import chance
from omicsieve.report.replication import replication_words
from omicsieve.report.wording import class_name, counted, joined, percent
from omicsieve.study.summary import CohortSummary, MethodSummary, StudySummary

_MANY_DOUBTED = 0.25


def result_sentence(shortlist: pd.DataFrame, marginal: pd.DataFrame, summary: StudySummary) -> str:
    cohort, fdr = summary.cohort, summary.fdr
    n_listed, n_hits = len(shortlist), int((marginal["q_value"] <= fdr).sum())
    is_filtered = len(marginal) < cohort.n_features
    tested = counted(len(marginal), "tested feature" if is_filtered else "feature")
    if not n_hits:
        return f"Of {tested}, none {_link(cohort, plural=False)} beyond chance."
    found = f"{n_hits:,} of {tested} {_link(cohort, plural=n_hits > 1)}"
    if not n_listed:
        return f"{found}, but too weakly for a shortlist."
    if cohort.cohorts:
        return f"{found}; {_holding(shortlist)} in at least two cohorts."
    if n_listed == n_hits:
        return f"{found}."
    limit = " (its limit)" * (n_listed == summary.shortlist_size)
    return f"{found}; {n_listed:,} make{'s' * (n_listed == 1)} the shortlist{limit}."


def _holding(shortlist: pd.DataFrame) -> str:
    n_holding, n_listed = int(shortlist["replicated"].sum()), len(shortlist)
    if n_listed == 1:
        return f"the one on the shortlist {'holds' if n_holding else 'is not shown to hold'}"
    if n_holding == n_listed:
        return f"all {n_listed:,} on the shortlist hold"
    verb = {0: "is shown to hold", 1: "holds"}.get(n_holding, "hold")
    return f"{n_holding or 'none'} of the {n_listed:,} on the shortlist {verb}"


def _link(cohort: CohortSummary, plural: bool) -> str:
    ending = "" if plural else "s"
    if len(cohort.classes) == 2 and cohort.outcome != "survival":
        return f"differ{ending} between {joined(map(class_name, reversed(cohort.classes)))}"
    if cohort.outcome == "multiclass":
        return f"differ{ending} among the {len(cohort.classes)} classes"
    outcome = "survival" if cohort.outcome == "survival" else "the outcome"
    return f"{'are' if plural else 'is'} associated with {outcome}"


def shortlist_rows(
    shortlist: pd.DataFrame, marginal: pd.DataFrame, cohort: CohortSummary
) -> pd.DataFrame:
    """Return the shortlist as text, under the names that readers see."""
    glossary, labels = Glossary(cohort, marginal), feature_labels(marginal, cohort)
    table = glossary.with_changes(shortlist)
    columns = {
        "feature": [labels.get(feature, feature) for feature in table["feature"]],
        "direction": list(glossary.direction_words(table)),
        "change": glossary.term("change").texts(table["change"]),
        "expected": glossary.with_intervals(table, "expected"),
        "evidence": [_evidence(row) for _, row in table.iterrows()],
        **({"replicated": list(replication_words(table))} if cohort.cohorts else {}),
        "q_value": glossary.term("q_value").texts(table["q_value"]),
        "replication_chance": glossary.term("replication_chance").texts(
            table["replication_chance"]
        ),
    }
    return pd.DataFrame({glossary.term(key, "shortlist").name: own for key, own in columns.items()})


def _evidence(row: pd.Series) -> str:
    doubts = {
        "rests on outliers": row["needs_outliers"],
        f"may only follow {_rival(row['explained_by'])}": row["explained_by"],
        "size from a prior": row["from_prior"],
    }
    return "; ".join([row["evidence"], *(doubt for doubt, applies in doubts.items() if applies)])


def _rival(column: str) -> str:
    return column if column in (NAME_ORDER, A_SPLIT) else f"“{column}”"


def trust_sentence(shortlist: pd.DataFrame, fdr: float) -> str:
    """Say how far to trust the shortlist. An empty one has no such sentence."""
    if shortlist.empty:
        return ""
    if is_doubted(shortlist):
        return f"Take care: {joined(doubts(shortlist))}."
    n_listed, expected = len(shortlist), shortlist["replication_chance"].sum()
    if n_listed == 1:
        hold = f"Its chance to replicate in a similar cohort is {chance(expected)}"
    else:
        some = f"About {expected:.0f} of the {n_listed}"
        some = "All or nearly all" if round(expected) == n_listed else some
        hold = f"{some} should replicate in a similar cohort"
    return f"{hold}, and on average at most {percent(fdr)} of such a list is false."


def is_doubted(shortlist: pd.DataFrame) -> bool:
    """The chances to replicate know nothing of these doubts, so many of them void the chances."""
    return (shortlist["needs_outliers"] | (shortlist["explained_by"] != "")).mean() >= _MANY_DOUBTED


def doubts(shortlist: pd.DataFrame) -> list[str]:
    found, explained = [], shortlist.loc[shortlist["explained_by"] != "", "explained_by"]
    if len(explained):
        rivals = joined(map(_rival, explained.unique()), 2)
        found.append(f"{len(explained)} of {len(shortlist)} may only follow {rivals}")
    if n_fragile := shortlist["needs_outliers"].sum():
        found.append(f"{n_fragile} of {len(shortlist)} would be lost without the outlying samples")
    return found


def list_sentence(method: MethodSummary, fdr: float) -> str:
    """Sum up a method's list, which is all that results of format 1 have."""
    level = f"false discovery rate of {percent(fdr)}"
    promise = {
        "ranking": "by rank, with no error guarantee",
        "approximate": f"at a target {level}, which is not guaranteed",
    }.get(method.guarantee, f"at a {level}")
    found = f"{method.n_selected or 'none'} of {counted(method.n_tested, 'feature')}"
    return f"The method “{method.method}” selects {found} {promise}."
