"""Splits, training sets, and what held-out rows may and may not change."""

from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from omicsieve.core.outcome import as_outcome
from omicsieve.data.cohort.splits import split_rows
from omicsieve.predict.repetitions import Candidate, score_candidates, screened
from omicsieve.predict.settings import Prediction
from omicsieve.select.choice import choose_method
from omicsieve.select.dataset import Dataset
from omicsieve.select.repeated import select_repetitions
from omicsieve.study.evaluation import repeat
from omicsieve.study.prediction_records import PanelScoring
from tests.study.cohorts import dataset


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(2, 40), st.integers(2, 40), st.integers(1, 4), st.integers(0, 99))
def test_splits_are_stratified_and_keep_subjects_whole(n_cases, n_controls, visits, seed):
    subjects = np.repeat(np.arange(n_cases + n_controls), visits)
    outcome = as_outcome(subjects < n_cases, "binary")
    train, test = split_rows(outcome, subjects, np.random.default_rng(seed))
    assert sorted([*train, *test]) == list(range(len(subjects)))
    assert not set(subjects[train]) & set(subjects[test])
    expected = [visits * max(1, round(0.2 * n)) for n in (n_controls, n_cases)]
    assert list(np.bincount(outcome.values[test])) == expected


def test_noise_screened_on_training_rows_predicts_no_better_than_chance():
    """Screening on all rows first would give an AUC above 0.9 here."""
    aucs = []
    for seed in range(6):
        values = np.random.default_rng(seed).standard_normal((60, 5000))
        noise = dataset(values, np.arange(60) % 2, keep=40)
        scoring = PanelScoring(size=10, prediction=Prediction())
        table = repeat(noise, range(4), panels=scoring).controls
        aucs.append(table[table["metric"] == "auc"])
    means = pd.concat(aucs).groupby(["method", "model"])["value"].mean()
    assert {"all", "panel", "random_panel", "whole_profile"} <= set(means.index.get_level_values(0))
    assert means.between(0.35, 0.65).all(), means


def test_corrupting_the_held_out_rows_changes_nothing_fitted():
    rng = np.random.default_rng(1)
    y = np.arange(100) % 2
    means = rng.lognormal(4, 1, 300) * (1 + y[:, None] * (np.arange(300) < 3))
    values = rng.poisson(means * rng.lognormal(0, 0.5, means.shape))
    clean = dataset(values.astype(float), y, keep=50, covariates={"age": rng.random(100)})
    is_test = np.isin(clean.cohort.samples, clean.repetition(0).test.samples)
    wild = np.where(is_test[:, None], rng.poisson(1e4, values.shape), values).astype(float)
    corrupt = replace(
        clean.cohort.with_layer(values=wild),
        covariates=clean.cohort.covariates.mask(is_test[:, None], 99.0),
    )
    both = clean, Dataset(corrupt, clean.settings)
    one, other = (own.repetition(0) for own in both)
    np.testing.assert_array_equal(one.x, other.x)
    np.testing.assert_array_equal(one.unit_covariates, other.unit_covariates)
    np.testing.assert_array_equal(screened(one), screened(other))
    method = choose_method({"name": "knockoffs"}).method()
    lists = [select_repetitions(method, own, [0], "cpu") for own in both]
    assert len(lists[0])
    pd.testing.assert_frame_equal(*lists)


def test_an_empty_list_is_scored_with_the_intercept():
    small = dataset(np.random.default_rng(0).standard_normal((40, 5)), np.arange(40) % 2)
    nothing = Candidate("method", np.empty(0, dtype=np.int64))
    table = score_candidates(small.repetition(0), [nothing])
    aucs = table[table["metric"] == "auc"]
    assert set(aucs["model"]) == {"dnn", "forest", "linear"}
    assert (aucs["value"] == 0.5).all()
    assert (aucs["n_features"] == 0).all()


def test_a_constant_is_dropped_and_twins_share_one_column():
    values = np.random.default_rng(0).standard_normal((40, 200))
    values[:, 3], values[:, 9] = 1.0, 5 - 2 * values[:, 7]
    prepared = dataset(values, np.arange(40) % 2).whole()
    assert "G0003" not in prepared.features
    assert [list(prepared.features[same]) for same in prepared.distinct.twins()] == [
        ["G0007", "G0009"]
    ]
    assert prepared.distinct.training.x.shape == (40, 198)


def test_one_taxon_is_left_out_so_that_the_others_do_not_determine_each_other():
    shares = np.random.default_rng(0).dirichlet(np.full(12, 500.0), 200)
    prepared = dataset(shares, np.arange(200) % 2).whole()
    assert prepared.distinct.training.x.shape[1] == 11
    assert np.linalg.svd(prepared.x, compute_uv=False)[-1] < 0.5
    assert np.linalg.svd(prepared.distinct.training.x, compute_uv=False)[-1] > 1


def test_a_screen_on_another_cohort_decides_the_candidates():
    own = dataset(np.random.default_rng(0).standard_normal((40, 20)), np.arange(40) % 2, keep=3)
    prepared = replace(own, ranking=np.array([17, 2, 11, 5])).whole()
    assert list(prepared.features[prepared.distinct.representatives()]) == [
        "G0002",
        "G0011",
        "G0017",
    ]
    assert prepared.problem().keep is None
