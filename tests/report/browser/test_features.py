"""A feature's view, and the ways to reach it."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from omicsieve.report.study import write_study_report
from tests.report.browser.reading import column, find, open_details, view_of
from tests.report.simulated import LINEAGE, N_SAMPLES
from tests.report.studies import AWKWARD, edit_table, write_study

pytestmark = pytest.mark.slow


def drawn_text(page):
    return page.locator("#feature svg text").all_text_contents()


def test_a_view_has_the_values_and_the_numbers_of_the_table_and_the_workbook(page, visit):
    folder = visit("genes")
    table = page.locator("#table-shortlist")
    [name, *_], sheet = column(table, "Feature"), pd.read_excel(folder / "tables.xlsx").iloc[0]
    table.get_by_role("link").first.click()
    view = view_of(page, name)
    assert (
        view["Difference"].split()[0]
        == column(table, "Difference")[0]
        == f"{sheet['Difference']:.2f}"
    )
    assert view["Expected"] == column(table, "Expected (95%\xa0interval)")[0]
    assert view["Expected"].endswith(f"to {sheet['Expected, 95% high']:.2f})")
    assert view["Shortlist"].endswith(f"Shortlist q-value: {column(table, 'Shortlist q-value')[0]}")
    assert "q-value alone" in view["Tested alone"] and "Module q-value" in view["Its module"]
    assert float(view["Mean in tumour"]) > float(view["Mean in normal"])
    dots = page.locator("#feature circle").evaluate_all(
        "dots => dots.map(dot => [dot.getAttribute('fill'), dot.cy.baseVal.value])"
    )
    heights = pd.DataFrame(dots).groupby(0)[1].mean()
    assert len(dots) == N_SAMPLES and heights["#d55e00"] < heights["#0072b2"]
    page.locator("#feature h3:text('Stand-ins') + div a").first.click()
    page.locator("#feature").get_by_text(f"Stand-in for {name}").wait_for()
    family = page.locator("#feature h3:text('What it stands in for') + div").inner_text()
    assert family == f"It moves with this shortlisted feature or against it, closely: {name}"


@pytest.mark.parametrize(
    ("study", "query", "name", "texts"),
    [
        ("probes", "20001_at", "20001_at", {"Time (months)", "Number at risk", "High"}),
        ("taxa", LINEAGE + "Veillonella_sp59", "Veillonella sp59", {"adenoma", "healthy"}),
        ("proteins", "PROTEIN 17", "protein 17", {"age (years)"}),
        ("no_signal", "noise 33", "noise 33", {"ill", "n = 45"}),
    ],
)
def test_each_outcome_has_its_plot(page, visit, study, query, name, texts):
    visit(study)
    find(page, query)
    assert "p-value" in view_of(page, name)["Tested alone"]
    assert texts <= set(drawn_text(page))
    assert query.lower() in page.locator("#feature").inner_text().lower()
    assert "NaN" not in page.locator("#feature").inner_html()


@pytest.mark.parametrize(("study", "label"), [("probes", "High"), ("proteins", "Lowest third")])
def test_a_feature_without_single_values_is_drawn_from_its_profile(page, visit, study, label):
    visit(study)
    page.evaluate("""async () => {
        const data = await unpackedFeatures();
        data.values[0].values = {};
        document.querySelector("#feature").append(...featureView(data, data.features[0]));
    }""")
    assert label in drawn_text(page) and page.locator("#feature circle").count() == 0
    assert "NaN" not in page.locator("#feature").inner_html()


def test_a_view_opens_from_a_plots_label_and_from_its_point(page, visit):
    visit("genes")
    page.locator("#plot-forest").get_by_text("GENE2", exact=True).click()
    view_of(page, "GENE2")
    page.get_by_role("button", name="Close").click()
    leader = column(page.locator("#table-shortlist"), "Feature")[0]
    marks = page.locator("#plot-volcano [clip-path] use").all()
    top = min((mark.bounding_box() for mark in marks), key=lambda box: box["y"])
    page.mouse.click(top["x"] + top["width"] / 2, top["y"] + top["height"] / 2)
    assert view_of(page, leader)["Direction"] == "Higher in tumour"


def test_the_keyboard_opens_and_closes_a_view_and_history_retraces_it(page, visit):
    visit("genes")
    link, dialog = page.locator("#table-shortlist a").first, page.locator("dialog")
    link.press("Enter")
    view_of(page, link.text_content())
    page.keyboard.press("Escape")
    dialog.wait_for(state="hidden")
    assert link.evaluate("link => link === document.activeElement")
    page.go_back()
    view_of(page, link.text_content())
    page.reload()
    view_of(page, link.text_content())
    page.go_back()
    dialog.wait_for(state="hidden")


def test_pasted_names_are_all_found_and_the_search_survives_back_and_forward(page, visit):
    visit("genes")
    page.get_by_label("Find features").focus()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('gene1\\r\\nENSG00000000012 GENE40\\nTP53\\n')")
    page.keyboard.press("Control+V")
    page.keyboard.press("Enter")
    table = page.locator("#table-features")
    table.wait_for()
    assert column(table, "Feature") == ["GENE1", "GENE12", "GENE40"]
    assert page.locator("#not-found").text_content().startswith("Not found: TP53.")
    table.get_by_role("searchbox").fill("gene5")
    table.get_by_role("link", name="GENE55").click()
    view_of(page, "GENE55")
    page.go_back()
    table.wait_for()
    assert column(table, "Feature")[0] == "GENE5" and len(column(table, "Feature")) == 11
    page.go_forward()
    view_of(page, "GENE55")


def test_a_gene_among_bare_probes_gets_advice(page, visit):
    visit("probes")
    find(page, "TP53")
    assert "genes: {platform: GPL" in page.locator("#not-found").inner_text()


def test_every_table_and_the_view_give_one_account(page, visit, awkward_study):
    visit(awkward_study)
    open_details(page)
    assert column(page.locator("#table-selection"), "Standing")[1] == "Shortlist, no. 2"
    page.locator("#table-selection a").nth(1).click()
    view = view_of(page, AWKWARD[1])
    assert page.locator("#feature .standing").text_content() == "Shortlist, no. 2"
    assert view["Selection by knockoffs"].startswith("Passes\nSelection q-value: 0.050")
    assert view["Its group"] == "Passes\nGroup q-value: 0.080"


def test_users_text_stays_text(page, visit, awkward_study):
    visit(awkward_study)
    assert page.locator("h1").text_content() == AWKWARD[0]
    assert page.title().startswith(AWKWARD[0])
    assert column(page.locator("#table-shortlist"), "Feature") == AWKWARD[:10]
    for name in AWKWARD:
        page.locator("#plot-forest").get_by_text(name, exact=True).dispatch_event("click")
        view_of(page, name)
    page.keyboard.press("Escape")
    find(page, AWKWARD[4])
    view_of(page, AWKWARD[4])
    assert page.locator("img").count() == 0


def test_results_of_format_1_lead_with_their_list(page, visit, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "formats" / "1", tmp_path / "old")
    write_study_report(folder)
    visit(folder)
    names = column(page.locator("#table-closest"), "Feature")
    assert len(names) == 5
    page.locator("#table-closest a").first.click()
    assert view_of(page, names[0])["Selection by knockoffs"].startswith("Passes")
    assert "Run the study again" in page.locator("#feature").inner_text()


def test_a_name_that_is_only_part_of_another_is_not_found(page, visit):
    visit("genes")
    find(page, "ENE59")
    table, warning = page.locator("#table-features"), page.locator("#not-found")
    assert column(table, "Feature") == ["GENE59"] and page.locator("#feature").is_hidden()
    assert warning.inner_text().startswith("Not found: ENE59. The list shows other names")
    table.get_by_role("searchbox").fill("ENE58, GENE1, TP53")
    assert warning.inner_text().startswith("Not found: ENE58, TP53.")
    assert warning.bounding_box()["y"] < table.locator("thead").bounding_box()["y"]
    page.keyboard.press("Escape")
    page.locator("dialog").wait_for(state="hidden")
    page.go_back()
    table.wait_for()
    assert table.get_by_role("searchbox").input_value() == "ENE58, GENE1, TP53"


def test_shared_symbols_members_of_groups_and_bare_identifiers_are_found(page, visit, tmp_path):
    write_study(tmp_path, names=["P07288;P20151", "ENSG00000141510.12"])
    edit_table(tmp_path, "marginal", lambda table: table.replace({"symbol": {"GENE3": "GENE2"}}))
    write_study_report(tmp_path)
    visit(tmp_path)
    find(page, "P20151, ENSG00000141510, GENE2")
    assert len(column(page.locator("#table-features"), "Feature")) == 4
    assert page.locator("#not-found").is_hidden()


def test_a_plot_counts_only_what_was_detected_and_joins_pairs(page, visit):
    visit("pairs", "#feature=p0")
    view = view_of(page, "p0")
    assert view["Direction"] == "Detected more in ill (100% vs 15%)" and "Expected" not in view
    assert {"20 of 20 detected", "3 of 20 detected"} <= set(drawn_text(page))
    assert page.locator("#feature circle").count() == 23
    assert page.locator("#feature .pair").count() == 3
    assert "The test pairs" in page.locator("#feature figcaption").inner_text()
    assert page.locator("#plot-samples_by_batch h3").text_content() == "Samples by sex"
    assert {"F", "M"} <= set(page.locator("#plot-samples_by_batch text").all_text_contents())
