"""Tables, and taking things out of the page."""

import shutil
from xml.etree import ElementTree

import pytest

from omicsieve.report.index import write_index
from tests.report.browser.reading import column, find, open_details
from tests.report.studies import AWKWARD

pytestmark = pytest.mark.slow


def saved(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path()


def test_a_table_sorts_filters_and_pages(page, visit, empty_study):
    visit(empty_study, "#find=")
    table = page.locator("#table-features")
    assert column(table, "Feature")[:3] == ["GENE0", "GENE1", "GENE2"]
    table.get_by_role("button", name="Damped log2 fold change").click()
    assert column(table, "Feature")[:2] == ["GENE5", "GENE1"]
    table.get_by_role("button", name="q-value alone").press("Enter")
    q_values = [float(cell) for cell in column(table, "q-value alone")]
    assert q_values == sorted(q_values) and q_values[0] < 1e-9
    table.get_by_role("button", name="Feature").click()
    table.get_by_role("searchbox").fill("gene2")
    table.get_by_role("button", name="Next").click()
    assert column(table, "Feature")[0] == "GENE209"
    assert table.get_by_role("status").text_content() == "21–40 of 111"


def test_a_long_cell_opens_and_closes_and_a_filter_outlives_a_visit_elsewhere(
    page, visit, empty_study, awkward_study
):
    visit(empty_study)
    more = page.locator("#table-modules summary")
    for is_open in (True, False):
        more.press("Enter")
        assert page.locator("#table-modules").get_by_text("GENE19").is_visible() == is_open
    open_details(page)
    page.locator("#table-selection input").fill("GENE11 deeppig-absent")
    before = column(page.locator("#table-selection"), "Feature")
    visit(awkward_study)
    page.go_back()
    page.locator("#table-selection [role=status]:text('1–2 of 2')").wait_for(state="attached")
    assert column(page.locator("#table-selection"), "Feature") == before == ["GENE11"] * 2


def test_a_page_that_travels_alone_still_saves_its_workbook_and_plots(
    page, visit, simulated, tmp_path
):
    shutil.copy(simulated("probes") / "report.html", tmp_path)
    visit(tmp_path)
    workbook = saved(page, page.get_by_role("link", name="Excel workbook"))
    assert workbook.read_bytes() == (simulated("probes") / "tables.xlsx").read_bytes()
    drawings = [
        saved(page, page.locator(f"#plot-{name} [download]"))
        for name in ("kaplan_meier", "risk_groups")
    ]
    find(page, "200059_at")
    for path in [*drawings, saved(page, page.locator("#feature [download]"))]:
        texts = {text.text for text in ElementTree.parse(path).iterfind(".//{*}text")}
        assert {"Time (months)", "Number at risk"} <= texts


def test_the_methods_are_copied_with_their_references(page, visit, empty_study):
    visit(empty_study)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith(page.locator("#methods > p").first.text_content())
    assert copied.endswith(page.locator(".references li").last.text_content())


def test_the_index_sums_up_and_links_each_study(page, results_folder, empty_study, awkward_study):
    write_index(results_folder, [empty_study.name, awkward_study.name])
    page.goto((results_folder / "report.html").as_uri())
    assert "10 make the shortlist" in page.locator("#study-1").text_content()
    assert AWKWARD[1] in page.locator("#study-2").text_content()
    page.get_by_role("link", name="Open the report").first.click()
    page.wait_for_url("**/*50%25/report.html")
    assert page.locator("h1").text_content() == empty_study.name
