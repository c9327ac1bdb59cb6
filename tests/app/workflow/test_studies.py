"""Whole studies through the workflow. One run serves all the tests in this file."""

import io
import json
import shutil
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from omicsieve import analyse, load_panel
from omicsieve.study.tables import COLUMNS
from tests.app.workflow.support import (
    BINARY,
    MARKERS,
    SURVIVAL,
    assert_same_tables,
    omicsieve,
    read_tables,
    simulate,
    write_config,
    write_files,
)

pytestmark = pytest.mark.slow

QUICK = {"repetitions": 3, "calibrate": False, "groups": False}


def studies(folder):
    x, sheet = simulate(200)
    data = write_files(folder, x, sheet)
    other_x, other_sheet = simulate(80, seed=1)
    other = write_files(folder, other_x.rename("V{}".format), other_sheet.rename("V{}".format), "v")
    sets = {
        "markers": [*MARKERS, "G004", *(f"UNMEASURED{n}" for n in range(50))],
        "others": [f"G{n:03d}" for n in range(10, 25)],
    }
    (folder / "sets.gmt").write_text(
        "".join("\t".join([k, "", *v]) + "\n" for k, v in sets.items())
    )
    is_case = np.arange(100) < 10
    rare_x, rare_sheet = simulate(100, effect=0)
    rare_sheet["status"] = np.where(is_case, "case", "control")
    # Two values alone would be a copy of the outcome, which is no feature.
    noise = rare_x["G039"] - rare_x["G039"].groupby(is_case).transform("mean")
    rare_x["G039"] = is_case * 5.0 + noise / 100
    rare = QUICK | {"outcome": BINARY}
    # Plain noise may list something, with a chance of up to the FDR. These classes have one mean.
    flat_x, flat_sheet = simulate(60, effect=0)
    flat_x -= flat_x.groupby(flat_sheet["grade"], observed=True).transform("mean")
    return {
        "binary": data
        | QUICK
        | {"outcome": BINARY, "methods": ["knockoffs", "deeppig"], "gene_sets": ["sets.gmt"]}
        | {"validation": other, "covariates": ["age"], "groups": True},
        "survival": data | QUICK | {"outcome": SURVIVAL, "calibrate": True, "groups": True},
        "screened": data
        | QUICK
        | {"outcome": {"type": "continuous", "column": "level"}}
        | {"screen": {"keep": 10, "cohort": other}},
        "noise": write_files(folder, flat_x, flat_sheet, "noise")
        | QUICK
        | {"outcome": {"type": "multiclass", "column": "grade"}, "groups": True},
        "perfect": write_files(folder, rare_x, rare_sheet, "perfect") | rare,
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    omicsieve("run", write_config(folder, studies(folder)), "--cores", "2", folder=folder)
    return folder


def table(folder, study, name):
    return pd.read_parquet(folder / "results" / study / f"{name}.parquet")


def listed(folder, study, method="knockoffs"):
    found = table(folder, study, "selection")
    return set(found.loc[found["selected"] & (found["method"] == method), "feature"])


def mean_auc(folder, study):
    return (
        table(folder, study, "evaluation").query("metric == 'auc'").groupby("method").value.mean()
    )


@pytest.mark.parametrize("study", ["binary", "survival", "screened"])
def test_markers_are_found_with_their_direction_and_predict(folder, study):
    effects = table(folder, study, "selection").groupby("feature")["effect"].first()
    assert listed(folder, study) >= set(MARKERS)
    assert list(np.sign(effects[MARKERS])) == [1, -1, 1, -1]
    assert mean_auc(folder, study)["knockoffs"] > 0.7


@pytest.mark.parametrize("study", ["binary", "survival", "screened", "noise", "perfect"])
def test_every_table_keeps_its_columns_and_the_report_is_linked(folder, study):
    for name, found in read_tables(folder / "results" / study).items():
        assert list(found) == list(COLUMNS[name])
    assert (folder / "results" / study / "report.html").stat().st_size > 10_000
    assert f"{study}/report.html" in (folder / "results/report.html").read_text()


def test_noise_selects_nothing_and_says_why(folder):
    assert not listed(folder, "noise")
    summary = json.loads((folder / "results/noise/summary.json").read_text())
    assert summary["methods"][0]["why_empty"] == "no_signal"
    assert summary["methods"][0]["calibration"] == "unchecked"
    assert summary["panel"]["guarantee"] == "ranking"


def test_controls_stand_beside_the_methods(folder):
    aucs = mean_auc(folder, "binary")
    assert {"knockoffs", "deeppig", "all", "random", "covariates", "panel"} <= set(aucs.index)
    assert aucs["knockoffs"] > aucs["random"] + 0.1


def test_enrichment_counts_only_tested_genes(folder):
    found = table(folder, "binary", "enrichment").query("method == 'knockoffs'")
    best = found.nsmallest(1, "p_value").iloc[0]
    assert (best["gene_set"], best["set_size"]) == ("markers", 5)
    assert best["p_value"] < 0.01


def test_a_survival_study_has_cox_models_curves_and_a_verdict(folder):
    cox = table(folder, "survival", "cox")
    assert len(cox) == 40
    assert set(cox.nsmallest(4, "p_value")["feature"]) == set(MARKERS)
    assert set(MARKERS) <= set(table(folder, "survival", "kaplan_meier")["feature"])
    summary = json.loads((folder / "results/survival/summary.json").read_text())
    assert summary["methods"][0]["calibration"] == "passed"
    assert summary["group_calibration"]["calibration"] in ("passed", "inconclusive")
    assert set(table(folder, "survival", "calibration")["method"]) == {
        "knockoffs",
        "group knockoffs",
    }


def test_predict_agrees_with_the_validation_table(folder):

    printed = omicsieve("predict", "results/binary", "v.tsv", folder=folder)
    scores = pd.read_csv(io.StringIO(printed), sep="\t", index_col="sample")["score"]
    is_case = pd.read_csv(folder / "v.csv", index_col=0)["status"] == "case"
    stored = table(folder, "binary", "validation").set_index("metric").loc["auc", "value"]
    assert roc_auc_score(is_case[scores.index], scores) == pytest.approx(stored)
    assert stored > 0.85


def test_provenance_has_the_checksum_of_each_input(folder):

    stored = json.loads((folder / "results/perfect/provenance.json").read_text())
    assert {one["name"]: one["sha256"] for one in stored["inputs"]} == {
        name: sha256((folder / name).read_bytes()).hexdigest()
        for name in ("perfect.tsv", "perfect.csv")
    }


def test_cores_packing_and_the_order_of_the_input_change_no_table(folder, tmp_path):
    chosen = {
        name: study for name, study in studies(tmp_path).items() if name in ("binary", "perfect")
    }
    for name in ("data", "perfect"):
        matrix = pd.read_csv(tmp_path / f"{name}.tsv", sep="\t", index_col=0)
        matrix.iloc[::-1, ::-1].T.to_csv(tmp_path / f"{name}.tsv", sep="\t")
        pd.read_csv(tmp_path / f"{name}.csv")[::-1].to_csv(tmp_path / f"{name}.csv", index=False)
    config = write_config(tmp_path, chosen, repetitions_per_job=2)
    omicsieve("run", config, "--cores", "1", folder=tmp_path)
    for name in chosen:
        assert_same_tables(folder / "results" / name, tmp_path / "results" / name)
    marker = table(folder, "perfect", "marginal").iloc[0]
    assert marker["feature"] == "G039"
    assert marker["effect"] > 0
    assert marker["difference"] == pytest.approx(5, rel=1e-4)


@pytest.mark.parametrize("name", ["binary", "survival"])
def test_analyse_equals_the_workflow(folder, tmp_path, monkeypatch, name):
    monkeypatch.chdir(folder)
    keys = yaml.safe_load((folder / "config.yaml").read_text())["studies"][name]
    x = pd.read_csv(keys.pop("matrix"), sep="\t", index_col=0, float_precision="round_trip").T
    sheet = pd.read_csv(keys.pop("samples"), index_col=0, float_precision="round_trip")
    result = analyse(x.iloc[::-1, ::-1], samples=sheet, name=name, **keys)
    result.write(tmp_path)
    stored = folder / "results" / name
    for own in COLUMNS:
        expected = pd.read_parquet(stored / f"{own}.parquet")
        pd.testing.assert_frame_equal(getattr(result, own), expected, check_exact=True, obj=own)
    assert_same_tables(tmp_path, stored)
    ours, theirs = (json.loads((one / ".contents.json").read_text()) for one in (tmp_path, stored))
    assert ours["files"] == theirs["files"]
    assert result.panel.predict(x).equals(load_panel(stored).predict(x))


def test_a_second_run_does_nothing(folder):
    assert "Nothing to be done" in omicsieve("run", "config.yaml", "--cores", "2", folder=folder)


def test_one_methods_settings_rerun_only_its_own_jobs(folder):
    config = shutil.copy(folder / "config.yaml", folder / "changed.yaml")
    text = config.read_text().replace("- deeppig", "- {name: deeppig, copies: 2}")
    config.write_text(text)
    plan = omicsieve("run", config, "--dry-run", "--quiet", "rules", folder=folder)
    rules = {line.split()[0] for line in plan.splitlines() if line.strip()}
    assert {"train_final", "train_repetitions", "collect", "report_study"} <= rules
    assert not rules & {"read_cohort", "select_final", "run_repetitions"}
