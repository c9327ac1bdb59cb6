"""The details on what each selection method lists, and on the groups."""

from omicsieve.report.headline import list_sentence
from omicsieve.report.listings import listing, meanings
from omicsieve.report.page import Section
from omicsieve.report.plots import selection as plots
from omicsieve.report.results import StudyResults
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import COMBINED, percent, plain, sentence
from omicsieve.study.summary import MethodSummary

QUESTIONS = {
    "conditional_fdr": "Does it add to all the other features?",
    "approximate": "Does it add to all the other features? The error rate is not guaranteed.",
    "marginal_fdr": "Is it associated with the outcome?",
    "ranking": "Does it rank among the best? No error rate is guaranteed.",
}
_FEWEST_PRINTED = 10


def methods(results: StudyResults) -> Section | None:
    if not results.summary.methods:
        return None
    title = f"Other lists, by {', '.join(method.method for method in results.summary.methods)}"
    text = "These lists are further evidence. They are never added to the shortlist."
    if results.main.guarantee == "conditional_fdr":
        title = f"A stricter test: which features add to all the others ({results.main.method})"
        text += " Where many features share a signal, none is needed, so this one is often empty."
    return Section(
        "selection",
        title,
        [text] * results.has_shortlist,
        notes=[_facts(results, method) for method in results.summary.methods],
        plots=[*plots.scores(results), *plots.frequencies(results), *plots.agreement(results)],
        tables=[_features(results)],
    )


def _facts(results: StudyResults, method: MethodSummary) -> str:
    facts = [list_sentence(method, results.summary.fdr)]
    if method.n_screened < method.n_tested:
        facts.append(f"A screen first kept {method.n_screened:,}.")
    facts += map(sentence, filter(None, [method.explanation, *method.notes]))
    if (cohort := results.summary.cohort).n_complete not in (None, cohort.n_samples):
        facts.append(
            f"Only samples with every layer serve, of which there are {cohort.n_complete:,}."
        )
    return plain(" ".join(facts))


def _features(results: StudyResults) -> Table:
    table = results.with_evidence("selection")
    table = table.sort_values("selected", ascending=False, kind="stable")
    method = "method" * (len(results.summary.methods) > 1)
    columns = f"feature standing {method} selected q_value score frequency"
    note = meanings(results, "selection", "selected q_value frequency")
    n_printed = max(_FEWEST_PRINTED, table["selected"].sum())
    frame = listing(results, "selection", table, columns)
    return make_table(
        "selection", "Selected features and near misses", frame, note, 200_000, n_printed
    )


def groups(results: StudyResults) -> Section | None:
    if results.table("groups").empty:
        return None
    table = results.with_evidence("groups")
    table = table[table["resolution"] == COMBINED]
    n_selected = table["selected"].sum()
    text = (
        "When several features carry one signal, none is needed by itself, but their group may be. "
        f"Groups selected at a false discovery rate of {percent(results.summary.fdr)}: "
        f"{n_selected or 'none'}. That holds for a group as a whole, and not for any one member."
    )
    if (table["guarantee"] == "approximate").any():
        text += " The level is not guaranteed on this matrix."
    frame = listing(results, "groups", table, "lead_feature selected q_value n_members features")
    frame = frame.rename(columns={"Selected": "Group selected"})
    n_printed = max(_FEWEST_PRINTED, n_selected)
    return Section(
        "groups",
        "The same test for groups of correlated features",
        [text],
        plots=[*plots.groups_by_resolution(results)],
        tables=[make_table("groups", "Groups and near misses", frame, "", 200_000, n_printed)],
    )
