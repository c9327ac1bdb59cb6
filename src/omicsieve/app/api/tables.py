"""The arguments of `analyse`, as the matrix and the config keys that files would give."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from omicsieve.app.api.frames import require_paired
from omicsieve.core.errors import InputError, quoted
from omicsieve.core.outcome import survival_columns
from omicsieve.data.cohort.separate import is_annotation
from omicsieve.data.read.cells import as_text, choose, is_word, to_number
from omicsieve.data.read.limits import check_shape
from omicsieve.data.read.single_cell import with_annotations
from omicsieve.data.read.table import Matrix, named_matrix, text_frame

NAME = "X"


def as_matrix(X: Any, layer: str | None) -> Matrix:
    """Return the matrix, with any text columns as information on the samples."""
    if hasattr(X, "obs_names"):
        layers = {"X": X, **({} if X.raw is None else {"raw": X.raw}), **dict.fromkeys(X.layers, X)}
        layer = choose(layer or "X", filter(None, layers), kind="layer", source=NAME)
        part = layers[layer]
        values = part.X if layer in ("X", "raw") else X.layers[layer]
        if not hasattr(values, "to_memory"):
            check_shape(NAME, values.shape, values.nnz if issparse(values) else None)
        values = values.to_memory() if hasattr(values, "to_memory") else values
        # Reading changes a sparse matrix in place.
        values = values.copy() if issparse(values) else np.asarray(values)
        note = f'Took the layer "{layer}" of an AnnData object.'
        matrix = named_matrix(NAME, values, X.obs_names, part.var_names, note)
        return with_annotations(matrix, X.obs, part.var)
    if not isinstance(X, pd.DataFrame) or layer is not None:
        raise InputError(
            "X must be a DataFrame of samples by features, or an AnnData object, which alone has "
            "a layer. Give an array its names, as in pd.DataFrame(X, columns=names)."
        )
    check_shape(NAME, X.shape)
    is_number = np.array([dtype.kind in "biuf" for dtype in X.dtypes], dtype=bool)
    if X.empty or not is_number.any():
        raise InputError(f"X has shape {X.shape}, and no numbers. It needs samples and features.")
    numbers, text = X.loc[:, is_number], X.loc[:, ~is_number]
    _refuse_numbers_as_text(text)
    values = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    matrix = named_matrix(NAME, values, X.index, numbers.columns, "Took a DataFrame.")
    # Default labels only count the rows, and their order must not change a result.
    is_named = not X.index.equals(pd.RangeIndex(len(X)))
    return replace(matrix, annotations=text_frame(text), has_identifiers=is_named)


def _refuse_numbers_as_text(text: pd.DataFrame) -> None:
    """A feature with a cell such as "n.d." must not pass for information on the samples."""
    for name, column in text_frame(text.select_dtypes(exclude="category")).items():
        words, numbers = column[column.map(is_word)], column.map(to_number).dropna().to_numpy()
        is_labels = words.empty and len(set(numbers)) <= len(column) / 2
        if not (is_labels or is_annotation(words, numbers)):
            example = f", such as {quoted(words.unique(), 1)}" if len(words) else ""
            raise InputError(
                f'X holds the numbers of "{name}" as text{example}. Convert a feature with '
                'pd.to_numeric, and any other column with .astype("category").'
            )


def with_information(
    matrix: Matrix, X: Any, y: Any, keys: dict[str, Any]
) -> tuple[Matrix, dict[str, Any]]:
    frame = getattr(X, "obs", X)
    arguments = keys | {"y": y}
    given, keys = as_information(y, keys, dict(frame.items()), matrix.features)
    if "samples" in given:
        given["samples"] = _by_label(given["samples"], frame.index)
    # An array has no labels that could disagree.
    paired = {name: arguments[name] for name in given if name != "samples"}
    require_paired(frame.iloc[:, :0], len(matrix.features), **paired)
    columns = pd.concat([matrix.annotations, *map(text_frame, given.values())], axis=1)
    columns = columns.loc[:, ~columns.columns.duplicated(keep="last")]
    return replace(matrix, annotations=columns), with_positive_class(keys, given)


def as_information(
    y: Any, keys: dict[str, Any], known: dict[Any, pd.Series], features: Container[str]
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """Make a table of each argument that holds values, and let its key name the columns."""
    keys, given = dict(keys), dict[str, pd.DataFrame]()
    outcome = keys["outcome"]
    outcome = dict(outcome) if isinstance(outcome, dict) else {"type": outcome}
    if (sheet := keys.pop("samples", None)) is not None:
        if not isinstance(sheet, pd.DataFrame) or not sheet.index.is_unique:
            raise InputError("samples must be a DataFrame with one row for each sample.")
        given["samples"] = sheet
    if isinstance(y, str):
        outcome["column"] = y
    elif y is not None and outcome.get("type") == "survival":
        given["y"] = survival_columns(y)
        outcome |= {"time": "time", "event": "event"}
    elif y is not None:
        # A validation sheet has the outcome under y's own name.
        name = getattr(y, "name", None)
        is_free = isinstance(name, str) and name and name not in features
        outcome["column"] = name if is_free else "outcome"
        given["y"] = _as_column(y, outcome["column"])
    groupings = {key: keys.get(key) for key in ("subject", "cohort_column")}
    for key, values in groupings.items():
        if _holds_values(values):
            given[key], keys[key] = _as_column(values, key), key
    if isinstance(covariates := keys.get("covariates"), pd.DataFrame | pd.Series):
        given["covariates"] = pd.DataFrame(covariates).rename(columns=as_text)
        keys["covariates"] = [_typed(*item) for item in given["covariates"].items()]
    elif covariates:
        known = known | dict(given.get("samples", pd.DataFrame()).items())
        named = [covariates] if isinstance(covariates, str | dict) else covariates
        keys["covariates"] = [
            _typed(one, known[one]) if isinstance(one, str) and one in known else one
            for one in named
        ]
    return given, keys | {"outcome": outcome}


def with_positive_class(keys: dict[str, Any], given: dict[str, pd.DataFrame]) -> dict[str, Any]:
    outcome = keys["outcome"]
    if outcome.get("type") != "binary" or "y" not in given or {"positive", "negative"} & {*outcome}:
        return keys
    return keys | {"outcome": outcome | {"positive": _larger_label(given["y"].iloc[:, 0])}}


def _holds_values(given: Any) -> bool:
    return isinstance(given, pd.Series | pd.Index | np.ndarray | list | pd.Categorical)


def _as_column(values: Any, name: str) -> pd.DataFrame:
    if np.ndim(values) not in (1, 2) or (frame := pd.DataFrame(values)).shape[1] != 1:
        raise InputError(f"The {name} has shape {np.shape(values)}, but needs one column.")
    return frame.set_axis([name], axis=1)


def _by_label(sheet: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    if not rows.isin(sheet.index).any():
        raise InputError("X and samples share no row labels. Index both by the samples' names.")
    return sheet.reindex(rows)


def _typed(name: Any, column: pd.Series) -> dict[str, str | None]:
    """The dtype declares the type. Whole numbers could be either, as in a file."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {"column": name, "type": "category"}
    return {"column": name, "type": "number" if column.dtype.kind == "f" else None}


def _larger_label(labels: pd.Series) -> list[str]:
    """With more labels than two, the reader asks which are positive."""
    if isinstance(labels.dtype, pd.CategoricalDtype) and labels.dtype.ordered:
        return [as_text(labels.max())] if labels.nunique() == 2 else []
    distinct = sorted(
        labels.dropna().unique().tolist(), key=lambda one: (isinstance(one, str), one)
    )
    return [as_text(distinct[-1])] if len(distinct) == 2 else []
