import base64
import gzip
import html
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from omicsieve.report.plots import gene_sets
from omicsieve.report.references import REFERENCES
from omicsieve.report.results import StudyResults
from omicsieve.report.study import PLOT_NAMES, write_study_report
from omicsieve.study.tables import COLUMNS
from tests.report.studies import AWKWARD, edit_summary, edit_table, write_study

COMMON = {"scores", "frequency", "agreement", "groups", "volcano", "forest"}
COMMON |= {"overrepresentation", "preranked", "performance", "heat_map", "calibration"}
COMMON |= {"samples_by_outcome", "samples_by_batch"}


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


def test_each_plot_is_saved_as_a_vector_file(awkward_study):
    assert figures(awkward_study) == COMMON
    assert page_text(awkward_study).count("<svg") == len(COMMON)
    assert "Threshold" in labels(awkward_study, "scores")


def test_the_forest_and_the_volcano_share_a_unit_and_the_forest_has_every_listed_feature(
    awkward_study,
):
    assert "Damped log2 fold change" in set(labels(awkward_study, "forest")) & set(
        labels(awkward_study, "volcano")
    )
    assert "Below the line: selected by knockoffs, but not on the shortlist" in page_text(
        awkward_study
    )


def test_a_heat_map_has_enough_pixels_not_to_blur(awkward_study):
    cells = ElementTree.parse(awkward_study / "figures/heat_map.svg").findall(".//{*}image")[1]
    assert float(cells.get("height")) >= 40 * len(AWKWARD) and float(cells.get("width")) >= 1500


def test_an_empty_list_shows_its_empty_splits_and_no_threshold(empty_study):
    assert "selects none of 300" in page_text(empty_study)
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
    assert "selects none" in text
    assert "Not checked" in text
    assert "Prediction was not measured" in text
    assert not re.search(r"\b(nan|None)\b", text.split("</main>")[0])
    assert figures(tmp_path) == {"volcano_edited"}
    header = next(load_workbook(tmp_path / "tables.xlsx")["selection"].values)
    assert list(header) == [column for column in COLUMNS["selection"] if column != "layer"]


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
    assert {"Time, in the unit of “os_days”", "Number at risk"} <= set(
        labels(tmp_path, "kaplan_meier")
    )


@pytest.mark.slow
def test_the_same_results_give_the_same_bytes(tmp_path, empty_study):
    folder = write_study(tmp_path / empty_study.name, n_selected=0)
    write_study_report(folder)
    assert outputs(folder) == outputs(empty_study)


def test_users_text_appears_as_typed_in_plots(awkward_study):
    for name in ("frequency", "agreement", "forest", "heat_map"):
        assert set(AWKWARD) <= set(labels(awkward_study, name)), name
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
    methods = page_text(empty_study).split('<section id="methods">')[1].split("</main>")[0]
    for fact in (
        "120 samples",
        "10 per feature",
        "by distance correlation",
        "size factor",
        "moderated t test (Smyth, 2004)",
        "seed 7",
        "NumPy 2.4.6",
        "ab12" * 16,
    ):
        assert fact in methods
    assert "Cox" not in methods
    assert "DeepPINK" not in methods
    citations = re.findall(r"\(([^()]+, \d{4})\)", methods)
    assert "Oh and Lee, 2024" in citations
    assert all(REFERENCES[citation] in methods for citation in citations)


@pytest.mark.slow
def test_a_page_that_would_be_too_large_keeps_the_strongest_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("omicsieve.report.study._MOST_BYTES", 750_000)
    monkeypatch.setattr("omicsieve.report.feature_view.packing._MOST_BYTES", 40_000)
    write_study_report(write_study(tmp_path, n_features=3000))
    text = page_text(tmp_path)
    assert (tmp_path / "report.html").stat().st_size <= 750_000
    held = json.loads(gzip.decompress(embedded(text, "feature-data")))
    assert held["features"][0] == "ENSG00000000000" and 100 < len(held["features"]) < 3000
    assert "marginal.parquet has all" in held["absent"]
    n_rows = len(pd.read_excel(io.BytesIO(embedded(text, "workbook-data")), "marginal"))
    assert f"Excel workbook (first {n_rows:,} rows)" in text
    assert n_rows < len(pd.read_excel(tmp_path / "tables.xlsx", "marginal")) == 3000


def embedded(text, name):
    return base64.b64decode(re.search(f'id="{name}">([^<]*)<', text)[1])


@pytest.mark.slow
def test_a_hazard_ratio_from_the_prior_is_marked_wherever_it_is_shown(tmp_path):
    write_study(tmp_path, "survival")
    feature = "ENSG00000000003"
    for name in ("cox", "marginal", "shortlist"):
        edit_table(tmp_path, name, lambda t: t.assign(from_prior=t["feature"] == feature))
    write_study_report(tmp_path)
    text = page_text(tmp_path)
    assert [own for own in labels(tmp_path, "forest") if "†" in own] == ["† GENE3"]
    assert "† The data give no finite hazard ratio" in text and text.count(">needed*<") == 1
    held = json.loads(gzip.decompress(embedded(text, "feature-data")))
    [marks] = [line["cells"] for line in held["facts"] if line["name"] == "From a prior"]
    assert [own for own, mark in zip(held["features"], marks, strict=True) if mark] == [feature]
    for name in ("cox", "marginal", "selection"):
        sheet = pd.read_excel(tmp_path / "tables.xlsx", name)
        assert set(sheet.loc[sheet["from_prior"], "feature"]) == {feature}


def test_the_gene_set_plot_says_how_many_passing_sets_it_leaves_off(tmp_path):
    def caption():
        return next(gene_sets.preranked(StudyResults(tmp_path))).caption

    write_study(tmp_path)
    assert "that pass" not in caption()
    edit_table(tmp_path, "enrichment", lambda table: table.assign(q_value=0.01))
    assert "The best 12 of the 20 that pass" in caption()
