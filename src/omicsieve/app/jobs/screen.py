"""Rank the study's features on another cohort."""

from pathlib import Path

from omicsieve.core.files import write_json
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.cohort.store import read_cohort
from omicsieve.data.genes.settings import GeneNames
from omicsieve.study.other_cohorts import rank_on_other_cohort


def run(
    inputs: CohortInput, method: str, genes: dict[str, GeneNames], cohort: Path, ranking: Path
) -> None:
    write_json(rank_on_other_cohort(inputs, method, read_cohort(cohort), genes), ranking)
