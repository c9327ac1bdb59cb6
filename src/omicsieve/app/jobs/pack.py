"""Do all the work of some repetitions that needs no GPU, so that each is prepared once.

Each piece of it is stored under a key of its own, and one that is there is not done again.
"""

from pathlib import Path

import pandas as pd

from omicsieve.app.jobs.files import read_dataset, read_parts
from omicsieve.app.jobs.parts import MethodPieces, PanelPieces
from omicsieve.core.files import write_parquet
from omicsieve.select.settings import FitSettings
from omicsieve.study.evaluation import repeat
from omicsieve.study.tables import write_table


def run(
    fit: FitSettings,
    span: tuple[int, int],
    methods: list[MethodPieces],
    panels: PanelPieces,
    cohort: Path,
    lists: Path,
    scores: Path,
    held_out: Path,
    ranking: Path | None = None,
    network: Path | None = None,
) -> None:
    dataset = read_dataset(cohort, fit, ranking, network)
    due = [one for one in methods if not (one.lists.exists() and one.scores.exists())]
    has_panels = panels.scores.exists() and panels.held_out.exists()
    found = repeat(
        dataset,
        dataset.numbers(range(*span)),
        [
            (one.scoring, pd.read_parquet(one.lists) if one.lists.exists() else one.method.method())
            for one in due
        ],
        None if has_panels else panels.scoring,
    )
    for one in due:
        if not one.lists.exists():
            write_parquet(found.lists[one.method.label].assign(method=one.method.label), one.lists)
        write_table(found.scores[one.method.label], "evaluation", one.scores)
    if not has_panels:
        write_table(found.controls, "evaluation", panels.scores)
        write_parquet(found.held_out, panels.held_out)

    write_parquet(read_parts([one.lists for one in methods]), lists)
    write_parquet(read_parts([panels.scores, *(one.scores for one in methods)]), scores)
    write_parquet(read_parts([panels.held_out]), held_out)
