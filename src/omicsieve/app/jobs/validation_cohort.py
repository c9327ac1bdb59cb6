"""Read and check the cohort that will test the panel."""

from pathlib import Path

from omicsieve.data.cohort.layers.settings import LayeredInput
from omicsieve.data.cohort.store import read_cohort, write_cohort
from omicsieve.data.genes.settings import GeneNames
from omicsieve.study.other_cohorts import read_validation_cohort


def run(
    inputs: LayeredInput, genes: dict[str, GeneNames], cohort: Path, validation_cohort: Path
) -> None:
    write_cohort(read_validation_cohort(inputs, read_cohort(cohort), genes), validation_cohort)
