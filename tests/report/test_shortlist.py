"""The first screen, and the shortlist's tables."""

import re

import numpy as np
import pandas as pd
import pytest

from omicsieve.core.terms import NAME_ORDER
from omicsieve.report import sample_findings
from omicsieve.report.results import StudyResults
from omicsieve.report.sections.first_screen import answers, finding, lead_table
from omicsieve.study.tables import write_table
from tests.report.studies import edit_summary, edit_table, write_study


def said(folder):
    results = StudyResults(folder)
    found = [*answers(results), *sample_findings.answers(results)]
    cards = (text for one in found for text in (one.verdict, *one.details))
    return " ".join([finding(results), *cards])


def shown(folder):
    table = lead_table(StudyResults(folder))
    frame = pd.DataFrame(table.rows, columns=table.headers)
    return frame.assign(Feature=[label for [(_, label)] in frame["Feature"]])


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
    assert re.match(r"1\d of 300 features differ between case and control; 10 make the", text)
    assert "About 8 of the 10 should replicate" in text
    assert "about 30 samples for the first feature, and 300 for the weakest" in text
    assert "knockoffs" not in text
    assert list(shown(tmp_path).iloc[0]) == [
        *("GENE0", "▲\xa0Higher in case", "1.40", "1.12 (0.82 to 1.42)"),
        *("associated", "7.7e-10", "97%"),
    ]


def test_survival_shows_hazard_ratios_that_agree_with_the_directions(tmp_path):
    table = shown(write_study(tmp_path, "survival"))
    assert list(table["Direction"].str[2:][:2]) == ["Higher risk if high", "Lower risk if high"]
    assert float(table["Hazard ratio"][0]) == pytest.approx(np.exp(1.4), abs=0.01)
    assert float(table["Hazard ratio"][1]) < 1


@pytest.mark.parametrize(
    ("outcome", "classes", "direction"),
    [
        ("multiclass", {"LumA": 50, "LumB": 40, "Basal": 30}, "Higher in Basal"),
        ("multiclass", {"0": 70, "1": 50}, "Higher in class 1"),
        ("continuous", {}, "Rises with outcome"),
    ],
)
def test_a_direction_names_what_it_compares(tmp_path, outcome, classes, direction):
    edit_summary(
        write_study(tmp_path, outcome), lambda own: setattr(own.cohort, "classes", classes)
    )
    assert shown(tmp_path)["Direction"][0].endswith(direction)


def test_features_that_share_a_name_can_be_told_apart(tmp_path):
    write_study(
        tmp_path, names=["k__Bacteria|g__Blautia|s__Blautia_obeum", ";".join(["sp|P07288"] * 9)]
    )
    edit_table(tmp_path, "marginal", lambda table: table.replace({"symbol": {"GENE3": "GENE2"}}))
    twins = ["GENE2 (ENSG00000000002)", "GENE2 (ENSG00000000003)"]
    assert list(shown(tmp_path)["Feature"][:4]) == ["Blautia obeum", "sp|P07288 and 8 more", *twins]


def test_an_empty_shortlist_tells_other_signal_from_none(tmp_path):
    write_study(tmp_path, n_selected=3, blank=["shortlist", "groups", "enrichment"])
    assert "too weakly for a shortlist" in said(tmp_path)
    assert "did find signal: 3 selected features and 1 module" in said(tmp_path)
    assert list(shown(tmp_path)["Feature"]) == ["GENE0", "GENE1", "GENE2"]
    write_study(tmp_path, n_selected=0, blank=["shortlist", "groups", "enrichment"])
    for name in ("marginal", "modules"):
        edit_table(tmp_path, name, lambda table: table.assign(q_value=0.6))
    assert said(tmp_path).startswith("Of 300 features, none differs between case and control")
    assert "did find" not in said(tmp_path)


def test_a_split_says_what_follows_it_and_what_holds(tmp_path):
    write_split(write_study(tmp_path))
    text = said(tmp_path)
    assert "compared only within a cloud" in text
    assert "2 separate clouds, which differ in outcome" in text
    assert answers(StudyResults(tmp_path))[-1].features == (("ENSG00000000050", "GENE50"),)
    assert f"shows in the column “plate”, {NAME_ORDER} and 8 of 9 control probes" in text
    assert "does not show in the samples' depth" in text
    write_split(tmp_path, handling="uneven")
    assert "only within" not in said(tmp_path)
    assert "a listed feature may only follow them" in said(tmp_path)
    write_split(tmp_path, handling="declared")
    assert "may only follow" not in said(tmp_path)


def test_an_empty_list_within_clouds_that_differ_is_not_called_no_signal(tmp_path):
    write_split(write_study(tmp_path, n_selected=0, blank=["shortlist"]))
    assert "The outcome follows a split in the samples" in said(tmp_path)
    assert "within_clouds: false" in said(tmp_path)


def test_a_column_that_explains_the_list_is_named(tmp_path):
    edit_table(write_study(tmp_path), "shortlist", lambda table: table.assign(explained_by="kit"))
    assert "Take care: 10 of 10 may only follow “kit”" in said(tmp_path)
    assert "should replicate" not in said(tmp_path)
    assert set(shown(tmp_path)["Evidence"]) == {"needed*"}


def test_outliers_come_with_the_features_that_need_them(tmp_path):
    write_study(tmp_path)
    edit_table(tmp_path, "samples", lambda table: table.assign(outlier=table["sample"] == "S7"))
    assert "S7. Every analysis includes it. No shortlisted feature depends on it." in said(tmp_path)
    edit_table(tmp_path, "shortlist", lambda t: t.assign(needs_outliers=t["rank"] == 4))
    assert "Without it, the shortlist would lose GENE3." in said(tmp_path)
    assert "Take care" not in said(tmp_path)


def test_two_splits_are_told_apart_and_a_declared_one_is_no_hidden_batch(tmp_path):
    write_split(write_study(tmp_path), differs_in_outcome=False)
    uneven = {"handling": "uneven", "differs_in_outcome": True, "n_controls_following": 0}

    def add_split(table):
        return pd.concat([table, table.assign(sizes=[[110, 10]], columns=[[]], **uneven)])

    edit_table(tmp_path, "splits", add_split)
    edit_summary(tmp_path, lambda own: setattr(own.panel, "within_clouds", 1.0))
    _, panel, first, second = answers(StudyResults(tmp_path))
    assert "clusters (clouds) of 110 and 10 samples differ in outcome" in " ".join(panel.details)
    assert "of 110 and 10 samples" in first.verdict and "of 80 and 40 samples" in second.verdict
    assert "within a cloud of this split" in second.details[0]
    assert "adjusted for age and some of the clouds" in lead_table(StudyResults(tmp_path)).note
    assert "The split does not show in any column" in said(tmp_path)
    edit_summary(tmp_path, lambda own: setattr(own.cohort, "covariates", ["plate"]))
    assert answers(StudyResults(tmp_path))[2:] == [first]
