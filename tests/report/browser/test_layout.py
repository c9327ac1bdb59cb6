"""The first screen, and the page on a phone and on paper."""

import re

import pytest

from omicsieve.report.study import write_study_report
from tests.report.browser.reading import column, open_details
from tests.report.simulated import STUDIES, WITH_COHORTS
from tests.report.studies import edit_summary, write_study

pytestmark = pytest.mark.slow
JARGON = r"knockoff|planted|calibration|screened|held-out|marginal|conditional|r ≈|`|\bnan\b"
A4_WIDTH = 703  # 210 mm less the margins
CUT_OFF = """() => [...document.querySelectorAll("td, th, figure, p")].filter(part => {
    const edge = part.closest(".scroll, dialog")?.getBoundingClientRect().right ?? innerWidth;
    const isCut = part.getBoundingClientRect().right > Math.min(edge, innerWidth) + 1;
    return part.checkVisibility() && (isCut || part.scrollWidth > part.clientWidth + 1);
}).map(part => part.textContent)"""
FIRST_SCREENS = {
    "genes": ["tumour and normal", "GENE0", "Higher in tumour", "AUC", "90 validation samples"],
    "probes": ["Hazard ratio", "Lower risk if high", "hidden batch", "genes: {platform: GPL"],
    "taxa": ["among the 3 classes", "Veillonella sp0", "Damped log2 difference"],
    "proteins": ["age (years)", "Rises with outcome", "share of pairs"],
    "no_signal": ["none differs between well and ill", "which are not findings", "guessing"],
}


@pytest.mark.parametrize("study", STUDIES)
def test_the_first_screen_gives_the_answer_in_plain_words(page, visit, study):
    visit(study)
    summary = page.locator("#summary")
    text, box = summary.text_content(), summary.bounding_box()
    assert [words for words in [*FIRST_SCREENS[study], "95% interval"] if words not in text] == []
    assert ("should replicate" in text) == (study != "no_signal")
    assert not re.search(f"{JARGON}|k__Bacteria", summary.inner_text(), re.IGNORECASE)
    assert box["y"] + box["height"] <= 800
    assert page.locator("details[open]").count() == 0
    assert page.locator("section").evaluate_all("parts => parts.map(part => part.id)") == [
        *("signals", "prediction", "data", "methods")
    ]
    summary.get_by_text("Which features?").first.click()
    assert summary.locator("details[open] a").count() == 3


@pytest.mark.parametrize("study", [*STUDIES, *WITH_COHORTS, "awkward"])
def test_nothing_is_cut_off_on_a_laptop_a_phone_or_paper(page, visit, study, awkward_study):
    visit(awkward_study if study == "awkward" else study)
    open_details(page)
    for media, width in (("print", A4_WIDTH), ("screen", 1300), ("screen", 390)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CUT_OFF) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert "`" not in page.locator("main").inner_text()
    page.locator("#summary td a").first.click()
    page.locator("#feature h2").wait_for()
    assert page.evaluate(CUT_OFF) == []


def test_printing_opens_the_details_and_shows_every_selected_row(page, visit, awkward_study):
    visit(awkward_study)
    table = page.locator("#table-selection")
    assert len(column(table, "Selected")) == 10
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert table.is_visible() and column(table, "Selected") == ["yes"] * 18
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not table.is_visible() and len(column(table, "Selected")) == 10


def test_printing_shows_every_member_of_a_module(page, visit, empty_study):
    visit(empty_study)
    last = page.locator("#table-modules").get_by_text("GENE19")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert last.is_visible() and page.locator("#table-modules summary").is_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not last.is_visible()


def test_long_names_push_no_text_out_of_a_plot(page, visit, tmp_path):
    write_study(tmp_path, names=["A VERY LONG NAME OF A MEASURED MOLECULE, WRITTEN IN CAPITALS"])
    edit_summary(tmp_path, lambda own: setattr(own.cohort, "scale", "as_is"))
    write_study_report(tmp_path)
    visit(tmp_path)
    outside = """texts => texts.filter(text => {
        const edge = text.ownerSVGElement.getBoundingClientRect().right;
        return text.getBoundingClientRect().right > edge + 1;
    }).map(text => text.textContent)"""
    assert page.locator("#signals svg text").evaluate_all(outside) == []
