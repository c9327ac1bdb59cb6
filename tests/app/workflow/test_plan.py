"""Which jobs an edit reruns. A job runs if no earlier run made the outputs that it names."""

import os
import random
import shutil
import subprocess
import sys
from functools import cache

import pandas as pd
import pytest

from omicsieve.app.config.load import load_config
from omicsieve.app.jobs import checksums
from omicsieve.app.jobs.plan import Plan
from omicsieve.core.errors import InputError
from omicsieve.data.download.fetch import fetch
from omicsieve.data.download.sources import Msigdb
from omicsieve.study import evaluation
from tests.app.workflow.edits import EDITS, FITS, LONG_JOBS, Project, edit
from tests.app.workflow.support import BINARY, write_config
from tests.data.download import stock
from tests.data.download.conftest import server  # noqa: F401


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


def steps(config):
    plan = Plan(load_config(config), cache(checksums.remember))
    own = ((next(iter(step.outputs.values())), step) for step in plan.steps.values())
    return {file: step for file, step in own if file.startswith("results/main/")}


def rerun(before, after):
    return {after[file].job.stage for file in after.keys() - before.keys()}


def stages(found):
    return {step.job.stage for step in found.values()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_edits_rerun_all_that_they_affect_and_no_other_long_job(project, seed):
    before = steps(project.config())
    for name in random.Random(seed).sample([*EDITS] * 2, 2 * len(EDITS)):
        affected = edit(project, name)
        after = steps(project.config())
        assert rerun(before, after) >= affected & stages(after), name
        assert affected or not rerun(before, after), name
        if name != "methods":
            assert rerun(before, after) & LONG_JOBS <= affected, name
        if affected >= FITS:
            kept = {file: after[file] for file in after.keys() & before.keys()}
            assert not stages(kept) & FITS, name
        before = after


def test_a_network_reruns_only_the_method_that_uses_it(project):
    project.study["methods"] = ["lasso", "gedfn"]
    before = steps(project.config())
    edit(project, "network")
    new = steps(project.config()).keys() - before.keys()
    assert [file.split("/")[-2] for file in new if file.endswith("final.json")] == ["gedfn"]


def run_pack(project):
    """Return the tables of the study's only pack of repetitions."""
    found = steps(project.config()).values()
    for step in (one for stage in ("cohort", "pack") for one in found if one.job.stage == stage):
        step.job.run(**step.inputs, **step.outputs)
    return step, [pd.read_parquet(file) for file in step.outputs.values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "spared"),
    [("fdr", ["select_prepared", "score_panels"]), ("panel size", ["select_prepared"])],
)
def test_a_pack_redoes_only_what_changed_and_equals_a_fresh_one(project, monkeypatch, name, spared):
    run_pack(project)
    edit(project, name)
    with monkeypatch.context() as patch:
        for function in spared:
            patch.delattr(evaluation, function)
        step, tables = run_pack(project)
        step.forget_pieces()
        with pytest.raises(NameError):
            run_pack(project)
    for table, fresh in zip(tables, run_pack(project)[1], strict=True):
        assert len(table)
        pd.testing.assert_frame_equal(table, fresh, check_exact=True)


def test_a_screening_cohort_reruns_selection(project):
    project.study["screen"] = {"keep": 5, "cohort": project.study.pop("validation")}
    before = steps(project.config())
    edit(project, "validation sheet")
    assert rerun(before, steps(project.config())) >= {"screen", *LONG_JOBS}


@pytest.mark.parametrize("name", ["barcodes.tsv", "more/b.star_gene_counts.tsv"])
def test_a_file_inside_a_folder_counts(project, name):
    (project.folder / "cells/more").mkdir(parents=True)
    for file in ("matrix.mtx", "barcodes.tsv"):
        (project.folder / "cells" / file).write_text("1")
    config = write_config(project.folder, {"main": {"matrix": "cells", "outcome": BINARY}})
    before = steps(config)
    (project.folder / "cells" / name).write_text("2")
    assert rerun(before, steps(config)) >= FITS


def test_a_download_that_arrives_changed_reruns_its_readers(project, server):  # noqa: F811
    project.study["gene_sets"] = {"source": "msigdb"}
    found = []
    for genes in (b"G000", b"G001"):
        shutil.rmtree(os.environ["OMICSIEVE_CACHE"], ignore_errors=True)
        server.files[f"{stock.MSIGDB}/2024.1.Hs/h.all.v2024.1.Hs.symbols.gmt"] = b"a\t\t" + genes
        fetch(Msigdb())
        found.append(steps(project.config()))
    assert rerun(*found) == {"gene_sets", "associations", "results"}


def test_a_large_file_is_hashed_again_only_after_a_write(project, monkeypatch):
    monkeypatch.setattr(checksums, "_ALWAYS_HASHED_BYTES", 0)
    monkeypatch.setattr(checksums, "_COARSEST_CLOCK_NS", 0)
    before = steps(project.config())
    with monkeypatch.context() as patch:
        patch.delattr(checksums, "file_sha256")
        assert not rerun(before, steps(project.config()))
    edit(project, "matrix")
    assert rerun(before, steps(project.config())) >= FITS


def test_moving_the_folder_reruns_only_what_records_its_path(project, monkeypatch):
    before = steps(project.config())
    moved = shutil.copytree(project.folder, f"{project.folder}-moved")
    monkeypatch.chdir(moved)
    assert rerun(before, steps(project.folder / moved / "config.yaml")) == {"results"}


@pytest.mark.parametrize("name", ["matrix", "annotation"])
def test_a_job_refuses_an_input_that_changed_after_the_run_began(project, name):
    (step,) = [one for one in steps(project.config()).values() if one.job.stage == "cohort"]
    edit(project, name)
    with pytest.raises(InputError, match="has changed since this run began"):
        step.job.run(**step.outputs)
    assert not step.is_done()


@pytest.mark.parametrize("edited", ["report/templates/page.css", "data/read/delimited.py"])
def test_an_edit_to_the_package_changes_its_digest(tmp_path, monkeypatch, edited):
    package = shutil.copytree(checksums._PACKAGE, tmp_path / "package")
    monkeypatch.setattr(checksums, "_PACKAGE", package)
    before = checksums.software_digest.__wrapped__()
    (package / "__pycache__").mkdir(exist_ok=True)
    (package / "__pycache__/new.pyc").touch()
    assert checksums.software_digest.__wrapped__() == before
    (package / edited).write_text("")
    assert checksums.software_digest.__wrapped__() != before


@pytest.mark.slow
def test_planning_does_not_import_torch(project):
    project.study["methods"] = ["stg"]
    code = (
        "import sys, pathlib; from omicsieve.app.jobs import checksums, gpus, index, plan;"
        "from omicsieve.app.config.load import load_config;"
        "plan.Plan(load_config(pathlib.Path(sys.argv[1])), checksums.remember);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, project.config()], check=True)
