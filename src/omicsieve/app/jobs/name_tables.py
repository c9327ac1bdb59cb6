"""Find which tables of gene names a study asks for, so that a local job can download them."""

from contextlib import suppress
from pathlib import Path

from omicsieve.core.errors import InputError
from omicsieve.core.files import write_json
from omicsieve.data.cohort.layers.settings import LayeredInput
from omicsieve.data.cohort.settings import Sources
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.genes.nomenclature import without_downloads
from omicsieve.study.inputs import read_study_gene_sets, read_study_network
from omicsieve.study.other_cohorts import read_validation_cohort
from omicsieve.study.records import NameTables


def run(
    study: StudyInput,
    others: list[LayeredInput],
    gene_sets: Sources,
    network: Sources,
    tables: Path,
) -> None:
    """Read as if no table were on hand, so that the answer does not depend on the cache.

    A fault here may only be the want of a table. The jobs that then read report any other.
    """
    with without_downloads(use_cache=False) as use, suppress(InputError):
        cohort = load_study_cohort(study, for_matching=bool(others or gene_sets or network))
        with suppress(InputError):
            read_study_gene_sets(gene_sets, cohort, study.layer_genes)
        with suppress(InputError):
            read_study_network(network, cohort, study.layer_genes)
        for other in others:
            with suppress(InputError):
                read_validation_cohort(other, cohort, study.layer_genes)
    write_json(NameTables(tables=use.wanted), tables)
