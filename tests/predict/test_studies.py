"""The evidence on the panel, from whole studies."""

import numpy as np
import pandas as pd
import pytest

import omicsieve
from omicsieve.app.cli import main
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.settings import Prediction
from omicsieve.report.prediction.section import PLOT_NAMES
from omicsieve.study.evaluation import repeat
from omicsieve.study.prediction_records import PanelScoring
from tests.study.cohorts import dataset

LITTLE = {"methods": [], "groups": False, "calibrate": False, "genes": {"hgnc": False}}
CLASS_PLOTS = {"roc", "precision_recall", "probabilities"}
CASES = {
    "binary": (
        {"type": "binary", "column": "status", "positive": "<b>case"},
        {"sensitivity": 0.8, "prevalence": 0.1},
        CLASS_PLOTS | {"decision_curve"},
    ),
    "multiclass": (
        {"type": "multiclass", "column": "grade"},
        {},
        {name + own for name in (*CLASS_PLOTS, "confusion") for own in ("", "_validation")},
    ),
    "continuous": (
        {"type": "continuous", "column": "level"},
        {},
        {"predicted", "predicted_validation"},
    ),
    "survival": (
        {"type": "survival", "time": "time", "event": "event"},
        {"times": [1, 1000]},
        {"risk_groups", "risk_groups_validation", "time_auc"},
    ),
}


def simulate(n, seed):
    rng = np.random.default_rng(seed)
    names = pd.Index([f"S{seed}-{row}" for row in range(n)], name="id")
    X = pd.DataFrame(rng.standard_normal((n, 12)), names).add_prefix("G")
    age = rng.normal(60, 8, n)
    level = X["G0"] - X["G1"] + (age - 60) / 16 + rng.normal(0, 0.5, n)
    times, ends = rng.exponential(np.exp(-level)), rng.exponential(4, n)
    sheet = {
        "age": age,
        "level": level,
        "status": np.where(level > 0, "<b>case", "control"),
        "grade": np.array(["low", "mid", "top"])[np.digitize(level, [-0.7, 0.7])],
        "time": np.minimum(times, ends),
        "event": (times <= ends).astype(int),
    }
    return X, pd.DataFrame(sheet, names)


@pytest.mark.slow
@pytest.mark.parametrize("kind", CASES)
def test_a_study_and_its_validation_cohort_get_the_evidence(kind, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("omicsieve.study.prediction.validation.RESAMPLES", 100)
    (X, sheet), (new, new_sheet) = simulate(120, 0), simulate(120, 1)
    new.to_csv("new.csv")
    new_sheet.to_csv("sheet.csv")
    outcome, stated, plots = CASES[kind]
    shared = {"covariates": ["age"], "genes": LITTLE["genes"]}
    other = {"matrix": "new.csv", "samples": "sheet.csv", **shared}
    keys = LITTLE | shared | {"panel_size": 4, "prediction": stated, "validation": other}
    result = omicsieve.analyse(X, samples=sheet, outcome=outcome, repetitions=6, **keys)

    table = result.performance.set_index(["cohort", "method", "model", "metric"]).sort_index()
    assert (table["value"] - table["ci_low"]).min() >= -1e-9
    assert (table["ci_high"] - table["value"]).min() >= -1e-9
    for cohort in ("held_out", "validation"):
        aucs = table.loc[cohort, :, "linear", "auc"]
        assert aucs.loc[["panel", "panel_2", "whole_profile"], "ci_low"].min() > 0.5
        assert aucs.loc["gain_over_covariates", "value"] > 0.1
    splits = result.evaluation.query("method == 'panel' and metric == 'auc'")["value"]
    assert table.loc[("held_out", "panel", "linear", "auc"), "value"].item() == pytest.approx(
        splits.mean()
    )
    assert result.predictions["sample"].is_unique
    assert result.summary.panel.smallest_good_size in (2, 3)
    assert set(result.panel.names[:2]) == {"G0", "G1"}

    result.write("out")
    drawn = {path.stem for path in tmp_path.glob("out/figures/*.svg")}
    assert drawn & set(PLOT_NAMES) == plots | {"performance", "panel_size"}
    assert "<b>case" not in (tmp_path / "out/report.html").read_text()
    stored = result.validation_predictions.set_index("sample").loc[new.index]
    for options, column in (([], "score"), (["--whole-profile"], "whole_profile_score")):
        main(["predict", "out", "new.csv", "-o", "scores.csv", *options])
        np.testing.assert_allclose(pd.read_csv("scores.csv")["score"], stored[column], atol=1e-6)


def test_no_held_out_outcome_and_no_other_held_out_row_changes_a_score():
    X, sheet = simulate(80, 0)
    clean = dataset(
        X.to_numpy(), sheet["level"], "continuous", covariates={"age": list(sheet["age"])}
    )
    held_out = np.flatnonzero(np.isin(clean.cohort.samples, clean.repetition(0).test.samples))
    values, levels = X.to_numpy().copy(), sheet["level"].to_numpy().copy()
    values[held_out[1:]], levels[held_out] = 5.0, -levels[held_out]
    corrupt = dataset(values, levels, "continuous", covariates=dict(clean.cohort.covariates))
    one, other = (score_panels(own.repetition(0), 3, Prediction())[1] for own in (clean, corrupt))
    pd.testing.assert_frame_equal(one.loc[0], other.loc[0])


def batch_study(seed, **settings):
    rng = np.random.default_rng(seed)
    batch = np.arange(400) % 2
    values = rng.standard_normal((400, 100)) + np.outer(batch, rng.normal(0, 2, 100))
    study = dataset(values, rng.random(400) < 0.25 + 0.5 * batch, **settings)
    return repeat(study, range(2), panels=PanelScoring(size=5, prediction=Prediction())).controls


@pytest.mark.slow
def test_an_outcome_that_only_follows_a_hidden_batch_is_not_predicted():
    honest, fooled = (
        table.pivot_table("value", ["method", "model"], "metric")
        for table in (pd.concat(map(batch_study, range(6))), batch_study(0, within_clouds=False))
    )
    assert fooled.loc[("panel", "linear"), "auc"] > 0.65
    assert honest[["auc", "balanced_accuracy"]].stack().between(0.44, 0.56).all()
    assert (honest["brier"] > 0.24).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"panel_size": 0}, 'positive number of features, or "all"'),
        ({"panel_size": "every"}, 'positive number of features, or "all"'),
        ({"prediction": {"times": [5]}}, "`times` is for a survival outcome"),
        ({"prediction": {"prevalence": 5}}, "prevalence"),
        ({"methods": [{"name": "lasso", "label": "whole_profile"}]}, "belongs to a control"),
    ],
)
def test_bad_settings_stop_at_once(keys, message):
    X, sheet = simulate(20, 0)
    with pytest.raises(omicsieve.InputError, match=message):
        omicsieve.analyse(X, sheet["status"], **keys)
