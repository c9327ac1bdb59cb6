"""The validation cohorts, gene sets and networks of a study of layers."""

import numpy as np
import pandas as pd
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.study.other_cohorts import independent_cohorts
from omicsieve.study.reading import read_inputs
from tests.data.cohort.layers.support import PROTEIN, RNA, SHEET, files, study, values
from tests.data.cohort.several.support import BINARY, parse, table

NEW_RNA = table("v", 20, seed=5).drop(columns=["months", "died"])
NEW_PROTEIN = table("v", 20, seed=6)[[*PROTEIN, "status"]]


def read(settings):
    return read_inputs(settings, load_study_cohort(settings))[0]


def validation(folder, prefix="new_", **tables):
    return {"layers": files(folder, tables, prefix)}


def test_each_validation_layer_takes_the_names_of_the_studys(tmp_path):
    given = validation(tmp_path, rna=NEW_RNA[2:], protein=NEW_PROTEIN.rename(columns=str.lower))
    [other] = read(study(tmp_path, validation=given)).validation.values()
    assert other.has_layers.sum(axis=0).tolist() == [20, 18]
    expected = NEW_PROTEIN.drop(columns="status")
    pd.testing.assert_frame_equal(values(other, "protein"), expected, check_names=False)


def test_a_validation_layer_chooses_its_features_as_the_studys(tmp_path):
    own = {"rna": {"feature_pattern": "^GENE0"}}
    settings = study(tmp_path, own=own, validation=validation(tmp_path, rna=NEW_RNA))
    [other] = read(settings).validation.values()
    assert (other.layer_names, len(other.features)) == (["rna"], 10)


def test_a_sample_of_the_study_is_left_out_whichever_layers_it_has(tmp_path):
    """The study has no RNA of the first of them, and the validation no proteins."""
    rna = pd.concat([NEW_RNA, RNA.join(SHEET["status"])[:5]])
    settings = study(tmp_path, RNA[1:], validation=validation(tmp_path, rna=rna))
    [other] = read(settings).validation.values()
    assert list(other.samples) == list(NEW_RNA.index)


def test_validation_cohorts_with_different_layers_count_a_sample_once(tmp_path):
    first = validation(tmp_path, "a_", rna=NEW_RNA[:12], protein=NEW_PROTEIN[:12])
    second = validation(tmp_path, "b_", rna=NEW_RNA[8:])
    kept, _ = independent_cohorts(read(study(tmp_path, validation=[first, second])).validation)
    assert [len(one.samples) for one in kept.values()] == [12, 8]


def test_a_study_of_one_layer_is_validated_on_a_plain_matrix(tmp_path):
    layers = files(tmp_path, {"rna": RNA.join(SHEET["status"])})
    other = files(tmp_path, {"new": NEW_RNA})["new"]
    inputs = read(parse(tmp_path, {"layers": layers, "outcome": BINARY, "validation": other}))
    assert inputs.validation["new.csv"].layer_names == ["rna"]


def test_gene_sets_and_networks_are_matched_in_each_layer(tmp_path):
    (tmp_path / "sets.gmt").write_text("A\t\tGENE01\tGENE30\tGENE31\n")
    (tmp_path / "net.tsv").write_text("from\tto\nGENE30\tGENE31\nGENE01\tGENE30\n")
    keys = {"gene_sets": "sets.gmt", "network": "net.tsv"}
    inputs = read(study(tmp_path, **keys))
    in_rna = ["rna:GENE01", "rna:GENE30", "rna:GENE31"]
    assert inputs.gene_sets.libraries["sets.gmt"]["A"] == [
        "protein:GENE30",
        "protein:GENE31",
        *in_rna,
    ]
    assert inputs.cohort.features[np.argwhere(np.triu(inputs.network.toarray()))].tolist() == [
        ["protein:GENE30", "protein:GENE31"],
        in_rna[:2],
        in_rna[1:],
    ]
    inputs = read(study(tmp_path, RNA, PROTEIN.add_prefix("taxon_"), **keys))
    assert (inputs.gene_sets.libraries["sets.gmt"]["A"], inputs.network.nnz) == (in_rna, 4)
    with pytest.raises(InputError, match="none of its names"):
        read(study(tmp_path, RNA.add_prefix("lipid_"), PROTEIN.add_prefix("taxon_"), **keys))
