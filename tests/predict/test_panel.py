"""The frozen panel on new samples."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import omicsieve
from omicsieve.app.cli import main
from omicsieve.core.files import write_json
from omicsieve.predict.formula import formula, size_factor_rule, value_unit
from omicsieve.predict.freezing import fit_prepared, frozen_panel
from omicsieve.predict.validation import admit
from omicsieve.study.prediction.validation import validation_evidence
from tests.study.cohorts import cohort, dataset

PANEL = np.array([0, 1, 2])


def counts(seed, n=120):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    means = np.linspace(50, 900, 60) * rng.lognormal(0, 0.3, (n, 60))
    means[:, PANEL] *= 1 + y[:, None]
    return rng.poisson(means * rng.lognormal(0, 0.6, (n, 1))).astype(float), y


@pytest.fixture(scope="module")
def prepared():
    return dataset(*counts(0)).whole()


@pytest.fixture(scope="module")
def panel(prepared):
    return frozen_panel(prepared, 3)


@pytest.fixture
def predict(panel, tmp_path, capsys):
    write_json(panel, tmp_path / "panel.json")

    def run(table, *options):
        table.to_csv(tmp_path / "new.tsv", sep="\t")
        main(["predict", str(tmp_path), str(tmp_path / "new.tsv"), *options])
        return pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t")

    return run


def as_table(prepared):
    train = prepared.train
    return pd.DataFrame(train.values, pd.Index(train.samples, name="id"), train.features)


def test_frozen_scores_equal_those_of_the_fitted_model(prepared, predict):
    expected = expit(fit_prepared(prepared, [3])[3].outputs(prepared.x)[:, 0])
    np.testing.assert_allclose(predict(as_table(prepared))["score"], expected, atol=1e-5)


@pytest.mark.parametrize("transposed", [False, True])
def test_one_row_scores_as_it_does_among_many(prepared, predict, transposed):
    table = as_table(prepared)
    row = table.iloc[[7], ::-1]
    scored = predict(row.T if transposed else row)
    assert list(scored["sample"]) == ["S0007"]
    assert scored["score"][0] == pytest.approx(predict(table)["score"][7])


def test_a_missing_feature_is_named(prepared, predict):
    with pytest.raises(SystemExit, match=r'new\.tsv: the panel needs "G0001"'):
        predict(as_table(prepared).drop(columns="G0001"))


def test_logged_values_are_not_taken_for_counts(prepared, predict):
    logged = np.log2(1 + as_table(prepared))
    with pytest.raises(SystemExit, match="looks logged"):
        predict(logged)
    assert len(predict(logged, "--restandardise")) == 120


def test_a_sample_name_cannot_run_as_a_formula(prepared, predict):
    table = as_table(prepared).iloc[:2].set_axis(["=1+1", "-7"]).rename_axis("id")
    assert set(predict(table)["sample"]) == {"'=1+1", "-7"}


def test_validation_gives_intervals_that_narrow_with_more_samples(prepared, panel, monkeypatch):
    monkeypatch.setattr("omicsieve.study.prediction.validation.RESAMPLES", 200)
    widths, panels = [], {"panel": panel, "whole_profile": panel}
    for n in (30, 300):
        admitted, _ = admit(panel, cohort(*counts(1, n)))
        table = validation_evidence(prepared, None, panels, admitted).tables["performance"]
        table = table[table["method"] == "panel"].set_index("metric")
        auc, error = table.loc["auc"], table.loc["error"]
        assert 0.5 < auc["ci_low"] <= auc["value"] <= auc["ci_high"]
        assert auc["value"] > 0.9
        widths.append(error["ci_high"] - error["ci_low"])
    assert widths[1] < widths[0]


def test_the_formula_gives_the_score_from_values_in_the_assays_unit(prepared, panel):
    table, terms = as_table(prepared), formula(panel).set_index("feature")
    amounts, knee = table[panel.names].div(panel.size_factors(table), axis=0), panel.offset
    assert value_unit(panel).startswith(f"log2((v + √(v² + k²)) / 2), where k is {knee:.4g}")
    values = np.log2((amounts + np.sqrt(amounts**2 + knee**2)) / 2)
    by_hand = terms.loc["(intercept)", "weight"] + values @ terms.loc[panel.names, "weight"]
    np.testing.assert_allclose(expit(by_hand), panel.predict(table)["score"], atol=1e-5)


@pytest.mark.parametrize("scale", ["counts", "intensities", "proportions", "single_cell"])
def test_the_size_factor_is_made_as_its_rule_says(scale):
    prepared = dataset(*counts(0), preprocess={"scale": scale}).whole()
    panel, table = frozen_panel(prepared, 3), as_table(prepared)
    levels, rule = pd.Series(panel.reference), size_factor_rule(panel)
    values = table[levels.index]
    if rule.startswith("2 to the median"):
        by_hand = 2 ** (np.log2(values) - levels).median(axis=1)
    elif rule.startswith("the total"):
        by_hand = values.sum(axis=1) / levels.sum()
    else:
        assert rule.endswith("as much as its second largest")
        terms = np.sort(values * panel.weights, axis=1)
        by_hand = (terms[:, :-1].sum(axis=1) + terms[:, -2]) / (levels @ panel.weights)
    np.testing.assert_allclose(panel.size_factors(table), by_hand, rtol=1e-6)
    with pytest.raises(omicsieve.InputError, match="normalised depth by"):
        panel.size_factors(table[panel.names])


def logged(n=150):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(8, 1, (n, 80))).add_prefix("G")
    return X, X["G0"] - X["G1"] + rng.normal(0, 0.5, n), rng


def test_the_whole_profile_can_spare_a_light_feature_but_not_a_heavy_one(caplog):
    X, level, _ = logged()
    whole = omicsieve.make_panel(omicsieve.Selector(), X, level > 0, size="all")
    assert len(whole.names) == 80
    spared = whole.predict(X.drop(columns=whole.names[-1]))
    np.testing.assert_allclose(spared["score"], whole.predict(X)["score"], atol=0.01)
    assert whole.names[-1] in caplog.text
    with pytest.raises(omicsieve.InputError, match='needs "G0"'):
        whole.predict(X.drop(columns="G0"))


def test_a_feature_that_was_nearly_absent_in_training_cannot_decide_a_score():
    X, level, _ = logged()
    X["rare"] = 1e-9 * (np.arange(150) < 4)
    whole = omicsieve.make_panel(omicsieve.Selector(), X, level > 0, size="all")
    before, after = (logit(whole.predict(X.head(3).assign(rare=v))["score"]) for v in (0, 5))
    assert np.abs(after - before).max() < 2


def test_a_stated_prevalence_adds_the_risk_there_and_changes_no_call():
    X, level, _ = logged()
    plain, rare = (
        omicsieve.make_panel(omicsieve.Selector(), X, level > 1, size=2, **stated).predict(X)
        for stated in ({}, {"prevalence": 0.01})
    )
    pd.testing.assert_frame_equal(rare.drop(columns="risk"), plain)
    share = np.mean(level > 1)
    assert list(plain["predicted"] == "True") == list(plain["score"] >= share)
    np.testing.assert_allclose(
        logit(rare["risk"]) - logit(rare["score"]), logit(0.01) - logit(share)
    )


def test_a_survival_panel_gives_risk_groups_and_chances_at_chosen_times(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, level, rng = logged(600)
    y = pd.DataFrame({"time": rng.exponential(np.exp(-level)), "event": 1})
    omicsieve.make_panel(omicsieve.Selector(outcome="survival"), X, y, size=2).save("panel.json")
    X.rename("S{}".format).to_csv("new.csv")
    for _ in range(2):  # The second run overwrites the first one's file.
        main(["predict", ".", "new.csv", "--times", "0.5", "2", "-o", "scores.csv"])
    table = pd.read_csv("scores.csv")
    assert list(table) == ["sample", "score", "risk_group", "survival_0.5", "survival_2"]
    groups = table.assign(seen=y["time"] > 2).groupby("risk_group")
    assert groups.size().between(160, 240).all()
    np.testing.assert_allclose(groups["survival_2"].mean(), groups["seen"].mean(), atol=0.06)
    with pytest.raises(SystemExit, match="outside the study's follow-up"):
        main(["predict", ".", "new.csv", "--times", "1e6"])
    with pytest.raises(SystemExit, match=r"whole_profile\.json is missing"):
        main(["predict", ".", "new.csv", "--whole-profile"])


def test_make_panel_takes_only_the_outcome_type_and_the_seed_from_its_selector():
    X, level, _ = logged()
    selectors = (
        omicsieve.Selector("wilcoxon").fit(X, level > 0),
        omicsieve.Selector("lasso", fdr=0.5),
    )
    one, other = (omicsieve.make_panel(selector, X, level > 0) for selector in selectors)
    assert one == other
    reordered = X.iloc[::-1, ::-1]
    assert omicsieve.make_panel(selectors[0], reordered, level[::-1] > 0) == one
    with pytest.raises(omicsieve.InputError, match="positive number"):
        omicsieve.make_panel(selectors[0], X, level > 0, size=0)
    with pytest.raises(omicsieve.InputError, match="is for a survival outcome"):
        omicsieve.make_panel(selectors[0], X, level > 0, times=[1])
