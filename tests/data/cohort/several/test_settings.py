"""What a cohort inherits, and the configs that make no sense."""

import pytest

from omicsieve.core.errors import InputError
from omicsieve.predict.reading import Reading
from omicsieve.study.settings import Study
from tests.data.cohort.several.support import BINARY, SURVIVAL, parse, study, table

TWO = {"a": table("a"), "b": table("b")}
FILES = {"a": {"matrix": "a.tsv"}, "b": {"matrix": "b.tsv"}}


def test_a_cohort_amends_three_blocks_and_replaces_other_keys(tmp_path):
    own = {
        "outcome": {"positive": "active"},
        "preprocess": {"scale": "counts"},
        "genes": {"annotation": "b.csv"},
        "covariates": [],
    }
    keys = {"preprocess": {"most_variable": 9}, "genes": {"platform": "GPL570", "hgnc": False}}
    settings = study(tmp_path, TWO, {"b": own}, covariates=["age"], duplicates="sum", **keys)
    a, b = settings.cohorts.values()
    assert (a.outcome.positive, a.covariate_names) == (("case",), ["age"])
    assert (b.outcome.column, b.outcome.positive, b.covariates) == ("status", ("active",), ())
    assert (b.preprocess.scale, b.preprocess.most_variable) == ("counts", 9)
    assert (a.genes.platform, b.genes.platform, b.genes.hgnc) == ("GPL570", None, False)
    assert Reading.of(settings).duplicates == "sum"
    assert Study.model_validate(settings.model_dump(mode="json")) == settings


def test_an_outcome_with_a_type_stands_alone(tmp_path):
    shared = BINARY | {"negative": "control"}
    settings = study(tmp_path, TWO, {"b": {"outcome": BINARY}}, outcome=shared)
    assert [one.outcome.negative for one in settings.parts] == [("control",), ()]


def test_the_study_needs_no_outcome_if_each_cohort_has_one(tmp_path):
    study(tmp_path, TWO)
    cohorts = {name: one | {"outcome": SURVIVAL} for name, one in FILES.items()}
    assert parse(tmp_path, {"cohorts": cohorts}).outcome_type == "survival"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, 'the key "matrix" is missing'),
        ({"cohorts": FILES, "matrix": "a.tsv"}, 'either "cohorts"'),
        ({"cohorts": FILES, "cohort_column": "site"}, 'either "cohorts"'),
        ({"cohorts": [*FILES.values()]}, 'each of the "cohorts" a name'),
        ({"cohorts": {"a": "a.tsv"}}, "cohorts.a: expected a block"),
        ({"cohorts": {"a": {"samples": "a.csv"}}}, 'cohorts.a: the key "matrix" is missing'),
        ({"cohorts": {"a": FILES["a"], "A": FILES["b"]}}, "is empty or taken"),
        ({"cohorts": {"a": FILES["a"] | {"cohort_column": "site"}}}, "cannot be split further"),
        ({"cohorts": {"a": FILES["a"] | {"fdr": 0.2}}}, 'cohorts.a: unknown key "fdr"'),
        ({"cohorts": {"a": FILES["a"] | {"outcome": SURVIVAL}}}, 'the cohort "a" is survival'),
        ({"cohorts": {"a": {"matrix": "gone.tsv"}}}, "gone.tsv does not exist"),
        ({"matrix": "a.tsv", "cohort_column": "status"}, "is the outcome or the subject"),
    ],
)
def test_a_senseless_config_is_refused(tmp_path, keys, message):
    study(tmp_path, TWO)
    with pytest.raises(InputError, match=message):
        parse(tmp_path, {"outcome": BINARY} | keys)


def test_other_cohorts_amend_the_outcome_as_the_studys_own_do(tmp_path):
    study(tmp_path, TWO)
    other = {"matrix": "b.tsv", "outcome": {"positive": "septic"}}
    keys = {"matrix": "a.tsv", "outcome": BINARY, "validation": other, "screen": {"cohort": other}}
    settings = parse(tmp_path, keys)
    for one in (settings.validation[0], settings.screening_cohort):
        assert (one.outcome.column, one.outcome.positive) == ("status", ("septic",))
