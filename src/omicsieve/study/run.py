"""A whole study in one process: the workflow's steps, one after another."""

import pandas as pd
from threadpoolctl import threadpool_limits

from omicsieve.core.terms import Device
from omicsieve.select.choice import MethodChoice
from omicsieve.select.dataset import Dataset, Prepared
from omicsieve.select.repeated import select_repetitions
from omicsieve.study.assembly import Findings, assemble
from omicsieve.study.associations import associations
from omicsieve.study.checked import Inputs
from omicsieve.study.evaluation import list_scores, panel_scores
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
        methods = [_run_method(study, prepared, choice, device) for choice in study.methods]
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
            *_scores(study, dataset, methods, device),
        )
        return assemble(name, study, inputs, found, provenance)


def _run_method(
    study: Study, prepared: Prepared, choice: MethodChoice, device: Device
) -> MethodResult:
    device = choice.device(device)
    lists = runs = pd.DataFrame()
    final, arrays = final_list(prepared, choice, device)
    if numbers := prepared.dataset.numbers(range(study.repetitions)):
        lists = select_repetitions(choice.method(), prepared.dataset, numbers, device)
    if study.calibrate:
        runs = calibration_runs(prepared, choice, study.fdr, device)
    return MethodResult(choice.label, final, arrays, lists, runs, study.fdr)


def _scores(
    study: Study, dataset: Dataset, methods: list[MethodResult], device: Device
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not (numbers := dataset.numbers(range(study.repetitions))):
        return pd.DataFrame(), pd.DataFrame()
    controls, held_out = panel_scores(dataset, study.panel_scoring(), numbers, device)
    of_lists = (
        list_scores(dataset, study.list_scoring(choice), one.repeated, numbers, device)
        for choice, one in zip(study.methods, methods, strict=True)
    )
    return joined([controls, *of_lists]), held_out
