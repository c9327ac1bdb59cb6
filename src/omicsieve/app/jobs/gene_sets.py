"""Restate the gene sets in the study's own feature names."""

from pathlib import Path

from omicsieve.core.files import write_json
from omicsieve.data.cohort.settings import Sources
from omicsieve.data.cohort.store import read_cohort
from omicsieve.data.genes.settings import GeneNames
from omicsieve.study.inputs import read_study_gene_sets


def run(sources: Sources, genes: dict[str, GeneNames], cohort: Path, gene_sets: Path) -> None:
    write_json(read_study_gene_sets(sources, read_cohort(cohort), genes), gene_sets)
