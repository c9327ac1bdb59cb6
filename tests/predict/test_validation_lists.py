"""Several validation cohorts, and the shortlist in each."""

import numpy as np
import pandas as pd
import pytest

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.study.prediction.shortlist_validation import shortlist_validation
from tests.predict.several import OUTCOMES, analysed, as_validation, site
from tests.study.cohorts import cohort, dataset

pytestmark = pytest.mark.usefixtures("few_resamples")
ONE = {"cohort_column": None, "repetitions": 0}


@pytest.mark.parametrize("kind", OUTCOMES)
@pytest.mark.parametrize("trained", ["a", "ac"])
def test_each_cohort_gets_the_rows_that_it_gets_alone(kind, trained, tmp_path):
    sites, keys = [site(name, n=150) for name in trained], ONE if trained == "a" else {}
    given = [as_validation(tmp_path, name, *site(name, n=100)) for name in "db"]
    both, last = (
        analysed(sites, kind, **keys | {"repetitions": 0, "validation": own})
        for own in (given, given[1])
    )
    for name in ("validation", "validation_predictions", "performance", "curves", "confusion"):
        table, alone = getattr(both, name), getattr(last, name)
        assert set(table["cohort_name"]) == ({"b", "d"} if len(alone) else set())
        own = table[table["cohort_name"] == "b"].reset_index(drop=True)
        pd.testing.assert_frame_equal(own, alone, check_dtype=False)
    aucs = both.validation.query("metric == 'auc'")
    assert aucs["n_samples"].tolist() == [100, 100] and aucs["value"].min() > 0.65
    assert both.summary.panel.validation["b"].restandardised
    assert any(note.startswith('In "b": ') for note in both.summary.notes)
    replicated = both.shortlist_validation.query("replicated")
    assert {("G0", "b"), ("G1", "d")} <= {*zip(replicated.feature, replicated.cohort, strict=True)}


def test_an_opposite_effect_or_an_absent_feature_does_not_replicate(tmp_path):
    X, sheet = site("d", n=150)
    given = [
        as_validation(tmp_path, "turned", X.assign(G0=20 - X["G0"]), sheet),
        as_validation(
            tmp_path, "narrow", site("c", n=150)[0].drop(columns="G0"), site("c", n=150)[1]
        ),
    ]
    table = analysed([site("a", n=150)], validation=given, **ONE).shortlist_validation
    table = table.set_index(["feature", "cohort"]).sort_index()
    assert table.loc["G1", "replicated"].all() and not table.loc["G0", "replicated"].any()
    assert table.loc[("G0", "turned"), "p_value"] < 0.001
    assert table.loc[("G0", "narrow"), ["effect", "q_value"]].isna().all()


def test_the_error_rate_holds_over_a_shortlist_of_nulls():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    prepared = dataset(rng.standard_normal((40, 30)), y).whole()
    shortlist = pd.DataFrame(
        {"feature": prepared.features[:20], "symbol": "", "contrast": "", "effect": 1.0}
    )
    nulls: dict[str, Cohort] = {
        str(run): cohort(rng.standard_normal((40, 30)) + rng.standard_normal((40, 1)), y)
        for run in range(100)
    }
    table, _ = shortlist_validation(prepared, nulls, shortlist, 0.1)
    assert table["q_value"].notna().all()
    assert table.groupby("cohort")["replicated"].any().mean() <= 0.1


def test_depth_is_measured_on_features_that_the_study_lacks(tmp_path):
    (X, sheet), (new, new_sheet) = site("a", n=150), site("b", n=100)
    given = as_validation(tmp_path, "counts", new, new_sheet)
    narrow, wide = (
        analysed([(own, sheet)], validation=given, **ONE).shortlist_validation.set_index("feature")
        for own in (X.iloc[:, :4], X)
    )
    assert narrow.loc["G0", "effect"] == pytest.approx(wide.loc["G0", "effect"])


def test_a_covariate_of_the_validation_cohort_is_adjusted_for(tmp_path):
    X, sheet = site("d", n=150)
    sheet["proxy"] = X["G0"] + np.random.default_rng(0).normal(0, 0.02, 150)
    given = as_validation(tmp_path, "adjusted", X, sheet, covariates=["proxy"])
    table = analysed([site("a", n=150)], validation=given, **ONE).shortlist_validation
    assert table.set_index("feature").loc[["G0", "G1"], "replicated"].tolist() == [False, True]


def test_a_sample_is_not_reused_from_any_training_or_validation_cohort(tmp_path):
    sites, new, other = [site("a"), site("c")], site("d"), site("d", seed=1)

    def with_some_of(own, donor, n):
        return (pd.concat([whole, part[:n]]) for whole, part in zip(own, donor, strict=True))

    narrow = (new[0].iloc[:, :100], new[1])
    given = [
        as_validation(tmp_path, "first", *with_some_of(narrow, sites[1], 7)),
        as_validation(tmp_path, "second", *with_some_of(other, new, 9)),
        as_validation(tmp_path, "copy", *other),
    ]
    result = analysed(sites, validation=given, repetitions=0)
    scored = result.validation_predictions.groupby("cohort_name")["sample"].agg(set).to_dict()
    assert scored == {"first": set(new[0].index), "second": set(other[0].index)}
    assert result.summary.panel.validation["copy"].n_samples == 0
    notes = " ".join(result.summary.notes)
    assert "7 samples are also in the study" in notes
    assert '9 samples of the validation cohort "second" are also in "first"' in notes
