"""Classes are never swapped or mismatched, and a cohort that cannot be compared is left out."""

import pytest
import yaml

from omicsieve.core.errors import InputError
from tests.data.cohort.several.support import (
    BINARY,
    SURVIVAL,
    describe,
    load,
    said,
    sizes,
    stacked,
    table,
)

MULTICLASS = {"type": "multiclass", "column": "status"}
LEVEL = {"type": "continuous", "column": "months"}


def two(first, second):
    return {"a": table("a", 24, status=first), "b": table("b", 24, status=second)}


def test_each_cohort_names_its_own_positive_class(tmp_path):
    tables = two(["control", "case"], ["latent", "active"])
    with pytest.raises(InputError, match=r'cohort "b".*"case".*its own "positive"'):
        load(tmp_path, tables)
    for settings in (
        {"own": {"b": {"outcome": {"positive": "active"}}}},
        {"outcome": BINARY | {"positive": ["case", "active"]}},
    ):
        cohort = load(tmp_path, tables, **settings)
        assert cohort.outcome.labels == ("control or latent", "active or case")
        assert list(cohort.outcome.values) == [0, 1] * 24


def test_letter_case_makes_no_new_class(tmp_path):
    cohort = load(tmp_path, two(["control", "case"], ["CASE", "Control"]))
    assert cohort.outcome.labels == ("control", "case")
    assert list(cohort.outcome.values) == [0, 1] * 12 + [1, 0] * 12


def test_a_label_that_no_cohort_has_is_a_typo(tmp_path):
    with pytest.raises(InputError, match='names "activ"'):
        load(
            tmp_path,
            two(["control", "case"], ["control", "case", "active"]),
            outcome=BINARY | {"positive": ["case", "activ"]},
        )


def test_a_word_cannot_be_positive_here_and_negative_there(tmp_path):
    tables = two(["control", "case"], ["control", "case"])
    with pytest.raises(InputError, match='"case" is positive in the cohort "a", but negative'):
        load(tmp_path, tables, {"b": {"outcome": {"positive": "control"}}})


def test_codes_may_be_reversed_on_purpose(tmp_path):
    own = {"b": {"outcome": {"positive": 0}}}
    cohort = load(tmp_path, two([0, 1], [1, 0]), own, outcome=BINARY | {"positive": 1})
    assert cohort.outcome.labels == ("negative", "positive")
    assert list(cohort.outcome.values) == [0, 1] * 24


def test_codes_from_zero_and_from_one_stop_the_run(tmp_path):
    tables, outcome = two([0, 1], [1, 2]), BINARY | {"positive": 1}
    for given in (tables, stacked(tables)):
        with pytest.raises(InputError, match='"a" is coded 0 and 1, and "b" 1 and 2'):
            load(tmp_path, given, outcome=outcome)
    for own, codes in (({"positive": 2}, [0, 1]), ({"positive": 1, "negative": 2}, [1, 0])):
        cohort = load(tmp_path, tables, {"b": {"outcome": own}}, outcome=outcome)
        assert list(cohort.source("b").outcome.values) == codes * 12


def test_event_codes_from_zero_and_from_one_stop_the_run(tmp_path):
    tables = {"a": table("a"), "b": table("b", died=[2, 2, 1])}
    with pytest.raises(InputError, match='Move "event_value"'):
        load(tmp_path, tables, outcome=SURVIVAL | {"event_value": 1})
    cohort = load(tmp_path, tables, {"b": {"outcome": {"event_value": 2}}}, outcome=SURVIVAL)
    assert cohort.outcome.events.sum() == 28


def test_a_cohort_may_lack_one_of_many_classes(tmp_path):
    cohort = load(tmp_path, two(["CD", "UC", "well"], ["Well", "uc"]), outcome=MULTICLASS)
    assert cohort.outcome.labels == ("CD", "UC", "Well")
    assert list(cohort.outcome.values) == [0, 1, 2] * 8 + [2, 1] * 12
    assert 'The cohort "b" has no "CD"' in said(cohort)


@pytest.mark.parametrize("as_one", [False, True])
def test_classes_that_never_meet_must_be_declared(tmp_path, as_one):
    tables = two(["CD", "UC", "control"], ["CD", "UC", "healthy"])
    tables = stacked(tables) if as_one else tables
    with pytest.raises(InputError, match=r"CD: CD, UC: UC, control: \[control, healthy\]"):
        load(tmp_path, tables, outcome=MULTICLASS)
    joined = {"CD": "CD", "UC": "UC", "control": ["control", "healthy"]}
    for classes, counts in ((joined, [16] * 3), ([*joined, "healthy"], [16, 16, 8, 8])):
        cohort = load(tmp_path, tables, outcome=MULTICLASS | {"classes": classes})
        assert list(cohort.outcome.class_counts().values()) == counts


@pytest.mark.parametrize("as_one", [False, True])
@pytest.mark.parametrize(
    ("outcome", "odd", "reason"),
    [
        (BINARY, table("c", status="case"), "only one class"),
        (BINARY, table("c", status="control"), "only one class"),
        (BINARY, table("c", status=["case"] * 2 + ["control"] * 18), '"case" has 2 samples'),
        (BINARY, table("c", 9), "9 samples, but needs 10"),
        (
            BINARY | {"negative": ["control", "latent"]},
            table("c", status=["control", "latent"]),
            "only one class",
        ),
        (MULTICLASS, table("c", status="case"), "only one class"),
        (SURVIVAL, table("c", died=0), "0 events"),
        (SURVIVAL | {"event_value": 1}, table("c", died=0), "0 events"),
        (LEVEL, table("c", months=7.5), "same outcome|1 distinct values"),
    ],
)
def test_a_cohort_with_nothing_to_compare_is_left_out(tmp_path, outcome, odd, reason, as_one):
    tables = {"a": table("a"), "b": table("b"), "c": odd}
    summary = describe(tmp_path, stacked(tables) if as_one else tables, outcome=outcome)
    assert list(summary.cohorts) == ["a", "b"]
    assert summary.n_samples == 40
    assert any(part in summary.cohorts_left_out["c"] for part in reason.split("|"))
    assert 'The cohort "c" is left out' in said(summary)


def test_the_last_cohort_is_an_ordinary_study_on_its_own_scale(tmp_path):
    tables = {"a": table("a", status="case"), "b": table("b")}
    summary = describe(tmp_path, tables, {"b": {"preprocess": {"scale": "intensities"}}})
    assert (summary.cohorts, summary.scale, summary.n_samples) == ({}, "intensities", 20)
    assert '"b" is the only cohort' in said(summary)


def test_cohorts_that_are_the_classes_cannot_be_compared(tmp_path):
    with pytest.raises(InputError, match=r'no cohort can be analysed.*"a": it has only one class'):
        load(tmp_path, stacked(two("case", "control")))


def test_times_in_other_units_are_noted_and_refuse_one_cut(tmp_path):
    tables = {"a": table("a", 40), "b": table("b", 40)}
    assert "units" not in said(load(tmp_path, tables, outcome=SURVIVAL))
    tables["b"]["months"] *= 12
    assert "units seem to differ" in said(load(tmp_path, tables, outcome=SURVIVAL))
    outcome = SURVIVAL | {"long_term": {"after": 50}}
    with pytest.raises(InputError, match='"long_term" in its own unit'):
        load(tmp_path, tables, outcome=outcome)
    own = {"b": {"outcome": {"long_term": {"after": 600}}}}
    assert set(sizes(load(tmp_path, tables, own, outcome=outcome))) == {"a", "b"}


@pytest.mark.parametrize("as_one", [False, True])
@pytest.mark.parametrize("after", [3, 730])
def test_one_cut_is_refused_although_it_leaves_a_cohort_one_class(tmp_path, after, as_one):
    tables = {"a": table("a", 60), "b": table("b", 60)}
    tables["b"]["months"] = 30 * tables["b"]["months"] + 2
    outcome = SURVIVAL | {"long_term": {"after": after}}
    with pytest.raises(InputError, match='"long_term" in its own unit'):
        load(tmp_path, stacked(tables) if as_one else tables, outcome=outcome)


def test_shifted_codes_of_many_classes_get_a_remedy_that_aligns_them(tmp_path):
    tables = two([0, 1, 2], [1, 2, 3])
    with pytest.raises(InputError, match=r'shifted.*give "b" the line') as error:
        load(tmp_path, tables, outcome=MULTICLASS)
    line = yaml.safe_load(str(error.value).split("`")[1])
    cohort = load(tmp_path, tables, {"b": line}, outcome=MULTICLASS)
    assert list(cohort.outcome.values) == [0, 1, 2] * 16
