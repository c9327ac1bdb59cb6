"""The example studies, and each service's cohort, load with no more than an outcome."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from omicsieve.app.config.load import load_config
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.study.reading import read_inputs
from tests.data.download import stock

EXAMPLES = Path(__file__).parents[3] / "config" / "examples"
SURVIVAL = {"type": "survival", "time": "OS.time", "event": "OS"}


def load(matrix):
    return load_cohort(CohortInput(matrix=matrix, outcome=SURVIVAL))


def test_a_xena_project_needs_only_an_outcome(server):
    values, days, died = stock.xena(server)
    cohort = load({"source": "xena", "project": "TCGA-KIRC"})
    assert list(cohort.symbols) == stock.SYMBOLS
    np.testing.assert_allclose(cohort.values, values.T, rtol=1e-6)
    np.testing.assert_array_equal([cohort.outcome.values, cohort.outcome.events], [days, died])
    assert "not a primary tumour" in cohort.left_out["TCGA-AB-0000-11A"]


def test_an_icgc_project_needs_only_an_outcome(server):
    counts, days, _ = stock.icgc(server)
    cohort = load({"source": "icgc", "project": "RECA-EU"})
    np.testing.assert_array_equal(cohort.values, counts.T)
    np.testing.assert_array_equal(cohort.outcome.values, days)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "classes"),
    [("geo", [9, 16]), ("single-cell", [67, 70, 103])],
)
def test_the_examples_on_real_data(server, shared_data, monkeypatch, example, classes):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    server.files["ftp.ncbi.nlm.nih.gov/geo/platforms/GPLnnn/GPL570/annot/GPL570.annot.gz"] = (
        stock.gz("!platform_table_begin\nID\tGene symbol\n1053_at\tRFC2\n")
    )
    (study,) = yaml.safe_load((EXAMPLES / f"{example}.yaml").read_text())["studies"].values()
    inputs = {key: value for key, value in study.items() if key in CohortInput.model_fields}
    cohort = load_cohort(CohortInput(**inputs), for_matching=True)
    assert "RFC2" in cohort.symbols
    assert sorted(cohort.outcome.class_counts().values()) == classes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "sizes", "n_cases"),
    [
        ("colorectal", [107, 55, 104, 128, 157], [46, 27, 52, 75, 91]),
        ("tuberculosis", [44, 54, 47, 51], [28, 21, 16, 14]),
    ],
)
def test_the_examples_of_several_cohorts(server, shared_data, monkeypatch, example, sizes, n_cases):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    (study,) = load_config(EXAMPLES / f"{example}.yaml").studies.values()
    cohort = load_study_cohort(study)
    outcomes = [cohort.source(name).outcome for name in cohort.source_names]
    assert [len(one) for one in outcomes] == sizes
    assert [one.values.sum() for one in outcomes] == n_cases
    assert not server.requests


@pytest.mark.slow
def test_the_example_of_several_layers(server, shared_data, monkeypatch):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    (study,) = load_config(EXAMPLES / "labour.yaml").studies.values()
    inputs, _ = read_inputs(study, load_study_cohort(study))
    cohorts = inputs.cohort, inputs.validation["other women"]
    assert [one.has_layers.sum(axis=0).tolist() for one in cohorts] == [[150, 150], [27, 21]]
    assert [len(set(one.subjects)) for one in cohorts] == [53, 10]
    assert not server.requests
