"""Which assay a matrix is taken for, and which of its features are controls."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError
from omicsieve.data.preprocess.assays.registry import detect_scale, possible_scales, require_scale
from omicsieve.data.preprocess.controls import control_features
from tests.data.preprocess import real, simulated


def rescaled(table):
    return (table - table.min()) / (table.max() - table.min())


MADE_UP = {
    "estimated counts": (simulated.estimated_counts, "counts"),
    "TPM": (simulated.tpm, "counts"),
    "FPKM": (lambda rng: simulated.tpm(rng) / rng.uniform(50, 90, (40, 1)), "counts"),
    "logged TPM": (lambda rng: np.log2(1 + simulated.tpm(rng)), "as_is"),
    "counts of taxa": (simulated.taxon_counts, "proportions"),
    "shallow OTUs": (
        lambda rng: simulated.taxon_counts(rng).floordiv(90).add_prefix("OTU_1"),
        "proportions",
    ),
    "logged OTUs": (lambda rng: np.log1p(simulated.taxon_counts(rng)).add_prefix("OTU_1"), "as_is"),
    "whole intensities": (simulated.proteins, "intensities"),
    "the same with NaN": (lambda rng: simulated.proteins(rng).replace(0, np.nan), "intensities"),
    "rounded intensities": (lambda rng: simulated.metabolites(rng).round(1), "intensities"),
    "arrays less background": (
        lambda rng: (simulated.metabolites(rng) - 40).round(),
        "intensities",
    ),
    "betas": (simulated.betas, "methylation"),
    "betas that sum to 95": (lambda rng: simulated.betas(rng, p=190), "methylation"),
    "whole percent": (lambda rng: (100 * simulated.betas(rng)).round(), "methylation"),
    "few named sites": (lambda rng: simulated.betas(rng, p=8).add_prefix("cg00012"), "methylation"),
    "rescaled to 0 and 1": (lambda rng: rescaled(np.log(simulated.metabolites(rng))), "as_is"),
}


@pytest.mark.parametrize("kind", MADE_UP)
def test_the_assay_is_told_from_values_and_names(kind):
    make, scale = MADE_UP[kind]
    tables = [make(np.random.default_rng(seed)) for seed in range(4)]
    assert {detect_scale(one.to_numpy(), one.columns.to_numpy()) for one in tables} == {scale}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read", "scale"),
    [
        (real.salmon, "counts"),
        (real.platelets, "counts"),
        (real.gut, "proportions"),
        (real.proteins, "intensities"),
        (real.urine, "intensities"),
        (real.apples, "intensities"),
        (real.methylation, "methylation"),
    ],
)
def test_public_matrices_are_told_without_names(shared_data, read, scale):
    assert detect_scale(read(shared_data).to_numpy(dtype=float)) == scale


def test_the_format_decides_unless_the_values_contradict_it():
    shallow = np.random.default_rng(0).negative_binomial(0.2, 0.15, (50, 400)).astype(float)
    assert detect_scale(shallow) == "single_cell"
    for scale in ("proportions", "counts", "intensities", "as_is"):
        assert detect_scale(shallow, by_format=scale) == scale
        assert detect_scale(np.log2(shallow + 0.3), by_format=scale) == "as_is"
    assert detect_scale(csr_array(shallow * 7.3)) == "single_cell"


@pytest.mark.parametrize(
    ("scale", "value", "fault"), [("methylation", 101, "above 100"), ("counts", -1, "negative")]
)
def test_a_scale_that_the_values_rule_out_is_refused(scale, value, fault):
    with pytest.raises(InputError, match=fault):
        require_scale(np.array([[0.5, value]]), scale)


def test_controls_are_told_from_features_with_like_names():
    controls = ["REV__P1", "CON__P2", "AFFX-BioB-5_at", "ERCC-00002", "UNMAPPED", "UNGROUPED|g__X"]
    features = ["REV1", "CON", "AFFX-SNP_101", "ERCC1", "ERCC-1", "POS_1234", "NEG_Alanine"]
    found = control_features(np.array(controls + features))
    assert [list(at) for at in found.values()] == [[0], [1], [2, 3], [4, 5]]


def test_a_few_logs_that_sum_to_about_100_are_no_shares():
    values = np.random.default_rng(0).normal(8, 1, (100, 12))
    assert possible_scales(values, np.arange(12).astype(str), None) == ["as_is"]
