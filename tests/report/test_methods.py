"""The methods paragraph is right for every method that a config can name."""

import json
import re
from typing import get_args

import pytest

from omicsieve.report.methods_text import methods_paragraphs
from omicsieve.report.references import REFERENCES
from omicsieve.report.results import StudyResults
from omicsieve.select.choice import choose_method
from omicsieve.select.knockoffs.samplers import SAMPLERS
from omicsieve.select.knockoffs.statistics import StatisticName
from omicsieve.select.registry import METHODS
from tests.report.studies import edit_summary, write_study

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
    text = methods_paragraphs(StudyResults(tmp_path))[1]
    assert "by the lasso (Tibshirani, 1996) with a cross-validated penalty." in text
    assert "no control of false discoveries" in text
    assert not re.search("(?i)knockoff|screen|10%", text)
