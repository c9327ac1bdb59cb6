"""Measure the FDR and power of the list of groups, on outcomes planted in the study's matrix."""

from pathlib import Path

import pandas as pd

from omicsieve.app.jobs.files import read_dataset
from omicsieve.select.settings import FitSettings
from omicsieve.study.selection import group_calibration_runs
from omicsieve.study.tables import write_table


def run(
    fit: FitSettings,
    fdr: float,
    cohort: Path,
    clusters: Path,
    runs: Path,
    ranking: Path | None = None,
) -> None:
    prepared = read_dataset(cohort, fit, ranking).whole()
    table = group_calibration_runs(prepared, pd.read_parquet(clusters), fdr)
    write_table(table, "calibration", runs)
