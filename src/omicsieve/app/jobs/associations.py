"""Make the shortlist, and test features one at a time, modules and gene sets."""

from pathlib import Path

from omicsieve.app.jobs.files import read_dataset, read_gene_sets
from omicsieve.select.settings import FitSettings
from omicsieve.study.associations import associations
from omicsieve.study.tables import write_table


def run(
    fit: FitSettings,
    shortlist_size: int,
    fdr: float,
    cohort: Path,
    gene_sets: Path | None = None,
    **tables: Path,
) -> None:
    prepared = read_dataset(cohort, fit).whole()
    found = associations(prepared, read_gene_sets(gene_sets), shortlist_size, fdr)
    for name, path in tables.items():
        write_table(found[name], name, path)
