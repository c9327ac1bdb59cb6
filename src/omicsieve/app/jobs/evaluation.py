"""Score one method's lists, or the panels and controls, in some repetitions."""

from pathlib import Path

import pandas as pd

from omicsieve.app.jobs.files import read_dataset
from omicsieve.core.files import write_parquet
from omicsieve.core.terms import Device
from omicsieve.select.settings import FitSettings
from omicsieve.study.evaluation import list_scores, panel_scores
from omicsieve.study.prediction_records import ListScoring, PanelScoring
from omicsieve.study.tables import write_table


def run(
    fit: FitSettings,
    scoring: ListScoring | PanelScoring,
    device: Device,
    span: tuple[int, int],
    cohort: Path,
    scores: Path,
    ranking: Path | None = None,
    lists: Path | None = None,
    held_out: Path | None = None,
) -> None:
    dataset = read_dataset(cohort, fit, ranking)
    numbers = dataset.numbers(range(*span))
    if isinstance(scoring, ListScoring):
        found = list_scores(dataset, scoring, pd.read_parquet(lists), numbers, device)
    else:
        assert held_out is not None
        found, samples = panel_scores(dataset, scoring, numbers, device)
        write_parquet(samples, held_out)
    write_table(found, "evaluation", scores)
