"""Write a study's tables, its frozen panel and its summary."""

from pathlib import Path

import numpy as np
import pandas as pd

from omicsieve.app.jobs.files import read_gene_sets, read_parts, read_ranking
from omicsieve.app.jobs.parts import MethodParts, Parts
from omicsieve.core.files import read_json
from omicsieve.data.cohort.store import read_cohort
from omicsieve.study.assembly import Findings, assemble
from omicsieve.study.checked import Inputs
from omicsieve.study.lists import MethodResult
from omicsieve.study.provenance import Receipt, provenance
from omicsieve.study.records import FinalList
from omicsieve.study.settings import Study
from omicsieve.study.summary import CohortSummary


def run(name: str, study: Study, seed: int, parts: Parts, summary: Path) -> None:
    inputs = Inputs(
        read_cohort(parts.cohort),
        read_json(CohortSummary, parts.cohort_summary),
        read_gene_sets(parts.gene_sets),
        ranking=read_ranking(parts.ranking),
        validation={key: read_cohort(path) for key, path in parts.validation_cohorts.items()},
    )
    found = Findings(
        pd.read_parquet(parts.clusters) if parts.clusters else pd.DataFrame(),
        {table: pd.read_parquet(path) for table, path in parts.associations.items()},
        [_read_method(one, study.fdr) for one in parts.methods],
        read_parts(parts.groups),
        read_parts(parts.group_calibration),
        read_parts(parts.scores),
        read_parts(parts.held_out),
    )
    checksums = (one for path in parts.receipts for one in read_json(Receipt, path).inputs)
    origin = provenance(seed, study.model_dump(mode="json"), checksums)
    assemble(name, study, inputs, found, origin).save(summary.parent)


def _read_method(parts: MethodParts, fdr: float) -> MethodResult:
    with np.load(parts.arrays) as stored:
        arrays = dict(stored)
    lists, runs = read_parts(parts.lists), read_parts(parts.calibration)
    if parts.lists:
        lists = lists[lists.pop("method") == parts.label].reset_index(drop=True)
    return MethodResult(parts.label, read_json(FinalList, parts.final), arrays, lists, runs, fdr)
