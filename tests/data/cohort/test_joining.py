import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omicsieve.core.errors import InputError
from tests.data.cohort.studies import (
    BINARY,
    CLINICAL,
    GENES,
    SAMPLES,
    SURVIVAL,
    VALUES,
    assert_clean,
    load,
    load_with,
)


@pytest.mark.parametrize("transposed", [False, True])
def test_identifiers_stay_text_and_the_unmatched_are_listed(tmp_path, transposed):
    names = ["007", "1e5", "NA", "S-1", "1.10", "1.1", "TRUE", "100000", "08", "9", "10", "11"]
    matrix = VALUES.set_axis(names)
    (matrix.T if transposed else matrix).to_csv(tmp_path / "matrix.csv")
    CLINICAL.set_axis([*names[:8], "8", *names[9:]])[::-1].to_csv(tmp_path / "samples.csv")
    cohort = load(tmp_path, covariates=["age"])
    assert list(cohort.samples) == sorted(set(names) - {"08"})
    np.testing.assert_array_equal(cohort.values, matrix.loc[cohort.samples])
    assert list(cohort.covariates["age"]) == list(CLINICAL.set_axis(names)["age"][cohort.samples])
    assert cohort.left_out == {"08": "not in samples.csv", "8": "not in matrix.csv"}


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(st.permutations(SAMPLES), st.permutations(GENES), st.permutations(SAMPLES), st.booleans())
def test_order_and_orientation_change_nothing(tmp_path_factory, rows, genes, listed, transposed):
    folder = tmp_path_factory.mktemp("study")
    matrix = VALUES.loc[rows, genes]
    (matrix.T if transposed else matrix).to_csv(folder / "matrix.csv")
    CLINICAL.loc[listed].to_csv(folder / "samples.csv")
    assert_clean(load(folder))


def test_rows_without_names_come_out_in_one_order(tmp_path):
    table = VALUES.assign(status=CLINICAL["status"])
    cohorts = []
    for saved in (table, table.iloc[::-1, ::-1]):
        saved.to_csv(tmp_path / "matrix.csv", index=False)
        cohorts.append(load(tmp_path, samples=None))
    assert list(cohorts[0].features) == GENES
    np.testing.assert_array_equal(cohorts[0].values, cohorts[1].values)
    np.testing.assert_array_equal(cohorts[0].outcome.values, cohorts[1].outcome.values)


def test_names_that_r_respelled_still_match(tmp_path):
    CLINICAL.set_axis([f"{number}-a b" for number in range(12)]).to_csv(tmp_path / "samples.csv")
    VALUES.set_axis([f"X{number}.a.b" for number in range(12)]).T.to_csv(tmp_path / "matrix.csv")
    cohort = load(tmp_path, covariates="age")
    assert cohort.covariates["age"][list(cohort.samples).index("X3.a.b")] == 72


def test_no_shared_identifiers_shows_both_sides(tmp_path):
    CLINICAL.rename(index="p{}".format).to_csv(tmp_path / "samples.csv")
    with pytest.raises(InputError, match=r'share no sample identifiers.*"S-00".*"pS-00"'):
        load(tmp_path)


def test_two_possible_key_columns_need_a_choice(tmp_path):
    CLINICAL.assign(matched_id=np.roll(SAMPLES, 1)).to_csv(tmp_path / "samples.csv")
    with pytest.raises(InputError, match=r'"sample", "matched_id" all match.*sample_column'):
        load(tmp_path)
    assert_clean(load(tmp_path, sample_column="sample"))


def test_a_square_table_that_matches_both_ways_needs_an_orientation(tmp_path):
    square = pd.DataFrame(np.arange(144.0).reshape(12, 12), SAMPLES, SAMPLES)
    square.to_csv(tmp_path / "matrix.csv")
    with pytest.raises(InputError, match='Set "orientation"'):
        load(tmp_path)
    assert_clean(load(tmp_path, orientation="samples_in_columns"), square.T)


@pytest.mark.parametrize("position", [0, 2, 5])
@pytest.mark.parametrize("transposed", [False, True])
def test_sample_information_inside_the_matrix_is_no_feature(tmp_path, position, transposed):
    extra = CLINICAL.rename(columns={"age": "Weight"})
    table = pd.concat([VALUES.iloc[:, :position], extra, VALUES.iloc[:, position:]], axis=1)
    (table.T if transposed else table).to_csv(tmp_path / "matrix.csv")
    cohort = load(tmp_path, samples=None, covariates=["weight", "months", "died"])
    assert_clean(cohort)
    assert list(cohort.covariates["weight"]) == list(CLINICAL["age"])


def test_a_copy_of_the_sheets_outcome_in_the_matrix_is_no_feature(tmp_path):
    VALUES.assign(Died=CLINICAL["died"], months=CLINICAL["months"]).to_csv(tmp_path / "matrix.csv")
    assert list(load(tmp_path, outcome=SURVIVAL).features) == GENES
    assert list(load(tmp_path, outcome=BINARY).features) == GENES


def test_labels_above_the_header(tmp_path):
    labels = ",".join(["status", *CLINICAL["status"]])
    (tmp_path / "matrix.csv").write_text(f"{labels}\n{VALUES.T.to_csv()}")
    assert_clean(load(tmp_path, samples=None))


def test_labels_from_sample_names(tmp_path):
    VALUES.set_axis([f"{'NT'[number % 2]}{number:02}" for number in range(12)]).T.assign(
        blank=0
    ).to_csv(tmp_path / "matrix.csv")
    outcome = {**BINARY, "positive": "T"}
    cohort = load(tmp_path, samples=None, name_pattern=r"^(?P<status>[NT])\d\d", outcome=outcome)
    assert cohort.outcome.class_counts() == {"N": 6, "T": 6}
    assert list(cohort.left_out) == ["blank"]


def test_duplicate_features_stop_or_follow_the_declared_rule(tmp_path):
    pd.concat([VALUES.T, VALUES.T.loc[["IGF2"]] + 2]).to_csv(tmp_path / "matrix.csv")
    with pytest.raises(InputError, match=r'duplicate feature names: "IGF2" \(2\).*"duplicates"'):
        load(tmp_path)
    first = VALUES["IGF2"]
    for rule, merged in (("sum", 2 * first + 2), ("mean", first + 1), ("highest", first + 2)):
        cohort = load(tmp_path, duplicates=rule)
        np.testing.assert_allclose(cohort.values, VALUES.assign(IGF2=merged))


@pytest.mark.parametrize("transposed", [False, True])
def test_duplicate_samples_must_be_exact_repeats(tmp_path, transposed):
    def save(change):
        table = pd.concat([VALUES, VALUES.loc[["S-04"]] + change])
        (table.T if transposed else table).to_csv(tmp_path / "matrix.csv")

    save(0)
    assert_clean(load(tmp_path))
    save(1)
    with pytest.raises(InputError, match='duplicate sample name "S-04"'):
        load(tmp_path)


def test_repeated_rows_of_a_sheet_must_agree(tmp_path):
    pd.concat([CLINICAL, CLINICAL[:1].assign(age=99)]).to_csv(tmp_path / "samples.csv")
    assert_clean(load(tmp_path))
    with pytest.raises(InputError, match=r'"S-00" is a duplicate, with different values of "age"'):
        load(tmp_path, covariates=["age"])


def test_a_copied_sample_is_left_out_unless_subjects_are_declared(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((12, 40)), VALUES.index).add_prefix("G")
    table.loc["S-08"] = table.loc["S-02"]
    table.to_csv(tmp_path / "matrix.csv")
    assert load(tmp_path).left_out == {"S-08": "an exact copy of S-02"}
    assert load(tmp_path, subject="site").left_out == {}


def test_a_sheet_of_tcga_patients_gets_one_primary_tumour_each(tmp_path):
    patients = [f"TCGA-AB-{number:04}" for number in range(12)]
    CLINICAL.set_axis(patients).to_csv(tmp_path / "samples.csv")
    parts = [
        VALUES.set_axis([f"{patient}-{code}".replace("-", ".") for patient in patients]) + shift
        for code, shift in (("11A", 1), ("01B", 2), ("01A", 0))
    ]
    pd.concat(parts).T.to_csv(tmp_path / "matrix.csv")
    cohort = load(tmp_path, outcome=SURVIVAL)
    np.testing.assert_array_equal(cohort.values, VALUES)
    assert cohort.left_out["TCGA.AB.0003.11A"] == "not a primary tumour (sample code 11)"
    paired = load(tmp_path, outcome={**BINARY, "column": "sample_type"}, covariates=["age"])
    assert paired.outcome.class_counts() == {"normal": 12, "tumour": 24}
    assert sorted(set(paired.subjects)) == patients


def test_normal_tissue_is_not_averaged_into_a_patients_tumour(tmp_path):
    names = [f"TCGA-AB-{number:04}-{code}" for code in ("01", "11") for number in range(12)]
    pd.concat([CLINICAL, CLINICAL]).set_axis(names).to_csv(tmp_path / "samples.csv")
    pd.concat([VALUES, VALUES + 1]).set_axis(names).to_csv(tmp_path / "matrix.csv")
    np.testing.assert_array_equal(load(tmp_path, outcome=SURVIVAL).values, VALUES)


def test_where_keeps_samples_and_says_why_the_others_went(tmp_path):
    cohort = load(tmp_path, where={"Site": ["NORTH"]})
    assert list(cohort.samples) == ["S-00", "S-01", "S-04", "S-05", "S-08", "S-09"]
    assert cohort.left_out["S-02"] == '"Site" is "south"'
    with pytest.raises(InputError, match=r'"where" names "nort".*"north" \(6\)'):
        load(tmp_path, where={"site": "nort"})


def test_subjects_that_differ_only_in_case_are_one(tmp_path):
    people = ["P1", "p1", "007", "7", "P3", "P3", "NA", "P4", "P5", "P5", "P6", "P6"]
    cohort = load_with(tmp_path, {"person": people}, subject="person")
    assert list(cohort.subjects[:6]) == ["P1", "P1", "007", "7", "P3", "P3"]
    assert cohort.left_out == {"S-06": 'no value of "person"'}


@pytest.mark.parametrize("name", ["Patient ID", "donor"])
def test_a_column_named_like_subjects_asks_and_never_groups_by_itself(tmp_path, name):
    patients = ["P0", "P0", "P1", "P1", *(f"P{number}" for number in range(2, 10))]
    with pytest.raises(InputError, match=f"`subject: {name}`.*`subject: false`"):
        load_with(tmp_path, {name: patients})
    assert list(load(tmp_path, subject=name).subjects) == patients
    assert load(tmp_path, subject=False).subjects is None
    assert list(load(tmp_path, subject="sample").subjects) == SAMPLES


@pytest.mark.parametrize("n_subjects", [2, 3, 6])
def test_a_few_repeated_subjects_are_not_silently_taken_for_many(tmp_path, n_subjects):
    patients = np.repeat([f"P{number}" for number in range(n_subjects)], 12 // n_subjects)
    with pytest.raises(InputError, match=f"12 samples share {n_subjects} values.*`subject: donor`"):
        load_with(tmp_path, {"donor": patients})


def test_a_few_donors_may_be_a_covariate(tmp_path):
    few = load_with(tmp_path, {"donor": ["A", "B", "C"] * 4}, covariates=["donor"])
    assert few.subjects is None
    assert any("only for these 3 subjects" in note for note in few.notes)


def test_a_sheet_with_a_column_for_each_sample(tmp_path):
    CLINICAL.T.to_csv(tmp_path / "samples.csv")
    assert_clean(cohort := load(tmp_path, covariates=["months"]))
    assert list(cohort.covariates["months"]) == list(CLINICAL["months"])


def test_serial_numbers_under_any_heading_name_the_samples(tmp_path):
    numbers = pd.Index([9100 + 7 * number for number in range(12)], name="animal")
    VALUES.assign(status=CLINICAL["status"]).set_axis(numbers).to_csv(tmp_path / "matrix.csv")
    assert list(load(tmp_path, samples=None).features) == GENES
    VALUES.round().set_axis(numbers).to_csv(tmp_path / "matrix.csv")
    CLINICAL.set_axis(numbers).to_csv(tmp_path / "samples.csv")
    np.testing.assert_array_equal(load(tmp_path).values, VALUES.round())


def test_masses_name_features(tmp_path):
    masses = ["100.10", "101.5", "200.25", "300.1", "400.7"]
    VALUES.T.set_axis(pd.Index(masses, name="m/z")).to_csv(tmp_path / "matrix.csv")
    assert_clean(load(tmp_path), VALUES.set_axis(masses, axis=1))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (VALUES.stack().rename("value").reset_index(), 'long table.*"sample", "gene"'),
        (VALUES.round().T, "no column names the features"),
        (VALUES[["EGFR"]], "only one column"),
    ],
)
def test_tables_of_the_wrong_shape(tmp_path, table, message):
    table.to_csv(tmp_path / "matrix.csv", index=False)
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_a_labelled_sample_full_of_text_is_not_taken_for_a_description(tmp_path):
    table = VALUES.astype(object).assign(status=CLINICAL["status"])
    table.loc["S-03", GENES] = "failed"
    table.T.to_csv(tmp_path / "matrix.csv")
    with pytest.raises(InputError, match='sample "S-03" is "failed"'):
        load(tmp_path, samples=None)
