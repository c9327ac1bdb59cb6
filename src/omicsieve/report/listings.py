"""The result tables as the page shows them: plain headers, and symbols beside features."""

import numpy as np
import pandas as pd

from omicsieve.report.directions import direction_words
from omicsieve.report.results import StudyResults
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import (
    ANALYSES,
    COMBINED,
    GUARANTEES,
    SCENARIOS,
    class_name,
    difference_unit,
    independent_noun,
    percents,
    sentence,
)

_HEADERS = {
    "q_value": "q-value",
    "p_value": "p-value",
    "within_p_value": "p within clouds",
    "ci_low": "95% low",
    "ci_high": "95% high",
    "difference_low": "95% low",
    "difference_high": "95% high",
    "lead_feature": "Lead",
    "features": "Members",
    "stand_ins": "Stand-ins",
    "fdr": "False discovery rate",
    "fdr_standard_error": "Standard error",
    "lists": "Runs with a list",
    "false_share": "False share of those",
    "from_prior": "From a prior",
    "shrunk_effect": "Likely effect",
    "shrunk_low": "95% low",
    "shrunk_high": "95% high",
    "shrunk_difference": "Likely difference",
    "replication_chance": "Replicates",
    "samples_needed": "Samples needed",
}
_WORDS = {"guarantee": GUARANTEES, "scenario": SCENARIOS, "analysis": ANALYSES}
_BY_CLASS = ("mean", "detected")
_MEMBERS_NOTE = "Click a row to see all its members."
PRIOR_NOTE = (
    "From a prior: the data give no finite hazard ratio, as when the feature separates the events. "
    "Its size and interval then come from a standard normal prior, so do not quote them."
)


def _shown(results: StudyResults, frame: pd.DataFrame, columns: str) -> pd.DataFrame:
    frame = frame[columns.split()].copy()
    for size, source in (("effect", "marginal"), ("hazard_ratio", "cox")):
        if {"feature", size} <= set(frame):
            is_marked = frame["feature"].isin(results.from_prior(source))
            if is_marked.any():
                frame.insert(list(frame).index(size) + 1, "from_prior", is_marked)
    for column in frame:
        if column in _WORDS:
            frame[column] = frame[column].map(_WORDS[column])
        elif column == "lead_feature":
            frame[column] = frame[column].map(results.label)
        elif column in ("features", "stand_ins"):
            frame[column] = [", ".join(map(results.label, names)) for names in frame[column]]
    if "symbol" in frame:
        frame["symbol"] = frame["symbol"].where(frame["symbol"] != frame["feature"], "")
    return frame.rename(columns=_header)


def _header(column: str) -> str:
    return _HEADERS.get(column) or column.replace("_", " ").capitalize()


def _table(name: str, title: str, frame: pd.DataFrame, *notes: str, megabytes: float = 1) -> Table:
    """Say once, above the table, what would be the same in every row."""
    same = [c for c in ("Method", "Library", "Guarantee") if c in frame and frame[c].nunique() == 1]
    facts = [f"{column}: {value}." for column in same if (value := frame[column].iloc[0])]
    if _header("from_prior") in frame:
        notes += (PRIOR_NOTE,)
    note = " ".join([*facts, *notes])
    return make_table(name, title, frame.drop(columns=same), note, int(1e6 * megabytes))


def _sized(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(size=frame["features"].map(len))


def _contrast(results: StudyResults) -> str:
    return "contrast" if results.summary.cohort.outcome == "multiclass" else ""


def _with_contrast(results: StudyResults, table: pd.DataFrame) -> pd.DataFrame:
    tests = results.table("marginal").drop_duplicates("feature").set_index("feature")
    return table.assign(contrast=table["feature"].map(tests["contrast"]))


def _effect_note(results: StudyResults) -> str:
    return f"Effect: {sentence(results.summary.effect_unit)}"


def shortlist(results: StudyResults) -> Table:
    table, cohort = results.table("shortlist"), results.summary.cohort
    table = table.assign(direction=direction_words(results, table))
    sizes = "shrunk_effect shrunk_low shrunk_high effect"
    unit, headers = _effect_note(results), dict[str, str]()
    if cohort.outcome == "survival":
        table = table.assign(**{size: np.exp(table[size]) for size in sizes.split()})
        unit = "Ratios are hazard ratios, per standard deviation of the feature."
        headers = {"Likely effect": "Likely ratio"}
    elif cohort.outcome != "continuous":
        sizes += " shrunk_difference"
        unit += f" Likely difference: the same, {difference_unit(cohort)}."
    table = table.assign(
        replication_chance=percents(table["replication_chance"]),
        samples_needed=table["samples_needed"].astype("Int64"),
        needs_outliers=np.where(table["needs_outliers"], "yes", ""),
    )
    columns = f"rank feature symbol direction evidence replication_chance {sizes} q_value"
    frame = _shown(
        results, table, f"{columns} samples_needed module needs_outliers explained_by stand_ins"
    )
    headers["Samples needed"] = f"{independent_noun(cohort).capitalize()}s needed"
    frame = frame.rename(columns={"Effect": "Observed"} | headers)
    note = (
        f"{unit} The best features look stronger than they are, so the likely effect is shrunk. "
        "Replicates: the chance of the same direction and p < 0.05 in a cohort like this one. "
        f"The {independent_noun(cohort)}s needed raise it to 80%. A stand-in follows its "
        "feature closely, and could be measured instead."
    )
    return _table("shortlist", "The shortlist", frame, note)


def other_hits(results: StudyResults) -> Table:
    table = _with_contrast(results, results.other_hits)
    frame = _shown(results, table, f"feature symbol q_value effect {_contrast(results)} guarantee")
    title = f"Also selected by {results.main.method}" if len(table) else ""
    note = "These are another method's hits, and no part of the shortlist or of its guarantee."
    return _table("other-hits", title, frame, note, _effect_note(results))


def outliers(results: StudyResults) -> Table:
    table = results.table("samples").query("outlier").sort_values("distance", ascending=False)
    note = "Distance: how many times as far as usual a sample lies from the others of its kind."
    frame = _shown(results, table, "sample outcome distance")
    return _table("outliers", "Outlying samples", frame, note, megabytes=0.2)


def selection(results: StudyResults) -> Table:
    table = results.with_evidence("selection").sort_values(
        "selected", ascending=False, kind="stable"
    )
    columns = f"feature symbol method selected q_value score effect {_contrast(results)}"
    note = (
        "The q-value is the smallest level that lists the feature, and 1 if none does. Features "
        "with neither a positive score nor a frequency are left out."
    )
    frame = _shown(results, _with_contrast(results, table), f"{columns} frequency guarantee")
    return _table(
        "selection", "Selected features and near misses", frame, note, _effect_note(results)
    )


def groups(results: StudyResults) -> Table:
    table = _sized(results.with_evidence("groups"))
    table = table[table["resolution"] == COMBINED]
    columns = "lead_feature selected q_value size stand_ins features guarantee"
    note = "The guarantee is for a group as a whole: its lead and stand-ins are a ranking."
    frame = _shown(results, table, columns)
    return _table("groups", "Selected groups and near misses", frame, note, _MEMBERS_NOTE)


def marginal(results: StudyResults) -> Table:
    table, cohort = results.table("marginal"), results.summary.cohort
    sizes, notes = "effect ci_low ci_high", [_effect_note(results)]
    headers: dict[str, str] = {}
    if table["class_mean"].notna().any():
        sizes = "effect difference difference_low difference_high class_mean rest_mean"
        notes.append(
            f"Difference: the same {difference_unit(cohort)}, with its interval. It and the means "
            "are of observed values, and only the difference allows for covariates and pairs."
        )
        if table[["class_detected", "rest_detected"]].lt(1).any(axis=None):
            sizes += " class_detected rest_detected"
            notes.append("Detected: the share of a class in which the feature is seen.")
        names = map(class_name, cohort.classes) if cohort.outcome == "binary" else ("rest", "class")
        for side, name in zip(("rest", "class"), names, strict=True):
            headers |= {_header(f"{side}_{of}"): f"{_header(of)}, {name}" for of in _BY_CLASS}
    columns = f"feature symbol {_contrast(results)} {sizes} within_p_value p_value q_value"
    columns += " guarantee"
    if table["within_p_value"].notna().any():
        notes.append(
            "A feature must also pass across the clouds, so its p-value is the larger one."
        )
    frame = _shown(results, table, columns).rename(columns=headers)
    return _table("marginal", "Every feature, one at a time", frame, *notes, megabytes=3)


def modules(results: StudyResults) -> Table:
    table = _sized(results.table("modules"))
    shares = table["share"].where(table["q_value"] <= results.summary.fdr)
    table = table.assign(direction=direction_words(results, table), share=percents(shares))
    columns = "module name lead_feature size direction share statistic p_value q_value features"
    frame = _shown(results, table, f"{columns} guarantee")
    note = "A module's features rise and fall together; they are grouped without the outcome."
    if results.has_shortlist:
        note += (
            " Its direction is that of its lead. Its share is of what all modules explain of the "
            "outcome together."
        )
    return _table("modules", "Modules", frame, note, _MEMBERS_NOTE)


def cox(results: StudyResults) -> Table:
    columns = "feature symbol hazard_ratio ci_low ci_high p_value q_value"
    frame = _shown(results, results.table("cox"), columns)
    note = "Hazard ratios are per standard deviation of the feature."
    return _table("cox", "Cox models", frame, note, megabytes=1.5)


def enrichment(results: StudyResults) -> Table:
    columns = f"gene_set analysis q_value effect {_contrast(results)} overlap set_size features"
    table = results.table("enrichment")
    # A ranking belongs to no method, and the name of a lone method says nothing.
    of_list = (table["analysis"] == "overrepresentation") & (len(results.summary.methods) > 1)
    table = table.assign(method=table["method"].where(of_list, ""))
    frame = _shown(results, table, f"{columns} method library guarantee")
    note = (
        "Over-representation: the effect is the overlap with the list over its expectation. "
        "Preranked: it is the set's shift in z-score, and the members are those that lead it."
    )
    return _table("enrichment", "Gene sets", frame, note, _MEMBERS_NOTE)


def calibration_summary(results: StudyResults) -> pd.DataFrame:
    rows = [
        {"method": method.method, **scenario.model_dump(), "verdict": method.calibration}
        for method in results.summary.calibrations
        for scenario in method.scenarios
    ]
    columns = ["method", "scenario", "runs", "fdr", "fdr_standard_error", "lists", "false_share"]
    columns += ["power", "verdict"]
    return pd.DataFrame(rows, columns=columns).astype(
        dict.fromkeys(["false_share", "power"], float)
    )


def calibration(results: StudyResults) -> Table:
    table = calibration_summary(results)
    return _table("calibration", "Calibration runs", _shown(results, table, " ".join(table)))


def left_out(results: StudyResults) -> Table:
    frame = pd.DataFrame(results.summary.cohort.left_out.items(), columns=["Name", "Reason"])
    return _table("left-out", "Left out", frame, megabytes=0.2)


def inputs(results: StudyResults) -> Table:
    frame = pd.DataFrame(results.provenance["inputs"], columns=["name", "sha256"])
    return _table("inputs", "Inputs", frame.set_axis(["Input", "SHA-256"], axis=1))


def workbook_sheets(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return the main tables with their stored column names and full precision."""
    sheets = {"shortlist": results.table("shortlist")} if results.has_shortlist else {}
    sheets |= {
        "selection": results.with_evidence("selection"),
        "groups": results.with_evidence("groups"),
        "marginal": results.table("marginal"),
    }
    optional = {
        "modules": results.table("modules").drop(columns="loadings"),
        "cox": results.table("cox"),
        "enrichment": results.table("enrichment"),
        "calibration": calibration_summary(results),
        "samples": results.table("samples"),
    }
    sheets |= {name: frame for name, frame in optional.items() if len(frame)}
    if marked := results.from_prior("marginal"):
        listed = sheets["selection"]
        sheets["selection"] = listed.assign(from_prior=listed["feature"].isin(marked))
    for name in {"groups", "modules"} & set(sheets):
        frame = sheets[name] = sheets[name].copy()
        symbols = [results.symbols.get(feature, "") for feature in frame["lead_feature"]]
        frame.insert(list(frame).index("lead_feature") + 1, "lead_symbol", symbols)
    return sheets
