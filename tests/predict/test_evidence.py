"""Intervals, thresholds and curves, against known answers and other libraries."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import proportional_hazard_test
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from benchmarks.outcomes import binary
from benchmarks.panels.coverage import Scenario, coverage
from omicsieve.core.outcome import Outcome
from omicsieve.predict.decision import Decision
from omicsieve.predict.evidence import classes, survival
from omicsieve.predict.evidence.intervals import summarise_splits, wilson
from omicsieve.predict.evidence.judge import Judge
from omicsieve.predict.evidence.scored import Scored, once_each, pooled
from omicsieve.predict.evidence.sizes import smallest_good_size
from omicsieve.predict.settings import Prediction
from omicsieve.stats.kaplan_meier import kaplan_meier


def scored(outcome, outputs, strata=None):
    rows, calls = np.arange(len(outcome)), (outputs > 0).astype(int)
    return Scored(outcome, rows, outputs[:, None], calls, 0 * rows if strata is None else strata)


def diagnosed(n, seed=0):
    """The log odds are calibrated."""
    rng = np.random.default_rng(seed)
    log_odds = 1.5 * rng.standard_normal(n) - 0.5
    return scored(binary(rng.random(n) < expit(log_odds)), log_odds)


def followed(n, seed=0, censoring=1.5):
    rng = np.random.default_rng(seed)
    risks = rng.standard_normal(n)
    times, ends = rng.exponential(np.exp(-risks)), rng.exponential(censoring, n)
    return scored(Outcome("survival", np.minimum(times, ends), events=times <= ends), risks)


def evaluation(**aucs):
    parts = (
        pd.DataFrame({"method": name, "value": values, "repetition": range(len(values))})
        for name, values in aucs.items()
    )
    return pd.concat(parts).assign(model="linear", metric="auc", n_features=1)


def good_size(table):
    return smallest_good_size(table, summarise_splits(table, 30))


def curve(name, own, decision=None):
    found = pd.concat(classes.class_curves(own, own.rows, decision or Decision()))
    return found[found["curve"] == name]


def test_wilsons_interval_is_scipys():
    low, high = wilson(pd.Series([0.9]), 40)
    assert (low[0], high[0]) == pytest.approx(binomtest(36, 40).proportion_ci(method="wilson"))


def test_more_splits_of_the_same_samples_do_not_close_the_interval():
    tables = (summarise_splits(evaluation(panel=[0.65, 0.85] * n), 30) for n in (25, 2500))
    few, many = ((table["ci_high"] - table["ci_low"]).item() for table in tables)
    assert 0.9 * few < many < few


def test_a_perfect_auc_is_not_certain_and_one_split_gives_no_interval():
    empty_list = evaluation(c=[0.5] * 20).assign(n_features=0)
    table = summarise_splits(pd.concat([evaluation(a=[1.0] * 20, b=[0.8]), empty_list]), 10)
    expected = [[binomtest(10, 10).proportion_ci(method="wilson").low, 1], [np.nan] * 2, [0.5] * 2]
    np.testing.assert_allclose(table[["ci_low", "ci_high"]], expected)


def test_the_gain_over_covariates_cancels_the_luck_that_both_share():
    luck, own = np.random.default_rng(0).normal(0, [[0.08], [0.01]], (2, 50))
    table = evaluation(covariates=0.7 + luck, panel_and_covariates=0.75 + luck + own)
    rows = summarise_splits(table, 30).set_index("method")
    assert rows.loc["panel_and_covariates", "ci_low"] < rows.loc["covariates", "value"]
    assert 0.03 < rows.loc["gain_over_covariates", "ci_low"] < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [Scenario(40, 10, 0, 0.0), Scenario(40, 10, 3, 1.0, visits=3)])
def test_intervals_cover_the_expected_auc(scenario):
    table = coverage(scenario, n_studies=40, n_splits=8)
    assert (table["covered"] >= 0.85).all()
    assert (table["width"] < 0.6).all()


def test_the_smallest_good_size_is_the_first_near_the_best_and_none_without_signal():
    luck = np.random.default_rng(0).normal(0, 0.05, 50)
    means = {"panel_1": 0.7, "panel_2": 0.78, "panel_5": 0.845, "whole_profile": 0.85}
    table = evaluation(**{name: mean + luck for name, mean in means.items()})
    assert good_size(table) == 5
    assert good_size(table[table["method"] != "panel_5"]) == "all"
    assert good_size(table.assign(value=table["value"] - 0.33)) is None


def test_no_size_is_named_while_the_shown_interval_holds_chance():
    table = evaluation(whole_profile=[0.58, 0.78] * 5)
    assert summarise_splits(table, 30)["ci_low"].item() < 0.5
    assert good_size(table) is None


@pytest.mark.parametrize("prevalence", [None, 0.01])
def test_a_perfect_share_is_as_certain_as_its_own_denominator_allows(prevalence):
    outcome = binary(np.arange(412) < 12)
    judge = Judge(outcome, np.arange(412) // 2, Decision(stated_prevalence=prevalence))
    trials = {"auc": 6, "sensitivity": 6, "specificity": 200, "ppv": 6, "npv": 200}
    table = pd.concat(evaluation(panel=[1.0] * 5).assign(metric=name) for name in trials)
    lows = summarise_splits(table, judge.trials).set_index("metric")["ci_low"]
    expected = {
        key: binomtest(n, n).proportion_ci(method="wilson").low for key, n in trials.items()
    }
    if prevalence:
        missed, false = (1 / expected[name] - 1 for name in ("sensitivity", "specificity"))
        expected |= {"ppv": 0.01 / (0.01 + 0.99 * false), "npv": 0.99 / (0.99 + 0.01 * missed)}
    assert lows.to_dict() == pytest.approx(expected)


def test_a_high_aim_never_raises_the_threshold_and_a_low_one_only_to_spare_controls():
    outcome = binary(np.arange(60) < 6)
    apart = np.append(np.linspace(0.4, 0.9, 6), np.full(54, 0.01))
    close = np.append(apart[:-1], 0.3)

    def threshold(scores, aim):
        return Decision.fit(outcome, scores, Prediction(sensitivity=aim)).threshold

    assert [threshold(apart, aim) for aim in (None, 0.7, 0.99)] == [0.1] * 3
    assert [threshold(close, aim) for aim in (None, 0.7, 0.99)] == [0.1, 0.5, 0.1]


def test_the_values_of_the_splits_average_to_scikit_learns_on_all_of_them():
    whole = diagnosed(400)
    found = classes.binary_metrics([whole.take(at) for at in np.split(whole.rows, 20)], None)
    truth = whole.outcome.values
    assert {name: np.nanmean(own) for name, own in found.items()} == pytest.approx(
        {
            "ppv": metrics.precision_score(truth, whole.calls),
            "npv": metrics.precision_score(truth, whole.calls, pos_label=0),
            "average_precision": metrics.average_precision_score(truth, whole.outputs),
            "calibration_slope": LogisticRegression(C=1e9).fit(whole.outputs, truth).coef_.item(),
        },
        abs=1e-3,
    )


def test_predictive_values_at_a_stated_prevalence_follow_bayes_rule():
    own = diagnosed(400)
    caught, cleared = (own.metrics()[name] for name in ("sensitivity", "specificity"))
    found = classes.binary_metrics([own], 0.02)
    assert found["ppv"] == pytest.approx(0.02 * caught / (0.02 * caught + 0.98 * (1 - cleared)))
    assert found["npv"] == pytest.approx(0.98 * cleared / (0.98 * cleared + 0.02 * (1 - caught)))


def test_a_threshold_for_a_sensitivity_reaches_it_in_new_cases():
    new, reached = diagnosed(5000, seed=999), []
    for seed in range(200):
        own = diagnosed(100, seed)
        decision = Decision.fit(own.outcome, own.predictions, Prediction(sensitivity=0.9))
        reached.append(decision.calls("binary", new.predictions)[new.outcome.values == 1].mean())
    assert 0.9 <= np.mean(reached) < 0.93


def test_curves_agree_with_their_summaries_and_definitions():
    own = diagnosed(3000)
    truth, risks = own.outcome.values, own.predictions
    roc, recall = curve("roc", own), curve("precision_recall", own)
    assert np.trapezoid(roc["y"], roc["x"]) == pytest.approx(own.auc(), abs=0.002)
    assert recall["y"].mean() == pytest.approx(
        metrics.average_precision_score(truth, risks), abs=0.005
    )
    bins = curve("calibration", own)
    assert bins["x"].between(bins["ci_low"], bins["ci_high"]).mean() >= 0.8
    at = curve("decision", own).iloc[30]
    acted = risks >= at["x"]
    assert at["y"] == pytest.approx(
        np.mean(acted * (truth - (1 - truth) * at["x"] / (1 - at["x"])))
    )


def test_a_score_that_only_knows_the_stratum_has_a_diagonal_roc_curve():
    rng = np.random.default_rng(0)
    strata = np.arange(2000) % 2
    outcome = binary(rng.random(2000) < 0.2 + 0.6 * strata)
    own = scored(outcome, 3 * strata + rng.standard_normal(2000), strata)
    roc = curve("roc", own)
    assert np.abs(roc["y"] - roc["x"]).max() < 0.1
    assert own.auc() == pytest.approx(0.5, abs=0.04)


def test_a_sample_keeps_the_score_of_the_first_split_that_held_it_out():
    outcome = binary(np.arange(4) % 2)
    first, second = scored(outcome, np.ones(4)).take([1, 3]), scored(outcome, np.zeros(4))
    assert list(once_each(pooled([first, second])).outputs[:, 0]) == [0, 1, 0, 1]


def test_the_time_dependent_auc_is_that_without_censoring():
    complete, censored = followed(8000, censoring=1e9), followed(8000, censoring=1.0)
    expected = metrics.roc_auc_score(complete.outcome.values <= 1.5, complete.outputs)
    for own, tolerance in ((complete, 1e-9), (censored, 0.012)):
        [found] = survival.time_aucs(own, [1.5], survival.event_weights(own.outcome))
        assert found == pytest.approx(expected, abs=tolerance)


def test_chances_of_survival_are_those_of_lifelines():
    own = followed(200)
    table = pd.DataFrame({"t": own.outcome.values, "e": own.outcome.events, "x": own.predictions})
    peer = CoxPHFitter().fit(table, "t", "e")
    risks, times = peer.predict_log_partial_hazard(table).to_numpy(), np.sort(table["t"])[[50, 150]]
    ours = Decision.fit(own.outcome, risks, Prediction()).survival(risks, times)
    np.testing.assert_allclose(ours, peer.predict_survival_function(table, times).T, atol=1e-6)


@pytest.mark.slow
def test_the_check_of_proportional_hazards_holds_its_level_and_sees_a_fading_effect():
    p_values = []
    for seed in range(30):
        own = followed(100, seed)
        p_values.append(
            survival.proportional_hazards(scored(own.outcome, own.predictions, own.rows % 2))
        )
    assert np.mean(np.array(p_values) < 0.05) <= 0.15
    own = followed(500, censoring=1e9)
    late = 0.3 + np.random.default_rng(1).exponential(size=500)
    times = np.where(own.outcome.values < 0.3, own.outcome.values, late)
    fading = scored(Outcome("survival", times, events=own.outcome.events), own.predictions)
    assert survival.proportional_hazards(fading) < 0.001


@pytest.mark.parametrize("decimals", [1, 8])
def test_curves_and_the_check_of_hazards_agree_with_lifelines(decimals):
    own = followed(150)
    times, events = own.outcome.values.round(decimals), own.outcome.events
    outcome, strata = Outcome("survival", times, events=events), own.rows % 2
    peer = KaplanMeierFitter().fit(times, events)
    columns = [peer.survival_function_, peer.confidence_interval_, peer.event_table["at_risk"]]
    np.testing.assert_allclose(kaplan_meier(outcome), np.column_stack([peer.timeline, *columns]))
    table = pd.DataFrame({"time": times, "event": events, "x": own.predictions, "stratum": strata})
    fit = CoxPHFitter().fit(table, "time", "event", strata=["stratum"])
    expected = proportional_hazard_test(fit, table, time_transform="km").p_value[0]
    found = survival.proportional_hazards(scored(outcome, own.predictions, strata))
    assert found == pytest.approx(expected, rel=1e-3)


def test_average_precision_agrees_with_scikit_learn_on_tied_scores():
    own = diagnosed(200)
    truth, scores = own.outcome.values, own.outputs[:, 0].round()
    weights = np.where(truth, 0.1 / truth.mean(), 0.9 / (1 - truth.mean()))
    [found] = classes.binary_metrics([scored(own.outcome, scores)], 0.1)["average_precision"]
    assert found == pytest.approx(
        metrics.average_precision_score(truth, scores, sample_weight=weights)
    )
