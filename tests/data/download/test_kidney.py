"""The kidney example, from download to report."""

from pathlib import Path

import pandas as pd
import pytest

from tests.app.workflow.support import omicsieve
from tests.data.download import stock

EXAMPLE = Path(__file__).parents[3] / "config" / "examples" / "kidney.yaml"


@pytest.fixture(autouse=True)
def _stock(server):
    stock.xena(server, n_patients=150)
    stock.icgc(server, n_donors=25)
    stock.hgnc(server)
    stock.hallmark(server)


@pytest.mark.slow
def test_it_runs_to_the_report_and_a_second_run_downloads_nothing(server, tmp_path):
    server.faults[f"{stock.XENA}/TCGA-KIRC.star_tpm.tsv.gz"] = ["cut"]
    run = ["run", EXAMPLE, "--cores", "1", "--config", "repetitions=2", "calibrate=false"]
    assert "Report: " in omicsieve(*run, folder=tmp_path)

    results = tmp_path / "results" / "kidney"
    cox = pd.read_parquet(results / "cox.parquet").nsmallest(stock.N_PROGNOSTIC, "p_value")
    assert set(cox["symbol"]) == set(stock.SYMBOLS[: stock.N_PROGNOSTIC])
    assert (cox["hazard_ratio"] > 1).all()
    report = (results / "report.html").read_text()
    assert "one primary tumour per patient" in report
    assert "25 samples of the screening cohort" in report

    server.requests.clear()
    assert "Nothing to be done" in omicsieve(*run, folder=tmp_path)
    omicsieve("check", EXAMPLE, folder=tmp_path)
    assert not server.requests


@pytest.mark.slow
def test_a_fetched_mirror_holds_all_that_it_reads(server, tmp_path, monkeypatch):
    omicsieve("fetch", EXAMPLE, "--to", "mirror", folder=tmp_path)
    server.requests.clear()
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(tmp_path / "mirror"))
    assert '"n_samples": 150' in omicsieve("check", EXAMPLE, "--json", folder=tmp_path)
    assert not server.requests
