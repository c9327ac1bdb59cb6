"""A study's inputs once they are read, and the training sets that they make."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.select.dataset import Dataset
from omicsieve.select.layered import Layers
from omicsieve.select.pooled import Cohorts
from omicsieve.select.settings import FitSettings
from omicsieve.study.records import GeneSets, Ranking
from omicsieve.study.summary import CohortSummary


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that a study reads, checked, and in the names of its own features."""

    cohort: Cohort
    summary: CohortSummary
    gene_sets: GeneSets
    ranking: Ranking | None = None
    validation: dict[str, Cohort] = field(default_factory=dict)
    network: csr_array | None = None

    def dataset(self, fit: FitSettings) -> Dataset:
        return dataset_of(self.cohort, fit, self.ranking, self.network)


def dataset_of(
    cohort: Cohort,
    fit: FitSettings,
    ranking: Ranking | None = None,
    network: csr_array | None = None,
) -> Dataset:
    order = None if ranking is None else np.searchsorted(cohort.features, ranking.features)
    if cohort.sources is not None:
        return Cohorts(cohort, fit, order, network)
    if len(cohort.layers) > 1:
        return Layers(cohort, fit, order, network)
    fit = fit.of_layer(cohort.layer.name)
    # The only cohort that remains of several keeps its own scale.
    for name in fit.cohort_preprocess.keys() - cohort.sources_left_out.keys():
        fit = fit.model_copy(update={"preprocess": fit.cohort_preprocess[name]})
    return Dataset(cohort, fit, order, network)
