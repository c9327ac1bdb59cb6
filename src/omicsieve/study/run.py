"""A whole study in one process: the workflow's steps, one after another."""

import pandas as pd
from threadpoolctl import threadpool_limits

from omicsieve.core.terms import Device
from omicsieve.select.choice import MethodChoice
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.select.method import Method
from omicsieve.select.repeated import select_repetitions
from omicsieve.study.assembly import Findings, assemble
from omicsieve.study.associations import associations
from omicsieve.study.checked import Inputs
from omicsieve.study.evaluation import Repeated, repeat
from omicsieve.study.lists import MethodResult
from omicsieve.study.provenance import Provenance
from omicsieve.study.results import Results
from omicsieve.study.selection import (
    calibration_runs,
    feature_clusters,
    final_list,
    group_calibration_runs,
    group_lists,
)
from omicsieve.study.settings import Study
from omicsieve.study.tables import joined


def run_study(
    name: str, study: Study, inputs: Inputs, provenance: Provenance, device: Device
) -> Results:
    # One thread makes the sums, and so the results, those of the workflow's jobs.
    with threadpool_limits(1):
        dataset = inputs.dataset(study.fit_settings(provenance.seed))
        prepared = dataset.whole()
        clusters = feature_clusters(prepared) if study.methods or study.groups else pd.DataFrame()
        repeated = _repeated(study, dataset, device)
        methods = [
            _run_method(study, prepared, choice, repeated.lists[choice.label], device)
            for choice in study.methods
        ]
        groups = group_runs = pd.DataFrame()
        if study.groups:
            groups = group_lists(prepared, clusters)
            if study.calibrate:
                group_runs = group_calibration_runs(prepared, clusters, study.fdr)
        found = Findings(
            clusters,
            associations(prepared, inputs.gene_sets, study.shortlist_size, study.fdr),
            methods,
            groups,
            group_runs,
            joined([repeated.controls, *repeated.scores.values()]),
            repeated.held_out,
        )
        return assemble(name, study, inputs, found, provenance)


def _run_method(
    study: Study, prepared: Prepared, choice: MethodChoice, lists: pd.DataFrame, device: Device
) -> MethodResult:
    device = choice.device(device)
    final, arrays = final_list(prepared, choice, device)
    runs = (
        calibration_runs(prepared, choice, study.fdr, device) if study.calibrate else pd.DataFrame()
    )
    return MethodResult(choice.label, final, arrays, lists, runs, study.fdr)


def _repeated(study: Study, dataset: Dataset, device: Device) -> Repeated:
    numbers = dataset.numbers(range(study.repetitions))

    def method_or_lists(choice: MethodChoice) -> Method | pd.DataFrame:
        """Networks train faster for all repetitions at once."""
        if (method := choice.method()).uses_gpu and numbers:
            return select_repetitions(method, dataset, numbers, choice.device(device))
        return method

    methods = [(study.list_scoring(choice), method_or_lists(choice)) for choice in study.methods]
    return repeat(dataset, numbers, methods, study.panel_scoring())
