"""A guess of the assay holds in any unit and subset, and stops where two readings differ."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omicsieve.core.errors import InputError
from omicsieve.data.preprocess.assays.registry import possible_scales
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.predict.freezing import frozen_panel
from tests.data.preprocess import simulated
from tests.data.preprocess.planted import Study
from tests.study.cohorts import dataset


def fit(values, scale):
    return Preprocessor.fit(values, scale, Preprocessing())


def study(values, n_true=0, prefix="f"):
    names = [f"{prefix}{at}" for at in range(values.shape[1])]
    return Study.of(values, names, np.arange(len(values)) % 2, range(n_true))


def part_of_a_community(rng):
    return simulated.taxa(rng) * rng.uniform(0.2, 0.7, (200, 1))


def dropping_out(rng):
    return simulated.metabolites(rng, p=1500) * (rng.random((100, 1500)) > 0.15)


def censored(rng):
    values = simulated.metabolites(rng, p=1500)
    return values.where(values > np.quantile(values, 0.15), 0)


def logged(make):
    return lambda rng: np.log2(1 + make(rng))


ANY_UNIT = [10.0**power for power in range(-9, 4)]
LOG_BASES = [1, np.log(2), np.log10(2)]
# Reads have no other unit, and FPKM is a few times smaller than TPM.
ASSAYS = {
    "counts": (simulated.estimated_counts, [1], "counts"),
    "TPM": (simulated.tpm, [0.1, 0.3, 1], "counts"),
    "taxa": (simulated.taxa, ANY_UNIT, "proportions"),
    "some taxa": (part_of_a_community, ANY_UNIT, "proportions"),
    "counts of taxa": (simulated.taxon_counts, ANY_UNIT, "proportions"),
    "metabolites": (simulated.metabolites, ANY_UNIT, "intensities"),
    "dropping out": (dropping_out, ANY_UNIT, "intensities"),
    "censored": (censored, ANY_UNIT, "intensities"),
    "proteins": (simulated.proteins, ANY_UNIT, "intensities"),
    "betas": (simulated.betas, [1, 100], "methylation"),
    "logged TPM": (logged(simulated.tpm), LOG_BASES, "as_is"),
    "logged taxa": (logged(simulated.taxon_counts), LOG_BASES, "as_is"),
    "logged proteins": (logged(simulated.proteins), LOG_BASES, "as_is"),
}


@pytest.mark.parametrize("assay", ASSAYS)
@settings(max_examples=20, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000))
def test_neither_unit_nor_subset_changes_the_scale(assay, seed):
    make, units, scale = ASSAYS[assay]
    rng = np.random.default_rng(seed)
    values = make(rng).to_numpy()
    rows = rng.permutation(len(values))[: rng.integers(12, len(values) + 1)]
    assert possible_scales(values[rows] * rng.choice(units)) == [scale]


def test_one_overfull_sample_leaves_shares_as_they_are():
    shares = np.random.default_rng(0).dirichlet(np.full(12, 5), 40)
    shares[0] *= 1.03
    assert possible_scales(shares) == ["proportions"]


def test_counts_of_taxa_whose_leaders_are_never_absent_are_a_composition():
    rng = np.random.default_rng(0)
    amounts = simulated.amounts(rng, 60, 300, 0, 3, 1.6)
    amounts[::2, 0] = 0.4 * amounts[::2].sum(axis=1)
    counts = rng.poisson(20_000 * amounts / amounts.sum(axis=1, keepdims=True))
    assert possible_scales(counts.astype(float)) == ["proportions"]


def test_dilution_is_removed_in_a_small_unit():
    values = simulated.metabolites(np.random.default_rng(0), n=40).to_numpy(copy=True)
    values[1::2] /= 2
    assert study(values / 1e4).hits() == study(values).hits()
    assert len(study(values / 1e4).hits()) < 3


@pytest.mark.parametrize("n", [10, 20])
def test_logged_proteins_of_one_class_are_higher_there(n):
    rng = np.random.default_rng(0)
    values = rng.normal(24, 2, 400) + rng.normal(0, 0.3, (n, 400))
    values[:, 20:][rng.random((n, 380)) < 0.1] = np.nan
    values[::2, :20] = np.nan
    made = study(values, 20)
    assert (made.analyse().marginal.set_index("feature").loc[list(made.true), "effect"] > 1).all()
    x = fit(values, "as_is").apply(values)[:, :20]
    assert (x[1::2].min(axis=0) > x[::2].max(axis=0)).all()


def test_failed_genotype_calls_are_not_low():
    values = np.random.default_rng(0).binomial(2, 0.5, (100, 50)).astype(float)
    values[:40, 0] = np.nan
    assert fit(values, "as_is").fill[0] == 1


@pytest.mark.parametrize(
    ("level", "range_", "written"),
    [(24, 2, np.log2), (5, 3, np.log2), (5, 3, np.asarray), (8, 2, np.round)],
)
def test_zeros_in_bright_features_are_missing(level, range_, written):
    rng = np.random.default_rng(0)
    values = 2 ** (rng.normal(level, range_, 1500) + rng.normal(0, 0.3, (30, 1500)))
    values[1::2, :20] *= 2
    made = study(np.where(rng.random(values.shape) < 0.15, 0, written(values)), 20)
    assert made.true <= made.hits()


def test_a_panel_remembers_that_zero_was_missing():
    values = logged(simulated.proteins)(np.random.default_rng(0))
    prepared = dataset(values.to_numpy(), np.arange(20) % 2).whole()
    panel = frozen_panel(prepared, 40)
    new = values.set_axis(prepared.train.features, axis=1)
    assert (new[panel.names] == 0).any(axis=None)
    assert panel.predict(new).equals(panel.predict(new.replace(0, np.nan)))


@pytest.mark.parametrize("make", [simulated.tpm, simulated.taxon_counts])
def test_zeros_of_logged_counts_stay_values(make):
    values = logged(make)(np.random.default_rng(0)).to_numpy()
    assert np.isfinite(fit(values, "as_is").observed(values)).all()


@pytest.mark.parametrize("prefix", ["site", "f"])
@pytest.mark.parametrize("written", [np.round, np.asarray, lambda percent: percent / 100])
def test_low_methylation_never_gets_size_factors(prefix, written):
    rng = np.random.default_rng(0)
    odds = simulated.amounts(rng, 40, 300, -3, 0.7, 0.3)
    odds[1::2, :180] /= 2
    made = study(written(100 * odds / (1 + odds)), 180, prefix)
    with pytest.raises(InputError, match=r"preprocess: \{scale: methylation\}"):
        made.hits()
    assert len(made.hits(preprocess={"scale": "methylation"}) - made.true) < 20


def test_low_counts_of_even_depth_do_not_stop():
    rng = np.random.default_rng(0)
    assert possible_scales(rng.poisson(rng.uniform(2, 40, 200), (40, 200)) * 1.0) == ["counts"]


@pytest.mark.parametrize("scale", ["methylation", "intensities", "counts", "proportions", "as_is"])
def test_the_missing_value_of_r_raises_no_warning(scale):
    values = 100 * simulated.betas(np.random.default_rng(0)).to_numpy()
    values.view(np.uint64)[::7, ::5] = 0x7FF00000000007A2
    with warnings.catch_warnings(action="error"):
        assert possible_scales(values) == ["methylation"]
        assert np.isfinite(fit(values, scale).apply(values)).all()
