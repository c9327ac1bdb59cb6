"""Pooled tests and replication."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.stats import binom

from benchmarks.replication import OUTCOMES, null_row, planted_row
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.select.calibration import SCENARIOS, plant
from omicsieve.study.associations import associations
from omicsieve.study.records import GeneSets
from tests.study.cohorts import dataset, several

AS_IS = Preprocessing(scale="as_is", clip_outliers=False)


def tables(made):
    found = associations(made.whole(), GeneSets(), 20, 0.1)
    return found | {"marginal": found["marginal"].set_index("feature").sort_index()}


def two_classes(seed=0, sizes=(90, 60, 50), shares=(0.8, 0.2, 0.5), width=40):
    rng = np.random.default_rng(seed)
    sources = np.repeat(list("abc"), sizes)
    y = (rng.random(len(sources)) < np.repeat(shares, sizes)).astype(int)
    return rng.standard_normal((len(y), width)), y, sources


def test_cox_models_are_stratified():
    rng = np.random.default_rng(1)
    sources = rng.choice(list("abc"), 300)
    x, age = rng.standard_normal((300, 5)), rng.standard_normal(300)
    code = np.searchsorted(list("abc"), sources)
    times = rng.exponential(np.exp(-0.3 * x[:, 0] - 0.4 * age)) ** (1 + code) * 10.0**code
    y = pd.DataFrame({"time": np.ceil(times * 5), "event": rng.random(300) < 0.7})
    made = several(
        x + 3 * code[:, None], y, sources, "survival", covariates={"age": age}, preprocess=AS_IS
    )
    ours = tables(made)["marginal"].iloc[0]

    z = pd.Series(x[:, 0]).groupby(sources).transform(lambda own: own / own.std(ddof=0))
    ages = {name: age * (sources == name) for name in "abc"}
    fit = CoxPHFitter().fit(y.assign(z=z, cohort=sources, **ages), "time", "event", strata="cohort")
    theirs = fit.summary.loc["z", ["coef", "coef lower 95%", "coef upper 95%"]]
    np.testing.assert_allclose(ours[["effect", "ci_low", "ci_high"]].astype(float), theirs, 1e-3)


def test_a_cohorts_own_effects_are_those_of_a_study_of_it_alone():
    x, y, sources = two_classes()
    own = tables(several(x, y, sources, preprocess=AS_IS))["replication"].query("cohort == 'b'")
    alone = tables(dataset(x[sources == "b"], y[sources == "b"], preprocess=AS_IS))["marginal"]
    columns = ["effect", "ci_low", "ci_high", "p_value"]
    np.testing.assert_allclose(own[columns], alone[columns])


def test_a_cohorts_unit_and_offset_change_nothing():
    x, y, sources = two_classes()
    x[:, 0] += y
    moved = np.where((sources == "a")[:, None], 7 * x + 100, x)
    one, other = (tables(several(own, y, sources, preprocess=AS_IS)) for own in (x, moved))
    assert list(one["shortlist"]["feature"]) == list(other["shortlist"]["feature"])
    np.testing.assert_allclose(one["marginal"]["effect"], other["marginal"]["effect"], atol=1e-4)
    assert one["shortlist"].iloc[0]["replicated"]


def test_a_feature_that_a_cohort_lacks_is_tested_in_the_others():
    x, y, sources = two_classes()
    x[:, 0] += y
    x[sources == "a", 0] = np.nan
    found, rest = tables(several(x, y, sources, preprocess=AS_IS)), sources != "a"
    without = tables(several(x[rest], y[rest], sources[rest], preprocess=AS_IS))["marginal"].iloc[0]
    row = found["marginal"].iloc[0]
    assert row["n_cohorts"] == 2
    assert "detection" not in row["test"]
    assert row["effect"] == pytest.approx(without["effect"], rel=1e-4)
    assert np.log(row["p_value"]) == pytest.approx(np.log(without["p_value"]), rel=0.1)


def test_knockoffs_leave_out_a_feature_that_a_cohort_lacks():
    x, y, sources = two_classes()
    x[sources == "a", 0] = np.nan
    columns = several(x, y, sources, preprocess=AS_IS).whole().distinct.columns
    assert list(np.flatnonzero(columns < 0)) == [0]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_calibration_deals_outcomes_out_within_cohorts(scenario):
    x, y, sources = two_classes()
    order = np.random.default_rng(0).permutation(len(y))
    real = several(x[order], y[order], sources[order], preprocess=AS_IS).whole().problem()
    planted, _ = plant(scenario, real.training.x, real.outcome, np.random.default_rng(0))
    assert (planted.values != real.outcome.values).mean() > 0.2
    np.testing.assert_array_equal(planted.cohorts, real.outcome.cohorts)
    for rows in real.outcome.cohort_rows():
        assert planted.values[rows].sum() == real.outcome.values[rows].sum()


def test_a_batch_is_allowed_for_within_each_cohort():
    x, _, sources = two_classes()
    rng = np.random.default_rng(3)
    batch = rng.integers(2, size=len(x))
    y = (rng.random(len(x)) < np.where(batch == (sources == "a"), 0.9, 0.1)).astype(int)
    x[:, 0] += 2 * (batch == (sources == "a"))
    made = several(x, y, sources, covariates={"batch": batch.astype(str)}, preprocess=AS_IS)
    assert tables(made)["marginal"].iloc[0]["p_value"] > 0.01


def test_an_effect_of_one_cohort_is_unlikely_to_be_seen_again():
    x, y, sources = two_classes(sizes=(150, 150, 150), shares=(0.5, 0.5, 0.5))
    x[:, 0] += 0.6 * y
    x[:, 1] += 3 * y * (sources == "a")
    listed = tables(several(x, y, sources, preprocess=AS_IS))["shortlist"].set_index("feature")
    shared, lone = listed.loc["G0000"], listed.loc["G0001"]
    assert (shared["replicated"], lone["replicated"]) == (True, False)
    assert shared["replication_chance"] > 0.9 > 0.75 > lone["replication_chance"]
    assert lone["heterogeneity"] > 0.9


def test_a_large_cohort_does_not_speak_for_a_new_one():
    x, y, sources = two_classes(sizes=(300, 40, 40), shares=(0.5, 0.5, 0.5))
    x[:, 0] += y * np.where(sources == "a", 1.5, -1)
    first = tables(several(x, y, sources, preprocess=AS_IS))["shortlist"].iloc[0]
    assert first["effect"] > 0.6
    assert first["replication_chance"] < 0.45
    assert first["shrunk_low"] < 0 <= first["shrunk_effect"] < 0.2 < first["shrunk_high"]


@pytest.mark.parametrize("sizes", [(24, 200, 200), (400, 60, 60)])
def test_cohorts_with_and_without_repeated_visits_all_count(sizes):
    x, _, sources = two_classes(sizes=sizes, width=400)
    rng, rows = np.random.default_rng(5), np.arange(len(x))
    subjects, y = np.where(sources == "a", rows // 2, 1000 + rows), rng.standard_normal(len(x))
    x += rng.standard_normal((2000, x.shape[1]))[subjects]
    x[:, 0] += 2 * y * (sources != "a")
    order = rng.permutation(len(x))
    keys = {"subjects": subjects[order], "preprocess": AS_IS}
    found = tables(several(x[order], y[order], sources[order], "continuous", **keys))
    assert found["shortlist"].iloc[0][["feature", "replicated"]].tolist() == ["G0000", True]
    assert 0.02 < (found["marginal"]["p_value"] < 0.05).mean() < 0.08


def test_a_stage_that_one_cohort_records_is_no_rival_to_the_outcome():
    x, y, sources = two_classes(sizes=(150, 150, 150), shares=(0.5, 0.5, 0.5))
    stage = np.where(sources == "a", y * (1 + np.arange(len(y)) % 2), -1)
    x[:, 0] += 2 * np.maximum(stage, 0)
    made = several(x, y, sources, preprocess=AS_IS)
    codes = pd.DataFrame({"stage": stage})
    made = replace(made, cohort=replace(made.cohort, sheet_codes=codes))
    assert tables(made)["shortlist"].iloc[0][["feature", "explained_by"]].tolist() == ["G0000", ""]


def test_cohorts_may_lack_one_of_several_classes():
    x, _, sources = two_classes()
    y = np.arange(len(x)) % np.where(sources == "a", 2, 3)
    x[:, 0] += 2 * (y == 2)
    found = tables(several(x, y, sources, "multiclass", preprocess=AS_IS))
    assert found["shortlist"].iloc[0][["contrast", "replicated"]].tolist() == ["2 vs rest", True]
    assert list(found["replication"].query("feature == 'G0000'")["cohort"]) == ["b", "c"]


def test_paired_and_unpaired_cohorts_make_one_study():
    x, _, sources = two_classes()
    rows = np.arange(len(x))
    subjects = np.where(sources == "b", 1000 + rows, rows // 2)
    x += 2 * np.random.default_rng(4).standard_normal((1200, x.shape[1]))[subjects]
    x[:, 0] += 1.5 * (rows % 2)
    found = tables(several(x, rows % 2, sources, subjects=subjects, preprocess=AS_IS))
    assert found["shortlist"].iloc[0][["feature", "replicated"]].tolist() == ["G0000", True]


def test_hidden_batches_are_sought_within_each_cohort():
    x, y, sources = two_classes(width=200, shares=(0.5, 0.5, 0.5))
    x[:40, :80] += 3
    found = tables(several(x, y, sources, preprocess=AS_IS))
    assert found["splits"][["cohort", "handling"]].to_numpy().tolist() == [["a", "within"]]
    assert list(found["samples"]["cohort"]) == list(sources)


@pytest.mark.slow
def test_unlike_cohorts_without_an_effect_give_no_lists():
    runs = pd.DataFrame(
        null_row(kind, [80, 30, 40], seed, with_selection=False)
        for kind in OUTCOMES
        for seed in range(8)
    )
    assert (runs.sum() <= binom.ppf(0.99, len(runs), 0.1)).all()


@pytest.mark.parametrize("kind", OUTCOMES)
def test_an_effect_in_one_cohort_is_listed_but_not_replicated(kind):
    runs = pd.DataFrame(planted_row(kind, [120, 40, 60], [1.5, 0, 0], seed) for seed in range(2))
    assert runs["shortlist power"].mean() > 0.6
    assert runs["replicated power"].mean() <= 0.05
