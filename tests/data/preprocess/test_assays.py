"""What each assay's transform, filters and filling promise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import omicsieve
from omicsieve.core.errors import InputError
from omicsieve.data.cohort.store import read_cohort, write_cohort
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.predict.freezing import fit_prepared, frozen_panel
from omicsieve.predict.validation import admit
from omicsieve.stats.linear import to_predictions
from tests.data.preprocess import simulated
from tests.data.preprocess.planted import ONLY_MARGINAL, Study
from tests.study.cohorts import cohort, dataset

DIVIDED = [
    (simulated.estimated_counts, "counts"),
    (simulated.tpm, "counts"),
    (simulated.taxon_counts, "counts"),
    (simulated.taxon_counts, "proportions"),
    (simulated.proteins, "intensities"),
]


def fit(values, scale, **choices):
    return Preprocessor.fit(np.asarray(values), scale, Preprocessing(**choices))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(DIVIDED), st.integers(0, 1000), st.floats(0.01, 100))
def test_a_new_sample_depends_on_neither_its_size_nor_its_company(assay, seed, factor):
    make, scale = assay
    values = make(np.random.default_rng(seed), n=30, p=200).to_numpy()
    fitted, new = fit(values[:25], scale), values[25:]
    np.testing.assert_allclose(fitted.apply(factor * new[:1]), fitted.apply(new)[:1], atol=1e-4)


@pytest.mark.parametrize("scale", ["counts", "proportions"])
def test_all_zeros_have_one_value(scale):
    values = simulated.taxon_counts(np.random.default_rng(0)).to_numpy()
    fitted = fit(values, scale, clip_outliers=False)
    assert np.ptp(fitted.observed(values)[values[:, fitted.kept] == 0]) == 0


def test_half_the_depth_hardly_moves_low_counts():
    rng = np.random.default_rng(0)
    depth = np.resize([1, 0.5], (1000, 1))
    means = np.r_[np.repeat([0.5, 2, 8, 32], 100), np.full(200, 500)]
    values = rng.poisson(means * depth * rng.lognormal(0, 0.4, (1000, 600))).astype(float)

    def worst_shift(x):
        shifts = (x[::2] - x[1::2]).mean(axis=0) / x.std(axis=0)
        return np.abs(shifts.reshape(6, 100).mean(axis=1)).max()

    assert worst_shift(np.log2(1 + values / depth)) > 0.15
    assert worst_shift(fit(values, "counts").observed(values)) < 0.06


@pytest.mark.parametrize("scale", ["counts", "proportions"])
def test_a_tiny_study_keeps_more_of_a_fold_change_near_zero(scale):
    values = simulated.taxon_counts(np.random.default_rng(0), n=6).to_numpy()
    few, many = (fit(np.tile(values, (copies, 1)), scale).assay.offset for copies in (1, 10))
    assert many / few == pytest.approx(4, rel=0.25)


def test_genes_with_a_handful_of_reads_are_dropped_but_low_tpm_is_not():
    values = simulated.estimated_counts(np.random.default_rng(0), n=6).to_numpy(copy=True)
    values[:, 0] = [2, 0, 1, 3, 0, 1]
    assert 0 in fit(values, "counts").dropped["having under 30 reads in all"]
    assert 0 in fit(values / 1.37, "counts").kept


def test_counts_and_shares_of_taxa_agree():
    counts = simulated.taxon_counts(np.random.default_rng(0)).to_numpy()
    percent = 100 * counts / counts.sum(axis=1, keepdims=True)
    one, other = (fit(values, "proportions").observed(values) for values in (counts, percent))
    np.testing.assert_allclose(one, other, atol=1e-4)


def test_a_bloom_that_training_never_saw_hardly_moves_the_other_taxa():
    shares = simulated.taxa(np.random.default_rng(0)).to_numpy()
    fitted, bloomed = fit(shares, "proportions"), shares.copy()
    bloomed[:, fitted.kept[np.argmin(fitted.mean)]] = 1
    # A plain total would double.
    assert np.median(fitted.assay.sizes(bloomed) / fitted.assay.sizes(shares)) < 1.4


def test_intensities_are_plain_log2_with_gaps_for_zeros():
    values = simulated.proteins(np.random.default_rng(0)).to_numpy() / 1e9
    fitted = fit(values, "intensities", normalise=False, clip_outliers=False)
    expected = np.log2(np.where(values > 0, values, np.nan))[:, fitted.kept]
    np.testing.assert_allclose(fitted.observed(values), expected, atol=1e-5)


def test_arrays_below_their_background_have_no_gaps_and_keep_their_fold_changes():
    values = (simulated.metabolites(np.random.default_rng(0)).to_numpy() - 40).round()
    fitted, high = fit(values, "intensities"), np.argmax(values.mean(axis=0))
    doubled = values.copy()
    doubled[:, high] *= 2
    assert np.isfinite(fitted.observed(values)).all()
    change = (fitted.observed(doubled) - fitted.observed(values))[:, high]
    assert np.median(change) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("scale", ["intensities", "as_is"])
def test_gaps_are_filled_low_only_where_low_values_go_missing(scale):
    rng = np.random.default_rng(0)
    whole = simulated.metabolites(rng).to_numpy()
    whole = np.log2(whole) if scale == "as_is" else whole
    share_low = []
    for is_gap in (whole < np.quantile(whole, 0.2), rng.random(whole.shape) < 0.2):
        values = np.where(is_gap, np.nan, whole)
        fitted = fit(values, scale)
        is_low = fitted.fill < np.nanquantile(fitted.observed(values), 0.05, axis=0)
        share_low.append(is_low[is_gap[:, fitted.kept].any(axis=0)].mean())
    assert share_low[0] == 1
    assert share_low[1] < 0.02


def test_three_detections_keep_a_feature_unless_a_limit_is_set():
    values = simulated.metabolites(np.random.default_rng(0)).to_numpy(copy=True)
    values[3:, 0] = values[2:, 1] = 0
    assert list(fit(values, "intensities").kept[:2]) == [0, 2]
    assert fit(values, "intensities", max_missing=0.5).kept[0] == 2


@pytest.mark.slow
@pytest.mark.parametrize("transform", [np.asarray, np.log2])
def test_pooled_samples_are_no_class_and_drop_unsteady_features(transform):
    rng = np.random.default_rng(0)
    values = simulated.metabolites(rng, n=60, p=60).to_numpy()
    noise = np.where(np.arange(60) < 5, 1.2, 0.05)
    values[45:] = values.mean(axis=0) * rng.lognormal(0, noise, (15, 60))
    labels = np.repeat(["a", "b", "c", "pool"], 15)
    X = Study.of(transform(values), [f"m{at}" for at in range(60)], labels).X.assign(kind=labels)
    keys = {"outcome": "multiclass", "qc": {"kind": "pool"}, **ONLY_MARGINAL}
    result = omicsieve.analyse(X, "kind", **keys)
    assert list(result.summary.cohort.classes) == ["a", "b", "c"]
    assert set(result.marginal["feature"]) == {f"m{at}" for at in range(5, 60)}
    with pytest.raises(InputError, match='"qc" names 2 samples'):
        omicsieve.analyse(X.iloc[:47], "kind", **keys)


def test_pooled_samples_are_stored_with_their_cohort(tmp_path):
    made = cohort(np.eye(6), np.arange(6) % 2).with_layer(pooled=np.arange(18.0).reshape(3, 6))
    write_cohort(made, tmp_path / "cohort.npz")
    assert (read_cohort(tmp_path / "cohort.npz").layer.pooled == made.layer.pooled).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", [simulated.tpm, simulated.taxon_counts, simulated.proteins, simulated.betas]
)
def test_a_frozen_panel_scores_like_its_model_and_validates(make):
    values, y = make(np.random.default_rng(0), n=160).to_numpy(), np.arange(160) % 2
    markers = np.argsort(-np.median(values, axis=0))[10:16]
    values[:, markers] /= 1 + 5 * y[:, None]
    if make is simulated.tpm:
        values *= 1e6 / values.sum(axis=1, keepdims=True)
    prepared = dataset(values[:100], y[:100]).whole()
    panel, model = frozen_panel(prepared, 6), fit_prepared(prepared, [6])[6]
    expected = to_predictions("binary", model.outputs(prepared.preprocessor.apply(values[100:])))
    new = pd.DataFrame(values[100:], columns=prepared.train.features)
    assert panel.predict(new.iloc[:1])["score"][0] == pytest.approx(expected[0], abs=1e-5)
    admitted, notes = admit(panel, cohort(values[100:], y[100:]))
    assert admitted.scored(panel).auc() > 0.8
    assert notes == []


def test_a_panel_of_fractions_refuses_percent():
    values = simulated.betas(np.random.default_rng(0)).to_numpy()
    prepared = dataset(values, np.arange(40) % 2).whole()
    panel = frozen_panel(prepared, 3)
    with pytest.raises(InputError, match="shares ran from 0 to 1"):
        panel.predict(pd.DataFrame(100 * values[:1, :3], columns=panel.names))
