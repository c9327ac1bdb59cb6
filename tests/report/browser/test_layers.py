"""Studies of several layers, whose features share their names."""

import pandas as pd

from omicsieve.report.results import StudyResults
from omicsieve.report.terminal import shortlist_lines
from tests.report.browser.reading import column, find, view_of


def test_the_page_agrees_with_each_layers_stored_results(page, visit):
    folder = visit("layers")
    gains = pd.read_parquet(folder / "layers.parquet").query("method == 'gain'")
    texts = [f"{r.value:z.2f} ({r.ci_low:z.2f} to {r.ci_high:z.2f})" for r in gains.itertuples()]
    assert column(page.locator("#table-layer-gains"), "Gain") == texts
    assert column(page.locator("#table-layers"), "Samples") == ["150", "135", "160"]
    first_screen = page.locator("#summary").inner_text()
    assert "the other layers and the covariates, where measured, protein" in first_screen
    assert "In the protein layer, the samples fall into 2 separate clouds" in first_screen
    assert page.locator("[id^=plot-samples_by_outcome]").count() == 3
    assert "noise=new_noise.tsv protein=new_protein.tsv" in page.locator("#prediction").inner_text()


def test_a_feature_is_found_with_its_layer_or_without(page, visit):
    visit("two_units")
    find(page, "g0, g1")
    names = column(page.locator("#table-features"), "Feature")
    assert sorted(names) == ["protein:g0", "protein:g1", "rna:g0", "rna:g1"]
    assert page.locator("#not-found").is_hidden()
    page.locator("#found").get_by_role("link", name="rna:g1").click()
    assert view_of(page, "rna:g1")["Its unit"] == "Difference (the matrix's units)"
    assert "in the matrix's units" in page.locator("#feature svg").text_content()
    visit("two_units", "#feature=protein:g7")
    assert view_of(page, "protein:g7")["Its unit"] == "log2 fold change"
    assert "log2 normalised abundance" in page.locator("#feature svg").text_content()
    assert page.locator(".standing").inner_text().endswith("from another assay")


def test_the_workbook_keeps_the_stored_names_and_the_terminal_adds_the_layer(simulated):
    folder = simulated("layers")
    stored = [pd.read_parquet(folder / f"{name}.parquet") for name in ("shortlist", "marginal")]
    sheets = pd.read_excel(folder / "tables.xlsx", sheet_name=None)
    names = ["layer", "feature"]
    assert sheets["shortlist"][names].equals(stored[0][names])
    assert sheets["key"]["Meaning"].notna().all()
    assert not any(":" in name for name in sheets["panel"]["feature"])
    cohort = StudyResults(folder).summary.cohort
    lines = "\n".join(shortlist_lines("a", *stored, cohort, 30, 160))
    assert " protein:g0 " in lines and " rna:GENE1 " in lines
