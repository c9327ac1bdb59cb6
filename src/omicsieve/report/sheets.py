"""Which tables go into the workbook."""

import pandas as pd

from omicsieve.predict.names import IN_COHORT, WITH_COVARIATES
from omicsieve.report.deepfeature import section as deepfeature
from omicsieve.report.performance import Performance
from omicsieve.report.prediction.tables import members
from omicsieve.report.results import StudyResults
from omicsieve.report.sections.calibration import calibration_summary
from omicsieve.report.workbook_key import MOST_REPLICATED, MOST_ROWS
from omicsieve.study.layer_columns import with_layers
from omicsieve.study.tables import joined

_OF_SPLITS = ["mean_score", "n_splits"]
_IN_ASSAY_UNITS = [
    *("difference", "difference_low", "difference_high", "shrunk_difference"),
    *("class_mean", "rest_mean"),
]
_OF_CLASSES = [*_IN_ASSAY_UNITS, "class_detected", "rest_detected", "contrast"]


def workbook_sheets(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return the main tables with their stored column names and full precision."""
    sheets = {"shortlist": _shortlist(results)} if results.has_shortlist else {}
    sheets |= {
        "selection": results.with_evidence("selection"),
        "groups": results.with_evidence("groups"),
        "marginal": _marginal(results),
    }
    optional = {
        "replication": _replication(results),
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
    for name in {"shortlist", "modules"} & set(sheets):
        sheets[name] = _with_direction_words(results, sheets[name])
    sheets |= deepfeature.workbook_sheets(results) | _prediction(results)
    hidden = _OF_SPLITS * bool(results.summary.cohort.cohorts)
    hidden += _IN_ASSAY_UNITS * results.glossary.lacks_unit
    hidden += [] if results.summary.cohort.layers else ["layer", "layers", "stand_in_layers"]
    sheets = {
        name: with_layers(frame.head(MOST_ROWS), results.layers) for name, frame in sheets.items()
    }
    return {name: frame.drop(columns=hidden, errors="ignore") for name, frame in sheets.items()}


def _replication(results: StudyResults) -> pd.DataFrame:
    """Keep each feature's cohorts together, for the shortlist and then the strongest."""
    table = results.table("replication")
    if table.empty:
        return table
    features = pd.concat(results.table(name)["feature"] for name in ("shortlist", "marginal"))
    order = pd.Index(features.unique()[:MOST_REPLICATED])
    table = table.assign(place=order.get_indexer(table["feature"])).query("place >= 0")
    table = table.sort_values(["place", "cohort"]).drop(columns="place")
    table.insert(1, "symbol", table["feature"].map(results.symbols))
    return table


def _shortlist(results: StudyResults) -> pd.DataFrame:
    """Add the sizes in the unit that the page shows, after the names and directions."""
    table = results.glossary.with_changes(results.table("shortlist"))
    first = [*table.loc[:, :"evidence"], "change", "expected", "expected_low", "expected_high"]
    table["shrunk_difference"] = table["shrunk_difference"].mask(results.glossary.is_opposed(table))
    # In one cohort, this would repeat `expected` or be blank.
    is_own = results.summary.cohort.cohorts and table["shrunk_difference"].notna().any()
    rest = table.columns.drop([*first, *["shrunk_difference"] * (not is_own)])
    return table[[*first, *rest]]


def _marginal(results: StudyResults) -> pd.DataFrame:
    """Put the page's hazard ratios before their stored logarithms."""
    table = results.table("marginal")
    if not results.glossary.is_ratio:
        return table
    first = ["layer", "feature", "symbol", "change", "change_low", "change_high"]
    rest = table.columns.drop([*first, *_OF_CLASSES], errors="ignore")
    return results.glossary.with_changes(table)[[*first, *rest]]


def _with_direction_words(results: StudyResults, table: pd.DataFrame) -> pd.DataFrame:
    """The words say what is compared, which `contrast` does only for classes."""
    table = table.assign(direction=results.glossary.direction_words(table))
    has_classes = results.summary.cohort.outcome in ("binary", "multiclass")
    return table if has_classes else table.drop(columns="contrast")


def _prediction(results: StudyResults) -> dict[str, pd.DataFrame]:
    found = Performance(results)
    sheets = {
        "panel": members(found).drop(columns="method"),
        "panel_and_covariates": found.formula(WITH_COVARIATES).drop(columns="method"),
        "panel_in_cohort": found.formula(IN_COHORT).drop(columns="method"),
        "performance": _performance(found),
        "layers": results.table("layers"),
        "transfer": results.table("transfer"),
        "predictions": found.table("predictions"),
        "validation": results.table("validation"),
        "shortlist_validation": results.table("shortlist_validation"),
    }
    return {
        name: frame.drop(columns="probabilities", errors="ignore").dropna(axis=1, how="all")
        for name, frame in sheets.items()
        if len(frame)
    }


def _performance(found: Performance) -> pd.DataFrame:
    """Add each held-out cohort's own rows, and call every validation cohort as it is stored."""
    table = joined([found.metrics, found.of_held_out("performance").dropna(subset="value")])
    return table.assign(cohort=table["cohort"].mask(table["cohort"] != "held_out", "validation"))
