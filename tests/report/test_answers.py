"""What the page says of the methods' lists, their checks and the panel."""

import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from omicsieve.report import number_formats
from omicsieve.report.headline import list_sentence
from omicsieve.report.prediction_answer import prediction
from omicsieve.report.results import StudyResults
from omicsieve.report.sections.calibration import verdict
from omicsieve.report.terminal import summary_lines
from omicsieve.report.wording import joined
from omicsieve.select.calibration import ScenarioSummary
from tests.report.studies import edit_summary, edit_table, write_study


def said(folder):
    results = StudyResults(folder)
    panel, main = prediction(results), results.main
    return " ".join([list_sentence(main, 0.1), verdict(main, 0.1), panel.verdict, *panel.details])


def set_main(folder, **fields):
    def edit(summary):
        summary.methods[0] = summary.methods[0].model_copy(update=fields)

    edit_summary(folder, edit)


def set_auc(folder, method, value):
    def edit(table):
        return table.assign(value=table["value"].mask(table["method"] == method, value))

    edit_table(folder, "evaluation", edit)


def test_the_checks_give_their_worst_and_the_panel_its_interval_and_best_control(tmp_path):
    text = said(write_study(tmp_path))
    assert "selects 12 of 300 features at a false discovery rate of 10%" in text
    assert "worst scenario had 9% false discoveries" in text
    assert "power was 30% at worst" in text
    assert "an AUC of 0.84 (95% interval 0.78 to 0.88)" in text
    assert "random features 0.58, the covariates alone 0.62 and the best control 0.78" in text
    assert "On 60 validation samples, the AUC is 0.80 (0.70 to 0.90)" in text


def test_a_check_without_power_is_inconclusive_and_gives_the_false_share(tmp_path):
    measured = {"runs": 20, "fdr": 0.05, "fdr_standard_error": 0.05, "power": 0.015, "lists": 4}
    scenarios = [ScenarioSummary(scenario="sparse", false_share=0.25, **measured)]
    set_main(write_study(tmp_path), calibration="inconclusive", scenarios=scenarios)
    for words in ("was inconclusive", "Too few planted", "25% of it was false"):
        assert words in said(tmp_path)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"guarantee": "approximate", "calibration": "failed"}, "“knockoffs” failed"),
        ({"guarantee": "approximate"}, "not guaranteed"),
        ({"guarantee": "ranking", "calibration": "unchecked"}, "no error guarantee"),
    ],
)
def test_a_list_without_a_guarantee_promises_none(tmp_path, fields, expected):
    set_main(write_study(tmp_path), **fields)
    assert expected in said(tmp_path)
    assert "at a false discovery rate" not in said(tmp_path)


def test_calibration_that_is_off_is_called_unchecked(tmp_path):
    set_main(write_study(tmp_path), calibration="unchecked", scenarios=[])
    assert "not checked" in said(tmp_path)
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
    assert doubt in " ".join(summary_lines(StudyResults(tmp_path)))


def test_a_survival_study_speaks_of_concordance(tmp_path):
    text = said(write_study(tmp_path, "survival"))
    assert "concordance of 0.84" in text
    assert "AUC" not in text


@pytest.mark.slow
def test_the_summary_and_the_index_load_no_plotting_library():
    code = "import sys, omicsieve.report.index, omicsieve.report.terminal"
    code += "; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@settings(derandomize=True)
@given(st.floats(1e-300, 1))
@example(0.111)
@example(0.1)
@example(0.000999)
def test_a_q_value_as_shown_is_a_level_that_lists_the_feature(q_value):
    assert q_value * (1 - 1e-11) <= float(number_formats.q_value(q_value)) < 1.1 * q_value


def test_long_lists_are_counted():
    assert [joined("abcd"[:n], 2) for n in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]
