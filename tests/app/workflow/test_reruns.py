"""Whatever ran before, a run equals a fresh run."""

import json
import random
import re
import shutil
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

from omicsieve.app.jobs import index
from tests.app.workflow.edits import Project, edit
from tests.app.workflow.support import omicsieve, run_logs

FORMAT_1 = Path(__file__).parents[2] / "formats" / "1"
RULES = {
    "cohort": "read_cohort",
    "gene_sets": "read_gene_sets",
    "network": "read_network",
    "validation_cohort": "read_validation_cohort",
    "final": "select_final",
    "repetitions": "run_repetitions",
    "evaluation": "run_repetitions",
    "clusters": "cluster_features",
    "associations": "test_associations",
    "results": "collect",
}
USERS_OWN = ["notes.txt", "figures/mine.svg", "methods/mine.npz"]


def run(project, *options, ok=True):
    """Return the rules that ran."""
    arguments = ["run", project.config(), "--cores", "2", *options]
    earlier = run_logs(project.folder)
    printed = omicsieve(*arguments, folder=project.folder, ok=ok)
    details = printed + run_logs(project.folder).removeprefix(earlier)
    return re.findall(r"^(?:local)?rule (\w+):", details, re.MULTILINE)


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_sequence_of_edits_and_faults_ends_as_a_fresh_run(tmp_path):
    project = Project(tmp_path, calibrate=False, groups=False)
    results = tmp_path / "results/main"
    run(project)
    for name in USERS_OWN:
        (results / name).write_text("mine")

    # Only a checksum shows these edits, and Snakemake's own records are gone.
    edit(project, "touch")
    assert not run(project, "--dry-run")
    affected = edit(project, "gmt") | edit(project, "annotation")
    shutil.rmtree(tmp_path / ".snakemake")
    planned = set(run(project, "--dry-run"))
    assert planned >= {RULES[stage] for stage in affected}
    assert not planned & {"select_final", "run_repetitions"}

    # Long jobs wait for a bad file that they do not read, and undoing all leaves nothing stale.
    affected = edit(project, "seed")
    (tmp_path / "sets.gmt").rename(tmp_path / "kept.gmt")
    (tmp_path / "sets.gmt").write_text("no,gene,set\n")
    assert "select_final" not in run(project, "--keep-going", ok=False)
    (tmp_path / "kept.gmt").replace(tmp_path / "sets.gmt")

    names = ["gmt", "fdr", "sheet", "methods", "validation block", "gene sets block", "network"]
    for name in random.Random(0).sample(names, len(names)):
        affected |= edit(project, name)
    removed = {"gene_sets", "validation_cohort"}
    assert set(run(project)) >= {RULES[stage] for stage in (affected & RULES.keys()) - removed}
    (results / "figures/volcano.svg").rename(tmp_path / "volcano.svg")
    assert "publish_main" in run(project, "--dry-run")
    (tmp_path / "volcano.svg").rename(results / "figures/volcano.svg")

    edited = (tmp_path / "results").rename(tmp_path / "edited") / "main"
    shutil.rmtree(tmp_path / ".snakemake")
    run(project)
    assert files_under(edited) == files_under(results) | set(map(Path, USERS_OWN))
    assert not (edited / "methods/wilcoxon.npz").exists()
    for table in results.glob("*.parquet"):
        ours, fresh = pd.read_parquet(edited / table.name), pd.read_parquet(table)
        pd.testing.assert_frame_equal(ours, fresh, check_exact=True, obj=table.name)
    for name in ("summary.json", "panel.json", "provenance.json"):
        assert (edited / name).read_text() == (results / name).read_text()
    read = json.loads((edited / "provenance.json").read_text())["inputs"]
    assert {one["name"]: one["sha256"] for one in read} == {
        name: sha256((tmp_path / name).read_bytes()).hexdigest()
        for name in ("data.tsv", "data.csv", "probes.csv", "hgnc.txt", "links.tsv")
    }

    edit(project, "other study")
    assert run(project, "--dry-run").count("select_final") == 1


def test_the_index_keeps_the_studies_of_other_configs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("first", "second", "damaged"):
        (shutil.copytree(FORMAT_1, tmp_path / "results" / name) / "report.html").touch()
    Path("results/damaged/summary.json").write_text("{")
    index.run(Path("results/report.html"))
    page = Path("results/report.html").read_text()
    assert all(f"{name}/report.html" in page for name in ("first", "second", "damaged"))
    assert page.count("5 of 32 features") == 2
    assert index.index_is_current(Path("results"))
    shutil.rmtree("results/first")
    assert not index.index_is_current(Path("results"))
