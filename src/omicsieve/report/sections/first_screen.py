"""The first screen: the result, the shortlist, how far to trust it and how well it predicts."""

import numpy as np
import pandas as pd

from omicsieve.report import headline, sample_findings
from omicsieve.report.feature_names import are_identifiers, how_to_name
from omicsieve.report.glossary import UNCLEAR
from omicsieve.report.layer_answer import layer_answer
from omicsieve.report.listings import listing, meanings
from omicsieve.report.page import Answer
from omicsieve.report.prediction_answer import prediction
from omicsieve.report.replication import validation_sentence
from omicsieve.report.results import StudyResults
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import counted, independent_noun, joined, percent, sentence

_CLOSEST = 5


def finding(results: StudyResults) -> str:
    summary, marginal = results.summary, results.table("marginal")
    if results.has_shortlist:
        return headline.result_sentence(results.table("shortlist"), marginal, summary)
    return headline.list_sentence(results.main, summary.fdr)


def lead_table(results: StudyResults) -> Table:
    shortlist, marginal = results.table("shortlist"), results.table("marginal")
    if shortlist.empty:
        return _without_shortlist(results)
    frame = headline.shortlist_rows(shortlist, marginal, results.summary.cohort)
    frame["Feature"] = [results.links([feature]) for feature in shortlist["feature"]]
    arrows = np.where(shortlist["effect"] > 0, "▲\xa0", "▼\xa0")
    frame["Direction"] = np.where(frame["Direction"] == UNCLEAR, "", arrows) + frame["Direction"]
    # A doubt in words would crowd its row, so it gets a mark, and the feature's view has the words.
    is_doubted = frame["Evidence"] != shortlist["evidence"]
    frame["Evidence"] = shortlist["evidence"] + np.where(is_doubted, "*", "")
    frame = frame.rename(columns={"Expected": "Expected (95%\xa0interval)"})
    is_any_needed = any(shortlist["evidence"] == "needed")
    explained = "change expected" + " evidence" * is_any_needed
    if results.summary.cohort.cohorts:
        # One column holds both marks, so that the rows stay one line each.
        across = results.glossary.term("replicated").name
        needed = np.where(shortlist["evidence"] == "needed", "‡", "")
        frame["Evidence"] = frame.pop(across) + needed + np.where(is_doubted, "*", "")
        explained = "change expected"
    notes = [meanings(results, "shortlist", f"{explained} q_value replication_chance")]
    if results.summary.cohort.cohorts:
        holds = "Replicated: it holds in two cohorts or more."
        notes += [
            holds,
            *["‡ Needed: it adds to the features that all cohorts have."] * is_any_needed,
        ]
    elif not is_any_needed:
        notes.append("Associated: linked to the outcome when tested alone.")
    notes += ["* Take care: click the feature to see why."] * any(is_doubted)
    if results.glossary.with_changes(shortlist)["change"].isna().any():
        notes.append("There is no size if one class lacks a feature, or its gaps decide its sign.")
    for layer, own in results.by_layer.items():
        features, start = own.table("shortlist")["feature"], len(layer) + bool(layer)
        if are_identifiers([results.label(feature)[start:] for feature in features]):
            notes.append(how_to_name(features.iloc[0][start:], layer))
    is_full = len(frame) == results.summary.shortlist_size
    title = "Shortlist" + f", limited to {len(frame):,} by “shortlist_size”" * is_full
    return make_table("shortlist", title, frame, " ".join(notes), n_printed=len(frame))


def _without_shortlist(results: StudyResults) -> Table:
    table = results.glossary.with_changes(results.table("marginal"))
    if len(results.other_hits):
        table = table[table["feature"].isin(results.other_hits["feature"])]
        title = f"Selected by {results.main.method}"
    else:
        table, title = table.head(_CLOSEST), "The closest features, which are not findings"
    frame = listing(results, "marginal", table, "feature direction change p_value q_value")
    return make_table("closest", title, frame, meanings(results, "marginal", "change q_value"))


def answers(results: StudyResults) -> list[Answer]:
    trust = [_trust(results)] if results.has_shortlist else []
    return [
        *trust,
        prediction(results),
        *layer_answer(results),
        *sample_findings.hidden_batches(results),
    ]


def _trust(results: StudyResults) -> Answer:
    if (table := results.table("shortlist")).empty:
        return _why_none(results)
    size = _validation_size(table["samples_needed"], independent_noun(results.summary.cohort))
    verdict, question = headline.trust_sentence(table, results.summary.fdr), "How far to trust it"
    validated = list(filter(None, [validation_sentence(results)]))
    if not headline.is_doubted(table):
        details = [*validated, size, *map(sentence, headline.doubts(table))]
        return Answer(question, verdict, details, "data")
    advice = ["If that is a batch or a confounder, add it to the covariates and run again."]
    return Answer(
        question, verdict, advice * any(table["explained_by"]) + validated, "data", "caution"
    )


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
    question, others = "Why there is no shortlist", _other_signal(results)
    if "within" in sample_findings.handling_of_differing(results):
        verdict = "The outcome follows a split in the samples, and nothing differs within its sides"
        detail = (
            "If the sides are batches, they explain the differences. If they are biology, such as "
            "two tissues, their markers are the finding: set “within_clouds: false” to list those."
        )
        return Answer(question, verdict, [detail, *others], "data", "caution")
    verdict = f"No feature passes at a false discovery rate of {percent(results.summary.fdr)}"
    if len(results.hits("marginal")):
        verdict = "The features that pass are too alike, and each too weak, to be listed"
    detail = (
        "That does not show that none matters. Weaker effects need more samples, or fewer "
        "features chosen beforehand."
    )
    return Answer(question, verdict, [detail, *others], "signals")


def _other_signal(results: StudyResults) -> list[str]:
    groups = results.table("groups")
    counts = {
        "selected feature": len(results.other_hits),
        "module": len(results.hits("modules")),
        "group": groups.loc[groups["selected"], "lead_feature"].nunique(),
        "gene set": results.hits("enrichment")["gene_set"].nunique(),
    }
    found = [counted(number, noun) for noun, number in counts.items() if number]
    return [f"Other tests did find signal: {joined(found)}."] if found else []
