"""Storing a cohort, and summing its cells."""

from dataclasses import fields, replace

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.cohort import Layer
from omicsieve.data.cohort.store import read_cohort, write_cohort
from omicsieve.data.read.table import as_dense
from tests.data.cohort.studies import CLINICAL, GENES, SURVIVAL, VALUES, dense, load, load_with


@pytest.mark.parametrize("sparse", [False, True])
def test_a_stored_cohort_comes_back_whole(tmp_path, sparse):
    cohort = load_with(
        tmp_path,
        {"age": [None, *range(11)], "sex": [None, *"ffmmffmmffm"]},
        outcome={**SURVIVAL, "long_term": {"after": 24}},
        covariates=["age", "sex"],
        subject="site",
    )
    taxa = Layer(
        cohort.features[:2], dense(cohort)[:, :2], np.array(["a", ""]), "proportions", "taxa"
    )
    taxa = replace(taxa, values=csr_array(taxa.values)) if sparse else taxa
    cohort = replace(cohort, layers=(cohort.layer, taxa), sources=cohort.subjects[::-1])
    write_cohort(cohort, tmp_path / "cohort.data")
    stored, expected = read_cohort(tmp_path / "cohort.data").take([1, 4]), cohort.take([1, 4])
    for ours, theirs in zip(stored.layers, expected.layers, strict=True):
        assert type(ours.values) is type(theirs.values)
        assert ours.values.shape[0] == 2
        np.testing.assert_equal(
            *(vars(one) | {"values": as_dense(one.values)} for one in (ours, theirs))
        )
    assert list(stored.sources) == list(cohort.sources[[1, 4]])
    pd.testing.assert_frame_equal(stored.covariates, expected.covariates)
    pd.testing.assert_frame_equal(stored.sheet_codes, expected.sheet_codes)
    for name in {field.name for field in fields(cohort)} - {"layers", "covariates", "sheet_codes"}:
        ours, theirs = (getattr(one, name) for one in (stored, expected))
        np.testing.assert_equal(
            getattr(ours, "__dict__", ours), getattr(theirs, "__dict__", theirs)
        )


def write_cells(folder, counts):
    cells = CLINICAL.assign(donor=np.repeat(["a", "b", "c"], 4))
    genes = pd.DataFrame(index=GENES)
    anndata.AnnData(csr_array(counts), obs=cells, var=genes).write_h5ad(folder / "m.h5ad")
    return {"matrix": "m.h5ad", "samples": None, "subject": "donor", "pseudobulk": True}


def test_pseudobulk_sums_each_subject_and_class(tmp_path):
    counts = np.arange(60).reshape(12, 5)
    cohort = load(tmp_path, **write_cells(tmp_path, counts))
    assert list(cohort.samples[:3]) == ["a (normal)", "a (tumour)", "b (normal)"]
    assert list(cohort.subjects) == list("aabbcc")
    assert list(cohort.outcome.values) == [0, 1] * 3
    np.testing.assert_array_equal(cohort.values[3], counts[5] + counts[7])


def test_pseudobulk_refuses_logged_values_and_varying_covariates(tmp_path):
    counts = np.arange(60).reshape(12, 5)
    with pytest.raises(InputError, match="sums counts"):
        load(tmp_path, **write_cells(tmp_path, np.log1p(counts)))
    with pytest.raises(InputError, match=r'"age" differs between the cells of "a \('):
        load(tmp_path, **write_cells(tmp_path, counts), covariates=["age"])


@pytest.mark.parametrize("sparse", [False, True])
def test_a_sample_of_only_zeros_is_left_out_and_reported(tmp_path, sparse):
    values = VALUES.abs()
    values.loc["S-03"] = values.loc["S-04", GENES[:-1]] = 0
    if sparse:
        stored = csr_array(values + 1)
        stored.data -= 1
        anndata.AnnData(stored, CLINICAL, values.T[[]]).write_h5ad(tmp_path / "m.h5ad")
    else:
        values.loc["S-03", "EGFR"] = np.nan
        values.T.to_csv(tmp_path / "matrix.csv")
    cohort = load(tmp_path, matrix="m.h5ad" if sparse else "matrix.csv")
    assert cohort.left_out == {"S-03": "every value is zero"}
    np.testing.assert_allclose(dense(cohort), values.drop("S-03"))


def test_a_class_that_empty_samples_made_too_small_says_so(tmp_path):
    values = VALUES.copy()
    values.iloc[[1, 3]], values.iloc[[5, 7]] = 0, np.nan
    values.T.to_csv(tmp_path / "matrix.csv")
    with pytest.raises(InputError, match=r"2 samples.*no values \(2\); every value is zero \(2\)"):
        load(tmp_path)


def test_a_patient_without_mutations_stays(tmp_path):
    mutated = (VALUES > 300).astype(int)
    mutated.loc["S-03"] = 0
    mutated.T.to_csv(tmp_path / "matrix.csv")
    np.testing.assert_array_equal(load(tmp_path).values, mutated)


def test_curly_and_straight_apostrophes_spell_one_label(tmp_path):
    labels = ["well", "Crohn's"] * 5 + ["well", "Crohn’s"]
    outcome = {"type": "binary", "column": "status", "positive": "Crohn's"}
    cohort = load_with(tmp_path, {"status": labels}, outcome=outcome)
    assert cohort.outcome.class_counts() == {"well": 6, "Crohn's": 6}
