"""The manual's studies of several cohorts, layers and methods run on made-up files."""

from textwrap import indent

import pandas as pd
import pytest
import rdata

import omicsieve
from tests.app.workflow.support import MARKERS, simulate, write_files
from tests.docs.support import blocks, run

pytestmark = pytest.mark.slow
# Enough for each marker to show in each cohort.
N_SAMPLES = 400
QUICK = "repetitions: 2\ncalibrate: false\ngroups: false\n"


def config_of(page):
    return "".join(text for _, text in blocks(page, "yaml"))


def other_people(seed):
    x, sheet = simulate(N_SAMPLES, seed=seed)
    return x.add_prefix("other", axis=0), sheet.add_prefix("other", axis=0)


def run_study(config, folder):
    (folder / "my.yaml").write_text(config + QUICK)
    run("bash", "omicsieve run my.yaml --cores 1", folder)


def test_cohorts_in_their_own_files(tmp_path):
    x, sheet = simulate(N_SAMPLES)
    write_files(tmp_path, x, sheet[["status"]].replace("case", "sepsis"), "uk")
    x, sheet = other_people(seed=1)
    table = x.assign(group=sheet["status"].replace("case", "septic")).rename_axis(None)
    rdata.write_rda(tmp_path / "us.rda", {"us": table})
    run_study(config_of("docs/cohorts.md") + "methods: []\n", tmp_path)

    shortlist = pd.read_parquet(tmp_path / "results/sepsis/shortlist.parquet")
    assert set(shortlist.loc[shortlist["replicated"], "feature"]) >= set(MARKERS)


def test_several_methods_a_validation_cohort_and_new_samples(tmp_path):
    x, sheet = simulate(N_SAMPLES)
    x.T.to_csv(tmp_path / "expression.tsv", sep="\t")
    sheet.to_csv(tmp_path / "clinical.csv")
    x.head(3).to_csv(tmp_path / "new.tsv", sep="\t")
    write_files(tmp_path, *other_people(seed=1), "second")
    added = config_of("docs/methods.md") + config_of("docs/prediction.md")
    run_study(config_of("README.md") + indent(added, "    "), tmp_path)
    run(*blocks("docs/prediction.md", "console")[0], tmp_path)

    folder = tmp_path / "results/kidney"
    methods = set(pd.read_parquet(folder / "selection.parquet")["method"])
    assert methods == {"knockoffs", "deeppig", "lasso_knockoffs"}
    checked = pd.read_parquet(folder / "shortlist_validation.parquet")
    assert set(checked.loc[checked["replicated"], "feature"]) >= set(MARKERS)
    assert list(pd.read_csv(tmp_path / "scores.csv")["sample"]) == list(x.index[:3])


def two_layers(x):
    """Return logged RNA and raw intensities, each with two of the markers."""
    return x.iloc[:, ::2], (1000 * 2 ** x.iloc[:, 1::2]).round(1)


def test_layers_in_files(tmp_path):
    x, sheet = simulate(N_SAMPLES)
    rna, proteins = two_layers(x)
    rna.to_csv(tmp_path / "rna.tsv", sep="\t")
    proteins.to_csv(tmp_path / "proteins.csv")
    sheet.replace("case", "sepsis").to_csv(tmp_path / "patients.csv")
    rna.head(3).to_csv(tmp_path / "new.tsv", sep="\t")
    proteins.head(3).to_csv(tmp_path / "new.csv")
    x, sheet = other_people(seed=1)
    two_layers(x)[0].to_csv(tmp_path / "other_rna.tsv", sep="\t")
    sheet.replace("case", "sepsis").to_csv(tmp_path / "other_patients.csv")
    run_study(config_of("docs/layers.md") + "methods: []\n", tmp_path)

    shortlist = pd.read_parquet(tmp_path / "results/sepsis/shortlist.parquet")
    assert set(shortlist["feature"].head(4)) == set(MARKERS)
    assert "S002" in run(*blocks("docs/layers.md", "bash")[0], tmp_path)


def test_layers_in_python():
    x, sheet = simulate(N_SAMPLES)
    counts, proteins = two_layers(x)
    names = {"counts": counts, "proteins": proteins, "new_counts": counts.head(3)}
    names |= {"y": sheet["status"] == "case", "omicsieve": omicsieve}
    [(_, code)] = blocks("docs/layers.md", "python")
    quick = "y, repetitions=0, calibrate=False, groups=False, methods=[],"
    exec(code.replace("y,", quick, 1), names)
    assert set(names["result"].shortlist["feature"].head(4)) == set(MARKERS)
