"""Leaving one cohort out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from omicsieve.core.outcome import Outcome
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.freezing import fit_prepared
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.settings import Prediction
from omicsieve.select.pooled import Cohorts
from omicsieve.select.settings import FitSettings
from omicsieve.study.evaluation import repeat
from omicsieve.study.prediction_records import PanelScoring
from tests.predict.several import OUTCOMES, analysed, site
from tests.study.cohorts import cohort

pytestmark = pytest.mark.usefixtures("few_resamples")


def pooled(sites, kind="binary"):
    X, sheet = (pd.concat(parts) for parts in zip(*sites, strict=True))
    y = sheet[OUTCOMES[kind].get("column", ["time", "event"])]
    made = cohort(X.to_numpy(dtype=float), y, kind)
    return Cohorts(replace(made, sources=sheet["site"].to_numpy(dtype=str)), FitSettings())


@pytest.mark.parametrize("kind", OUTCOMES)
def test_each_cohort_is_held_out_once_and_the_estimate_is_their_mean(kind, only_linear_controls):
    result = analysed([site(name) for name in "abc"], kind, covariates=["age"])
    evaluation = result.evaluation
    assert (evaluation["held_out_cohort"] == np.array([*"abc"])[evaluation["repetition"]]).all()
    assert result.summary.panel.held_out_cohorts == [*"abc"]
    assert result.predictions["cohort_name"].tolist() == [*np.repeat([*"abc"], 70)]
    assert set(result.panel.names[:2]) == {"G0", "G1"}

    table = result.performance
    assert (table["ci_low"] <= table["value"]).all() and (table["value"] <= table["ci_high"]).all()
    assert (table["ci_high"] > table["ci_low"]).all()
    aucs = table[table["metric"] == "auc"].fillna({"cohort_name": "mean"})
    values = aucs.pivot(index="method", columns="cohort_name", values="value")
    assert {"panel_1", "whole_profile", "all", "gain_over_covariates"} <= set(values.index)
    np.testing.assert_allclose(values["mean"], values[[*"abc"]].mean(axis=1))
    assert aucs.query("method == 'panel'")["ci_low"].min() > 0.55

    transfer = result.transfer.query("method == 'panel' and metric == 'auc'")
    assert len(transfer) == 6 and (transfer["trained_on"] != transfer["tested_on"]).all()
    assert transfer["value"].mean() > 0.6


def test_of_two_cohorts_transfer_is_the_held_out_estimate(only_linear_controls):
    result = analysed([site("a"), site("b")])
    both = result.transfer.merge(
        result.evaluation,
        left_on=["tested_on", "method", "metric"],
        right_on=["held_out_cohort", "method", "metric"],
    )
    assert len(both) == len(result.transfer) > 0
    np.testing.assert_allclose(both["value_x"], both["value_y"], atol=1e-6)
    for name, own in result.predictions.groupby("cohort_name"):
        row = both.query(f"tested_on == '{name}' and method == 'panel' and metric == 'auc'")
        truth = own["observed"] == "case"
        assert row["value_x"].item() == pytest.approx(roc_auc_score(truth, own["score"]))


def test_without_repetitions_nothing_is_held_out():
    result = analysed([site("a"), site("b")], repetitions=0)
    assert result.transfer.empty and result.performance.empty
    assert {"trained_on", "tested_on", "metric", "value"} <= set(result.transfer)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["binary", "survival", "continuous"])
def test_cohorts_that_differ_only_in_scale_and_outcome_are_not_predicted(kind):
    studies = (pooled([site(name, seed, effect=0) for name in "abc"], kind) for seed in range(8))
    scoring = PanelScoring(size=5, prediction=Prediction())
    table = pd.concat(repeat(one, range(3), panels=scoring).controls for one in studies)
    aucs = table[table["metric"] == "auc"].groupby(["method", "model"])["value"].mean()
    assert len(aucs) > 10 and aucs.between(0.44, 0.56).all()


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_held_out_cohorts_outcomes_cannot_change_its_scores(kind):
    (X, sheet), others = site("a"), [site("b"), site("c")]
    one, other = (
        score_panels(pooled([(X, own), *others], kind).repetition(0), 3, Prediction())[1]
        for own in (sheet, site("d", seed=1)[1].assign(site="a"))
    )
    pd.testing.assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize(("kind", "column"), [("continuous", "level"), ("survival", "time")])
def test_the_unit_of_one_cohorts_outcome_changes_no_ranking(kind, column):
    (X, sheet), others = site("b"), [site("a"), site("c")]
    one, other = (
        score_panels(pooled([*others, (X, own)], kind).repetition(0), 3, Prediction())[0]
        for own in (sheet, sheet.assign(**{column: 1000 * sheet[column] + 500}))
    )
    np.testing.assert_allclose(*(own.query("metric == 'auc'")["value"] for own in (one, other)))


def scores_of_the_cohort(outcome):
    """Scores, and risk groups, that know each sample's cohort and nothing else."""
    n = len(outcome)
    outputs = np.random.default_rng(0).normal(2 * outcome.cohorts - 1, 1)[:, None]
    calls = np.digitize(outputs[:, 0], [-0.7, 0.7])
    scored = Scored(outcome, np.arange(n), outputs, calls, outcome.cohorts)
    decision = Decision.fit(outcome, scored.predictions, Prediction())
    return pd.concat(Judge(outcome, np.arange(n), decision).curves(scored)).groupby("curve")


def test_the_pooled_curves_of_classes_give_no_credit_for_the_cohort():
    rng, cohorts = np.random.default_rng(1), np.arange(6000) % 2
    cases = (rng.random(6000) < 0.2 + 0.6 * cohorts).astype(int)
    curves = scores_of_the_cohort(Outcome("binary", cases, labels=("no", "yes"), cohorts=cohorts))
    assert curves.get_group("roc")["y"].mean() == pytest.approx(0.5, abs=0.03)
    assert curves.get_group("precision_recall")["y"].mean() == pytest.approx(0.5, abs=0.03)
    assert curves.get_group("calibration")["y"].between(0.44, 0.56).all()


def test_the_pooled_risk_groups_give_no_credit_for_the_cohort():
    rng, cohorts = np.random.default_rng(1), np.arange(6000) % 2
    times = rng.exponential(np.where(cohorts, 0.3, 3))
    outcome = Outcome("survival", times, np.ones(6000, dtype=bool), cohorts=cohorts)
    groups = scores_of_the_cohort(outcome).get_group("risk_groups")
    at_one = groups[groups["x"] <= 1].groupby("label").last()
    assert len(at_one) == 3
    np.testing.assert_allclose(at_one["y"], np.mean(times > 1), atol=0.05)
    assert (at_one["ci_low"] < at_one["y"]).all() and (at_one["y"] < at_one["ci_high"]).all()


def test_a_cohort_may_lack_a_class(only_linear_controls):
    X, sheet = site("a")
    kept = sheet["grade"] != "top"
    result = analysed([(X[kept], sheet[kept]), site("b")], "multiclass")
    assert result.performance[["value", "ci_low", "ci_high"]].notna().all(axis=None)
    assert "top" not in set(result.panel.predict(X, cohort="a")["predicted"])
    assert "top" in set(result.panel.predict(X, restandardise=True)["predicted"])


def test_repeated_samples_of_a_subject_do_not_narrow_an_interval(only_linear_controls):
    def twice(X, sheet):
        again = X + np.random.default_rng(0).normal(0, 0.01, X.shape)
        sheet = sheet.assign(person=sheet.index)
        pairs = ((X, again), (sheet, sheet))
        return [pd.concat([one, other.rename(index="{}+".format)]) for one, other in pairs]

    sites = [site(name) for name in "acd"]
    results = (analysed(sites), analysed([twice(*one) for one in sites], subject="person"))
    once, doubled = (
        own.performance.query("method == 'all' and metric == 'auc'") for own in results
    )
    widths = [(own["ci_high"] - own["ci_low"]).to_numpy()[1:] for own in (once, doubled)]
    np.testing.assert_allclose(*widths, rtol=0.15)


def test_a_score_does_not_follow_the_clouds_within_a_training_cohort():
    gaps = []
    for seed in range(6):
        (X, sheet), rng = site("a", seed, n=200), np.random.default_rng(seed)
        batch, shift = np.arange(200) % 2, np.append([1.5, -1.5], rng.normal(0, 1.5, 118))
        X += np.outer(batch, shift)
        prepared = pooled([(X, sheet), site("c", seed)]).whole()
        assert prepared.strata.max() == 2
        scores = fit_prepared(prepared, [10])[10].outputs(prepared.x)[:200, 0]
        gaps.append(roc_auc_score(batch, scores) - 0.5)
    assert np.mean(gaps) == pytest.approx(0, abs=0.08)


@pytest.mark.slow
def test_a_methods_list_is_scored_on_each_held_out_cohort():
    result = analysed([site(name) for name in "abc"], methods=["lasso"], panel_size="all")
    aucs = result.performance.query("method == 'lasso' and metric == 'auc'")
    assert len(aucs) == 3 * 4 and aucs["value"].min() > 0.6
    assert result.evaluation["held_out_cohort"].notna().all()
