"""Tables of gene names are downloaded by a local job, and by no job that a cluster may run."""

import json
import shutil
from contextlib import nullcontext
from hashlib import sha256
from pathlib import Path

import pytest

from omicsieve.app.config.load import load_config
from omicsieve.app.jobs.checksums import measure
from omicsieve.app.jobs.plan import Plan
from omicsieve.core.errors import InputError
from omicsieve.data.download.sources import Hgnc, Mgi
from tests.app.workflow.support import BINARY, omicsieve, simulate, write_config, write_files
from tests.data.download import stock

HUMAN = stock.IDS[:12]
MOUSE = [name.replace("ENSG", "ENSMUSG") for name in HUMAN]
SYMBOLS = stock.SYMBOLS[:12]


def write_study(folder, features, **settings):
    x, sheet = simulate(60, 12)
    (folder / "sets.gmt").write_text("\t".join(["set", "", *SYMBOLS[:6]]))
    study = write_files(folder, x.set_axis(features, axis=1), sheet) | {"outcome": BINARY}
    study |= {"methods": ["wilcoxon"], "gene_sets": "sets.gmt"} | settings
    return write_config(folder, {"named": study}, repetitions=0, calibrate=False, groups=False)


@pytest.mark.parametrize(
    ("features", "settings", "tables"),
    [
        (HUMAN, {}, [Hgnc()]),
        (MOUSE, {}, [Mgi()]),
        (MOUSE, {"gene_sets": [], "genes": {"hgnc": True}}, [Mgi()]),
        (SYMBOLS, {}, []),
    ],
)
def test_reading_jobs_ask_for_a_table_and_never_fetch_it(
    server, tmp_path, monkeypatch, features, settings, tables
):
    monkeypatch.chdir(tmp_path)
    stock.hgnc(server)
    plan = Plan(load_config(write_study(tmp_path, features, **settings)), measure)
    for step in plan.surveys:
        step.job.run(**step.outputs)
    assert plan.missing_name_tables() == tables
    with pytest.raises(InputError, match="could not be downloaded") if tables else nullcontext():
        for step in plan.checks:
            step.job.run(**step.inputs, **step.outputs)
    assert not server.requests


@pytest.mark.slow
def test_a_local_job_fetches_the_table_and_the_provenance_names_it(server, tmp_path):
    stock.hgnc(server)
    earlier = shutil.copytree(Path(__file__).parents[2] / "formats/1", tmp_path / "results/earlier")
    (earlier / "report.html").touch()
    config = write_study(tmp_path, HUMAN)
    omicsieve("run", config, "--cores", "2", folder=tmp_path)
    logs = [log for log in tmp_path.glob("logs/**/*.log") if "Downloading" in log.read_text()]
    assert [log.parent.name for log in logs] == ["name_tables"]
    read = json.loads((tmp_path / "results/named/provenance.json").read_text())["inputs"]
    served = sha256(server.files[stock.HGNC]).hexdigest()
    assert {"name": "HGNC gene names", "sha256": served} in read
    page = (tmp_path / "results/report.html").read_text()
    assert "earlier/report.html" in page and "named/report.html" in page
    assert "Nothing to be done" in omicsieve("run", config, folder=tmp_path)
