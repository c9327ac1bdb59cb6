"""The frozen panel of a study of several cohorts."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import omicsieve
from omicsieve.app.cli import main
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.store import read_cohort, write_cohort
from omicsieve.predict.freezing import fit_prepared, freeze
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.settings import Prediction
from omicsieve.select.pooled import Cohorts
from omicsieve.study.prediction.assembly import predicted
from omicsieve.study.settings import Study
from tests.predict.several import OUTCOMES, analysed, as_validation, site
from tests.predict.test_held_out_cohorts import pooled
from tests.predict.test_studies import LITTLE


@pytest.fixture(scope="module")
def study():
    return analysed([site(name) for name in "abc"], repetitions=0)


@pytest.mark.parametrize("kind", OUTCOMES)
@pytest.mark.parametrize("number", range(3))
def test_restandardising_scores_a_cohort_as_it_was_scored_when_held_out(kind, number):
    dataset = pooled([site(name) for name in "abc"], kind)
    prepared, own = dataset.repetition(number), dataset.cohort.source("abc"[number])
    stored = score_panels(prepared, 3, Prediction())[1].groupby("method")
    raw = pd.DataFrame(own.values, own.samples, own.features).iloc[:, ::-1]
    for size, model in fit_prepared(prepared, [3, "all"]).items():
        panel = freeze(prepared, model, size, Prediction())
        expected = stored.get_group("panel" if size == 3 else "whole_profile")
        outputs = panel.outputs(raw, restandardise=True)
        np.testing.assert_allclose(outputs, expected.filter(like="output_"), atol=1e-4)
        assert len(panel.predict(raw, restandardise=True)) == len(raw)


def test_without_a_way_to_score_the_message_names_both(study):
    X = site("a")[0]
    for call in (study.panel.predict, study.panel.size_factors):
        with pytest.raises(omicsieve.InputError, match=r'--cohort .*"a", "b".*--restandardise'):
            call(X)
    with pytest.raises(omicsieve.InputError, match="exclude each other, so choose one way"):
        study.panel.predict(X, cohort="a", restandardise=True)
    with pytest.raises(omicsieve.InputError, match="choose one way"):
        study.panel.outputs(X, restandardise=False)
    with pytest.raises(omicsieve.InputError, match='no cohort "z"'):
        study.panel.predict(X, cohort="z")
    with pytest.raises(omicsieve.InputError, match="fitted on one cohort"):
        study.panel.cohorts["a"].predict(X, cohort="a")
    with pytest.raises(omicsieve.InputError, match="another scale"):
        study.panel.predict(site("b")[0], cohort="a")


@pytest.mark.parametrize("name", "abc")
def test_a_sample_of_a_known_cohort_is_scored_alone_at_that_cohorts_share(study, name):
    X, sheet = site(name)
    scores, share = study.panel.predict(X, cohort=name), np.mean(sheet["status"] == "case")
    assert study.panel.cohorts[name].decision.threshold == pytest.approx(share)
    assert scores["score"].mean() == pytest.approx(share, abs=0.03)
    alone = study.panel.predict(X.iloc[[5]], cohort=name)
    assert alone["score"].item() == pytest.approx(scores["score"][5])
    # The two ways differ only in the intercept.
    gaps = logit(scores["score"]) - logit(study.panel.predict(X, restandardise=True)["score"])
    assert np.ptp(gaps) < 1e-3


def test_each_cohort_keeps_the_unit_of_its_outcome():
    sites = [site("a"), site("b")]
    levels, times = (analysed(sites, kind, repetitions=0) for kind in ("continuous", "survival"))
    for name, (X, sheet) in zip("ab", sites, strict=True):
        errors = levels.panel.predict(X, cohort=name)["score"] - sheet["level"].to_numpy()
        assert 1 - np.mean(errors**2) / sheet["level"].var() > 0.4
        middle = sheet["time"].median()
        chances = times.panel.predict(X, cohort=name, times=[middle]).iloc[:, -1]
        assert chances.mean() == pytest.approx(0.55, abs=0.1)


def test_the_formulas_say_what_their_values_are_and_give_the_scores(study):
    X = site("a")[0]
    shared, own = (
        study.formula.query(rows) for rows in ("method == 'panel'", "cohort_name == 'a'")
    )
    cases = [
        (shared, (X - X.mean()) / X.std(ddof=0), {"restandardise": True}, "sample's own cohort"),
        (own, X, {"cohort": "a"}, "on the scale of"),
    ]
    for rows, values, way, unit in cases:
        assert rows.query("term == 'feature'")["unit"].str.contains(unit).all()
        weights = rows.set_index("feature")["weight"]
        sums = values.assign(**{"(intercept)": 1})[weights.index] @ weights
        np.testing.assert_allclose(sums, logit(study.panel.predict(X, **way)["score"]), atol=1e-4)


def test_a_new_cohort_may_lack_some_features_but_not_most_of_the_weight(study, caplog):
    X, (*strong, weak) = site("d")[0], study.panel.names
    scores = study.panel.predict(X.drop(columns=weak), restandardise=True)
    assert weak in caplog.text
    empty = study.panel.predict(X.assign(**{weak: np.nan}), restandardise=True)
    pd.testing.assert_frame_equal(scores, empty)
    with pytest.raises(omicsieve.InputError, match="which the table lacks"):
        study.panel.predict(X.drop(columns=strong), restandardise=True)


@pytest.mark.parametrize("way", [{"restandardise": True}, {"cohort": "b"}])
@pytest.mark.parametrize("turned", [False, True])
def test_the_command_finds_features_under_other_names(study, way, turned, tmp_path):
    X, output = site("b")[0], tmp_path / "scores.csv"
    study.panel.save(tmp_path / "panel.json")
    renamed = X.rename(columns=str.lower)
    (renamed.T if turned else renamed).to_csv(tmp_path / "new.csv")
    options = ["--cohort", "b"] if "cohort" in way else ["--restandardise"]
    main(["predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(output), *options])
    expected = study.panel.predict(X, **way)["score"]
    np.testing.assert_allclose(pd.read_csv(output)["score"], expected, atol=1e-6)
    np.testing.assert_allclose(study.panel.predict(renamed, **way)["score"], expected)


def test_a_gene_keeps_the_probe_that_it_had_in_training(tmp_path):
    (X, sheet), output = site("a"), tmp_path / "scores.csv"
    noise = pd.DataFrame(np.random.default_rng(0).normal(-0.5, 1, X.shape), X.index, X.columns)
    probes = X.add_suffix("_at").join((X.mean() + noise).add_suffix("_x_at")).add_prefix("p")
    genes = pd.Series([*X.columns] * 2, probes.columns, name="symbol").rename_axis("probe")
    genes.to_csv(tmp_path / "probes.csv")
    cohorts = {
        "array": as_validation(tmp_path, "array", probes, sheet),
        "other": as_validation(tmp_path, "other", *site("d")),
    }
    cohorts["array"]["genes"] = {"hgnc": False, "annotation": tmp_path / "probes.csv"}
    for one in cohorts.values():
        del one["name"]
    study = Study.model_validate(
        LITTLE | {"cohorts": cohorts, "outcome": OUTCOMES["binary"], "repetitions": 0}
    )
    write_cohort(load_study_cohort(study), tmp_path / "cohort.npz")
    prepared = Cohorts(read_cohort(tmp_path / "cohort.npz"), study.fit_settings(1)).whole()
    panel = predicted(study, prepared, {}, *[pd.DataFrame()] * 3).panel
    panel.save(tmp_path / "panel.json")

    def scores(table, *options):
        table.to_csv(tmp_path / "new.csv")
        main(["predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(output), *options])
        return pd.read_csv(output)["score"]

    expected = panel.predict(X[:1], cohort="array")["score"]
    assert (probes.iloc[0, 120:].to_numpy() > X.iloc[0]).loc[panel.names].any()
    np.testing.assert_allclose(panel.predict(probes[:1], cohort="array")["score"], expected)
    np.testing.assert_allclose(scores(probes[:1].T, "--cohort", "array"), expected)
    expected = panel.predict(X, restandardise=True)["score"]
    np.testing.assert_allclose(scores(probes, "--restandardise"), expected)
    unknown = genes.to_frame().join(probes.T).rename(index="new_{}".format)
    np.testing.assert_allclose(scores(unknown, "--restandardise"), expected)
