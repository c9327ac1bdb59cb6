import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omicsieve.report.answers import list_finding, method_answers, prediction, signal
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import joined, level_needed
from omicsieve.select.calibration import ScenarioSummary
from tests.report.studies import edit_summary, edit_table, write_study


def headline(folder):
    results = StudyResults(folder)
    cards = [*method_answers(results), signal(results), prediction(results)]
    return [list_finding(results), *(" ".join([one.verdict, *one.details]) for one in cards)]


def said(folder):
    return " ".join(headline(folder))


def set_main(folder, **fields):
    def edit(summary):
        summary.methods[0] = summary.methods[0].model_copy(update=fields)

    edit_summary(folder, edit)


def set_auc(folder, method, value):
    def edit(table):
        return table.assign(value=table["value"].mask(table["method"] == method, value))

    edit_table(folder, "evaluation", edit)


def test_a_list_comes_with_directions_guarantee_calibration_and_controls(tmp_path):
    lines = headline(write_study(tmp_path))
    text = " ".join(lines)
    assert lines[0] == "12 of 300 features selected at a false discovery rate of 10%."
    assert "Higher in case: GENE0, GENE2" in text
    assert "Lower in case: GENE1, GENE3" in text
    assert "at most 10% of a list is false" in text
    assert "Calibration passed" in text
    assert "worst scenario had 9% false discoveries" in text
    assert "held-out AUC of 0.84" in text
    assert "a random panel 0.58, the covariates alone 0.62" in text
    assert "On 60 validation samples, the AUC is 0.80 (0.70 to 0.90)" in text
    assert "ranking" not in text


def test_an_empty_list_says_why_names_the_near_misses_and_leads_on(tmp_path):
    lines = headline(write_study(tmp_path, n_selected=0))
    text = " ".join(lines)
    assert lines[0].startswith("Nothing selected")
    assert "Many features carry the same signal" in lines[1]
    assert "GENE0, GENE1 and GENE2 would be listed at 26%" in text
    assert "Signal shows in modules, single tests, groups and gene sets" in text


def test_features_that_no_level_lists_are_not_given_a_level(tmp_path):
    write_study(tmp_path, n_selected=0)
    edit_table(tmp_path, "selection", lambda table: table.assign(q_value=1.0))
    assert "No feature came close" in said(tmp_path)
    assert "100%" not in said(tmp_path)


def test_there_is_one_list_of_groups(tmp_path):
    write_study(tmp_path, n_selected=0)
    assert "Groups of correlated features" in said(tmp_path)
    assert "r ≈" not in said(tmp_path)


def test_a_check_without_power_is_inconclusive_and_gives_the_false_share(tmp_path):
    measured = {"runs": 20, "fdr": 0.05, "fdr_standard_error": 0.05, "power": 0.015, "lists": 4}
    scenarios = [ScenarioSummary(scenario="sparse", false_share=0.25, **measured)]
    set_main(write_study(tmp_path), calibration="inconclusive", scenarios=scenarios)
    for words in ("Calibration inconclusive", "Too few planted", "25% of it was false"):
        assert words in said(tmp_path)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"guarantee": "approximate", "calibration": "failed"}, "Calibration failed"),
        ({"guarantee": "approximate"}, "not guaranteed"),
        ({"guarantee": "ranking", "calibration": "unchecked"}, "No guarantee"),
    ],
)
def test_a_list_without_a_guarantee_promises_none(tmp_path, fields, expected):
    set_main(write_study(tmp_path), **fields)
    assert expected in said(tmp_path)
    assert "at most 10%" not in said(tmp_path)
    assert "guarantee" in headline(tmp_path)[0]


def test_calibration_that_is_off_is_called_unchecked(tmp_path):
    set_main(write_study(tmp_path), calibration="unchecked", scenarios=[])
    assert "unchecked" in said(tmp_path)
    assert "passed" not in said(tmp_path)


@pytest.mark.parametrize(
    ("method", "auc", "doubt"),
    [
        ("panel", 0.52, "about as good as guessing"),
        ("random_panel", 0.83, "Random features do about as well"),
        ("covariates", 0.86, "adds little to the covariates"),
    ],
)
def test_a_panel_that_does_not_beat_a_control_is_doubted(tmp_path, method, auc, doubt):
    assert doubt not in said(write_study(tmp_path))
    set_auc(tmp_path, method, auc)
    assert doubt in said(tmp_path)


def test_a_multiclass_list_names_the_class_of_each_effect(tmp_path):
    text = said(write_study(tmp_path, "multiclass"))
    assert "Higher in Basal: GENE0, GENE2" in text
    assert "Lower in Basal: GENE1, GENE3" in text


def test_a_numbered_class_and_a_filtered_matrix_are_worded_as_such(tmp_path):
    def edit(summary):
        summary.cohort.classes, summary.cohort.n_features = {"0": 70, "1": 50}, 900

    edit_summary(write_study(tmp_path), edit)
    assert "12 of 300 tested features" in said(tmp_path)
    assert "Higher in class 1: GENE0" in said(tmp_path)


def test_a_survival_study_speaks_of_concordance(tmp_path):
    text = said(write_study(tmp_path, "survival"))
    assert "concordance of 0.84" in text
    assert "AUC" not in text


def test_features_that_share_a_symbol_can_be_told_apart(tmp_path):
    write_study(tmp_path)
    for name in ("marginal", "selection"):
        edit_table(tmp_path, name, lambda table: table.replace({"symbol": {"GENE2": "GENE0"}}))
    assert "GENE0 (ENSG00000000000), GENE0 (ENSG00000000002)" in said(tmp_path)


@pytest.mark.slow
def test_the_summary_and_the_index_load_no_plotting_library():
    code = "import sys, omicsieve.report.index, omicsieve.report.terminal"
    code += "; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@settings(derandomize=True)
@given(st.integers(1, 500), st.integers(1, 500))
def test_the_level_shown_is_the_lowest_whole_percent_that_lists_the_feature(losses, more):
    q_value = losses / (losses + more)
    shown = int(level_needed(q_value).removesuffix("%"))
    assert (shown - 1) / 100 < q_value <= shown / 100


def test_long_lists_are_counted():
    assert [joined("abcd"[:n], 2) for n in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]
