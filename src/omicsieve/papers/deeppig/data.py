"""The paper's six data sets, and the small ones that stand in for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError
from omicsieve.core.outcome import Outcome, as_outcome
from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.download.fetch import fetch
from omicsieve.data.download.sources import Catalogued
from omicsieve.data.genes.nomenclature import nomenclature
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.read.table import as_dense
from omicsieve.papers.deeppig.settings import CANCERS, DatasetName, DeepPIGSettings
from omicsieve.select.top_list import largest
from omicsieve.stats.adjust import standardise
from omicsieve.stats.screening.dcor import dcor_scores

Files = dict[str, Catalogued]

_CELL_OUTCOMES = {
    "gbm-panobinostat": {"type": "binary", "column": "condition", "positive": "panobinostat"},
    "kang-ifnb": {"type": "binary", "column": "group_id", "positive": "stim"},
}
_PAPERS_CELLS = {"human-cells": 632, "mouse-cells": 570}
_PANCREAS_MONTHS = 18


@dataclass(frozen=True, eq=False)
class Data:
    values: pd.DataFrame
    """Samples by features."""
    outcome: Outcome
    is_screened: bool
    """Whether another cohort has chosen the features, so that no sample is spent on that."""
    survival: Outcome | None = None


def load_data(paper: DeepPIGSettings, name: DatasetName) -> Data:
    files, settings = paper.files(name), paper.datasets[name]
    if name in CANCERS:
        return (_cancer_stand_in if settings.stand_in else _cancer)(files, settings.keep)
    if name == "microbiome":
        return _microbiome(files, settings.keep)
    if settings.stand_in:
        return _cell_stand_in(files["matrix"], _PAPERS_CELLS[name])
    table = pd.read_csv(fetch(files["matrix"]), dtype=np.float32)
    return Data(table.iloc[:, :-1], as_outcome(table.iloc[:, -1], "binary"), is_screened=False)


def best_by_dcor(x: np.ndarray, outcome: Outcome, keep: int) -> np.ndarray:
    return largest(dcor_scores(standardise(x), outcome), keep)


def _microbiome(files: Files, keep: int) -> Data:
    outcome = {"type": "binary", "column": "real_y", "positive": 1}
    main, other = (_cohort(fetch(files[role]), outcome) for role in ("matrix", "screen"))
    kept = other.features[best_by_dcor(as_dense(other.values), other.outcome, keep)]
    return Data(_frame(main)[kept], main.outcome, is_screened=True)


def _cancer(files: Files, keep: int) -> Data:
    path, patients = fetch(files["matrix"]), pd.read_table(fetch(files["patients"]))
    genes = _ranked_genes(files)[:keep]
    values = pd.read_table(path, header=None, nrows=keep).to_numpy().T
    if values.shape != (len(patients), len(genes)):
        raise InputError(
            f"{path}: expected {len(genes)} genes by {len(patients)} patients, but found "
            f"{values.shape[1]} by {values.shape[0]}. Set stand_in: true, or leave this set out."
        )
    return _labelled(pd.DataFrame(values, columns=genes), patients)


def _cancer_stand_in(files: Files, keep: int) -> Data:
    """Keep the best of the authors' ranked genes that this smaller matrix has."""
    path = fetch(files["matrix"])
    if files["matrix"].name == "tcga-paad":
        outcome = {"type": "survival", "time": "time", "event": "status"}
        cohort = _cohort(path, outcome | {"long_term": {"after": _PANCREAS_MONTHS}})
        data = Data(_frame(cohort), cohort.outcome, True, cohort.survival)
    else:
        slides = pd.read_csv(path).drop_duplicates("case_id").set_index("case_id")
        values = slides.filter(like="_rnaseq").rename(columns=lambda c: c.removesuffix("_rnaseq"))
        patients = pd.read_table(fetch(files["patients"]))
        patients = patients[patients["patient"].isin(values.index)]
        data = _labelled(values.loc[patients["patient"]], patients)
    genes = [gene for gene in dict.fromkeys(_ranked_genes(files)) if gene in data.values][:keep]
    return Data(data.values[genes], data.outcome, True, data.survival)


def _labelled(values: pd.DataFrame, patients: pd.DataFrame) -> Data:
    survival = as_outcome(patients.rename(columns={"status": "event"}), "survival")
    return Data(values, as_outcome(patients["LTS"], "binary"), True, survival)


def _ranked_genes(files: Files) -> list[str]:
    """The authors' screen on ICGC, best first, with symbols in place of Ensembl identifiers."""
    hgnc = nomenclature(GeneNames(hgnc=fetch(files["symbols"])), "human", download=False)
    assert hgnc is not None
    names = fetch(files["genes"]).read_text(encoding="utf-8").split()
    return [hgnc.by_id.get(name, name) for name in names]


def _cell_stand_in(file: Catalogued, n_cells: int) -> Data:
    """Take as many cells as the paper has. They are the same whatever the run's seed."""
    matrix = {"path": fetch(file), "layer": "logcounts"}
    # As in the paper, the cell is the unit, whichever donor it came from.
    cohort = _cohort(matrix, _CELL_OUTCOMES[file.name], subject=False)
    cohort = cohort.take(np.sort(child_rng(0, "cells").permutation(len(cohort.samples))[:n_cells]))
    return Data(_frame(cohort), cohort.outcome, is_screened=False)


def _cohort(matrix: Any, outcome: dict[str, Any], **others: Any) -> Cohort:
    settings = {"matrix": matrix, "outcome": outcome, "genes": {"hgnc": False}, **others}
    return load_cohort(CohortInput.model_validate(settings))


def _frame(cohort: Cohort) -> pd.DataFrame:
    return pd.DataFrame(as_dense(cohort.values), columns=cohort.features)
