"""The lists of a study of several layers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import omicsieve
from omicsieve.stats.layer_shares import layer_shares
from omicsieve.study.associations import associations
from omicsieve.study.layer_columns import with_qualified_names
from omicsieve.study.records import GeneSets
from omicsieve.study.single_features import marginal_tests
from tests.study.cohorts import dataset, layered

QUICK = {"repetitions": 0, "calibrate": False, "groups": False, "methods": []}


def tables_of(data):
    return associations(data.whole(), GeneSets(), 20, 0.1)


def frame(values):
    rows, columns = (range(size) for size in values.shape)
    return pd.DataFrame(values, [f"s{at:03}" for at in rows], [f"g{at:03}" for at in columns])


@given(st.lists(st.integers(0, 30), min_size=2, max_size=8))
def test_the_shares_that_null_features_see_sum_to_at_most_one(counts):
    seen = [layer_shares(counts + one)[at] for at, one in enumerate(np.eye(len(counts)))]
    assert min(seen) > 0
    assert sum(seen) <= 1 + 1e-12


def test_a_large_layer_of_noise_costs_little_and_the_fdr_holds():
    y, found = np.arange(80) % 2, []
    for rng in map(np.random.default_rng, range(25)):
        small, noise = rng.standard_normal((80, 60)), rng.standard_normal((80, 3000))
        small[:, :10] += 0.7 * y[:, None]
        alone, both = (
            marginal_tests(one.whole())["q_value"].to_numpy() <= 0.1
            for one in (dataset(small, y), layered({"a": small, "noise": noise}, y))
        )
        found.append((alone[:10].sum(), both[:10].sum(), both[10:].sum() / max(both.sum(), 1)))
    n_alone, n_both, fdr = np.mean(found, axis=0)
    assert n_both >= 0.9 * n_alone > 5
    assert fdr <= 0.1


@pytest.mark.parametrize("outcome", ["binary", "continuous"])
def test_who_was_measured_makes_no_hit(outcome):
    """The second assay ran only on the extremes of the outcome, or on all cases."""
    n_lists = n_modules = 0
    for rng in map(np.random.default_rng, range(20)):
        y = rng.standard_normal(150)
        is_measured = np.abs(y) > 1.1 if outcome == "continuous" else (y > 0.8) | (y < -1.2)
        modules = np.repeat(rng.standard_normal((150, 6)), 10, axis=1)
        other = np.where(is_measured[:, None], 5 + modules + rng.standard_normal((150, 60)), np.nan)
        layers = {"a": rng.standard_normal((150, 20)), "b": other}
        tables = tables_of(layered(layers, y if outcome == "continuous" else y > 0.8, outcome))
        n_lists += len(tables["shortlist"]) > 0
        n_modules += (tables["modules"]["q_value"] <= 0.1).any()
    assert max(n_lists, n_modules) <= 5


def test_a_layer_is_tested_on_its_own_samples_as_it_would_be_alone():
    rng, y = np.random.default_rng(1), np.arange(60) % 2
    first, second = rng.standard_normal((60, 30)), 100 * rng.standard_normal((60, 40))
    second[:14] = np.nan
    table = marginal_tests(layered({"a": first, "b": second}, y).whole())
    for rows, alone in (
        (slice(30), dataset(first, y)),
        (slice(30, 70), dataset(second[14:], y[14:])),
    ):
        for column in ("p_value", "effect"):
            np.testing.assert_allclose(table[column][rows], marginal_tests(alone.whole())[column])


@pytest.mark.parametrize("outcome", ["binary", "continuous"])
def test_a_layer_of_a_paired_study_may_have_one_sample_of_each_subject(outcome):
    rng, rows = np.random.default_rng(4), np.arange(80)
    y = rows % 2 + (outcome == "continuous") * rng.random(80) / 5
    first, second = (
        frame(one + 2 * y[:, None] * np.eye(20)[0]) for one in rng.normal(size=(2, 80, 20))
    )
    layers = {"a": first, "b": second[rows // 2 % 2 == rows % 2]}
    y, subject = (pd.Series(one, first.index) for one in (y, rows // 2))
    found = omicsieve.analyse(layers, y, outcome=outcome, subject=subject, **QUICK).marginal
    assert found.loc[found["feature"] == "g000", "q_value"].lt(0.01).tolist() == [True, True]


@pytest.mark.parametrize(("n_complete", "n_tested"), [(40, 20), (6, 0), (0, 0)])
def test_selection_takes_only_samples_with_every_layer(n_complete, n_tested):
    rng, y = np.random.default_rng(2), np.arange(80) % 2
    first, second = rng.standard_normal((2, 80, 10))
    first[40 + n_complete // 2 :], second[: 40 - n_complete // 2] = np.nan, np.nan
    problem = layered({"a": first, "b": second}, y).whole().problem()
    assert problem.training.x.shape[1] == n_tested
    if n_tested:
        assert len(problem.outcome) == n_complete
        assert np.corrcoef(problem.training.x[:, 10], second[20:60, 0])[0, 1] > 0.9999


@pytest.fixture(scope="module")
def shared_signal():
    """`g000` is one signal in both layers, and `g001` is another in the proteins alone."""
    rng = np.random.default_rng(3)
    rna, protein = rng.standard_normal((2, 200, 40))
    protein[:, 0] = rna[:, 0] + 0.4 * protein[:, 0]
    rna[:, 30:], protein[:, 30:] = (one[:, 30:] / 2 + rna[:, [29]] for one in (rna, protein))
    y = pd.Series(rna[:, 0] + protein[:, 1] + rng.standard_normal(200) / 3, frame(rna).index)
    layers = {"rna": frame(rna), "protein": frame(protein)[10:]}
    keys = QUICK | {"methods": ["knockoffs"]}
    return omicsieve.analyse(layers, y, outcome="continuous", **keys)


def test_names_may_repeat_and_lists_span_the_layers(shared_signal):
    listed = shared_signal.shortlist.set_index(["layer", "feature"])
    assert listed.loc[[("rna", "g000"), ("protein", "g001")], "evidence"].eq("needed").all()
    stand_ins = listed.loc[("rna", "g000"), ["stand_ins", "stand_in_layers"]]
    assert [list(one) for one in stand_ins] == [["g000"], ["protein"]]
    assert set(shared_signal.modules["layers"][0]) == {"protein", "rna"}
    assert not shared_signal.marginal.duplicated(["layer", "feature"]).any()


def test_stored_names_can_be_qualified_again(shared_signal):
    listed = with_qualified_names(shared_signal.shortlist, ["protein", "rna"]).set_index("feature")
    assert listed.loc["rna:g000", "stand_ins"] == ["protein:g000"]
    terms = with_qualified_names(shared_signal.formula, ["protein", "rna"])["feature"]
    assert list(terms) == ["(intercept)", *shared_signal.panel.names]


def test_one_layer_gives_the_results_of_a_matrix():
    rng = np.random.default_rng(4)
    x = frame(rng.standard_normal((60, 30)) + rng.standard_normal((60, 1)))
    y = x["g000"] + x["g001"] > 0
    keys = {"repetitions": 2, "calibrate": False}
    plain, named = (omicsieve.analyse(given, y, **keys) for given in (x, {"rna": x}))
    assert set(named.marginal["layer"]) == set(named.shortlist["layer"]) == {"rna"}
    assert len(plain.shortlist)
    assert named.evaluation["layer"].isna().all()
    of_layers = ["layer", "layers", "stand_in_layers"]
    for name, table in plain._results.tables.items():
        both = (
            one.drop(columns=of_layers, errors="ignore") for one in (table, getattr(named, name))
        )
        pd.testing.assert_frame_equal(*both, check_exact=True)
    pd.testing.assert_frame_equal(plain.panel.predict(x), named.panel.predict({"rna": x}))


def test_three_against_three_in_two_layers():
    rng, y = np.random.default_rng(5), np.arange(6) % 2
    rna, protein = rng.standard_normal((2, 6, 300))
    protein[:, :10] += 15 * y[:, None]
    layers = {"rna": frame(rna), "protein": frame(protein)}
    listed = omicsieve.analyse(layers, y, **QUICK | {"repetitions": 2}).shortlist
    assert len(listed.query("layer == 'protein' and feature < 'g010'")) >= 8


def test_a_large_layer_does_not_crowd_out_the_modules_of_a_small_one():
    rng, y = np.random.default_rng(7), np.arange(48) % 2
    large = np.repeat(rng.standard_normal((48, 12)), 100, axis=1) + rng.standard_normal((48, 1200))
    small = rng.standard_normal((48, 40))
    small[:, :8] += 3 * y[:, None]
    modules = tables_of(layered({"large": large, "small": small}, y))["modules"]
    assert [name[:6] for name in modules.query("q_value <= 0.1")["lead_feature"]] == ["small:"]
