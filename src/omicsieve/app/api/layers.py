"""The arguments of `analyse` for several layers, whose samples are matched by name."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from omicsieve.app.api.frames import require_paired
from omicsieve.app.api.tables import NAME, as_information, as_matrix, with_positive_class
from omicsieve.core.errors import InputError, did_you_mean, naming_layer
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.layers.load import join_layers, require_usable_layers
from omicsieve.data.cohort.layers.sheets import ReadLayer
from omicsieve.data.cohort.repeats import names_by_contents
from omicsieve.data.cohort.sources import as_chosen_matrix
from omicsieve.data.read.communities import matrix_at_rank
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.table import Matrix, Sheet, names_array, text_frame
from omicsieve.study.settings import Study

_KEY = "sample name"


class GivenLayers:
    """The tables in memory, and in `keys` the study that files of them would make."""

    def __init__(self, X: Any, y: Any, keys: dict[str, Any]) -> None:
        tables, blocks = _tables_and_blocks(X, keys.get("layers") or {})
        self.matrices = {name: _matrix(name, tables[name], blocks[name]) for name in tables}
        frames = [getattr(one, "obs", one) for one in tables.values()]
        known = {name: column for frame in frames for name, column in frame.items()}
        features = {name for one in self.matrices.values() for name in one.features}
        given, keys = as_information(y, keys, known, features)
        self.keys = with_positive_class(keys, given) | {"layers": blocks}
        indexes = [frame.index for frame in frames]
        columns = [_labelled(name, one, indexes) for name, one in given.items()]
        self.sheet = pd.concat(columns, axis=1).fillna("") if columns else None
        self._name_numbered_rows(indexes)

    def _name_numbered_rows(self, indexes: list[pd.Index]) -> None:
        """Default labels pair the rows, but their order must not change a result."""
        numbered = [one for one in indexes if _is_numbered(one)]
        if len(set(map(len, numbered))) > 1 or any(one.dtype.kind not in "iu" for one in indexes):
            return
        matrices = {n: replace(one, has_identifiers=True) for n, one in self.matrices.items()}
        if len(numbered) == len(indexes):
            names = names_by_contents(*(matrices[name] for name in sorted(matrices)))
            matrices = {name: replace(one, samples=names) for name, one in matrices.items()}
            if self.sheet is not None:
                self.sheet = self.sheet.reindex(names_array(indexes[0])).fillna("").set_axis(names)
        self.matrices = matrices

    def cohort(self, study: Study) -> Cohort:
        sheets = []
        if self.sheet is not None:
            frame = self.sheet.loc[:, ~self.sheet.columns.duplicated(keep="last")]
            sheets = [Sheet("the sample information", frame.rename_axis(_KEY).reset_index())]
        read = {}
        for name, own in study.layers.items():
            with naming_layer(name):
                matrix = as_chosen_matrix(self.matrices[name], [], own)
            read[name] = ReadLayer(matrix, sheets, own.model_copy(update={"sample_column": _KEY}))
        cohort = join_layers(read, study, for_matching=study.matches_names)
        require_usable_layers(cohort)
        return cohort


def _tables_and_blocks(X: Any, layers: Any) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    is_named = isinstance(layers, Mapping) and all(isinstance(o, Mapping) for o in layers.values())
    if not (is_named and (X is None or isinstance(X, Mapping)) and (X or layers)):
        raise InputError(
            'give layers by name, as in analyse({"rna": counts, "protein": table}, y, '
            'layers={"protein": {"preprocess": {"scale": "intensities"}}}).'
        )
    tables = {name: own["matrix"] for name, own in layers.items() if "matrix" in own}
    for name in layers:
        if (name in tables) == (name in (X or {})):
            hint = "" if name in tables or not X else f" {did_you_mean(str(name), map(str, X))}"
            raise InputError(f'the layer "{name}" needs one table, in X or as its "matrix".{hint}')
        if "samples" in layers[name]:
            raise InputError(f'the layer "{name}" has its own samples. Give one table for all.')
    tables |= X or {}
    blocks = {str(name): dict(layers.get(name, {})) for name in tables}
    return {str(name): one for name, one in tables.items()}, blocks


def _matrix(name: str, table: Any, block: dict[str, Any]) -> Matrix:
    """Also makes the block a config's. Its file is never opened."""
    with naming_layer(name):
        matrix, rank = as_matrix(table, block.pop("layer", None)), block.pop("rank", None)
        block["matrix"] = InputFile(path=Path(NAME), rank=rank)
        return matrix if rank is None else matrix_at_rank(matrix, rank)


def _is_numbered(index: pd.Index) -> bool:
    return bool(index.equals(pd.RangeIndex(len(index))))


def _labelled(name: str, given: pd.DataFrame, indexes: list[pd.Index]) -> pd.DataFrame:
    """Values without labels follow the rows, if those are the same in every layer."""
    rows, labels = indexes[0], given.index
    is_shared = all(rows.equals(other) for other in indexes)
    if is_shared and name != "samples" and (_is_numbered(labels) or _is_numbered(rows)):
        require_paired(pd.DataFrame(index=rows), 0, **{name: given})
        labels = rows
    elif _is_numbered(labels) and any(one.dtype.kind not in "iu" for one in indexes):
        raise InputError(
            f"{name} has no sample names, and so cannot be matched to the layers. Give a Series "
            "or a DataFrame, indexed by the samples' names."
        )
    if not labels.is_unique:
        raise InputError(f"{name} repeats a sample's name. Give each sample one row.")
    return text_frame(given).set_axis(names_array(labels))
