"""All of a study's inputs at once, for `check` and `analyse`."""

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.study.checked import Inputs
from omicsieve.study.inputs import describe_cohort, read_study_gene_sets, read_study_network
from omicsieve.study.other_cohorts import rank_on_other_cohort, read_validation_cohort
from omicsieve.study.settings import Study


def read_inputs(study: Study, cohort: Cohort) -> tuple[Inputs, list[str]]:
    """Check the cohort, and read the other inputs in its names. Also returns their notes."""
    summary = describe_cohort(cohort, study, study.preprocess)
    genes = study.layer_genes
    sets = read_study_gene_sets(study.gene_sets, cohort, genes)
    notes = list(sets.notes)
    network = ranking = None
    if study.network:
        network, network_notes = read_study_network(study.network, cohort, genes)
        notes += network_notes
    if study.screen and study.screen.cohort:
        screen = study.screen
        ranking = rank_on_other_cohort(study.screen.cohort, screen.method, cohort, genes)
        notes += ranking.notes
    validation = {
        name: read_validation_cohort(one, cohort, genes)
        for name, one in study.validation_cohorts.items()
    }
    notes += [note for one in validation.values() for note in one.notes]
    return Inputs(cohort, summary, sets, ranking, validation, network), notes
