"""Which tables go into the workbook."""

import pandas as pd

from omicsieve.predict.names import WITH_COVARIATES
from omicsieve.report.deepfeature import section as deepfeature
from omicsieve.report.performance import Performance
from omicsieve.report.prediction.tables import members
from omicsieve.report.results import StudyResults
from omicsieve.report.sections.calibration import calibration_summary


def workbook_sheets(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return the main tables with their stored column names and full precision."""
    sheets = {"shortlist": _shortlist(results)} if results.has_shortlist else {}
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
    return sheets | deepfeature.workbook_sheets(results) | _prediction(results)


def _shortlist(results: StudyResults) -> pd.DataFrame:
    """Add the sizes in the unit that the page shows, after the names and directions."""
    table = results.glossary.with_changes(results.table("shortlist"))
    first = [*table.loc[:, :"evidence"], "change", "expected", "expected_low", "expected_high"]
    return table[[*first, *table.columns.drop(first)]]


def _prediction(results: StudyResults) -> dict[str, pd.DataFrame]:
    found = Performance(results)
    sheets = {
        "panel": members(found).drop(columns="method"),
        "panel_and_covariates": found.formula(WITH_COVARIATES).drop(columns="method"),
        "performance": found.metrics,
        "predictions": found.table("predictions"),
        "validation": results.table("validation"),
    }
    return {
        name: frame.drop(columns="probabilities", errors="ignore").dropna(axis=1, how="all")
        for name, frame in sheets.items()
        if len(frame)
    }
