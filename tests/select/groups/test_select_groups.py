import numpy as np
import pandas as pd
import pytest

import omicsieve
from benchmarks.groups import near_copies
from omicsieve.core.errors import InputError
from omicsieve.study.tables import COLUMNS

OF_A_STUDY = ("method", "layer", "layers", "stand_in_layers")
OWN_COLUMNS = [column for column in COLUMNS["groups"] if column not in OF_A_STUDY]

RESOLUTIONS = ["r0.9", "r0.7", "r0.5", "r0.3", "combined"]


def frame(x):
    return pd.DataFrame(x, columns=[f"g{j:03}" for j in range(x.shape[1])])


def five_copies(n, rng):
    """Features g000 to g004 are near copies of one marker, and 15 others are independent."""
    x = rng.standard_normal((n, 20))
    x[:, 1:5] = x[:, :1] + 0.1 * x[:, 1:5]
    return frame(x)


def listed(table, resolution="combined"):
    rows = table[table["selected"] & (table["resolution"] == resolution)]
    return [sorted(members) for members in rows["features"]]


MARKER = [f"g00{j}" for j in range(5)]


def test_causal_features_with_near_copies_are_found_as_small_groups():
    x, outcome, causal = near_copies(np.random.default_rng(0))
    X = frame(x)
    groups = listed(omicsieve.select_groups(X, outcome.values))
    true = [group for group in groups if X.columns[causal].isin(group).any()]
    assert len(true) >= 8
    assert {len(group) for group in true} == {5}
    assert len(groups) - len(true) <= 2


@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass", "survival"])
def test_every_outcome_type_finds_the_marker(kind):
    rng = np.random.default_rng(1)
    X = five_copies(150, rng)
    signal = 2 * X["g000"] + rng.logistic(size=150)
    y = {
        "binary": signal > 0,
        "continuous": np.exp(signal),
        "multiclass": pd.cut(signal, [-np.inf, -1, 1, np.inf], labels=list("abc")),
        "survival": pd.DataFrame({"time": np.minimum(np.exp(-signal), 3), "event": signal > -1.1}),
    }[kind]
    table = omicsieve.select_groups(X, y, outcome=kind)
    assert listed(table)[0] == MARKER
    assert set(table["guarantee"]) == {"conditional_fdr"}
    assert set(table["lead_guarantee"]) == {"ranking"}


def test_a_group_that_only_follows_a_covariate_is_null_once_that_is_declared():
    found = {"ignored": 0, "declared": 0}
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X, stage = five_copies(150, rng), rng.integers(2, size=150)
        X[MARKER] += 3 * stage[:, None]
        y = 3 * stage + X["g010"] + rng.standard_normal(150)
        sheet = pd.DataFrame({"stage": np.array(["early", "late"])[stage]})
        for name, covariates in (("ignored", None), ("declared", sheet)):
            groups = listed(
                omicsieve.select_groups(
                    X, y, outcome="continuous", covariates=covariates, random_state=seed
                )
            )
            assert ["g010"] in groups
            found[name] += MARKER in groups
    assert found["ignored"] == 3
    assert found["declared"] <= 1


@pytest.fixture(scope="module")
def modules():
    """Wider than long: six modules of 25 features at r = 0.4. The first drives the outcome."""
    rng = np.random.default_rng(2)
    x = np.repeat(rng.standard_normal((120, 6)), 25, axis=1) * 0.85
    x += rng.standard_normal(x.shape)
    x[:, 1] = x[:, 0] + 0.1 * x[:, 1]
    X, y = frame(x), pd.Series(2 * x[:, :25].mean(axis=1) + rng.standard_normal(120))
    return X, y, omicsieve.select_groups(X, y, outcome="continuous")


def test_a_module_that_drives_the_outcome_is_found_as_a_whole(modules):
    X, _, table = modules
    assert list(X.columns[:25]) in listed(table)


def test_no_resolution_lists_a_group_at_a_level_that_leaves_the_one_list_empty(modules):
    lowest = modules[2].groupby("resolution")["q_value"].min()
    assert lowest["combined"] == lowest.min()


def test_each_resolution_holds_every_feature_once(modules):
    X, _, table = modules
    assert list(table) == OWN_COLUMNS
    assert table["resolution"].unique().tolist() == RESOLUTIONS
    for _, rows in table.groupby("resolution"):
        assert sorted(rows["features"].explode()) == list(X.columns)
        assert rows["group"].is_unique
        assert rows["q_value"].is_monotonic_increasing
    for row in table.itertuples():
        assert [row.lead_feature, *row.stand_ins] == row.features[:11]


def test_order_of_the_input_and_the_level_change_no_q_value(modules):
    X, y, table = modules
    again = omicsieve.select_groups(X.iloc[::-1, ::-1], y[::-1], outcome="continuous", fdr=0.3)
    pd.testing.assert_frame_equal(again, table.assign(selected=table["q_value"] <= 0.3))


def test_group_names_do_not_depend_on_the_seed_or_the_outcome(modules):
    X, y, table = modules
    other = omicsieve.select_groups(X, y.to_numpy()[::-1] > 0, random_state=7)

    def members(table):
        rows = table[table["resolution"] != "combined"]
        return dict(zip(rows["group"], rows["features"].map(sorted), strict=True))

    assert members(other) == members(table)
    assert members(table)["r0.9:g000"] == ["g000", "g001"]


def test_twins_share_a_group_and_constants_are_left_out():
    rng = np.random.default_rng(3)
    X = frame(rng.standard_normal((40, 200))).assign(twin=lambda X: -2 * X["g000"], flat=1.0)
    table = omicsieve.select_groups(X, X["g000"] > 0)
    assert listed(table, "r0.9")[0] == ["g000", "twin"]
    assert "flat" not in set(table["features"].explode())


@pytest.mark.parametrize("shape", [(30, 1), (30, 2), (10, 60), (12, 5)])
def test_tiny_tables_finish(shape):
    X = frame(np.random.default_rng(4).standard_normal(shape))
    table = omicsieve.select_groups(X, np.arange(len(X)) % 2)
    assert table["q_value"].between(0, 1).all()
    assert np.isfinite(table["score"]).all()


def test_too_few_samples_select_nothing_and_claim_nothing():
    table = omicsieve.select_groups(five_copies(8, np.random.default_rng(5)), np.arange(8) % 2)
    assert not table["selected"].any()
    assert set(table["guarantee"]) == {"ranking"}


def test_a_constant_matrix_gives_an_empty_table_with_its_columns():
    table = omicsieve.select_groups(frame(np.ones((20, 3))), np.arange(20) % 2)
    assert table.empty
    assert list(table) == OWN_COLUMNS


@pytest.mark.parametrize("option", [{"fdr": 10}, {"random_state": None}])
def test_bad_options_are_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        omicsieve.select_groups(frame(np.eye(20)), np.arange(20) % 2, **option)
