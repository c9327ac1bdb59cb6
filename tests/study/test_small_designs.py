"""Real studies that are tiny, unequal or paired, and what their results say."""

import numpy as np
import pandas as pd
import pytest
import rdata
from scipy import stats

from benchmarks.designs.planting import read_r
from omicsieve import analyse, cox_table
from omicsieve.report.feature_view.facts import sizes
from omicsieve.report.methods_text import methods_paragraphs
from omicsieve.report.plots.associations import volcano
from omicsieve.report.results import UnwrittenResults
from omicsieve.report.sheets import workbook_sheets
from omicsieve.study.single_features import marginal_tests
from tests.study.cohorts import dataset

pytestmark = pytest.mark.slow
ONLY_TESTS = {"methods": [], "groups": False, "repetitions": 0, "calibrate": False}


def n_hits(values, y, outcome="binary", **options):
    table = marginal_tests(dataset(values, y, outcome, **options).whole())
    return np.sum(table.q_value <= 0.1)


def n_listed(p_values):
    return np.sum(stats.false_discovery_control(np.nan_to_num(p_values, nan=1.0)) <= 0.1)


def matched(shared_data, name):
    """Return tumours, and the same patients' normals in the same order."""
    values = read_r(shared_data / f"tcga-pancancer/{name}.RData")[name].to_pandas().T.sort_index()
    return (values[values.index.str[13:15] == code] for code in ("01", "11"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_four_classes_of_three(shared_data):
    study = rdata.read_rds(shared_data / "knockdown-3v3/se.rds")
    counts = np.asarray(study.assays.data.listData["counts"], float).T
    groups = study.colData.listData["group"]
    # Analysis of variance finds 13,992, and the moderated t tests 5,190 and 1,111.
    assert n_hits(counts, groups, "multiclass") > 0.9 * 13_992
    assert n_hits(counts[:6], groups[:6]) > 0.9 * 5190
    assert n_hits(counts[6:], groups[6:]) > 0.9 * 1111


def test_three_tumours_against_twelve_normals_and_five_pairs(shared_data):
    tumours, normals = (own.to_numpy() for own in matched(shared_data, "KIRC"))
    counts = []
    for rng in map(np.random.default_rng, range(10)):
        rows = rng.permutation(len(tumours))
        few, many, pairs = tumours[rows[:3]], normals[rows[3:15]], rows[:5]
        both, y = np.vstack([tumours[pairs], normals[pairs]]), np.arange(10) < 5
        counts.append(
            [
                n_hits(np.vstack([few, many]), np.arange(15) < 3),
                n_listed(stats.ttest_ind(few, many, equal_var=False).pvalue),
                n_hits(both, y, subjects=np.arange(10) % 5),
                n_listed(stats.ttest_rel(both[:5], both[5:]).pvalue),
            ]
        )
    unequal, welch, paired, paired_t = np.mean(counts, axis=0)
    assert unequal > 0.9 * welch > 500
    assert paired > paired_t > 500


def test_every_sample_of_a_partly_paired_study_counts(shared_data):
    betas = read_r(shared_data / "coad-methylation/beta.RData")["beta"].to_pandas().T
    y = read_r(shared_data / "coad-methylation/covariate.RData")["covariate"]["group"].to_numpy()
    values, patients = np.where(betas.isna(), np.nan, betas), betas.index.str[:12]
    prepared = dataset(values, y, subjects=patients).whole()
    table, logits = marginal_tests(prepared), prepared.preprocessor.observed(values)
    assert table.test.str.contains("partly paired").all()
    for column, code in (("class_mean", 1), ("rest_mean", 0)):
        np.testing.assert_allclose(table[column], np.nanmean(logits[y == code], axis=0), atol=1e-4)
    is_paired = patients.duplicated(keep=False)
    in_pairs = n_hits(values[is_paired], y[is_paired], subjects=patients[is_paired])
    assert np.sum(table.q_value <= 0.1) > in_pairs


def test_the_strongest_gene_in_paired_lung_tumours_ranks_first(shared_data):
    tumours, normals = matched(shared_data, "LUAD")
    values, n = pd.concat([tumours, normals]), len(tumours)
    y, patients = np.arange(2 * n) < n, values.index.str[:12].to_numpy()
    table = analyse(values, y, subject=patients, **ONLY_TESTS).marginal
    paired_t = pd.Series(stats.ttest_rel(tumours, normals).pvalue, values.columns).sort_values()
    assert table.feature[0] == paired_t.index[0]
    assert table.p_value[0] < 1e-25
    assert len(set(table.feature[:30]) & set(paired_t.index[:30])) >= 27


def test_a_survival_study_has_one_cox_test():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(80, 60))).add_prefix("g")
    age = pd.DataFrame({"age": rng.normal(60, 8, 80)})
    y = pd.DataFrame({"time": rng.exponential(np.exp(-x["g0"])), "event": rng.random(80) < 0.7})
    result = analyse(x, y, outcome="survival", covariates=age, **ONLY_TESTS)
    columns = ["feature", "p_value", "q_value"]
    pd.testing.assert_frame_equal(result.marginal[columns], result.cox[columns])
    np.testing.assert_allclose(np.exp(result.marginal.effect), result.cox.hazard_ratio)
    alone = cox_table(x, y, age).set_index("feature").loc[result.cox.feature]
    np.testing.assert_allclose(alone.p_value, result.cox.p_value, rtol=1e-3)


def test_the_report_gives_fold_changes_and_names_the_test():
    rng = np.random.default_rng(1)
    y = np.repeat(["ill", "well"], [5, 9])
    x = pd.DataFrame(2 ** (rng.normal(20, 2, 200) + rng.normal(0, 0.1, (14, 200)))).add_prefix("p")
    x.loc[y == "well", "p0"] *= 8
    x.loc[y == "well", "p1"] = 0
    result = analyse(x, y, **ONLY_TESTS)
    assert result.marginal.loc[0, "difference"] == pytest.approx(3, abs=0.2)

    results = UnwrittenResults(result._results)
    table = results.glossary.with_changes(results.table("marginal"))
    shown = pd.DataFrame(
        {own["name"]: own["cells"] for own in sizes(results, table)}, table["feature"]
    )
    low, high = shown.loc["p0", "log2 fold change"].split("(")[1].rstrip(")").split(" to ")
    assert float(low) < 3 < float(high)
    assert float(shown.loc["p0", "Mean in well"]) > float(shown.loc["p0", "Mean in ill"])
    assert list(shown.loc["p1", ["Detected in ill", "Detected in well"]]) == ["100%", "0%"]
    assert "difference_low" in workbook_sheets(results)["marginal"]
    assert "stand at the edges" in next(volcano(results)).caption
    text = " ".join(methods_paragraphs(results))
    assert "moderated t test (Smyth, 2004)" in text
    assert "each class its own variance" in text
    assert "the 1 feature with missing values" in text
    assert "permutation score test" not in text


@pytest.mark.parametrize("sizes", [(3, 12), (3, 3, 3, 3)])
def test_genes_that_are_on_in_one_small_class_only_are_found(sizes):
    rng, classes = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    means = rng.lognormal(4, 1.5, 2000) * rng.lognormal(0, 0.3, (len(classes), 2000))
    means[:, :10] = 300 * (classes == 0)[:, None]
    counts = pd.DataFrame(rng.poisson(means)).add_prefix("g")
    outcome = "binary" if len(sizes) == 2 else "multiclass"
    found = analyse(
        counts, classes, outcome=outcome, methods=[], groups=False, repetitions=0
    ).marginal
    assert set(found["feature"][found["q_value"] <= 0.1]) >= set(counts.columns[:10])


@pytest.mark.slow
def test_three_pairs_are_tested_and_the_report_says_what_could_not_be_done(tmp_path):
    rng, is_case = np.random.default_rng(0), np.arange(6) % 2
    values = rng.standard_normal((6, 200)) + 5 * rng.standard_normal((3, 200)).repeat(2, axis=0)
    values[:, :20] += 8 * is_case[:, None]
    result = analyse(pd.DataFrame(values), is_case, subject=np.arange(6) // 2, repetitions=2)
    assert set(result.marginal["feature"][:20]) == set(map(str, range(20)))
    assert (result.marginal["q_value"][:20] <= 0.1).all()
    result.write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "Too few samples to measure prediction" in page
    assert "too few independent samples to run" in page
