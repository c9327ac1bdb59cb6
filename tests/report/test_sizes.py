"""A size is named for what it is, and never contradicts its direction."""

import numpy as np
import pandas as pd
import pytest

from omicsieve import analyse
from omicsieve.report.feature_view.facts import sizes
from omicsieve.report.glossary import UNCLEAR
from omicsieve.report.results import StudyResults, UnwrittenResults
from omicsieve.report.sections.first_screen import lead_table
from omicsieve.report.sheets import workbook_sheets
from omicsieve.report.terminal import shortlist_lines
from tests.report.studies import edit_summary, edit_table, write_study
from tests.report.test_feature_values import ONLY_TESTS
from tests.report.test_shortlist import said, shown

DAMPED, OF_COUNTS = "Damped log2 difference", "Damped log2 fold change"


def view(results, row=0):
    table = results.glossary.with_changes(results.table("marginal"))
    return {own["name"]: own["cells"][row] for own in sizes(results, table)}


def set_cohort(folder, **fields):
    edit_summary(folder, lambda own: setattr(own, "cohort", own.cohort.model_copy(update=fields)))


@pytest.mark.parametrize(
    ("scale", "name", "caveat"),
    [
        ("single_cell", DAMPED, "far smaller than a fold change"),
        ("proportions", DAMPED, "far smaller than a fold change"),
        ("counts", OF_COUNTS, "smaller at low counts"),
        ("intensities", "log2 fold change", "in log2 units"),
    ],
)
def test_only_a_plain_log_is_called_a_plain_fold_change(tmp_path, scale, name, caveat):
    set_cohort(write_study(tmp_path), scale=scale)
    results = StudyResults(tmp_path)
    assert name == results.glossary.change_axis == list(shown(tmp_path))[2]
    assert caveat in lead_table(results).note


def test_counts_give_a_fold_change_from_20_reads_and_far_less_near_zero():
    rng, y = np.random.default_rng(0), np.resize([0, 1], 400)
    means = np.tile(rng.uniform(50, 500, 60), (400, 1))
    means[:, :2] = np.outer(4**y, [20, 0.5])
    X = pd.DataFrame(rng.poisson(means)).add_prefix("g")
    found = analyse(X, y, preprocess={"scale": "counts"}, **ONLY_TESTS)
    differences = found.marginal.set_index("feature")["difference"]
    assert differences["g0"] == pytest.approx(2, abs=0.1) and differences["g1"] < 0.5
    assert "above 20 reads" in UnwrittenResults(found._results).glossary.term("change").meaning


@pytest.mark.parametrize(
    ("detected", "direction"),
    [(0.15, "▲\xa0Detected more in case (100% vs 15%)"), (1.0, UNCLEAR)],
)
def test_observed_values_that_go_against_the_effect_give_no_size(tmp_path, detected, direction):
    def turned(column):
        return lambda table: table.assign(
            **{column: table[column].mask(table.index == 0, -0.46)}, rest_detected=detected
        )

    edit_table(write_study(tmp_path), "marginal", turned("difference"))
    edit_table(tmp_path, "shortlist", turned("shrunk_difference"))
    results, words = StudyResults(tmp_path), direction.removeprefix("▲\xa0")
    assert list(shown(tmp_path).iloc[0, 1:4]) == [direction, "", ""]
    assert float(shown(tmp_path).loc[1, OF_COUNTS]) < 0
    assert [view(results)[name] for name in ("Direction", OF_COUNTS, "Expected")] == [words, "", ""]
    tables = map(results.table, ("shortlist", "marginal"))
    line = shortlist_lines("a", *tables, results.summary.cohort, 30, 160)[3]
    assert words in line and "-0.4" not in line
    row = workbook_sheets(results)["shortlist"].iloc[0]
    assert row["direction"] == words and row[["change", "expected"]].isna().all()


@pytest.mark.parametrize("outcome", ["binary", "survival", "continuous"])
def test_a_size_says_what_it_is_adjusted_for(tmp_path, outcome):
    results = StudyResults(write_study(tmp_path, outcome))
    for column in ("change", "effect"):
        assert "adjusted for age" in results.glossary.term(column).meaning
    assert results.glossary.term("class_mean").name.startswith("Unadjusted mean in")
    set_cohort(tmp_path, covariates=[])
    assert "adjusted" not in StudyResults(tmp_path).glossary.term("change").meaning


def test_single_cells_are_counted_as_cells(tmp_path):
    set_cohort(write_study(tmp_path), scale="single_cell")
    assert "needs about 30 cells" in said(tmp_path) and "on unseen cells" in said(tmp_path)


def test_a_full_shortlist_says_that_it_is_cut_and_explains_its_columns(tmp_path):
    assert "limit" not in said(write_study(tmp_path, n_selected=0))
    edit_summary(tmp_path, lambda own: setattr(own, "shortlist_size", 10))
    table = lead_table(StudyResults(tmp_path))
    assert "10 make the shortlist (its limit)" in said(tmp_path) and "shortlist_size" in table.title
    assert "Shortlist q-value: " in table.note and "Associated: " in table.note
