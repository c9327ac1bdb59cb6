"""A patient counts once, and namesakes are different people."""

import numpy as np
import pandas as pd
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.overlap import shared_patients
from omicsieve.study.other_cohorts import read_validation_cohort
from tests.data.cohort.several.support import (
    GENES,
    SURVIVAL,
    load,
    said,
    sizes,
    stacked,
    study,
    table,
    write,
)

LARGE = table("a", 40)


def again(change, rename=False):
    """Return a cohort of 20 new samples, and 8 of the large cohort's."""
    shared = LARGE[:8].copy()
    shared[GENES] = change(shared[GENES])
    return pd.concat([table("b"), shared.rename(index=lambda name: "z" * rename + name)])


def remeasured(values):
    return values + np.random.default_rng(0).normal(0, 0.3, values.shape)


@pytest.mark.parametrize(
    "other",
    [
        again(np.copy, rename=True),
        again(np.exp2, rename=True),
        again(lambda values: values.round(1), rename=True),
        again(remeasured, rename=True),
        again(remeasured),
    ],
)
def test_a_patient_counts_in_the_larger_cohort(tmp_path, other):
    cohort = load(tmp_path, {"large": LARGE, "b": other})
    assert sizes(cohort) == {"large": 40, "b": 20}
    assert len(cohort.left_out) == 8
    assert not cohort.left_out.keys() & set(cohort.samples)
    assert 'Left out 8 samples of patients who are also in "large"' in said(cohort)


def test_the_same_follow_up_shows_that_names_mean_the_same(tmp_path):
    other = table("a", 30, seed=1, months=LARGE["months"][:30] * 30.4)
    cohort = load(tmp_path, {"a": LARGE, "b": other, "c": table("c")}, outcome=SURVIVAL)
    assert sizes(cohort) == {"a": 40, "c": 20}
    assert "without the 30 samples" in cohort.sources_left_out["b"]


def test_tcga_barcodes_name_one_patient_everywhere(tmp_path):
    first = LARGE.rename(index=lambda name: f"TCGA-AB-00{name[1:]}-01A")
    second = table("b").rename(index=lambda name: f"TCGA.AB.{int(name[1:]) + 39:04}")
    assert sizes(load(tmp_path, {"a": first, "b": second})) == {"a": 40, "b": 19}


@pytest.mark.parametrize("as_one", [False, True])
def test_a_shared_subject_loses_all_samples_in_the_smaller_cohort(tmp_path, as_one):
    tables = {
        "a": table("a", 40, patient=[f"P{at}" for at in range(40)]),
        "b": table("b", 28, patient=["P0", "P1", *(f"Q{at}" for at in range(12))]),
    }
    cohort = load(tmp_path, stacked(tables) if as_one else tables, subject="patient")
    assert sizes(cohort) == {"a": 40, "b": 24}
    assert sorted(cohort.left_out) == ["b00", "b01", "b14", "b15"]


@pytest.mark.parametrize("seed", range(5))
def test_names_that_merely_collide_are_different_people(tmp_path, seed):
    patients = [f"P{at}" for at in range(12)]
    tables = {
        name: table("S", n, seed=10 * seed + n, patient=patients)
        for name, n in (("a", 24), ("b", 20))
    }
    cohort = load(tmp_path, tables, subject="patient")
    assert sizes(cohort) == {"a": 24, "b": 20}
    assert (cohort.samples[0], cohort.subjects[0], len(set(cohort.subjects))) == (
        "a:S00",
        "a:P0",
        24,
    )


def test_one_sheet_serves_all_cohorts_unless_names_collide(tmp_path):
    tables = {"a": table("a"), "b": table("b")}
    write(tmp_path, "both", pd.concat(tables.values()))
    own = {name: {"samples": "both.csv"} for name in tables}
    cohort = load(tmp_path, tables, own)
    assert (len(cohort.samples), cohort.left_out) == (40, {})
    with pytest.raises(InputError, match="have one sample sheet"):
        load(tmp_path, tables | {"b": table("a", seed=1)}, own)


def test_an_outside_cohort_is_compared_with_each_of_several(tmp_path):
    study = load(tmp_path, {"a": LARGE, "b": table("a", seed=1, features=GENES[5:])})
    other = load(tmp_path, {"c": again(remeasured)})
    columns = np.arange(len(GENES))
    assert list(other.samples[shared_patients(study, other, columns, columns)]) == [
        *LARGE.index[:8]
    ]


def test_a_validation_cohort_loses_rounded_copies_under_new_names(tmp_path):
    files = write(tmp_path, "v", again(lambda values: values.round(1), rename=True))
    tables = {"a": LARGE, "c": table("c")}
    settings = study(tmp_path, tables, validation=files | {"genes": {"hgnc": False}})
    other = read_validation_cohort(
        settings.validation[0], load(tmp_path, tables), settings.layer_genes
    )
    assert list(other.samples) == list(table("b").index)


@pytest.mark.parametrize("is_scattered", [False, True])
def test_subjects_that_all_recur_are_known_by_their_numbers_or_outcomes(tmp_path, is_scattered):
    numbers = np.random.default_rng(0).choice(90_000, 40) if is_scattered else range(40)
    first = LARGE.assign(patient=[f"PT-{number}" for number in numbers])
    second = table("b", 30, patient=first["patient"][:30])
    keys = {}
    if not is_scattered:
        second["months"] = first["months"].to_numpy()[:30]
        keys = {"outcome": {"type": "continuous", "column": "months"}}
    cohort = load(tmp_path, {"a": first, "b": second}, subject="patient", **keys)
    assert "without the 30 samples" in cohort.sources_left_out["b"]


def test_pairs_that_were_counted_with_gaps_are_different_people(tmp_path):
    numbers = {"a": [*range(1, 15), *range(30, 36)], "b": range(1, 21)}
    tables = {name: table(name, 40, patient=np.repeat(own, 2)) for name, own in numbers.items()}
    assert sizes(load(tmp_path, tables, subject="patient")) == {"a": 40, "b": 40}


def test_the_same_doses_do_not_make_the_same_subjects(tmp_path):
    tables = {name: table(name, patient=range(20), months=np.arange(20) / 2) for name in "ab"}
    outcome = {"type": "continuous", "column": "months"}
    assert sizes(load(tmp_path, tables, subject="patient", outcome=outcome)) == {"a": 20, "b": 20}
