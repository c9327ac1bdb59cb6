"""A whole study from Python."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from omicsieve.app.api.layers import GivenLayers
from omicsieve.app.api.tables import NAME, as_matrix, with_information
from omicsieve.app.jobs.publish import put_in_place
from omicsieve.core.errors import InputError
from omicsieve.core.messages import plain_faults
from omicsieve.core.settings import Settings
from omicsieve.core.terms import Device
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.layers.names import NoSharedSamples
from omicsieve.data.cohort.questions import Question
from omicsieve.data.cohort.several.load import build_study_cohort
from omicsieve.data.cohort.sources import as_chosen_matrix
from omicsieve.data.read.communities import matrix_at_rank
from omicsieve.data.read.input_file import InputFile, TaxonRank
from omicsieve.report.results import UnwrittenResults
from omicsieve.report.terminal import summary_lines
from omicsieve.report.wording import cohort_line
from omicsieve.study.inputs import local_path, source_name
from omicsieve.study.provenance import InputChecksum, file_sha256, provenance
from omicsieve.study.reading import read_inputs
from omicsieve.study.results import Results
from omicsieve.study.run import run_study
from omicsieve.study.settings import Study

_IN_PYTHON = (
    " In Python, such a line is a keyword of analyse, and a covariate takes its type from "
    '.astype("category") or .astype(float).'
)
_ONE_X = (
    "analyse takes several cohorts as one X. Join them with pd.concat, under distinct "
    "sample names, and give each sample's cohort as cohort_column. Each may have its own "
    "scale and features. To match probes of different platforms, use `cohorts` in a config."
)


class Analysis:
    """A finished study. Each table is an attribute named like its file, such as `marginal`."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.panel, self.whole_profile = results.panel, results.whole_profile
        self.summary = results.summary
        vars(self).update({name: table.copy() for name, table in results.tables.items()})

    def write(self, folder: str | Path) -> None:
        """Write the files and the report that the workflow writes."""
        from omicsieve.report.study import write_study_report

        with TemporaryDirectory() as scratch:
            self._results.save(Path(scratch))
            write_study_report(Path(scratch))
            put_in_place(Path(scratch), Path(folder))

    def __repr__(self) -> str:
        heading = f"{self.summary.study}: {cohort_line(self.summary.cohort)}"
        filled = [name for name, table in self._results.tables.items() if len(table)]
        lines = summary_lines(UnwrittenResults(self._results))
        return "\n  ".join([heading, *lines, f"Tables: {', '.join(sorted(filled))}."])


class _Run(Settings):
    name: str
    random_state: int
    device: Device
    study: Study


def analyse(
    X: Any = None,
    y: Any = None,
    *,
    outcome: str | dict[str, Any] = "binary",
    random_state: int = 1,
    layer: str | None = None,
    rank: TaxonRank | None = None,
    device: Device = "auto",
    name: str = "study",
    **keys: Any,
) -> Analysis:
    """Run a study in this process, on a DataFrame or AnnData of raw values, samples by features.

    `y` holds the outcome, or names its column in `samples`, `X` or `X.obs`. `outcome` is its
    type, or a config's whole block. `random_state` is the config's `seed`. Other keywords are a
    study's keys; `samples`, `covariates`, `subject` and `cohort_column` may hold their values.
    `rank` sums taxa. For several assays, `X` is a dict of tables, and `layers` has their own keys.
    """
    if "matrix" in keys or "seed" in keys:
        raise InputError("analyse takes the matrix as X, and the seed as random_state.")
    if "cohorts" in keys:
        raise InputError(_ONE_X)
    given = {"name": name, "random_state": random_state, "device": device}
    keys["outcome"] = outcome
    try:
        if isinstance(X, Mapping) or "layers" in keys:
            if layer or rank:
                raise InputError('give layer and rank for each, as in layers={"a": {"rank": ...}}.')
            layers = GivenLayers(X, y, keys)
            run = _checked(given, layers.keys)
            cohort = layers.cohort(study := run.study)
        else:
            matrix = as_matrix(X, layer)
            matrix = matrix if rank is None else matrix_at_rank(matrix, rank)
            matrix, keys = with_information(matrix, X, y, keys)
            # The file is never opened: it gives the matrix its name in messages.
            run = _checked(given, keys | {"matrix": InputFile(path=Path(NAME), rank=rank)})
            chosen = as_chosen_matrix(matrix, [], study := run.study)
            cohort = build_study_cohort(chosen, [], study, for_matching=study.matches_names)
    except Question as question:
        raise InputError(f"{question}{_IN_PYTHON}") from None
    except NoSharedSamples as error:
        raise InputError(f"{error} In Python, {_ONE_X}") from None
    inputs, _ = read_inputs(study, cohort)
    in_memory = InputFile(path=study.parts[0].paths()[0])
    files = [one for one in study.all_inputs() if one != in_memory]
    checksums = [
        InputChecksum(name=NAME, sha256=_checksum(cohort)),
        *(
            InputChecksum(name=source_name(one), sha256=file_sha256(local_path(one)))
            for one in files
        ),
    ]
    settings = study.model_dump(mode="json")
    for block in (settings, *settings["layers"].values()):
        block["matrix"] = []
    origin = provenance(run.random_state, settings, checksums)
    return Analysis(run_study(run.name, study, inputs, origin, run.device))


def _checked(given: dict[str, Any], study: dict[str, Any]) -> _Run:
    try:
        return _Run.model_validate(given | {"study": study})
    except ValidationError as error:
        raise InputError(plain_faults(error).replace("study.", "")) from None


def _checksum(cohort: Cohort) -> str:
    """Hash the samples' values and information as they were analysed."""
    arrays = []
    for one in cohort.layers:
        values = one.values
        arrays += [values] if isinstance(values, np.ndarray) else [values.data, values.indices]
        arrays += [] if one.lacking is None else [one.lacking]
    information = cohort.covariates.assign(
        _y=cohort.outcome.values, _strata=cohort.outcome.strata()
    )
    if cohort.sources is not None:
        information["_cohort"] = cohort.sources
    digest = sha256(pd.util.hash_pandas_object(information).to_numpy())
    for array in (*arrays, cohort.samples, cohort.features):
        digest.update(np.ascontiguousarray(array).view(np.uint8).data)
    return digest.hexdigest()
