"""The first screen, and the shortlist's tables."""

import numpy as np
import pandas as pd
import pytest

from omicsieve.core.terms import NAME_ORDER
from omicsieve.report import listings
from omicsieve.report.answers import answers, finding
from omicsieve.report.results import StudyResults
from omicsieve.study.tables import write_table
from tests.report.studies import edit_table, write_study


def said(folder):
    results = StudyResults(folder)
    cards = (text for one in answers(results) for text in (one.verdict, *one.details))
    return " ".join([finding(results), *cards])


def shown(table):
    return pd.DataFrame(table.rows, columns=table.headers)


def write_split(folder, **fields):
    split = {
        "handling": "within",
        "sizes": [80, 40],
        "outcomes": ["control: 60, case: 20", "control: 10, case: 30"],
        "differs_in_outcome": True,
        "separation": 9.0,
        "variance_share": 0.1,
        "markers": ["ENSG00000000050"],
        "columns": ["plate", NAME_ORDER],
        "n_controls": 9,
        "n_controls_following": 8,
        "depth_follows": False,
        "smallest_cloud": ["S1"],
    }
    write_table(pd.DataFrame([split | fields]), "splits", folder / "splits.parquet")


def test_the_shortlist_leads_even_if_the_method_selects_nothing(tmp_path):
    text = said(write_study(tmp_path, n_selected=0))
    assert text.startswith("10 features to follow up, of 300 tested, at a false discovery rate")
    assert "Lower in case: GENE1, GENE3" in text
    assert "About 8 of 10 should replicate" in text
    assert "about 30 samples for the first feature, and 300 for the weakest" in text
    assert "HALLMARK_HYPOXIA around GENE0 (20 features, higher in case)" in text
    assert "Nothing selected" not in text


def test_the_methods_other_hits_stand_apart_under_their_own_label(tmp_path):
    assert "Beside the shortlist, knockoffs selected GENE10 and GENE11" in said(
        write_study(tmp_path)
    )
    table = listings.other_hits(StudyResults(tmp_path))
    assert list(shown(table)["Symbol"]) == ["GENE10", "GENE11"]
    assert "conditional FDR" in table.note


def test_survival_shows_hazard_ratios_that_agree_with_the_directions(tmp_path):
    table = shown(listings.shortlist(StudyResults(write_study(tmp_path, "survival"))))
    assert list(table["Direction"][:2]) == [
        "Higher with earlier events",
        "Higher with later events",
    ]
    assert float(table["Likely ratio"][0]) == pytest.approx(np.exp(0.8 * 1.4), abs=0.01)
    assert float(table["Likely ratio"][1]) < 1


def test_an_empty_shortlist_tells_other_signal_from_none(tmp_path):
    write_study(tmp_path, n_selected=0, blank=["shortlist", "groups", "enrichment"])
    assert said(tmp_path).startswith("No shortlist at a false discovery rate of 10%, but there is")
    for name in ("marginal", "modules"):
        edit_table(tmp_path, name, lambda table: table.assign(q_value=0.6))
    assert said(tmp_path).startswith("No signal found: none of the 300 features is associated")


def test_a_split_says_what_follows_it_and_what_holds(tmp_path):
    write_split(write_study(tmp_path))
    text = said(tmp_path)
    assert "tested within the clouds" in text
    assert "2 clouds, which differ in outcome" in text
    assert "Markers: GENE50" in text
    assert f"shows in the column “plate”, {NAME_ORDER} and 8 of 9 control probes" in text
    assert "does not show in the samples' depth" in text
    write_split(tmp_path, handling="uneven")
    assert "tested within" not in said(tmp_path)
    assert "a listed feature may only follow them" in said(tmp_path)
    write_split(tmp_path, handling="declared")
    assert "may only follow" not in said(tmp_path)


def test_an_empty_list_within_clouds_that_differ_is_not_called_no_signal(tmp_path):
    write_split(write_study(tmp_path, n_selected=0, blank=["shortlist"]))
    assert said(tmp_path).startswith("The samples fall into clouds that differ in outcome")
    assert "within_clouds: false" in said(tmp_path)


def test_a_column_that_explains_the_list_is_named(tmp_path):
    edit_table(write_study(tmp_path), "shortlist", lambda table: table.assign(explained_by="kit"))
    assert "Take care: 10 of 10 may only follow “kit”" in said(tmp_path)
    assert "should replicate" not in said(tmp_path)


def test_outliers_come_with_the_features_that_need_them(tmp_path):
    write_study(tmp_path)
    edit_table(tmp_path, "samples", lambda table: table.assign(outlier=table["sample"] == "S7"))
    assert "S7. Every analysis includes it. No shortlisted feature depends on it." in said(tmp_path)
    edit_table(tmp_path, "shortlist", lambda t: t.assign(needs_outliers=t["rank"] == 4))
    assert "Without it, the shortlist would lose GENE3." in said(tmp_path)
    assert "Take care" not in said(tmp_path)
