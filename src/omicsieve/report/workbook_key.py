"""The workbook's key: what each sheet holds, and what each column means."""

from contextlib import suppress

import pandas as pd

from omicsieve.report.glossary import Glossary, Term

KEY = "key"
MOST_REPLICATED = 2000
# A sheet cannot hold much over a million rows, and half as many take a minute and gigabytes.
MOST_ROWS = 100_000
SHEETS = {
    "shortlist": "The answer: the features to follow up, best first.",
    KEY: f"This key. A sheet has at most {MOST_ROWS:,} rows. The Parquet files have all.",
    "selection": "What each method makes of the features that it scored or ever selected.",
    "groups": "Groups of correlated features, each tested as a whole.",
    "marginal": "Every feature, tested alone.",
    "replication": f"The effect in each cohort, for up to {MOST_REPLICATED:,} of the strongest "
    "features. replication.parquet has all.",
    "modules": "Sets of features that rise and fall together.",
    "cox": "Every feature in a Cox model of its own.",
    "enrichment": "The tests of gene sets.",
    "calibration": "The methods' error rates on this matrix, with simulated outcomes.",
    "samples": "Each sample's cloud, and how far it lies from the rest.",
    "gene_map": "Each feature's place in DeepFeature's images.",
    "panel": "The panel's formula: its score is the sum of each weight times its value.",
    "panel_and_covariates": "The formula that joins the panel's score with the covariates.",
    "panel_in_cohort": "The panel's formula in each cohort's own unit.",
    "performance": "How well each model predicts samples that it has not seen.",
    "predictions": "Each sample's score from a panel that was built without it.",
    "validation": "The panel's performance in each validation cohort.",
    "shortlist_validation": "Each shortlisted feature, tested in each validation cohort.",
    "layers": "What each layer predicts alone, and what it adds to the others.",
    "transfer": "How well a model built on one cohort predicts another.",
}
# The sheets whose columns are those of another table.
_TABLES = {
    **dict.fromkeys(["panel", "panel_and_covariates", "panel_in_cohort"], "formula"),
    **dict.fromkeys(["validation", "transfer"], "performance"),
}
# These are stored nowhere, and mean nothing without the page's name, such as "Hazard ratio".
_HEADERS = {
    "change": "{change}",
    "change_low": "{change}, 95% low",
    "change_high": "{change}, 95% high",
    "expected": "{expected}",
    "expected_low": "{expected}, 95% low",
    "expected_high": "{expected}, 95% high",
}


def header(column: str, glossary: Glossary) -> str:
    names = {one: glossary.term(one).name for one in ("change", "expected")}
    return _HEADERS[column].format(**names) if column in _HEADERS else column


def term_of(column: str, sheet: str, glossary: Glossary) -> Term:
    """A column that lacks an entry must not cost a study its report."""
    with suppress(KeyError):
        return glossary.term(column, _TABLES.get(sheet, sheet))
    return Term(column, "")


def key_sheet(sheets: dict[str, pd.DataFrame], glossary: Glossary) -> pd.DataFrame:
    rows: list[tuple[str, str | None, str | None, str]] = []
    for sheet, frame in sheets.items():
        rows.append((sheet, None, None, SHEETS.get(sheet, "")))
        for column in frame:
            term = term_of(column, sheet, glossary)
            rows.append((sheet, header(column, glossary), term.name, term.meaning))
    return pd.DataFrame(rows, columns=["Sheet", "Column", "Name in the report", "Meaning"])
