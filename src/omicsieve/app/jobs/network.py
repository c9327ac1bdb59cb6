"""Restate the network as links between the study's features."""

import logging
from pathlib import Path

from scipy.sparse import save_npz

from omicsieve.core.files import atomic_path
from omicsieve.data.cohort.settings import Sources
from omicsieve.data.cohort.store import read_cohort
from omicsieve.data.genes.settings import GeneNames
from omicsieve.study.inputs import read_study_network


def run(sources: Sources, genes: dict[str, GeneNames], cohort: Path, network: Path) -> None:
    links, notes = read_study_network(sources, read_cohort(cohort), genes)
    for sentence in notes:
        logging.getLogger("omicsieve").info(sentence)
    with atomic_path(network) as scratch:
        save_npz(scratch, links)
