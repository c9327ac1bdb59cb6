"""The shortlist as `analyse` gives it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import omicsieve
from benchmarks.cohorts import SEVEN, real_cohort
from benchmarks.shortlist.planted import KINDS, planted_run
from benchmarks.shortlist.studies import listed_modules, outcome_of, tables

QUICK = {"methods": [], "groups": False, "repetitions": 0, "calibrate": False}


def analyse(x, y, kind="binary", **keys):
    frame = pd.DataFrame(x).rename(index="S{:03}".format, columns="G{:03}".format)
    if isinstance(y, pd.DataFrame):
        y = y.set_axis(frame.index)
    return omicsieve.analyse(frame, y, outcome=kind, **QUICK | keys)


def as_y(outcome):
    if outcome.events is None:
        return outcome.values
    return pd.DataFrame({"time": outcome.values, "event": outcome.events})


def batched(rng, n=200):
    """The outcome follows the batch, which shifts the first 100 features, and G150."""
    x, batch = rng.standard_normal((n, 300)), np.arange(n) % 2
    y = 1.5 * (batch - 0.5) + 1.3 * x[:, 150] + rng.logistic(size=n) > 0
    x[:, :100] += np.outer(batch, rng.choice([-2, 2], 100))
    return x, y.astype(int), batch


@pytest.mark.parametrize("kind", KINDS)
def test_each_signal_is_listed_once_with_its_direction_and_stand_ins(kind):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((300, 200))
    outcome = outcome_of(1.8 * x[:, 0] - 1.1 * x[:, 10], kind, rng)
    x[:, 1:4] = x[:, :1] + 0.6 * rng.standard_normal((300, 3))
    result = analyse(x, as_y(outcome), kind)
    table = result.shortlist.set_index("feature")
    assert table.index.isin(["G000", "G001", "G002", "G003"]).sum() == 1
    table = table.head(2)
    first, second = table.index
    assert second == "G010"
    assert list(table["rank"]) == [1, 2]
    assert sorted([first, *table.loc[first, "stand_ins"]]) == ["G000", "G001", "G002", "G003"]
    assert list(table["module"] != "") == [True, False]
    rises = (table.index == first) ^ (table["contrast"] == "0 vs rest")
    assert list(table["direction"]) == ["higher" if up else "lower" for up in rises]
    assert (table["shrunk_effect"] / table["effect"]).between(0.8, 1, inclusive="left").all()
    assert table["shrunk_effect"].between(table["shrunk_low"], table["shrunk_high"]).all()
    assert set(table["guarantee"]) == {"marginal_fdr"}
    same = ["effect", "shrunk_effect", "p_value"]
    pd.testing.assert_frame_equal(
        table[same], result.marginal.set_index("feature").loc[table.index, same]
    )
    assert list(analyse(x, as_y(outcome), kind, shortlist_size=1).shortlist["feature"]) == [first]


def test_a_study_without_signal_says_so():
    result = analyse(np.random.default_rng(0).standard_normal((80, 200)), np.arange(80) % 2)
    assert result.shortlist.empty
    assert "none differs between class 1 and class 0 beyond chance" in repr(result)


@pytest.mark.slow
def test_the_main_method_only_fills_the_evidence():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((400, 60))
    y = x[:, :8].sum(axis=1) + rng.standard_normal(400) / 2
    x[:, 8] = (x[:, 0] + x[:, 1] + 1.5 * x[:, 8]) / 2
    alone, result = (analyse(x, y, "continuous", methods=own) for own in ([], ["knockoffs"]))
    others = alone.shortlist.columns.drop("evidence")
    pd.testing.assert_frame_equal(alone.shortlist[others], result.shortlist[others])
    evidence = result.shortlist.set_index("feature")["evidence"].sort_index()
    assert list(evidence[:9]) == ["needed"] * 8 + ["associated"]
    ranked = analyse(x, y, "continuous", methods=["lasso"])
    assert set(ranked.shortlist["evidence"]) == {"associated"}


def test_the_seed_changes_neither_the_shortlist_nor_the_modules():
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 1 + np.arange(60) % 4)
    x, y = rng.standard_normal((len(subjects), 100)), subjects % 2
    x[:, :10] += (y + rng.standard_normal(len(y)))[:, None]
    first, second = (analyse(x, y, subject=subjects, random_state=seed) for seed in (1, 2))
    for name in ("shortlist", "modules"):
        assert len(getattr(first, name))
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name))


def test_a_hidden_batch_is_shown_once_and_lists_nothing():
    rng = np.random.default_rng(0)
    x, y, batch = batched(rng)
    sheet = {"Run date": 20240101 + 300 * batch + rng.integers(28, size=200)}
    sheet |= {"site": np.where(batch, "Leeds", "York"), "age": rng.integers(30, 80, 200)}
    sheet = pd.DataFrame(sheet).rename(index="S{:03}".format)
    result = analyse(x, y, samples=sheet, fdr=0.02)
    assert list(result.shortlist["feature"]) == ["G150"]
    (split,) = result.splits.itertuples()
    assert (split.handling, list(split.sizes)) == ("within", [100, 100])
    assert sorted(split.columns) == ["Run date", "site"]
    assert max(split.markers) < "G100"
    assert result.samples.groupby(batch)["cloud"].nunique().max() == 1
    ignored = analyse(x, y, within_clouds=False)
    assert (ignored.shortlist["feature"] < "G100").sum() > 10
    assert list(ignored.splits["handling"]) == ["off"]


def test_a_batch_that_crosses_declared_sites_is_allowed_for():
    rng, site, kit = np.random.default_rng(0), np.arange(240) % 4, np.arange(240) // 4 % 2
    x = rng.standard_normal((240, 600)) + rng.standard_normal((4, 600))[site]
    x[:, :100] += 1.5 * kit[:, None]
    y = (rng.random(240) < 0.3 + 0.4 * kit).astype(int)
    sites = pd.DataFrame({"site": pd.Categorical(site)}).rename(index="S{:03}".format)
    result = analyse(x, y, covariates=sites)
    assert (
        result.samples.groupby("cloud")
        .apply(lambda own: np.ptp(kit[own.index]), include_groups=False)
        .max()
        == 0
    )
    assert (result.shortlist["feature"] < "G100").sum() <= 1


def test_one_swapped_pair_does_not_make_the_classes_a_batch():
    rng, tissue = np.random.default_rng(0), np.arange(20) % 2
    x = rng.standard_normal((20, 500)) + np.outer(tissue, 3 * rng.standard_normal(500))
    result = analyse(x, tissue ^ (np.arange(20) < 2))
    assert list(result.splits["handling"]) == ["outcome"]
    assert list(result.samples.query("outlier")["sample"]) == ["S000", "S001"]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%y", "%Y-%m-%d"])
def test_a_split_too_lopsided_to_use_is_traced_to_its_dates(spelling):
    rng, batch = np.random.default_rng(0), np.arange(200) % 2
    x = rng.standard_normal((200, 300)) + np.outer(batch, rng.standard_normal(300))
    days = pd.Timestamp("2023-03-01") + pd.to_timedelta(np.arange(200) // 2 + 365 * batch, "D")
    sheet = pd.DataFrame({"run": days.strftime(spelling)}).rename(index="S{:03}".format)
    result = analyse(x, batch ^ (np.arange(200) < 16), samples=sheet)
    (split,) = result.splits.itertuples()
    assert (split.handling, list(split.columns)) == ("uneven", ["run"])
    assert "Take care: 20 of 20 may only follow" in repr(result)


def test_an_undeclared_column_that_makes_no_clouds_is_still_held_against_the_list():
    rng, site = np.random.default_rng(0), np.arange(600) % 2
    x, y = rng.standard_normal((600, 100)), (rng.random(600) < 0.25 + 0.5 * site).astype(int)
    x[:, :3] += site[:, None]
    x[:, 3] += y
    sheet = pd.DataFrame({"site": site, "stage": y * rng.integers(1, 4, 600)})
    result = analyse(x, y, samples=sheet.rename(index="S{:03}".format))
    assert result.splits.empty
    explained = result.shortlist.set_index("feature")["explained_by"].sort_index()
    assert list(explained[:4]) == ["site", "site", "site", ""]


def test_an_effect_within_clouds_is_not_shrunk_for_being_diluted_across_them():
    x, y, batch = batched(np.random.default_rng(0), n=400)
    x[:, 150] += 8 * (batch - 0.5) * np.sign(0.5 - y[batch == 1].mean())
    marker = analyse(x, y).marginal.set_index("feature").loc["G150"]
    assert marker["within_p_value"] < 1e-10 < marker["p_value"]
    assert marker["shrunk_effect"] > 0.9 * marker["effect"]


def test_control_probes_and_depth_are_held_against_the_split():
    rng, batch = np.random.default_rng(0), np.arange(60) % 2
    means = rng.lognormal(5, 1, 400) * np.exp(np.outer(batch, rng.normal(0, 0.5, 400)))
    means[:, :2] = np.column_stack([100 + 900 * batch, 500 / (1 + 2 * batch)])
    counts = pd.DataFrame(rng.poisson(means * (1 + 2 * batch[:, None])))
    counts = counts.rename(columns={0: "ERCC-00002", 1: "ERCC-00003"}).rename(columns=str)
    for y, handling in ((np.arange(60) // 30, "within"), (batch, "outcome")):
        (split,) = omicsieve.analyse(counts, y, **QUICK).splits.itertuples()
        assert split.handling == handling
        assert (split.n_controls, split.n_controls_following, split.depth_follows) == (2, 1, True)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["two batches", "three batches", "outcome makes clouds"])
def test_clouds_list_no_null_feature_whatever_made_them(scenario):
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(
        planted_run(rng.standard_normal((250, 400)), scenario, kind, rng) for kind in KINDS * 8
    )
    assert runs["within_clouds"].mean() > 0.9
    assert (runs["fdp"] > 0).sum() <= binom.ppf(0.99, len(runs), 0.1)


@pytest.mark.slow
def test_selection_holds_within_the_clouds_too():
    x, y, _ = batched(np.random.default_rng(1), n=400)
    for within_clouds in (True, False):
        groups = analyse(x, y, groups=True, within_clouds=within_clouds).groups
        leads = groups.loc[groups["selected"], "lead_feature"]
        assert (leads < "G100").any() != within_clouds


def test_outliers_are_named_with_the_features_that_need_them():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((60, 300)), np.arange(60) % 2
    x[:, 0] += 3 * y
    x[:, 1] = np.repeat(rng.standard_normal(30), 2) + 0.6 * y
    far = np.arange(1, 17, 2)
    x[far] *= 2.5
    x[far, 1] = 2.5
    result = analyse(x, y)
    assert list(result.samples.query("outlier")["sample"]) == [f"S{at:03}" for at in far]
    needs = result.shortlist.set_index("feature")["needs_outliers"]
    assert dict(needs) == {"G000": False, "G001": True}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SEVEN, "LUAD"])
def test_real_cohorts_have_a_shortlist_and_a_module(shared_data, name):
    found = tables(real_cohort(shared_data, name), "auto")
    assert 5 <= len(found["shortlist"]) <= 20
    assert listed_modules(found)
    if name in ("LUAD", "alon-colon"):
        assert "within" not in set(found["splits"]["handling"])


@pytest.mark.slow
def test_the_lymphoma_demo_shows_its_two_series_and_lists_nothing_for_them():
    from lifelines import CoxPHFitter

    cohort = real_cohort(None, "chop")
    found, is_first = tables(cohort, "auto"), np.arange(414) < 181
    assert list(found["splits"]["smallest_cloud"][0]) == list(cohort.samples[is_first])
    times = {"time": cohort.outcome.values, "event": cohort.outcome.events, "series": 1 * is_first}
    for column in np.searchsorted(cohort.features, found["shortlist"]["feature"]):
        frame = pd.DataFrame(times | {"x": cohort.values[:, column]})
        assert CoxPHFitter().fit(frame, "time", "event", strata="series").summary["p"]["x"] < 0.002
