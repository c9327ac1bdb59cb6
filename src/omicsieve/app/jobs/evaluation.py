"""Score the lists that a training job made in some repetitions."""

from pathlib import Path

import pandas as pd

from omicsieve.app.jobs.files import read_dataset
from omicsieve.select.settings import FitSettings
from omicsieve.study.evaluation import repeat
from omicsieve.study.prediction_records import ListScoring
from omicsieve.study.tables import write_table


def run(
    fit: FitSettings,
    scoring: ListScoring,
    span: tuple[int, int],
    cohort: Path,
    lists: Path,
    scores: Path,
    ranking: Path | None = None,
) -> None:
    dataset = read_dataset(cohort, fit, ranking)
    found = repeat(dataset, dataset.numbers(range(*span)), [(scoring, pd.read_parquet(lists))])
    write_table(found.scores[scoring.label], "evaluation", scores)
