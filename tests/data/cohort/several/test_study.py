"""Several cohorts as one study: the split, the summary, the stored file and the jobs."""

from functools import cache

import anndata
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.sparse import csr_array, csr_matrix

import omicsieve
from omicsieve.app.config.load import load_config
from omicsieve.app.jobs.checksums import measure
from omicsieve.app.jobs.plan import Plan
from omicsieve.core.errors import InputError
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.store import read_cohort, write_cohort
from omicsieve.data.download.sources import Hgnc
from omicsieve.data.read import limits
from omicsieve.study.inputs import read_study_cohort
from tests.app.workflow import support as workflow
from tests.data.cohort.several.support import (
    BINARY,
    GENES,
    describe,
    load,
    parse,
    said,
    sizes,
    stacked,
    table,
    write,
)

TWO = {"a": table("a", 30), "b": table("b", features=GENES[5:])}
QUICK = {"methods": [], "groups": False, "calibrate": False, "repetitions": 0}


def assert_same(one, other):
    for key in ("samples", "sources", "subjects", "features", "symbols", "values"):
        np.testing.assert_array_equal(getattr(one, key), getattr(other, key))
    np.testing.assert_array_equal(one.outcome.values, other.outcome.values)
    pd.testing.assert_frame_equal(one.covariates, other.covariates)
    assert (one.left_out, one.sources_left_out) == (other.left_out, other.sources_left_out)


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_cohorts_rows_and_columns_changes_nothing(tmp_path, seed):
    tables = {
        "a": table("S", 24, seed=1, batch=["x", "y", "y"]),
        "b": table("S", 24, seed=2, features=[gene.title() for gene in GENES[5:]], batch=[*"xxy"]),
        "c": pd.concat([table("S", 24, seed=1)[:4], table("c")]).assign(batch=[*"xxy"] * 8),
        "d": table("d", status="case", batch="x"),
    }
    rng = np.random.default_rng(seed)
    shuffled = {
        name: tables[name].sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
        for name in rng.permutation(list(tables)).tolist()
    }
    expected = load(tmp_path, tables, covariates=["batch"])
    assert sizes(expected) == {"a": 24, "b": 24, "c": 20}
    assert_same(load(tmp_path, shuffled, covariates=["batch"]), expected)


def test_a_column_gives_the_same_study_as_files(tmp_path):
    assert_same(load(tmp_path, stacked(TWO)), load(tmp_path, TWO))


def test_a_cohorts_name_may_be_respelled_numbered_or_missing(tmp_path):
    sites = ["North", "North", "north ", "North", 2, "2.0", 2, 2, "", "unknown"]
    cohort = load(tmp_path, table("a", 50, site=sites))
    assert sizes(cohort) == {"North": 20, "2": 20}
    assert set(cohort.left_out.values()) == {'no value of "site"'}


def test_a_covariate_that_only_tells_the_cohorts_apart_is_dropped(tmp_path):
    tables = {at: table(name, batch=name, age=np.arange(20.5, 40)) for at, name in enumerate("abc")}
    summary = describe(tmp_path, stacked(tables), covariates=["site", "batch", "age"])
    assert summary.covariates == ["age"]
    assert 'constant within each cohort: "batch"' in said(summary)


def test_each_cohort_keeps_its_own_covariates(tmp_path):
    ages = np.random.default_rng(0).normal(50, 9, 20)
    tables = {"a": table("a", age=ages), "b": table("b", age=[*"ooy"]), "c": table("c")}
    with pytest.raises(InputError, match=r'cohort "c".*no column "age".*covariates: \[\]'):
        load(tmp_path, tables, covariates=["age"])
    cohort = load(tmp_path, tables, {"c": {"covariates": []}}, covariates=["age"])
    write_cohort(cohort, tmp_path / "cohort.npz")
    cohort = read_cohort(tmp_path / "cohort.npz")
    kinds = [[one.kind for one in cohort.source(name).covariates.dtypes] for name in tables]
    assert kinds == [["f"], ["O"], []]


@pytest.mark.parametrize("as_one", [False, True])
def test_each_cohort_keeps_its_own_qc_samples(tmp_path, as_one):
    tables = {name: table(name, 24, status=["case", "control"] * 10 + ["QC"] * 4) for name in "ab"}
    cohort = load(tmp_path, stacked(tables) if as_one else tables, qc={"status": "QC"})
    write_cohort(cohort, tmp_path / "cohort.npz")
    stored = read_cohort(tmp_path / "cohort.npz")
    assert_same(stored, cohort)
    for name, given in tables.items():
        np.testing.assert_array_equal(stored.source(name).layer.pooled, given[GENES][20:])


def cells(seed, genes):
    counts = np.random.default_rng(seed).poisson(0.4, (240, len(genes)))
    donors = np.arange(240) % 12
    obs = pd.DataFrame(
        {"donor": [f"D{at}" for at in donors], "status": np.where(donors % 2, "case", "control")}
    )
    obs.index = [f"cell{seed}-{at}" for at in range(240)]
    return anndata.AnnData(csr_matrix(counts, dtype=np.float32), obs, pd.DataFrame(index=genes))


def test_single_cells_stay_sparse_and_are_summed_within_cohorts(tmp_path):
    parts = {"a": cells(0, GENES), "b": cells(1, GENES[5:])}
    for name, one in parts.items():
        one.write_h5ad(tmp_path / f"{name}.h5ad")
    anndata.concat(parts, label="site", join="outer").write_h5ad(tmp_path / "all.h5ad")
    for files in (
        {"cohorts": {name: {"matrix": f"{name}.h5ad"} for name in parts}},
        {"matrix": "all.h5ad", "cohort_column": "site"},
    ):
        keys = files | {"outcome": BINARY, "subject": "donor"}
        settings = parse(tmp_path, keys)
        cohort, summary = read_study_cohort(settings, settings.preprocess, for_matching=False)
        assert isinstance(cohort.values, csr_array)
        assert cohort.source("b").values[:, 5:].sum() == parts["b"].X.sum()
        assert summary.n_subjects == 24
        summed = load_study_cohort(parse(tmp_path, keys | {"pseudobulk": True}))
        assert sizes(summed) == {"a": 12, "b": 12}
        assert np.nansum(summed.source("a").values) == parts["a"].X.sum()


def test_the_summary_describes_each_cohort_and_judges_within_it(tmp_path):
    tables = {name: one.copy() for name, one in TWO.items()}
    tables["b"][GENES[5:]] = np.exp2(tables["b"][GENES[5:]])
    tables["a"]["GENE00"] += 9 * (tables["a"]["status"] == "case")
    summary = describe(tmp_path, tables, {"b": {"preprocess": {"scale": "intensities"}}})
    members = {
        name: one.model_dump(exclude={"processing"}) for name, one in summary.cohorts.items()
    }
    assert {name: tuple(one.values()) for name, one in members.items()} == {
        "a": (30, {"control": 15, "case": 15}, 40, "as_is"),
        "b": (20, {"control": 10, "case": 10}, 35, "intensities"),
    }
    assert "40 features remain, and 35 are in all cohorts" in said(summary)
    (warning,) = summary.warnings
    assert warning.startswith('Cohort "a": Each of these features alone separates')


def test_the_size_limit_holds_for_the_union(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 1500)
    with pytest.raises(InputError, match="the cohorts together: too large"):
        load(tmp_path, TWO)


def test_stacked_files_with_other_shares_of_cases_are_allowed_for(tmp_path):
    tables = {"a": table("a", 40, status=["case"] * 3 + ["control"])}
    tables["b"] = table("b", 40, status=["control"] * 3 + ["case"])
    for name, one in tables.items():
        one.drop(columns=["months", "died"]).to_csv(tmp_path / f"{name}.csv")

    def summary(**keys):
        settings = parse(tmp_path, {"matrix": ["a.csv", "b.csv"], "outcome": BINARY} | keys)
        return read_study_cohort(settings, settings.preprocess, for_matching=False)[1]

    assert summary().covariates == summary(covariates=["file"]).covariates == ["file"]
    assert "`cohort_column: file`" in said(summary())
    split = summary(cohort_column="file")
    assert (list(split.cohorts), split.warnings) == (["a", "b"], [])


def test_analyse_takes_the_cohorts_by_name_or_as_values():
    both = stacked(TWO)
    x, sheet = both[GENES], both[["status", "site"]]
    larger = {"type": "binary", "positive": "control"}
    results = [
        omicsieve.analyse(both[[*GENES, "site"]], sheet["status"], cohort_column="site", **QUICK),
        omicsieve.analyse(
            x, "status", samples=sheet, cohort_column="site", outcome=larger, **QUICK
        ),
        omicsieve.analyse(x, sheet["status"], cohort_column=sheet["site"].to_numpy(), **QUICK),
    ]
    for result in results:
        assert list(result.summary.cohort.cohorts) == ["a", "b"]
        np.testing.assert_allclose(result.marginal["p_value"], results[0].marginal["p_value"])
    with pytest.raises(InputError, match=r"pd\.concat"):
        omicsieve.analyse(x, sheet["status"], cohorts={"a": {}})


def write_config(folder, tables, **keys):
    cohorts = {name: write(folder, name, one) for name, one in tables.items()}
    return workflow.write_config(folder, {"one": {"cohorts": cohorts, "outcome": BINARY} | keys})


def test_the_jobs_follow_every_cohorts_files(tmp_path):
    def steps(tables):
        plan = Plan(load_config(write_config(tmp_path, tables)), cache(measure))
        return {step.key: step for step in plan.steps.values()}

    before = steps(TWO)
    assert steps(dict(reversed(TWO.items()))).keys() == before.keys()
    assert not steps(TWO | {"b": table("b", seed=1)}).keys() & before.keys()
    spans = {tuple(step.job.settings.get("span", ())) for step in before.values()}
    assert spans == {(), (0, 100)}


def test_the_survey_asks_for_names_only_between_platforms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    identifiers = [f"ENSG{number:011}" for number in range(40)]
    for features, wanted in ((GENES, [Hgnc()]), (identifiers, [])):
        tables = {"a": table("a", features=features), "b": table("b", features=identifiers)}
        plan = Plan(load_config(write_config(tmp_path, tables)), cache(measure))
        for step in plan.surveys:
            step.job.run(**step.outputs)
        assert plan.missing_name_tables() == wanted


@pytest.mark.slow
def test_the_workflow_records_every_cohorts_files(tmp_path):
    config = write_config(tmp_path, TWO, **QUICK | {"repetitions": 100})
    assert 'Cohort "b": 20 samples' in workflow.omicsieve("check", config, folder=tmp_path)
    workflow.omicsieve("run", config, "--cores", 1, folder=tmp_path)
    origin = yaml.safe_load((tmp_path / "results/one/provenance.json").read_text())
    assert {one["name"] for one in origin["inputs"]} == {"a.tsv", "a.csv", "b.tsv", "b.csv"}


@pytest.mark.parametrize("as_one", [False, True])
@pytest.mark.parametrize("n_known", [0, 3])
def test_a_covariate_that_a_cohort_lacks_must_be_waived(tmp_path, n_known, as_one):
    ages = np.random.default_rng(0).normal(50, 9, 20)
    few = np.where(np.arange(20) < n_known, ages, np.nan)
    tables = {"a": table("a", age=ages), "b": table("b", age=few)}
    tables = stacked(tables) if as_one else tables
    remedy = r"\{column: age, not_in: \[b\]\}" if as_one else '"covariates"'
    with pytest.raises(InputError, match=f'"b".*{remedy}'):
        load(tmp_path, tables, covariates=["age"])
    waived = {"column": "age", "not_in": "b"} if as_one else "age"
    cohort = load(tmp_path, tables, {"b": {"covariates": []}}, covariates=[waived])
    assert [list(cohort.source(name).covariates) for name in "ab"] == [["age"], []]


def test_a_waiver_must_name_a_cohort_of_the_column(tmp_path):
    tables = {name: table(name, age=np.arange(20.5, 40)) for name in "ab"}
    covariates = [{"column": "age", "not_in": "c"}]
    with pytest.raises(InputError, match='names "c", but the cohorts are "a"'):
        load(tmp_path, stacked(tables), covariates=covariates)
    with pytest.raises(InputError, match='"not_in" needs "cohort_column"'):
        load(tmp_path, tables, covariates=covariates)
