import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.store import read_cohort, write_cohort
from omicsieve.data.read import limits
from omicsieve.study.inputs import describe_cohort
from tests.data.cohort.layers.support import PROTEIN, RNA, SHEET, load, study, values
from tests.data.cohort.several.support import BINARY, SURVIVAL, parse, said

IS_CASE = (SHEET["status"] == "case").to_numpy()
GRADES = SHEET.assign(status=np.resize(["low", "mid", "high"], 30))
MULTICLASS = {"type": "multiclass", "column": "status"}


def assert_joined(cohort, rna=RNA, protein=PROTEIN):
    assert list(cohort.samples) == list(SHEET.index)
    np.testing.assert_array_equal(cohort.outcome.values, IS_CASE)
    for name, expected in {"rna": rna, "protein": protein}.items():
        pd.testing.assert_frame_equal(values(cohort, name), expected, check_names=False)


def test_the_samples_are_those_of_any_layer(tmp_path):
    protein = PROTEIN.copy()
    protein.iloc[5] = np.nan
    sheet = pd.concat([SHEET, SHEET[:1].set_axis(["absent"])])
    cohort = load(tmp_path, RNA[2:].T, protein[:-3][::-1], sheet, covariates="age")
    assert_joined(cohort, RNA[2:], protein[:-3].dropna())
    assert cohort.layer_names == ["protein", "rna"]
    assert {"protein:GENE30", "rna:GENE30"} <= set(cohort.features)
    assert np.flatnonzero(cohort.layers[0].lacking).tolist() == [5, 27, 28, 29]
    assert np.isnan(cohort.layers[1].values[:2]).all()
    assert list(cohort.covariates["age"]) == list(SHEET["age"])
    assert list(cohort.left_out) == ["absent"]
    assert (cohort.sheet_codes["died"] == SHEET["died"].to_numpy()).all()
    write_cohort(cohort, tmp_path / "cohort.npz")
    np.testing.assert_array_equal(
        read_cohort(tmp_path / "cohort.npz").has_layers, cohort.has_layers
    )


@pytest.mark.parametrize("has_sheet", [True, False])
@pytest.mark.parametrize(
    "spell", [str.upper, lambda name: "X" + name.replace("-", "."), "out/{}.bam".format]
)
def test_names_join_in_any_spelling_that_a_sheet_accepts(tmp_path, spell, has_sheet):
    rna, sheet = (RNA, SHEET) if has_sheet else (RNA.join(SHEET["status"]), None)
    cohort = load(tmp_path, rna, PROTEIN.rename(index=spell)[::-1].T, sheet)
    assert cohort.has_layers.all()
    assert not cohort.left_out
    np.testing.assert_array_equal(cohort.layers[0].values, PROTEIN)
    np.testing.assert_array_equal(cohort.layers[1].values, RNA)


def test_a_row_of_the_sheet_outranks_a_shared_name(tmp_path):
    runs = SHEET.index[::-1]
    own = {"protein": {"sample_column": "run"}, "rna": {"sample_column": "sample"}}
    cohort = load(tmp_path, RNA, PROTEIN.set_axis(runs), SHEET.assign(run=runs), own=own)
    pairs = {(a[0], b[0]) for a, b in zip(*(one.values for one in cohort.layers), strict=True)}
    assert pairs == set(zip(PROTEIN.iloc[:, 0], RNA.iloc[:, 0], strict=True))
    assert len(set(cohort.samples)) == 30


def test_a_layers_own_sheet_may_only_give_its_samples_their_names(tmp_path):
    runs = [f"run{99 - row}" for row in range(30)]
    pd.DataFrame({"run": runs, "sample": SHEET.index}).to_csv(tmp_path / "runs.csv", index=False)
    own = {"protein": {"samples": "runs.csv"}}
    cohort = load(tmp_path, RNA, PROTEIN.set_axis(runs), own=own)
    assert_joined(cohort)
    assert not cohort.left_out


def test_aliquots_of_a_sample_join_and_a_patients_samples_are_one_subject(tmp_path):
    rna = RNA.set_axis([f"TCGA-AB-{row:04}-{'01' if row < 15 else '11'}A-11R" for row in range(30)])
    protein = PROTEIN.set_axis([name.replace("11R", "21P") for name in rna.index])
    protein = protein.rename(index={"TCGA-AB-0029-11A-21P": "TCGA-AB-0000-11A-21P"})
    outcome = {"type": "binary", "column": "sample_type", "positive": "tumour"}
    cohort = load(tmp_path, rna, protein, None, outcome=outcome)
    assert (len(cohort.samples), cohort.has_layers.all(axis=1).sum()) == (31, 29)
    assert len(set(cohort.subjects)) == 30


def test_subjects_that_only_one_layer_reveals_must_be_declared(tmp_path):
    sheet = SHEET[:15].set_axis(pd.Index([f"P{row}" for row in range(15)], name="patient"))
    rna = RNA.assign(patient=np.repeat(sheet.index, 2))[1:]
    protein = PROTEIN[::2].assign(patient=sheet.index)
    with pytest.raises(InputError, match='as "subject", to tell whose "1-s00"'):
        load(tmp_path, rna, protein, sheet, orientation="samples_in_rows")
    cohort = load(tmp_path, rna, protein, sheet, orientation="samples_in_rows", subject="patient")
    assert len(set(cohort.subjects)) == 15


def test_each_file_may_hold_some_of_the_sample_information(tmp_path):
    rna, protein = RNA.join(SHEET["status"]), PROTEIN.join(SHEET["age"])
    cohort = load(tmp_path, rna, protein, None, covariates="age")
    assert_joined(cohort)
    assert list(cohort.covariates["age"]) == list(SHEET["age"])


def test_a_sample_whose_outcome_no_file_holds_is_left_out(tmp_path):
    cohort = load(tmp_path, RNA.join(SHEET["status"])[1:], PROTEIN, None)
    assert cohort.left_out == {"1-s00": 'not in the other layers (layer "protein")'}


def test_layers_may_code_the_classes_differently(tmp_path):
    rna, protein = RNA.join(SHEET["status"]), PROTEIN.assign(status=IS_CASE * 1)
    cohort = load(tmp_path, rna, protein[2:], None, outcome=BINARY | {"positive": ["case", 1]})
    assert_joined(cohort, protein=PROTEIN[2:])
    assert cohort.outcome.labels == ("control", "case")
    grades = GRADES["status"]
    cohort = load(
        tmp_path, RNA.join(grades), PROTEIN.join(grades.str.title())[2:], None, outcome=MULTICLASS
    )
    assert list(np.array(cohort.outcome.labels)[cohort.outcome.values]) == list(grades)


def test_survival_is_joined(tmp_path):
    cohort = load(tmp_path, RNA[3:], PROTEIN[:-3], outcome=SURVIVAL)
    np.testing.assert_array_equal(cohort.survival.values, SHEET["months"])
    np.testing.assert_array_equal(cohort.outcome.events, SHEET["died"])


@pytest.mark.parametrize(
    ("column", "value", "keys", "message"),
    [
        ("status", "case", {}, 'disagree on the outcome of "1-s00"'),
        ("status", "other", {"outcome": BINARY | {"negative": "control"}}, "on the outcome of"),
        ("age", 3.5, {"covariates": "age"}, 'on the covariate "age"'),
        ("died", 0, {"outcome": SURVIVAL}, "on the event"),
    ],
)
def test_layers_that_disagree_stop(tmp_path, column, value, keys, message):
    changed = SHEET.copy()
    changed.loc["1-s00", column] = value
    changed.to_csv(tmp_path / "own.csv")
    with pytest.raises(InputError, match=message):
        load(tmp_path, own={"protein": {"samples": "own.csv"}}, **keys)


@pytest.mark.parametrize(
    ("tables", "keys", "message"),
    [
        ((RNA[:15], PROTEIN[15:]), {}, 'share no sample.*"1-s15".*"cohorts"'),
        ((RNA, RNA), {}, "hold the same values"),
        ((RNA, PROTEIN[:8]), {}, 'layer "protein" cannot be analysed: it has 8 samples'),
        ((RNA, PROTEIN[IS_CASE]), {}, 'layer "protein": .*only one class'),
        (
            (RNA, PROTEIN[GRADES["status"] != "mid"], GRADES),
            {"outcome": MULTICLASS},
            'layer "protein" cannot be analysed: "mid" has 0 samples',
        ),
        ((RNA, PROTEIN, None), {}, 'layer "protein": .*no column or row is named "status"'),
        ((RNA, PROTEIN), {"covariates": "sex"}, 'layer "protein": .*no column "sex"'),
    ],
)
def test_layers_that_make_no_study_stop(tmp_path, tables, keys, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, *tables, **keys)


def test_the_size_limit_is_on_all_layers_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 1400)
    with pytest.raises(InputError, match="the layers together: too large"):
        load(tmp_path)


@pytest.mark.parametrize("is_summed", [False, True])
def test_sparse_counts_join_as_they_are_or_summed_by_subject(tmp_path, is_summed):
    donors = np.repeat(np.arange(4, 30), 3 if is_summed else 1)
    counts = np.random.default_rng(0).poisson(2, (len(donors), 12)).astype(float)
    sheet = SHEET.assign(donor=[f"D{row:02}" for row in range(30)])[["status", "donor"]]
    obs = sheet.iloc[donors]
    obs = obs.set_axis([f"cell{row}" for row in range(len(obs))]) if is_summed else obs
    genes = pd.DataFrame(index=RNA.columns[:12])
    anndata.AnnData(csr_array(counts), obs, genes).write_h5ad(tmp_path / "cells.h5ad")
    own = {"rna": {"matrix": "cells.h5ad", "pseudobulk": is_summed}}
    cohort = load(tmp_path, RNA, PROTEIN.join(sheet), None, own=own, subject="donor")
    order = np.argsort(cohort.subjects)
    found = cohort.layers[1].values[order]
    np.testing.assert_array_equal(cohort.layers[0].values[order], PROTEIN)
    assert cohort.layers[1].lacking[order].tolist() == [True] * 4 + [False] * 26
    if is_summed:
        np.testing.assert_array_equal(found[4:], counts.reshape(26, 3, 12).sum(axis=1))
    else:
        np.testing.assert_array_equal(found.toarray(), np.vstack([np.zeros((4, 12)), counts]))


def test_each_layer_is_described_under_its_own_settings(tmp_path):
    own = {"protein": {"preprocess": {"scale": "intensities"}}}
    settings = study(tmp_path, RNA, 2 ** PROTEIN[4:], own=own)
    summary = describe_cohort(load_study_cohort(settings), settings, settings.preprocess)
    found = {
        name: (one.n_samples, one.n_features, one.scale) for name, one in summary.layers.items()
    }
    assert found == {"protein": (26, 10, "intensities"), "rna": (30, 40, "as_is")}
    assert summary.n_complete == 26
    assert "26 of the 30 samples have every layer" in said(summary)


def test_one_layer_is_described_as_its_matrix(tmp_path):
    study(tmp_path)
    keys, own = {"samples": "sheet.csv", "outcome": BINARY}, {"matrix": "rna.csv"}
    plain, layered = (
        describe_cohort(load_study_cohort(one), one, one.preprocess)
        for one in (parse(tmp_path, keys | own), parse(tmp_path, keys | {"layers": {"rna": own}}))
    )
    assert list(layered.layers) == ["rna"]
    assert layered.model_copy(update={"layers": {}}) == plain


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"matrix": "rna.csv"}, 'either "matrix", or "layers"'),
        ({"cohort_column": "site"}, 'both "layers" and several cohorts'),
        ({"cohorts": {"uk": {"matrix": "rna.csv"}}}, 'both "layers" and several cohorts'),
        ({"screen": {"cohort": {"matrix": "rna.csv"}}}, "cannot be screened on another cohort"),
        ({"own": {"rna": {"subject": "donor"}}}, 'its own "subject"'),
        ({"own": {"rna": {"matrx": "a"}}}, 'Did you mean "matrix"'),
        ({"validation": {"matrix": "rna.csv"}}, "say which the validation matrix is"),
        ({"validation": {"layers": {"rnas": {"matrix": "rna.csv"}}}}, 'Did you mean "rna"'),
    ],
)
def test_settings_that_cannot_hold_are_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        study(tmp_path, **keys)


@pytest.mark.parametrize("name", ["a:b", "../up", "a b", "-a", "a+b", "a=b", "", "RNA"])
def test_a_layers_name_is_plain_and_distinct(tmp_path, name):
    layers = {one: {"matrix": "rna.csv"} for one in ("rna", name)}
    with pytest.raises(InputError, match=r"cannot name a layer|taken"):
        parse(tmp_path, {"layers": layers, "outcome": BINARY})


def test_too_many_layers_are_refused_before_any_is_read(tmp_path):
    layers = {f"l{at}": {"matrix": "absent.csv"} for at in range(11)}
    with pytest.raises(InputError, match="at most 10"):
        parse(tmp_path, {"layers": layers, "outcome": BINARY})


def test_a_fault_in_the_studys_keys_is_not_repeated_for_each_layer(tmp_path):
    layers = {name: {"matrix": "rna.csv"} for name in "ab"}
    with pytest.raises(InputError) as caught:
        parse(tmp_path, {"layers": layers, "outcome": BINARY | {"type": "binery"}})
    assert str(caught.value).count("binery") == 1
