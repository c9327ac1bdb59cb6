"""The methods paragraph is right for every method that a config can name."""

import json
import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from omicsieve import analyse
from omicsieve.report.manuscript import selection
from omicsieve.report.methods_text import left_to_the_author, methods_paragraphs
from omicsieve.report.references import REFERENCES, cited_in
from omicsieve.report.results import StudyResults, UnwrittenResults
from omicsieve.select.choice import choose_method
from omicsieve.select.knockoffs.samplers import SAMPLERS
from omicsieve.select.knockoffs.statistics import StatisticName
from omicsieve.select.registry import METHODS
from tests.app.workflow.support import BINARY, SURVIVAL, simulate
from tests.report.studies import edit_summary, edit_table, write_study
from tests.report.test_shortlist import write_split

CHOICES = [
    *({"name": name} for name in METHODS),
    *({"name": "knockoffs", "sampler": sampler} for sampler in SAMPLERS),
    *({"name": "knockoffs", "statistic": statistic} for statistic in get_args(StatisticName)),
    *({"name": "knockoffs", "aggregation": rule} for rule in ("e_values", "quantile", "kopi")),
]


def described(**choice):
    return choose_method(choice).method().describe("10%")


def test_each_method_has_its_own_words_and_cites_only_listed_references():
    texts = [described(**choice) for choice in CHOICES]
    assert all(texts)
    # The default sampler and the default statistic each repeat plain `knockoffs`.
    assert len(set(texts)) == len(texts) - 2
    assert set(re.findall(r"\(([^()]+, \d{4})\)", " ".join(texts))) <= set(REFERENCES)


@pytest.mark.parametrize(
    ("choice", "said", "not_said"),
    [
        ({"name": "knockoffs"}, "knockoff+ threshold", "draws"),
        ({"name": "knockoffs", "aggregation": "e_values", "draws": 7}, "7 draws", "knockoff+"),
        ({"name": "kopi"}, "proportion of at most 10%", "false discovery rate"),
        ({"name": "deeppig_published"}, "without its offset", "knockoff+"),
        ({"name": "deeppig_published", "threshold": "plus"}, "knockoff+", "offset"),
        ({"name": "lasso_rfe", "top": 4}, "down to 4 features", "10%"),
    ],
)
def test_the_words_follow_the_settings(choice, said, not_said):
    assert said in described(**choice)
    assert not_said not in described(**choice)


def test_a_ranking_is_given_no_knockoffs_screen_or_guarantee(tmp_path):
    def only_lasso(summary):
        facts = {"method": "lasso", "guarantee": "ranking", "copies": 0, "n_screened": 300}
        summary.methods = [summary.methods[0].model_copy(update=facts)]

    edit_summary(write_study(tmp_path, blank=["evaluation"]), only_lasso)
    provenance = json.loads((tmp_path / "provenance.json").read_text())
    provenance["config"]["methods"] = [choose_method({"name": "lasso"}).model_dump()]
    (tmp_path / "provenance.json").write_text(json.dumps(provenance))
    text = " ".join(selection.methods(StudyResults(tmp_path)))
    assert "by the lasso (Tibshirani, 1996) with a cross-validated penalty." in text
    assert "without error control" in text
    assert not re.search("(?i)knockoff|screen|10%", text)


def text_of(x, sheet, **keys):
    quick = {"methods": [], "groups": False, "repetitions": 2, "calibrate": False}
    found = analyse(x, samples=sheet, **quick | keys)
    return " ".join(methods_paragraphs(UnwrittenResults(found._results)))


@pytest.mark.slow
def test_exclusions_filters_gaps_and_splits_are_stated_with_their_numbers():
    x, sheet = simulate(80)
    x = (1000 * 2**x).assign(G039=np.nan)
    x.iloc[10, 7] = sheet.iloc[:2, sheet.columns.get_loc("status")] = np.nan
    sheet.iloc[5, sheet.columns.get_loc("age")] = np.nan
    text = text_of(x, sheet, outcome=BINARY, covariates=["age"], random_state=7, fdr=0.05)
    for words in (
        "40 features in 78 samples",
        "excluding 2 samples (no value of “status”, n = 2)",
        "missing covariate (age, n = 1)",
        "1 feature (detected in under 3 samples, n = 1), which left 39",
        "(Dieterle et al., 2006)",
        "had 1 missing value",
        "1 was set to their feature's median",
        "moderated t test",
        "controlled at 5% by Focused BH",
        "2 random splits of the samples into 80% for training and 20% for testing",
        "random seed 7",
    ):
        assert words in text
    assert not re.search("knockoff|Cox|Gene sets|10%", text)


@pytest.mark.slow
def test_a_survival_study_has_its_follow_up_and_no_step_that_it_left_out():
    text = text_of(*simulate(80), outcome=SURVIVAL | {"unit": "months"}, repetitions=0)
    assert re.search(r"median follow-up, .* was [\d.]+ months", text)
    assert "likelihood ratio test of a Cox model" in text
    assert "Performance was not estimated by resampling." in text
    assert not re.search("80% for training|AUC|log2|moderated", text)


@pytest.mark.slow
@pytest.mark.parametrize(("pairs", "rows"), [(40, "one contrast within"), (8, "the mean of")])
def test_pairs_are_told_apart_from_the_rows_of_selection(pairs, rows):
    x, sheet = simulate(80)
    person = [f"P{row // 2 if row < 2 * pairs else row}" for row in range(80)]
    sheet = sheet.assign(status=["case", "control"] * 40, person=person)
    text = text_of(x, sheet, outcome=BINARY, subject="person", repetitions=0)
    assert "paired the classes of one subject" in text
    assert f"Any other test or selection used {rows} each of" in text


@pytest.mark.parametrize("stored", ["1", "2"])
def test_every_citation_has_its_reference_and_the_author_a_list(stored):
    results = StudyResults(Path(__file__).parents[1] / "formats" / stored)
    paragraphs = methods_paragraphs(results)
    cited = set(re.findall(r"\(([^()]+, \d{4})\)", " ".join(paragraphs)))
    assert sorted(REFERENCES[one] for one in cited) == sorted(cited_in(paragraphs))
    assert any(one.endswith(" doi:10.1111/rssb.12265") for one in cited_in(paragraphs))
    items = " ".join(left_to_the_author(results))
    assert "end of follow-up" in items and "validation cohort" in items


def test_the_methods_name_the_tests_of_gene_sets_and_only_the_steps_that_ran(tmp_path):
    def text():
        return " ".join(methods_paragraphs(StudyResults(tmp_path)))

    write_split(write_study(tmp_path), differs_in_outcome=False)
    assert "Wilcoxon's rank sum test" in text() and "a Snakemake workflow" in text()
    assert "the mean in case minus that in control, adjusted for age and the clouds" in text()
    assert not re.search("against permuted|random sets|both with and without", text())
    edit_table(tmp_path, "marginal", lambda table: table.assign(within_p_value=0.5))
    assert "both with and without that adjustment" in text()


@pytest.mark.slow
def test_an_analysis_in_python_cites_no_snakemake_and_has_the_formulas_constant():
    x, sheet = simulate(80)
    quick = {"methods": [], "groups": False, "repetitions": 0, "calibrate": False}
    found = analyse((50 * 2**x).round().astype(int), samples=sheet, outcome=BINARY, **quick)
    results = UnwrittenResults(found._results)
    text = " ".join(methods_paragraphs(results))
    [constant] = re.findall(r"k is (\S+)", results.summary.panel.unit)
    assert f"with k = {constant}." in text and "snakemake" not in text.lower()
