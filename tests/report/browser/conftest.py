"""Pages in headless Chromium. Every test also fails on a console error or a request."""

import shutil
from functools import cache

import pytest

from omicsieve.predict import repetitions
from tests.report.simulated import STUDIES, WITH_COHORTS, WITH_GAPS, WITH_LAYERS


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """Give a simulated study's folder, and run the study on first use."""

    @cache
    def folder_of(name):
        folder, evaluate = tmp_path_factory.mktemp(name), repetitions.score_holdout
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("omicsieve.study.prediction.validation.RESAMPLES", 30)
            patch.setattr(
                repetitions, "score_holdout", lambda holdout, _: evaluate(holdout, ["linear"])
            )
            (STUDIES | WITH_COHORTS | WITH_GAPS | WITH_LAYERS)[name](folder).write(
                folder / "results"
            )
        return folder / "results"

    return folder_of


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1300, "height": 800}, offline=True)
    page.set_default_timeout(10_000)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: "/report.html" in sent.url or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(page, simulated):
    """Open a folder's page, or that of a simulated study by name, and return the folder."""

    def visit(study, address=""):
        folder = simulated(study) if isinstance(study, str) else study
        page.goto((folder / "report.html").as_uri() + address)
        page.locator("nav form").wait_for()
        return folder

    return visit
