"""Prediction from several layers, of which a sample may lack some."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import omicsieve
from omicsieve.core.errors import InputError
from omicsieve.predict.freezing import fit_prepared, freeze, value_limits
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.layer_weights import layer_weights, weak_signal_reach
from omicsieve.predict.metrics import auc
from omicsieve.predict.repetitions import Candidate, score_candidates
from omicsieve.predict.settings import Prediction
from omicsieve.stats.adjust import standardise
from omicsieve.stats.linear import to_predictions
from tests.study.cohorts import dataset, layered
from tests.study.test_layers import QUICK, frame


def simulated(seed, n, shifts, width=40):
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    layers = {name: rng.standard_normal((n, width)) for name in shifts}
    for name, shift in shifts.items():
        layers[name][:, :4] += shift * y[:, None]
    return layers, y


def mean_aucs(data, n_splits=4):
    table = pd.concat(
        score_panels(data.repetition(at), 8, Prediction())[0] for at in range(n_splits)
    )
    table = table[table["metric"] == "auc"].fillna({"layer": ""})
    return table.groupby(["method", "layer"])["value"].mean()


def test_weights_follow_the_evidence():
    def weights(agreements, n, alike=0.0):
        found = layer_weights(
            np.array(agreements), np.full(2, n), np.eye(2) * (1 - alike) + alike, 1
        )
        return found / found.sum()

    np.testing.assert_allclose(weights([0.6, 0.3], 10_000), [2 / 3, 1 / 3], atol=1e-3)
    assert weights([0.6, 0.3], 10_000, alike=0.5)[1] < 1e-3
    assert weights([0.6, 0.0], 200)[1] < 1e-3
    assert 0.3 < weights([0.2, 0.0], 30)[1] < 0.5
    assert np.isfinite(weights([-1.0, 1.0], 4, alike=1)).all()


def test_split_signal_beats_each_layer():
    found = mean_aucs(layered(*simulated(0, 400, {"a": 0.6, "b": 0.6})))
    assert min(found["whole_profile", ""], found["panel", ""]) > found["layer_alone"].max() + 0.04


def test_a_wide_layer_of_noise_stays_out_of_the_panel():
    for seed in range(4):
        layers, y = simulated(seed, 200, {"a": 1.0})
        layers["noise"] = np.random.default_rng(seed + 9).standard_normal((200, 3000))
        assert fit_prepared(layered(layers, y).whole(), [5])[5].features.max() < 40


def test_a_layer_alone_is_the_study_of_that_layer():
    layers, y = simulated(1, 80, {"a": 0.6, "b": 0.6})
    stack = fit_prepared(layered(layers, y).whole(), [5, "all"])[5].stack
    for size, alone in fit_prepared(dataset(layers["a"], y).whole(), [5, "all"]).items():
        np.testing.assert_array_equal(stack.model(size, (0,)).features, alone.features)
        np.testing.assert_allclose(stack.model(size, (0,)).coefficients, alone.coefficients, 1e-3)


def test_having_a_layer_earns_no_credit():
    found = []
    for seed in range(8):
        layers, y = simulated(seed, 200, {"a": 0, "b": 0})
        layers["b"][(y == 0) & (np.arange(200) > 30)] = np.nan
        found.append(mean_aucs(layered(layers, y), 1)["whole_profile", ""])
    assert np.mean(found) < 0.57


def test_a_forest_earns_no_credit_for_who_was_measured():
    layers, y = simulated(0, 200, {"a": 0, "b": 0})
    layers["b"][(y == 0) & (np.arange(200) > 60)] = np.nan
    data, every = layered(layers, y), Candidate("all", np.arange(80), models=("forest",))
    table = pd.concat(score_candidates(data.repetition(at), [every]) for at in range(6))
    assert table.loc[table["metric"] == "auc", "value"].mean() < 0.65


def test_covariates_count_whatever_the_layers_hold():
    layers, y = simulated(2, 300, {"a": 0, "b": 0})
    age = 1.5 * y + np.random.default_rng(20).standard_normal(300)
    layers["b"][:, :4] += age[:, None]
    found = mean_aucs(layered(layers, y, covariates={"age": age}))
    assert found["with_layer"].min() > 0.8
    assert (found["with_layer"] - found["without_layer"]).abs().max() < 0.02


@pytest.mark.parametrize("size", [6, "all"])
@pytest.mark.parametrize("outcome", ["binary", "multiclass", "continuous", "survival"])
def test_a_saved_panel_scores_as_the_held_out_rows_were_scored(tmp_path, outcome, size):
    layers, y = simulated(3, 120, {"a": 1.0, "b": 1.0, "c": 0.8}, width=12)
    layers["a"][::3], layers["b"][::4] = np.nan, np.nan
    noisy = y + np.random.default_rng(30).random(120)
    given = {
        "binary": y,
        "multiclass": np.digitize(noisy, [0.7, 1.3]),
        "continuous": noisy,
        "survival": pd.DataFrame({"time": noisy, "event": np.arange(120) % 5 > 0}),
    }
    prepared = layered(layers, given[outcome], outcome).repetition(0)
    model = fit_prepared(prepared, [size])[size]
    freeze(prepared, model, size, Prediction()).save(tmp_path / "panel.json")
    test = prepared.test
    tables = {one.name: pd.DataFrame(one.values, test.samples, one.features) for one in test.layers}
    scored = omicsieve.load_panel(tmp_path).predict(tables)
    outputs = model.outputs(np.clip(prepared.test_x_or_gaps, *value_limits(prepared)))
    expected = to_predictions(outcome, outputs).reshape(len(outputs), -1).max(axis=1)
    np.testing.assert_allclose(scored["score"], expected, atol=1e-4)
    assert scored["layers"].nunique() >= 3


def test_a_whole_profile_does_not_repeat_its_features_for_each_set_of_layers():
    prepared = layered(*simulated(5, 60, dict.fromkeys("abcd", 0.8), width=100)).whole()
    panel = freeze(prepared, fit_prepared(prepared, ["all"])["all"], "all", Prediction())
    assert len(panel.combinations) == 15
    assert len(panel.model_dump_json(include={"combinations"})) < 3000


@pytest.fixture(scope="module")
def trained():
    layers, y = simulated(4, 1200, {"a": 0.7, "b": 0.7})
    layers["b"][:, :4] += layers["a"][:, :4] / 2
    frames = {name: frame(values) for name, values in layers.items()}
    seen = {"a": frames["a"][:400], "b": frames["b"][:120]}
    result = omicsieve.analyse(seen, pd.Series(y, frames["a"].index)[:400], **QUICK)
    return result.panel, {name: one[400:] for name, one in frames.items()}, y[400:]


@pytest.mark.parametrize("names", ["a", "b", "ab"])
def test_scores_are_calibrated_with_any_layers(trained, names):
    panel, new, y = trained
    scores = panel.predict({name: new[name] for name in names})["score"].to_numpy()
    assert auc(dataset(new["a"].to_numpy(), y).cohort.outcome, scores) > 0.75
    # Most training rows lack "b", which leaves the joint model about a quarter too cautious.
    slope = LogisticRegression(C=1e6).fit(logit(scores)[:, None], y).coef_[0, 0]
    assert 0.8 < slope < 1.6
    assert scores.mean() == pytest.approx(y.mean(), abs=0.05)


def test_a_score_does_not_depend_on_the_other_samples(trained):
    panel, new, _ = trained
    mixed = panel.predict({"a": new["a"][:20], "b": new["b"][10:30][::-1]}).set_index("sample")
    assert mixed["layers"].value_counts().to_dict() == {"a": 10, "a+b": 10, "b": 10}
    for name, row in mixed.iloc[::7].iterrows():
        alone = panel.predict({layer: new[layer].loc[[name]] for layer in row["layers"].split("+")})
        assert alone["score"][0] == pytest.approx(row["score"])


def test_tables_that_cannot_be_scored_stop(trained):
    panel, new, _ = trained
    for given, message in [
        (new["a"], 'the layers "a", "b"'),
        ({"rna": new["a"]}, 'the layers "a", "b"'),
        ({"a": new["a"].add_prefix("x"), "b": new["b"]}, 'layer "a": the panel needs'),
        ({"a": new["a"], "b": 2 ** (new["b"] + 10)}, 'layer "b": .*scale'),
        ({"a": new["a"].iloc[[0, 0]]}, "duplicate sample"),
        ({"a": new["a"][:2] * np.nan}, "no value in any layer"),
    ]:
        with pytest.raises(InputError, match=message):
            panel.predict(given)


def test_many_independent_features_put_weak_signals_out_of_reach():
    rng = np.random.default_rng(6)
    independent = rng.standard_normal((100, 6400))
    in_modules = np.repeat(rng.standard_normal((100, 40)), 160, axis=1)
    assert weak_signal_reach(standardise(independent), 100) == pytest.approx(1 / 8, rel=0.1)
    assert weak_signal_reach(standardise(in_modules), 100) == 1


def test_a_gap_in_the_only_panel_feature_of_a_layer_is_filled():
    layers, y = simulated(6, 200, {"a": 1.0, "b": 0})
    layers["b"][:, 0] += 1.5 * y
    frames = {name: frame(values) for name, values in layers.items()}
    panel = omicsieve.analyse(frames, y, panel_size=4, **QUICK).panel
    (only,) = (one for one in panel.features if one.layer == "b")
    scores = []
    for value in (np.nan, only.fill):
        frames["b"].loc["s000", only.name] = value
        scores.append(panel.predict(frames)["score"][0])
    assert scores[0] == pytest.approx(scores[1])


def test_the_carrier_of_a_rare_mutation_is_scored():
    layers, y = simulated(7, 100, {"a": 1.0})
    frames = {"a": frame(layers["a"]), "mutation": frame(np.isin(np.c_[:100], [1, 3, 5]) * 1.0)}
    keys = {"layers": {"mutation": {"preprocess": {"scale": "as_is"}}}}
    profile = omicsieve.analyse(frames, y, **keys, **QUICK).whole_profile
    assert len(profile.predict(frames)) == 100
    with pytest.raises(InputError, match="many standard deviations"):
        profile.predict({"mutation": 50 * frames["mutation"]})


def test_a_validation_cohort_of_one_layer_shows_no_gain(tmp_path):
    layers, y = simulated(8, 100, {"a": 1.0, "b": 1.0})
    frames = {name: frame(values) for name, values in layers.items()}
    frames["a"][60:].assign(y=y[60:]).rename_axis("sample").to_csv(tmp_path / "new.csv")
    found = omicsieve.analyse(
        {name: one[:60] for name, one in frames.items()},
        pd.Series(y, frames["a"].index, name="y")[:60],
        validation={"layers": {"a": {"matrix": tmp_path / "new.csv"}}},
        **QUICK,
    ).layers
    assert found[["method", "cohort_name"]].to_numpy().tolist() == [["layer_alone", "new.csv"]]


def test_who_lacks_a_layer_is_compared_with_none_of_its_clouds():
    layers, y = simulated(9, 160, {"a": 0, "b": 0}, width=200)
    rng = np.random.default_rng(90)
    layers["a"] += 2 * rng.standard_normal(200) * (rng.random((160, 1)) < 0.15 + 0.7 * y[:, None])
    layers["a"][:40] = np.nan
    strata = layered(layers, y).whole().strata
    assert len(set(strata[40:])) == 2
    assert set(strata[:40]).isdisjoint(strata[40:])


def test_a_split_leaves_a_tiny_layer_something_to_fit():
    layers, y = simulated(10, 40, {"a": 0})
    data = layered(layers | {"mutation": np.eye(40)[:, :1]}, y)
    assert all(data.repetition(at).x[:, -1].any() for at in range(15))


def test_a_layer_of_a_few_samples_gets_no_held_out_score():
    layers, y = simulated(11, 60, {"a": 1.0, "b": 0})
    frames = {"a": frame(layers["a"]), "b": frame(layers["b"])[:12]}
    found = omicsieve.analyse(frames, pd.Series(y, frames["a"].index), **QUICK | {"repetitions": 4})
    assert set(found.layers["layer"]) == {"a"}
    assert "not known what b may add" in repr(found)
