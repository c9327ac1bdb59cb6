"""The workbook explains every sheet and column, in the page's words."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from omicsieve.report.headline import shortlist_rows
from omicsieve.report.results import StudyResults
from omicsieve.report.sheets import workbook_sheets
from omicsieve.report.study import write_study_report
from omicsieve.report.workbook_key import SHEETS, term_of
from omicsieve.study.tables import COLUMNS

FORMATS = Path(__file__).parents[1] / "formats"
ONLY_DRAWN = {"splits", "kaplan_meier", "curves", "confusion", "overview"}
SUMMED_UP = {"evaluation", "calibration", "validation_predictions"}


@pytest.fixture(scope="module", params=["1", "2"])
def survival_study(request, tmp_path_factory):
    folder = shutil.copytree(FORMATS / request.param, tmp_path_factory.mktemp("key") / "study")
    write_study_report(folder)
    return folder


def test_no_stored_column_lacks_an_entry():
    glossary = StudyResults(FORMATS / "2").glossary
    tables = COLUMNS.keys() - ONLY_DRAWN - SUMMED_UP
    assert tables - {"formula"} <= set(SHEETS)
    columns = [(table, column) for table in tables for column in COLUMNS[table]]
    columns += [("gene_map", one) for one in ("row", "column", "classes", "shares_pixel_with")]
    assert not [one for one in columns if not term_of(one[1], one[0], glossary).meaning]


def test_the_key_lists_just_what_the_workbook_holds(survival_study):
    sheets = pd.read_excel(survival_study / "tables.xlsx", None, keep_default_na=False)
    assert list(sheets).index("key") == 1
    key = sheets.pop("key")
    listed = [(name, column) for name, frame in sheets.items() for column in ["", *frame]]
    assert list(zip(key["Sheet"], key["Column"], strict=True)) == listed
    assert all(key["Meaning"])
    assert "heterogeneity" not in sheets["marginal"]
    tips = load_workbook(survival_study / "tables.xlsx")["marginal"].data_validations
    own = key.query("Sheet == 'marginal' and Column != ''")
    assert [tip.prompt for tip in tips.dataValidation] == list(own["Meaning"])


def test_concordance_is_not_called_auc(survival_study):
    for sheet in ("performance", "validation"):
        metrics = set(pd.read_excel(survival_study / "tables.xlsx", sheet)["metric"])
        assert "concordance" in metrics and "auc" not in metrics


@pytest.mark.parametrize("survival_study", ["2"], indirect=True)
def test_the_first_sheet_has_the_numbers_of_the_page_and_the_terminal(survival_study):
    results, path = StudyResults(survival_study), survival_study / "tables.xlsx"
    shown = shortlist_rows(*map(results.table, ("shortlist", "marginal")), results.summary.cohort)
    key = pd.read_excel(path, "key").query("Sheet == 'shortlist'")
    columns = dict(zip(key["Name in the report"], key["Column"], strict=True))
    sheet = pd.read_excel(path)
    assert len(sheet) == len(shown) > 0
    for column in ("change", "q_value", "replication_chance"):
        term = results.glossary.term(column, "shortlist")
        assert term.texts(sheet[columns[term.name]]) == list(shown[term.name])
    assert "Hazard ratio" in sheet


@pytest.mark.parametrize("survival_study", ["2"], indirect=True)
def test_survival_sheets_have_hazard_ratios_directions_in_words_and_no_name_twice(survival_study):
    sheets = pd.read_excel(survival_study / "tables.xlsx", None)
    marginal, key = sheets["marginal"], sheets["key"].query("Sheet == 'shortlist'")
    assert list(marginal["Hazard ratio"]) == pytest.approx(list(np.exp(marginal["effect"])))
    assert set(sheets["shortlist"]["direction"]) <= {"Higher risk if high", "Lower risk if high"}
    names = key.set_index("Column")["Name in the report"].dropna()
    assert names["effect"] == "Log hazard ratio" and "contrast" not in names
    assert names[~names.str.startswith("95%")].is_unique


def test_a_long_sheet_keeps_its_first_rows(monkeypatch):
    monkeypatch.setattr("omicsieve.report.sheets.MOST_ROWS", 7)
    results = StudyResults(FORMATS / "2")
    kept = workbook_sheets(results)["marginal"]["feature"]
    assert list(kept) == list(results.table("marginal")["feature"][:7])
