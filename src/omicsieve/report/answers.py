"""The first screen: what a study found and how far to trust it, in plain words."""

import pandas as pd

from omicsieve.report import sample_findings, shortlist
from omicsieve.report.directions import by_direction, direction_words
from omicsieve.report.page import Answer, Tone
from omicsieve.report.prediction_answer import prediction
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import (
    CHECKS,
    COMBINED,
    calibration_runs,
    counted,
    joined,
    level_needed,
    percent,
)
from omicsieve.select.calibration import why_inconclusive
from omicsieve.study.summary import CalibrationSummary

_WHY_EMPTY = {
    "no_signal": "No signal was detected",
    "low_power": "The study has too little power",
    "too_few_hits": "Too few hits for this level",
    "shared_signal": "Many features share the signal",
    None: "No feature passed",
}


def finding(results: StudyResults) -> str:
    return shortlist.finding(results) if results.has_shortlist else list_finding(results)


def list_finding(results: StudyResults) -> str:
    """Sum up the main method's list, which is all that results of format 1 have."""
    level = percent(results.summary.fdr)
    if not results.summary.methods:
        n_hits, n_tested = len(results.hits("marginal")), len(results.table("marginal"))
        return (
            f"{n_hits:,} of {counted(n_tested, 'feature')} associated with the outcome, tested one "
            f"at a time at a false discovery rate of {level}."
        )
    main = results.main
    is_all = main.n_tested == results.summary.cohort.n_features
    tested = counted(main.n_tested, "feature" if is_all else "tested feature")
    if not main.n_selected:
        at_level = "" if main.guarantee == "ranking" else f" at a false discovery rate of {level}"
        return f"Nothing selected among {tested}{at_level}."
    promise = {
        "ranking": "by rank, with no error guarantee",
        "approximate": f"at a target false discovery rate of {level}, which is not guaranteed",
    }.get(main.guarantee, f"at a false discovery rate of {level}")
    return f"{main.n_selected:,} of {tested} selected {promise}."


def answers(results: StudyResults) -> list[Answer]:
    if not results.has_shortlist:
        return [*method_answers(results), signal(results), prediction(results)]
    found = [*shortlist.answers(results), signal(results), *sample_findings.answers(results)]
    return [*found, prediction(results)]


def method_answers(results: StudyResults) -> list[Answer]:
    if not results.summary.methods:
        return []
    near_misses = [] if results.main.n_selected else [_near_misses(results)]
    return [outcome(results), *near_misses, _guarantee(results), calibration(results)]


def outcome(results: StudyResults) -> Answer:
    return _list(results) if results.main.n_selected else _why_empty(results)


def _list(results: StudyResults) -> Answer:
    table = results.of_method("selection", results.main)
    listed = table[table["selected"]].sort_values("score", ascending=False, kind="stable")
    names = [results.label(feature) for feature in listed["feature"]]
    contrasts = results.table("marginal").set_index("feature")["contrast"]
    details = by_direction(results, listed.assign(contrast=listed["feature"].map(contrasts)))
    verdict = f"Led by {joined(names[:3])}" if len(names) > 3 else joined(names)
    return Answer("What was found", verdict, details + _other_methods(results), "features")


def _other_methods(results: StudyResults) -> list[str]:
    counts = [
        f"{method.method} selected {method.n_selected or 'nothing'}"
        for method in results.summary.methods[1:]
    ]
    return [f"Beside the main method ({results.main.method}), {joined(counts)}."] if counts else []


def _why_empty(results: StudyResults) -> Answer:
    main = results.main
    details = [main.explanation, *_other_methods(results)]
    return Answer("Why, and what would help", _WHY_EMPTY[main.why_empty], details, "calibration")


def _near_misses(results: StudyResults) -> Answer:
    table = results.of_method("selection", results.main)
    closest = table[table["score"] > 0].head(5)
    question = "Near misses"
    if closest.empty:
        return Answer(question, "No near misses", ["No feature scored above zero."], "features")
    is_near = closest["q_value"] <= (1 + results.summary.fdr) / 2
    details = [
        f"{joined(map(results.label, rows['feature']))} would be listed at {level_needed(q_value)}."
        for q_value, rows in closest[is_near].groupby("q_value")
    ]
    if not is_near.all():
        names = joined(map(results.label, closest.loc[~is_near, "feature"]))
        details.append(f"Next by score, but far from any list: {names}.")
    if not is_near.any():
        return Answer(question, "No feature came close", details, "features")
    details.append("These are leads: a level chosen after the fact carries no guarantee.")
    verdict = (
        f"A list would need a false discovery rate of {level_needed(closest['q_value'].min())}"
    )
    return Answer(question, verdict, details, "features")


def signal(results: StudyResults) -> Answer:
    """Lead on to the groups, marginal tests, modules and gene sets."""
    found: dict[str, tuple[str, str]] = {}
    if len(hits := results.hits("modules")):
        found["modules"] = "modules", _modules(results, hits)
    if len(hits := results.hits("marginal")):
        text = f"Tested one at a time: {counted(len(hits), 'feature')}"
        if results.table("shortlist").empty:
            text += f", led by {joined(map(results.label, hits['feature'][:3]))}"
        text += "."
        found["single tests"] = "associations", text
    if groups := _selected_groups(results):
        found["groups"] = "groups", groups
    if len(sets := results.hits("enrichment")["gene_set"].unique()):
        found["gene sets"] = "enrichment", f"Gene sets: {len(sets):,}, led by {joined(sets[:2])}."
    question = "What the signals are"
    if not found:
        names = {"groups": "group", "marginal": "single feature", "modules": "module"}
        names["enrichment"] = "gene set"
        tested = [noun for name, noun in names.items() if len(results.table(name))]
        details = [f"Each {joined(tested)} was also tested."] if tested else []
        verdict = f"No other test passes at {percent(results.summary.fdr)}"
        return Answer(question, verdict, details, "associations")
    sections, details = map(list, zip(*found.values(), strict=True))
    return Answer(question, f"Signal shows in {joined(found)}", details, sections[0])


def _modules(results: StudyResults, hits: pd.DataFrame) -> str:
    hits = hits.sort_values("share", ascending=False, kind="stable")
    ways = direction_words(results, hits)
    described = [
        f"{row.name or 'the one'} around {results.label(row.lead_feature)} "
        f"({counted(len(row.features), 'feature')}{way and ', ' + way[0].lower() + way[1:]})"
        for row, way in zip(hits.fillna({"name": ""}).itertuples(), ways, strict=True)
    ]
    return f"{counted(len(hits), 'module')} of features that vary together: {joined(described, 2)}."


def _selected_groups(results: StudyResults) -> str:
    groups = results.table("groups")
    groups = groups[groups["selected"] & (groups["resolution"] == COMBINED)]
    if groups.empty:
        return ""
    leaders = joined(map(results.label, groups["lead_feature"].unique()[:3]))
    return f"Groups of correlated features: {len(groups):,}, around {leaders}."


def _guarantee(results: StudyResults) -> Answer:
    main, level = results.main, percent(results.summary.fdr)
    question, section = "What is guaranteed", "methods"
    if main.guarantee == "ranking":
        detail = f"{main.method} orders the features, and does not limit false discoveries."
        return Answer(question, "No guarantee: this is a ranking", [detail], section, "caution")
    if main.guarantee == "approximate":
        reason = "failed calibration" if main.calibration == "failed" else "only approximates it"
        detail = f"The target was {level} false discoveries, but {main.method} {reason}."
        details = [detail, "Treat any list as leads to confirm."]
        return Answer(question, "The error rate is approximate", details, section, "caution")
    verdict = f"On average, at most {level} of a list is false"
    if main.guarantee == "marginal_fdr":
        details = ["A true hit is associated with the outcome, perhaps only through others."]
    else:
        others = "other features"
        if main.n_tested < len(results.table("marginal")):
            others = f"other {main.n_tested - 1:,} tested features"
        if results.summary.cohort.covariates:
            others += " and the covariates"
        details = [
            f"A true hit adds information beyond the {others}; it need not be a cause.",
            "This rests on a model of how features correlate, which calibration tests.",
        ]
    if not main.n_selected:
        details = ["An empty list does not show that no feature matters.", *details[:1]]
    return Answer(question, verdict, details, section)


def calibration(results: StudyResults) -> Answer:
    main, level = results.main, percent(results.summary.fdr)
    question = "Does it hold on this matrix"
    if main.calibration == "unchecked":
        detail = "The error rate was not measured on this matrix."
        if not results.provenance["config"]["calibrate"]:
            detail += " To measure it, and the power, set “calibrate: true”."
        return Answer(question, "Calibration: unchecked", [detail], "calibration", "caution")
    worst = max(main.scenarios, key=lambda scenario: scenario.fdr)
    details = [
        f"In {calibration_runs(main)}, the worst scenario had "
        f"{worst.fdr:.0%} false discoveries (standard error {worst.fdr_standard_error:.0%}; "
        f"target {level})."
    ]
    for scenario in main.scenarios:
        if scenario.scenario == "sparse" and scenario.power is not None:
            details.append(
                f"Where a few strong features were planted, it found {scenario.power:.0%}."
            )
    details += _false_share(main)
    if main.guarantee == "ranking":
        verdict = f"On planted outcomes, up to {worst.fdr:.0%} of this ranking was false"
        return Answer(question, verdict, details, "calibration", "caution")
    if main.calibration == "inconclusive":
        details.append(why_inconclusive(main.scenarios, results.summary.fdr))
    tones: dict[str, Tone] = {"passed": "good", "inconclusive": "caution", "failed": "bad"}
    verdict = f"Calibration {main.calibration}"
    return Answer(question, verdict, details, "calibration", tones[main.calibration])


def _false_share(check: CalibrationSummary) -> list[str]:
    """An FDR counts each empty list as faultless, and so flatters the others."""
    planted = [one for one in check.scenarios if one.scenario != "shuffled"]
    if not (n_lists := sum(one.lists or 0 for one in planted)):
        return []
    share = sum(one.fdr * one.runs for one in planted) / n_lists
    lists = counted(n_lists, "planted outcome")
    return [f"For the {lists} with any list, {share:.0%} of it was false on average."]


def group_calibration(results: StudyResults) -> list[str]:
    if (check := results.summary.group_calibration) is None:
        return []
    verdict = f"The check of the groups {CHECKS[check.calibration]}, in {calibration_runs(check)}."
    return [" ".join([verdict, *_false_share(check)])]
