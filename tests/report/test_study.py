import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from omicsieve.report import listings
from omicsieve.report.references import REFERENCES
from omicsieve.report.results import StudyResults
from omicsieve.report.study import PLOT_NAMES, write_study_report
from omicsieve.study.tables import COLUMNS
from tests.report.studies import AWKWARD, edit_summary, edit_table, write_study

PRIOR = "From a prior"
COMMON = {"scores", "list_size", "frequency", "agreement", "groups", "volcano", "forest"}
COMMON |= {"overrepresentation", "preranked", "performance", "heat_map", "calibration"}
COMMON |= {"samples_by_outcome", "samples_by_batch", "shortlist"}


def page_text(folder):
    return html.unescape((folder / "report.html").read_text(encoding="utf-8"))


def figures(folder):
    return {path.stem for path in (folder / "figures").glob("*.svg")}


def labels(folder, name):
    drawing = ElementTree.parse(folder / "figures" / f"{name}.svg")
    return [text.text for text in drawing.iterfind(".//{*}text")]


def outputs(folder):
    paths = [folder / "report.html", folder / "tables.xlsx", *(folder / "figures").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


@pytest.mark.slow
@pytest.mark.parametrize("outcome", ["multiclass", "continuous"])
def test_each_plot_is_saved_as_a_vector_file(tmp_path, outcome):
    write_study_report(write_study(tmp_path, outcome))
    assert figures(tmp_path) == COMMON
    assert page_text(tmp_path).count("<svg") == len(COMMON)
    assert "Threshold" in labels(tmp_path, "scores")


def test_an_empty_list_shows_its_empty_splits_and_no_threshold(empty_study):
    assert "Nothing selected" in page_text(empty_study)
    assert "Threshold" not in labels(empty_study, "scores")
    assert labels(empty_study, "performance").count("empty in 20 of 20 splits") == 2


def test_a_study_with_only_empty_tables_builds_and_drops_outdated_figures(tmp_path):
    def strip(summary):
        summary.repetitions = 0
        summary.panel.features = []
        for method in summary.methods:
            method.calibration, method.scenarios = "unchecked", []

    edit_summary(write_study(tmp_path, n_selected=0, blank=COLUMNS), strip)
    pd.DataFrame({"sample": ["S1"], "outcome": "case"}).to_parquet(
        tmp_path / "panel_values.parquet"
    )
    (tmp_path / "figures").mkdir()
    for name in ("volcano", "volcano_edited"):
        (tmp_path / "figures" / f"{name}.svg").touch()
    write_study_report(tmp_path)
    text = page_text(tmp_path)
    assert "Nothing selected" in text
    assert "unchecked" in text
    assert "Prediction was not measured" in text
    assert not re.search(r"\b(nan|None)\b", text)
    assert figures(tmp_path) == {"list_size", "volcano_edited"}
    header = next(load_workbook(tmp_path / "tables.xlsx")["selection"].values)
    assert list(header) == list(COLUMNS["selection"])


@pytest.mark.slow
def test_a_perfect_marker_and_failed_fits_do_not_break_the_plots(tmp_path):
    def extremes(table):
        table.loc[0, ["p_value", "q_value", "ci_low", "ci_high"]] = 0, 0, 0, np.inf
        table.loc[1, table.columns.intersection(["effect", "hazard_ratio"])] = np.inf
        table.loc[2, table.select_dtypes("number").columns] = np.nan
        return table

    write_study(tmp_path, "survival")
    for name in ("marginal", "cox"):
        edit_table(tmp_path, name, extremes)
    edit_table(tmp_path, "enrichment", lambda table: table.assign(q_value=0.0))
    write_study_report(tmp_path)
    assert figures(tmp_path) == COMMON | {"kaplan_meier"} <= set(PLOT_NAMES)
    assert "GENE0" in labels(tmp_path, "volcano")
    assert "GENE0" in labels(tmp_path, "forest")


@pytest.mark.slow
def test_the_same_results_give_the_same_bytes(tmp_path, empty_study):
    folder = write_study(tmp_path / empty_study.name, n_selected=0)
    write_study_report(folder)
    assert outputs(folder) == outputs(empty_study)


def test_users_text_appears_as_typed_in_plots(awkward_study):
    for name in ("frequency", "agreement", "forest", "heat_map"):
        assert set(AWKWARD) <= set(labels(awkward_study, name)), name
    assert set(AWKWARD[:10]) <= set(labels(awkward_study, "shortlist"))
    assert f"{AWKWARD[0]} 1" in labels(awkward_study, "samples_by_batch")
    assert AWKWARD[0] in labels(awkward_study, "preranked")
    assert figures(awkward_study) == COMMON


def test_users_text_appears_as_typed_in_the_workbook(awkward_study):
    workbook = load_workbook(awkward_study / "tables.xlsx")
    cells = workbook["marginal"]["A"][1 : len(AWKWARD) + 1]
    assert [cell.value for cell in cells] == AWKWARD
    kinds = {cell.data_type for sheet in workbook for row in sheet for cell in row}
    assert kinds == {"s", "n", "b"}


def test_the_workbook_holds_the_stored_numbers(empty_study):
    sheet = pd.read_excel(empty_study / "tables.xlsx", "marginal").set_index("feature")
    stored = pd.read_parquet(empty_study / "marginal.parquet").set_index("feature")
    columns = ["effect", "ci_low", "p_value", "q_value"]
    np.testing.assert_allclose(sheet.loc[stored.index, columns], stored[columns], rtol=1e-14)


def test_the_methods_name_what_ran_and_list_what_they_cite(empty_study):
    methods = page_text(empty_study).split('<section id="methods">')[1]
    for fact in (
        "120 samples",
        "10 per feature",
        "by distance correlation",
        "size factors",
        "moderated t test (Smyth, 2004)",
        "seed 7",
        "numpy 2.4.6",
        "ab12" * 16,
    ):
        assert fact in methods
    assert "Cox" not in methods
    assert "DeepPINK" not in methods
    citations = re.findall(r"\(([^()]+, \d{4})\)", methods)
    assert "Oh and Lee, 2024" in citations
    assert all(REFERENCES[citation] in methods for citation in citations)


@pytest.mark.slow
def test_twenty_thousand_features_fit_in_ten_megabytes(tmp_path):
    names = [f"k__Bacteria|p__Firmicutes|c__Clostridia|{'x' * 150}|s__{i}" for i in range(20_000)]
    write_study_report(write_study(tmp_path, "survival", n_features=20_000, names=names))
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    assert "only in the result files" in page_text(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("row", [0, 3])
def test_a_hazard_ratio_from_the_prior_is_marked_wherever_it_is_shown(tmp_path, row):
    write_study(tmp_path, "survival")
    feature = f"ENSG{row:011}"
    for name in ("cox", "marginal"):
        edit_table(tmp_path, name, lambda t: t.assign(from_prior=t["feature"] == feature))
    write_study_report(tmp_path)
    assert [text for text in labels(tmp_path, "forest") if "†" in text] == [f"† GENE{row}"]
    assert "† From a prior" in page_text(tmp_path)
    for name in ("cox", "marginal", "selection"):
        shown = getattr(listings, name)(StudyResults(tmp_path))
        marked = {cells[0] for cells in shown.rows if cells[shown.headers.index(PRIOR)] == "yes"}
        sheet = pd.read_excel(tmp_path / "tables.xlsx", name)
        assert marked == set(sheet.loc[sheet["from_prior"], "feature"]) == {feature}
        assert PRIOR in shown.note
