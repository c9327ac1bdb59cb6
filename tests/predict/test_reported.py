"""What is reported is what the frozen panel does, and the report says where it may not be."""

import html

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import r2_score, roc_auc_score

import omicsieve
from omicsieve.predict.freezing import frozen_panel
from omicsieve.predict.held_out import read_splits, score_panels
from omicsieve.predict.joint import fit_joint
from omicsieve.predict.settings import Prediction
from omicsieve.predict.validation import admit
from omicsieve.report.page import all_plots
from omicsieve.report.performance import Performance
from omicsieve.report.prediction import section, tables
from omicsieve.report.prediction_answer import prediction
from omicsieve.report.results import StudyResults
from omicsieve.study.evaluation import repeat
from omicsieve.study.prediction.held_out import held_out_evidence
from omicsieve.study.prediction_records import PanelScoring
from tests.predict.test_studies import CASES, LITTLE, simulate
from tests.report.studies import edit_summary, edit_table, write_study
from tests.study.cohorts import cohort, dataset

pytestmark = pytest.mark.usefixtures("only_linear_controls")


def written(result, folder):
    result.write(folder)
    return StudyResults(folder), html.unescape((folder / "report.html").read_text())


def batches(rng, n, shift, effect=0.9, confounding=0.0):
    batch = rng.random(n) < 0.5
    y = (rng.random(n) < 0.5 + confounding * (2 * batch - 1)).astype(int)
    values = 8 + rng.standard_normal((n, len(shift))) + np.outer(batch, shift)
    values[:, :8] += effect * y[:, None]
    return values, y, batch


def frame(study, values):
    return pd.DataFrame(values, columns=study.cohort.features)


@pytest.mark.parametrize("size", [10, "all"])
@pytest.mark.parametrize(("effect", "confounding"), [(0.9, 0.0), (0.9, 0.25), (0.0, 0.25)])
def test_at_a_given_outcome_a_frozen_score_does_not_move_with_the_cloud(size, effect, confounding):
    gaps = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        shift = rng.normal(0, 2, 150)
        shift[:8] = 2  # The markers cannot cancel each other's shifts.
        study = dataset(*batches(rng, 200, shift, effect, confounding)[:2])
        prepared = study.whole()
        assert prepared.strata is not None
        new, y, batch = batches(rng, 1000, shift, effect, confounding)
        scores = frozen_panel(prepared, size).outputs(frame(study, new), False)[:, 0]
        gaps += [roc_auc_score(batch[y == code], scores[y == code]) - 0.5 for code in (0, 1)]
    assert np.abs(gaps).mean() < 0.1
    assert abs(np.mean(gaps)) < 0.06


def test_held_out_rows_in_clouds_get_the_scores_that_predict_gives():
    rng = np.random.default_rng(0)
    study = dataset(*batches(rng, 160, rng.normal(0, 2, 150))[:2])
    prepared = study.repetition(0)
    assert prepared.strata is not None
    held_out = score_panels(prepared, 10, Prediction())[1]
    for method, size in (("panel", 10), ("whole_profile", "all")):
        given = frozen_panel(prepared, size).predict(frame(study, prepared.test.values))
        own = held_out[held_out["method"] == method]
        np.testing.assert_allclose(expit(own["output_0"]), given["score"], atol=1e-5)
        assert list(own["call"]) == list(given["predicted"].astype(int))


def test_r2_and_rmse_are_those_of_all_splits_together():
    X, sheet = simulate(24, 0)
    subjects = np.minimum(np.arange(24), np.arange(24) // 2 + 6)
    study = dataset(X.to_numpy(), sheet["level"], "continuous", subjects=subjects)
    scoring = PanelScoring(size=3, prediction=Prediction())
    found = repeat(study, range(10), panels=scoring)
    evaluation, scores = found.controls, found.held_out
    decision = frozen_panel(study.whole(), 3).decision
    table = held_out_evidence(study.cohort, decision, evaluation, scores).tables["performance"]
    values = table.set_index(["method", "metric"])["value"]
    splits = list(read_splits(scores, "panel", study.cohort))
    truth = np.concatenate([one.observed.values for one in splits])
    predicted = np.concatenate([one.predictions for one in splits])
    for method in ("panel", "panel_3"):
        assert values[method, "r2"] == pytest.approx(r2_score(truth, predicted))
        assert values[method, "rmse"] == pytest.approx(np.mean((truth - predicted) ** 2) ** 0.5)


def test_many_visits_of_three_subjects_a_class_are_too_few(tmp_path):
    X, _ = simulate(36, 0)
    subject = pd.Series(np.arange(36) // 6, X.index)
    result = omicsieve.analyse(X, subject % 2, subject=subject.astype(str), repetitions=3, **LITTLE)
    results, page = written(result, tmp_path)
    assert prediction(results).verdict == "Too few samples to measure prediction"
    assert "A class of 3 subjects" in page
    assert Performance(results).get("panel") is None


def test_a_model_whose_features_are_absent_is_not_validated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("omicsieve.study.prediction.validation.RESAMPLES", 20)
    (X, sheet), (new, new_sheet) = simulate(120, 0), simulate(60, 1)
    keys = LITTLE | {"panel_size": 1, "repetitions": 0, "outcome": CASES["continuous"][0]}
    first = omicsieve.analyse(X, samples=sheet, **keys).panel.names
    new[[*first, "G5", "G6", "G7"]].to_csv("new.csv")
    new_sheet.to_csv("sheet.csv")
    other = {"matrix": "new.csv", "samples": "sheet.csv", "genes": LITTLE["genes"]}
    result = omicsieve.analyse(X, samples=sheet, validation=other, **keys)
    assert set(result.performance["method"]) == {"panel", "panel_1"}
    assert result.validation_predictions["whole_profile_score"].isna().all()
    page = written(result, tmp_path / "out")[1]
    assert "of the whole profile. So those models were not validated." in page


def test_the_whole_profile_as_the_panel_needs_its_features_too():
    X, sheet = simulate(60, 0)
    whole = frozen_panel(dataset(X.to_numpy(), sheet["level"], "continuous").whole(), "all")
    admitted, notes = admit(whole, cohort(X.to_numpy()[:, :1], sheet["level"], "continuous"))
    assert admitted is None
    assert notes[-1].endswith("So that model was not validated.")


@pytest.mark.parametrize(
    ("share", "handling", "differs", "caution"),
    [
        (0.2, "outcome", True, "and there the AUC is 0.52. The other splits may get credit"),
        (0.0, "uneven", True, "may be credit for telling the clouds apart"),
        (0.0, "off", True, "may be credit for telling the clouds apart"),
        (0.0, "within", True, "may be credit for telling the clouds apart"),
        (0.0, "uneven", False, None),
        (0.0, "outcome", True, None),
        (1.0, "within", True, None),
    ],
)
def test_possible_credit_for_clouds_is_a_caution(share, handling, differs, caution, tmp_path):
    def edit(summary):
        summary.panel.within_clouds, summary.panel.auc_within_clouds = share, 0.52

    edit_summary(write_study(tmp_path), edit)
    split = {"handling": [handling], "differs_in_outcome": differs, "sizes": [[70, 50]]}
    edit_table(tmp_path, "splits", lambda table: pd.DataFrame(dict.fromkeys(table) | split))
    answer = prediction(StudyResults(tmp_path))
    assert answer.tone == ("caution" if caution else "neutral")
    assert (caution or "Perfect is 1") in answer.details[0]


@pytest.mark.parametrize("kind", ["binary", "multiclass"])
def test_the_joint_formula_is_the_model_whose_gain_is_reported(kind, monkeypatch, tmp_path):
    X, sheet = simulate(120, 0)
    sheet = sheet.assign(site=np.resize(list("abc"), 120), age=sheet["age"].mask(X["G5"] > 1.3))
    y, covariates = sheet["status" if kind == "binary" else "grade"], sheet[["age", "site"]]
    expected = []

    def spy(prepared, model):
        joint = fit_joint(prepared, model)
        coded = prepared.coder.transform(prepared.train.covariates)
        scores = joint.predict(np.hstack([model.outputs(prepared.x), coded]))
        expected.append(pd.DataFrame(scores, prepared.train.samples).loc[X.index])
        return joint

    monkeypatch.setattr("omicsieve.study.prediction.assembly.fit_joint", spy)
    keys = LITTLE | {"repetitions": 1, "panel_size": 3}
    result = omicsieve.analyse(X, y, outcome=kind, covariates=covariates, **keys)

    def total(method, values):
        rows = result.formula[result.formula["method"] == method]
        weights = rows.pivot(index="feature", columns="label", values="weight")
        values = values.assign(**{"(intercept)": 1.0})[weights.index].astype(float)
        return values.fillna(rows.groupby("feature")["fill"].first()) @ weights

    values = total("panel", X).rename(columns=lambda own: "panel score" + (own and f" for {own}"))
    values["age"], values["[age is missing]"] = sheet["age"], sheet["age"].isna()
    values["[site is b]"], values["[site is c]"] = sheet["site"] == "b", sheet["site"] == "c"
    sums = total("panel_and_covariates", values)
    by_hand = expit(sums) if kind == "binary" else softmax(sums, axis=1)
    np.testing.assert_allclose(by_hand, expected[0], atol=1e-5)
    page = written(result, tmp_path)[1]
    assert "It was chosen to add to the covariates" in page
    assert "The panel with the covariates" in page
    assert ("scikit-learn's is twice as large" in page) == (kind == "multiclass")


def test_the_words_fit_few_cases_one_split_and_a_feature_named_as_the_intercept(tmp_path):
    X, _ = simulate(60, 0)
    y = pd.Series(np.arange(60) < 6, X.index).astype(int)
    X = X.assign(G0=X["G0"] + 5 * y).rename(columns={"G0": "(intercept)"})
    keys = LITTLE | {"repetitions": 1, "panel_size": 2, "prediction": {"sensitivity": 0.99}}
    results, page = written(omicsieve.analyse(X, y, **keys), tmp_path)
    assert "6 cases can support at most 6/7, or 85.7%" in page
    assert "aims at a sensitivity" not in page
    assert "× (intercept)" in tables.formula_text(Performance(results))[0]
    shown = section.section(results)
    assert not any(
        "95% interval" in own.note for part in (shown, *shown.details) for own in part.tables
    )
    captions = {plot.name: plot.caption for plot in all_plots([shown])}
    assert "95%" not in captions["performance"] + captions["panel_size"]
