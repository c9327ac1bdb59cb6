"""The pages in headless Chromium. Every test also fails on a console error or a request."""

import shutil
from xml.etree import ElementTree

import pytest

from omicsieve.report.index import write_index
from tests.report.studies import AWKWARD

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.endswith("/report.html") or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


def visit(page, folder):
    page.goto((folder / "report.html").as_uri())


def column(table, header):
    position = table.locator("th").all_text_contents().index(header) + 1
    return table.locator(f"td:nth-child({position})").all_text_contents()


@pytest.mark.slow
def test_a_table_sorts_searches_and_pages(page, empty_study):
    visit(page, empty_study)
    table = page.locator("#table-marginal")
    assert column(table, "Symbol")[:3] == ["GENE0", "GENE1", "GENE2"]

    table.get_by_role("button", name="Effect").click()
    assert column(table, "Symbol")[:3] == ["GENE1", "GENE3", "GENE5"]
    table.get_by_role("button", name="Effect").click()
    assert column(table, "Symbol")[:3] == ["GENE0", "GENE2", "GENE4"]
    table.get_by_role("button", name="p-value").click()
    p_values = [float(cell) for cell in column(table, "p-value")]
    assert p_values == sorted(p_values)
    assert p_values[0] < 1e-10

    table.get_by_role("button", name="Symbol").click()
    table.get_by_role("searchbox").fill("gene29")
    assert column(table, "Symbol") == ["GENE29", *(f"GENE29{i}" for i in range(9))]
    table.get_by_role("button", name="Next").click()
    assert column(table, "Symbol") == ["GENE299"]
    assert table.get_by_role("status").text_content() == "11–11 of 11"
    table.get_by_role("searchbox").fill("no such gene")
    assert table.get_by_role("status").text_content() == "No row matches"


@pytest.mark.slow
def test_users_text_stays_text(page, awkward_study):
    visit(page, awkward_study)
    assert page.locator("h1").text_content() == AWKWARD[0]
    assert page.title().startswith(AWKWARD[0])
    assert page.locator("img").count() == 0
    assert AWKWARD[1] in page.locator("#summary").text_content()
    assert set(AWKWARD) <= set(page.locator("#plot-frequency text").all_text_contents())
    table = page.locator("#table-marginal")
    for name in AWKWARD:
        table.get_by_role("searchbox").fill(name)
        assert column(table, "Feature")[0] == name


@pytest.mark.slow
def test_the_answers_fit_a_laptop_screen_and_nothing_overflows_a_phone(page, empty_study):
    visit(page, empty_study)
    summary = page.locator("#summary").bounding_box()
    assert summary["y"] + summary["height"] <= 768
    hidden = "box => box.scrollWidth - box.clientWidth"
    assert page.locator("#table-groups .scroll").evaluate(hidden) == 0
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_page_that_travels_alone_still_saves_its_plots(page, awkward_study, tmp_path):
    shutil.copy(awkward_study / "report.html", tmp_path)
    visit(page, tmp_path)
    with page.expect_download() as download:
        page.locator("#plot-frequency").get_by_role("link").click()
    drawing = ElementTree.parse(download.value.path())
    assert set(AWKWARD) <= {text.text for text in drawing.iterfind(".//{*}text")}


@pytest.mark.slow
def test_the_index_sums_up_and_links_each_study(page, results_folder, empty_study, awkward_study):
    write_index(results_folder, [empty_study.name, awkward_study.name])
    visit(page, results_folder)
    assert "10 features to follow up" in page.locator("#study-1").text_content()
    assert "Calibration passed" in page.locator("#study-2").text_content()
    page.get_by_role("link", name="Open the report").first.click()
    page.wait_for_url("**/*50%25/report.html")
    assert page.locator("h1").text_content() == empty_study.name
