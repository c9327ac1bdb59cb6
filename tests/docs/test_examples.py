"""Each assay's example in the manual finds the marker that made-up files hold."""

from pathlib import Path
from textwrap import indent

import numpy as np
import pandas as pd
import pytest

from omicsieve.app.cli import main
from omicsieve.app.config.load import load_config
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.study.associations import associations
from omicsieve.study.reading import read_inputs
from tests.data.read.tools import htseq
from tests.docs.support import blocks

EXAMPLES = {text.partition(":")[0]: text for _, text in blocks("docs/examples.md", "yaml")}
SAMPLES = pd.Index([f"S{number:02d}" for number in range(60)], name="sample")
IS_CASE = np.arange(60) >= 30
STATUS = np.where(IS_CASE, "case", "control")


def log_levels(rng, name, noise=0.3):
    """Return 80 features, of which the first is higher in cases."""
    levels = rng.uniform(5, 11, 80) + noise * rng.standard_normal((60, 80))
    levels[:, 0] = 8 + noise * (rng.standard_normal(60) + 4 * IS_CASE)
    return pd.DataFrame(levels, SAMPLES, map(name.format, range(80)))


def write_sheet(**columns):
    pd.DataFrame(columns, SAMPLES).to_csv("samples.csv")


def rna(rng):
    htseq(Path("htseq"), (2 ** log_levels(rng, "GENE{}")).apply(rng.poisson))
    write_sheet(status=STATUS, batch=["a", "b"] * 30)
    return "counts", "GENE0"


def arrays(rng):
    levels = log_levels(rng, "10{}_at")
    levels.T.to_csv("rma.tsv", sep="\t")
    symbols = [f"GENE{number}" for number in range(80)]
    pd.DataFrame({"probe": levels.columns, "symbol": symbols}).to_csv("probes.csv", index=False)
    write_sheet(months=rng.exponential(np.where(IS_CASE, 5, 60)), died=[1, 1, 1, 0] * 15)
    return "as_is", "100_at"


def metabolites(rng):
    peaks = 1000 * 2 ** log_levels(rng, "M{}")
    pooled = pd.DataFrame({f"QC{n}": peaks.mean() * rng.normal(1, 0.05, 80) for n in range(4)}).T
    peaks = pd.concat([peaks, pooled]).rename_axis("sample")
    peaks.to_csv("peaks.csv")
    pd.DataFrame({"status": [*STATUS, *["QC"] * 4]}, peaks.index).to_csv("injections.csv")
    return "intensities", "M0"


def methylation(rng):
    betas = 1 / (1 + 2 ** (8 - log_levels(rng, "cg{:08d}")))
    betas.T.to_csv("betas.tsv", sep="\t")
    write_sheet(age=rng.normal(40 + 30 * IS_CASE, 5).round(1))
    return "methylation", "cg00000000"


def gut(rng):
    levels = 2 ** log_levels(rng, "k__Bacteria|g__Genus{0}|s__Species{0}", noise=1)
    percent = 100 * levels.T / levels.sum(axis=1)
    percent.rename_axis("clade_name").to_csv("metaphlan.tsv", sep="\t")
    write_sheet(status=STATUS, patient=[f"P{number // 2}" for number in range(60)])
    return "proportions", "Genus0"


def monocytes(rng):
    anndata = pytest.importorskip("anndata")
    levels = 2 ** log_levels(rng, "GENE{}") / 500
    counts = rng.poisson(levels.to_numpy().repeat(80, axis=0))
    about = {"donor": SAMPLES.repeat(80), "status": STATUS.repeat(80)}
    cells = pd.DataFrame(about | {"cell_type": ["monocyte", "T cell"] * 2400})
    data = anndata.AnnData(np.log1p(counts), cells.rename("cell{}".format))
    data.var_names, data.layers["counts"] = levels.columns, counts
    data.write_h5ad("cells.h5ad")
    return "counts", "GENE0"


WRITERS = {one.__name__: one for one in (rna, arrays, metabolites, methylation, gut, monocytes)}


@pytest.mark.parametrize("name", EXAMPLES | WRITERS)
def test_the_example_puts_its_marker_first(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    scale, marker = WRITERS[name](np.random.default_rng(0))
    Path("my.yaml").write_text("studies:\n" + indent(EXAMPLES[name], "  "))
    main(["check", "my.yaml"])
    assert f"{name}: 60 samples" in capsys.readouterr().out

    study = load_config(Path("my.yaml")).studies[name]
    inputs, _ = read_inputs(study, load_study_cohort(study, for_matching=False))
    assert inputs.summary.scale == scale
    prepared = inputs.dataset(study.fit_settings(1)).whole()
    found = associations(prepared, inputs.gene_sets, study.shortlist_size, study.fdr)
    assert found["shortlist"]["feature"].iloc[0].endswith(marker)
