"""The details on whether the methods kept their error rate on this matrix."""

import pandas as pd

from omicsieve.report.listings import listing, meanings
from omicsieve.report.page import Section
from omicsieve.report.plots import checks
from omicsieve.report.results import StudyResults
from omicsieve.report.table import make_table
from omicsieve.report.wording import CHECKS, SCENARIOS, calibration_runs, percent
from omicsieve.select.calibration import why_inconclusive
from omicsieve.study.summary import CalibrationSummary


def section(results: StudyResults) -> Section | None:
    if not (measured := results.summary.calibrations):
        return None
    text = (
        "Outcomes were simulated on this matrix, so that the true features are known and each "
        "selection method's mistakes can be counted. The shortlist does not rest on this check."
    )
    title = "Do the selection methods keep their error rate on this matrix?"
    if all(check.calibration == "unchecked" for check in measured):
        advice = " To measure it, set “calibrate: true”." * (
            not results.provenance["config"]["calibrate"]
        )
        return Section("calibration", f"{title} Not checked", [f"It was not measured.{advice}"])
    if any(check.calibration == "failed" for check in measured):
        title += " Not all do"
    table = calibration_summary(results)
    table["scenario"] = table["scenario"].map(SCENARIOS)
    frame = listing(results, "calibration", table, " ".join(table))
    note = meanings(results, "calibration", "fdr false_share power")
    return Section(
        "calibration",
        title,
        [text],
        notes=[verdict(check, results.summary.fdr) for check in measured],
        plots=[*checks.calibration(results)],
        tables=[make_table("calibration", "Simulations", frame, note)],
    )


def verdict(check: CalibrationSummary, fdr: float) -> str:
    if not check.scenarios:
        return f"“{check.method}” was not checked."
    worst = max(check.scenarios, key=lambda scenario: scenario.fdr)
    outcome = CHECKS.get(check.calibration, "has no verdict")
    parts = [
        f"The check of “{check.method}” {outcome}. In {calibration_runs(check)}, the worst "
        f"scenario had {worst.fdr:.0%} false discoveries (standard error "
        f"{worst.fdr_standard_error:.0%}; target {percent(fdr)})."
    ]
    if powers := [one.power for one in check.scenarios if one.power is not None]:
        parts.append(f"Its power was {min(powers):.0%} at worst, and {max(powers):.0%} at best.")
    # A false discovery rate counts each empty list as faultless, and so flatters the others.
    planted = [one for one in check.scenarios if one.scenario != "shuffled"]
    if n_lists := sum(one.lists or 0 for one in planted):
        share = sum(one.fdr * one.runs for one in planted) / n_lists
        parts.append(f"Where it gave any list, {share:.0%} of it was false on average.")
    if check.calibration == "inconclusive":
        parts.append(why_inconclusive(check.scenarios, fdr))
    return " ".join(parts)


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
