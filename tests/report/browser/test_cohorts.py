"""Studies of several cohorts, and a list of validation cohorts."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from omicsieve.report.feature_view import facts
from omicsieve.report.results import StudyResults
from omicsieve.report.study import write_study_report
from omicsieve.report.terminal import summary_lines
from tests.report.browser.reading import column, open_details, view_of
from tests.report.simulated import COHORTS
from tests.report.studies import edit_summary, edit_table

pytestmark = pytest.mark.slow
SEVERAL = ["cohorts", "survival_cohorts"]


def drawn(figure):
    return figure.locator("svg text").all_text_contents()


def by_feature(table, header):
    return dict(zip(column(table, "Feature"), column(table, header), strict=True))


@pytest.mark.parametrize("study", SEVERAL)
def test_the_first_screen_and_the_terminal_say_what_holds_across_cohorts(page, visit, study):
    results = StudyResults(visit(study))
    summary, shortlist = page.locator("#summary"), results.table("shortlist")
    aucs = results.table("evaluation").query("method == 'panel' and metric == 'auc'")
    aucs = aucs.loc[aucs["model"] == "linear", "value"]
    for text in (summary.text_content(), " ".join(summary_lines(results))):
        assert "3 cohorts: <b>$east$ & co, north and west" in text
        assert "tiny was left out: it has 4 samples" in text
        assert f"{shortlist['replicated'].sum()} of the {len(shortlist)} on the shortlist" in text
        assert f"its own values. They range from {aucs.min():.2f} to {aucs.max():.2f}" in text
    marks = by_feature(page.locator("#table-shortlist"), "Evidence")
    assert (marks["g1"], marks["g0"]) == ("tested in one cohort only", "replicated")
    box = summary.bounding_box()
    assert box["y"] + box["height"] <= 800
    open_details(page)
    assert not re.search("random split|splits|repetition", page.locator("main").inner_text())
    assert column(page.locator("#table-cohorts"), "Samples") == ["70", "60", "50", ""]


@pytest.mark.parametrize("study", SEVERAL)
def test_the_shortlist_the_figure_and_the_view_give_the_stored_effects(page, visit, study):
    folder = visit(study)
    is_survival, results = study == "survival_cohorts", StudyResults(folder)
    stored = results.table("replication").query("feature == 'g2'").sort_values("cohort")
    rows = pd.concat([stored, results.table("marginal").query("feature == 'g2'")])
    sizes = rows[["effect", "ci_low", "ci_high"]].to_numpy()
    east, north, pooled = (
        "{:.2f} ({:.2f} to {:.2f})".format(*row)
        for row in (np.exp(sizes) if is_survival else sizes)
    )
    header = "Hazard ratio" if is_survival else "Standardised effect"
    assert pooled.startswith(by_feature(page.locator("#table-shortlist"), header)["g2"])
    [rank] = results.table("shortlist").query("feature == 'g2'")["rank"]
    assert page.locator("section").first.locator("figure").count() == len(
        results.table("shortlist")
    )
    assert pooled in (folder / "figures" / f"forest_shortlist_{rank}.svg").read_text()
    printed = drawn(page.locator(f"#plot-forest_shortlist_{rank}"))
    visit(folder, "#feature=g2")
    assert view_of(page, "g2")[header] == pooled
    for texts in (printed, drawn(page.locator("#feature figure").first)):
        numbers = [text for text in texts if " to " in text or text == "not tested"]
        assert numbers[:4] == [east, north, "not tested", pooled] and len(numbers) == 5
        assert f"{COHORTS[0]} (70)" in texts and any("I² = " in text for text in texts)
    assert page.locator("#feature .cohorts h3").all_text_contents() == COHORTS[:2]
    assert "absent or too rare in west" in page.locator("#feature").inner_text()


def test_no_survival_curve_joins_cohorts(page, visit):
    folder = visit("survival_cohorts", "#feature=g0")
    view_of(page, "g0")
    each = [drawn(figure) for figure in page.locator("#feature .cohorts figure").all()]
    at_start = [
        sum(int(texts[texts.index(side) + 1]) for side in ("Low", "High")) for texts in each
    ]
    assert at_start == [70, 60, 50]
    figures = {path.stem for path in folder.glob("figures/*.svg")}
    assert "risk_groups_cohort_3" in figures
    assert not figures & {"kaplan_meier", "risk_groups", "time_auc"}


def test_prediction_and_the_workbook_go_cohort_by_cohort(page, visit):
    folder = visit("cohorts")
    sheets = pd.read_excel(folder / "tables.xlsx", sheet_name=None)
    stored = sheets["transfer"].query("method == 'panel' and metric == 'auc'")
    [value] = stored.query("trained_on == 'north' and tested_on == 'west'")["value"]
    assert column(page.locator("#table-transfer-panel-0"), "On west")[1:3] == [f"{value:.2f}", ""]
    assert set(COHORTS) < set(drawn(page.locator("#plot-performance_by_cohort")))
    assert "--cohort '<b>$east$ & co'" in page.locator("#prediction").inner_text()
    for sheet, name in (("replication", "cohort"), ("performance", "cohort_name")):
        assert set(sheets[sheet][name].dropna()) == set(COHORTS)
    assert "difference" not in sheets["marginal"]
    assert sheets["key"]["Meaning"].notna().all()
    methods = page.locator("#methods").text_content()
    for words in ("leaving out each of the 3 cohorts", "doi:10.1002/sim.1009", "Heller R (2008)"):
        assert words in methods


def test_a_rebuild_removes_the_figures_of_features_that_left_the_shortlist(simulated):
    folder = simulated("cohorts")
    outdated, own = (
        folder / "figures" / f"{name}.svg" for name in ("forest_shortlist_19", "roc_2")
    )
    outdated.touch()
    own.touch()
    write_study_report(folder)
    assert own.exists() and not outdated.exists()


def test_each_validation_cohort_is_named_with_what_replicates_in_it(page, visit):
    folder = visit("validated")
    sheets = pd.read_excel(folder / "tables.xlsx", sheet_name=None)
    uk, us = sheets["shortlist_validation"].groupby("cohort")["replicated"].sum()
    n_listed, text = len(sheets["shortlist"]), page.locator("#summary").text_content()
    assert f"{uk} of {n_listed} in uk and {us} of {n_listed - 1} tested in us" in text
    aucs = sheets["validation"].query("metric == 'auc'")
    for row in aucs.itertuples():
        measured = f"{row.value:.2f} ({row.ci_low:.2f} to {row.ci_high:.2f})"
        assert f"{measured} in {row.cohort_name}" in text
        header = f"Panel, validation in {row.cohort_name}"
        assert column(page.locator("#table-metrics"), header)[0] == measured
    assert list(aucs["cohort_name"]) == ["uk", "us"]
    marks = by_feature(page.locator("#table-validated"), "In us")
    assert [marks[name] for name in ("g1", "g2", "g3")] == [
        "not replicated",
        "replicated",
        "not tested",
    ]
    assert "replication" not in sheets and "heterogeneity" not in sheets["marginal"]
    visit(folder, "#feature=g1")
    lines = view_of(page, "g1")
    assert lines["Validation in uk"].startswith("Replicated")
    assert lines["Validation in us"].startswith("Not replicated")


def test_a_feature_that_a_cohort_lacks_is_not_tested_by_the_methods(
    simulated, empty_study, tmp_path
):
    folder = shutil.copytree(simulated("cohorts"), tmp_path / "study")
    main, marginal = StudyResults(empty_study).main, StudyResults(folder).table("marginal")
    edit_summary(folder, lambda own: own.methods.append(main))
    rows = marginal.assign(method=main.method, selected=False, score=0.0, q_value=1.0)
    edit_table(
        folder, "selection", lambda _: rows.assign(frequency=0.0, group="", group_frequency=0.0)
    )
    results = StudyResults(folder)
    lines = {one["name"]: one["cells"] for one in facts.tests(results, pd.Series(["g0", "g2"]))}
    shared, lacking = lines["Selection by knockoffs"]
    assert shared.startswith("Does not pass\nSelection q-value: 1.0") and lacking == "Not tested"
    assert "average new cohort" in results.glossary.term("expected").meaning
