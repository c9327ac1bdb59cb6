"""Single-cell matrices, from h5ad files and 10x Genomics output. They stay sparse."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import mminfo, mmread
from scipy.sparse import csc_array

from omicsieve.core.errors import InputError, import_extra
from omicsieve.data.read.cells import choose, fold
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.kinds import ByName, Folder
from omicsieve.data.read.limits import check_shape
from omicsieve.data.read.lineages import lineages_in
from omicsieve.data.read.table import (
    SYMBOL_COLUMNS,
    Matrix,
    layer_note,
    named_matrix,
    names_array,
    text_frame,
)
from omicsieve.data.read.text import files_named, read_lines, readable, unpacked

_GENE_EXPRESSION = "Gene Expression"


def _read_h5ad(file: InputFile, wanted: list[str]) -> Matrix:
    """Read one layer and the annotations, and none of the rest of the file."""
    anndata, h5py = import_extra("anndata", "singlecell"), import_extra("h5py", "singlecell")
    name = file.path.name
    with (
        readable(name, "h5ad"),
        unpacked(file.path) as path,
        h5py.File(path) as store,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")  # About layouts of older anndata versions.
        places = {"X": "X", "raw": "raw/X" if "raw" in store else "raw.X"}
        places |= {layer: f"layers/{layer}" for layer in store.get("layers", ())}
        places = {layer: place for layer, place in places.items() if place in store}
        layer = choose(file.layer or "X", places, kind="layer", source=name)
        stored = store[places[layer]]
        if isinstance(stored, h5py.Group):
            shape = stored.attrs.get("shape", stored.attrs.get("h5sparse_shape"))
            check_shape(name, shape, len(stored["data"]))
        else:
            check_shape(name, stored.shape)
        if isinstance(store["obs"], h5py.Group):
            values, cells = anndata.io.read_elem(stored), anndata.io.read_elem(store["obs"])
            genes = anndata.io.read_elem(store["raw/var" if layer == "raw" else "var"])
        else:  # Before anndata 0.7, the categories of a column were stored apart from it.
            whole = anndata.read_h5ad(path)
            part = whole.raw if layer == "raw" else whole
            values = part.X if layer in ("X", "raw") else whole.layers[layer]
            cells, genes = whole.obs, part.var
        note = f"Read {name} as h5ad. {layer_note(layer, places)}"
        matrix = named_matrix(name, values, cells.index, genes.index, note)
    return with_annotations(matrix, cells, genes)


def with_annotations(matrix: Matrix, cells: pd.DataFrame, genes: pd.DataFrame) -> Matrix:
    """Add the tables on samples and on features, such as AnnData's `obs` and `var`."""
    about = text_frame(genes.select_dtypes(exclude="number"))
    columns = {name: about.iloc[:, at].tolist() for at, name in enumerate(about.columns)}
    symbols = [
        names_array(cells) for name, cells in columns.items() if fold(name) in SYMBOL_COLUMNS
    ]
    return replace(
        matrix,
        annotations=text_frame(cells),
        symbols=[*symbols, matrix.symbols][0],
        lineages=lineages_in(matrix.name, columns),
    )


def _read_tenx_files(file: InputFile, wanted: list[str]) -> Matrix:
    """Read matrix.mtx with the barcodes and features beside it, which share its prefix."""
    path = file.path
    barcodes = [cells[0] for cells in _companion(path, ("barcodes",))]
    features = _companion(path, ("features", "genes"))
    name = f"{path.parent.name}/{path.name}"
    with readable(name, "a Matrix Market file"), unpacked(path) as plain:
        n_rows, n_columns, n_stored = mminfo(plain)[:3]
        check_shape(name, (n_rows, n_columns), n_stored)
        values = mmread(plain, spmatrix=False).T
    identifiers, symbols, kinds = zip(
        *((*cells, "", "")[:2] + (*cells[2:], _GENE_EXPRESSION)[:1] for cells in features),
        strict=True,
    )
    matrix = named_matrix(name, values, barcodes, identifiers, f"Read {name} as 10x output.")
    return _one_kind(matrix, symbols, kinds, file.layer)


def _read_tenx_h5(file: InputFile, wanted: list[str]) -> Matrix:
    h5py, name = import_extra("h5py", "singlecell"), file.path.name
    with readable(name, "a 10x HDF5 file"), unpacked(file.path) as path, h5py.File(path) as store:
        # Before Cell Ranger 3, there was one group for each genome.
        if "matrix" not in store and len(store) != 1:
            raise InputError(f"{name}: this is not the matrix of one 10x genome. Save it as h5ad.")
        group = store["matrix" if "matrix" in store else next(iter(store))]
        shape = tuple(group["shape"][:])
        check_shape(name, shape, len(group["data"]))
        values = csc_array((group["data"][:], group["indices"][:], group["indptr"][:]), shape=shape)
        if "features" in group:
            identifiers, symbols, kinds = (
                group["features"][key][:] for key in ("id", "name", "feature_type")
            )
        else:
            identifiers, symbols = group["genes"][:], group["gene_names"][:]
            kinds = [_GENE_EXPRESSION] * len(identifiers)
        note = f"Read {name} as 10x output."
        matrix = named_matrix(name, values.T, group["barcodes"][:], identifiers, note)
    return _one_kind(matrix, symbols, kinds, file.layer)


def _beside(matrix: Path, stems: tuple[str, ...]) -> list[Path]:
    prefix = matrix.name[: max(matrix.name.lower().rfind("matrix.mtx"), 0)]
    names = (f"{prefix}{stem}.tsv{ending}" for stem in stems for ending in ("", ".gz"))
    return [matrix.with_name(name) for name in names]


def _companions(path: Path) -> list[Path]:
    beside = _beside(path, ("barcodes", "features", "genes")) if ".mtx" in path.name.lower() else []
    return [other for other in beside if other.exists()]


def _companion(matrix: Path, stems: tuple[str, ...]) -> list[list[str]]:
    paths = _beside(matrix, stems)
    found = [path for path in paths if path.exists()]
    lines = [line for line in read_lines(found[0]) if not line.isspace()] if found else []
    if not lines:
        raise InputError(
            f"{matrix}: {paths[0].name} is missing or empty. Put it beside the matrix."
        )
    return [line.rstrip().split("\t") for line in lines]


def _one_kind(matrix: Matrix, symbols: Any, kinds: Any, layer: str | None) -> Matrix:
    """Keep one feature type, because antibody and guide counts are on other scales."""
    kinds = names_array(kinds)
    present = list(dict.fromkeys(kinds))
    default = _GENE_EXPRESSION if _GENE_EXPRESSION in present else present[0]
    kind = choose(layer or default, present, kind="layer", source=matrix.name)
    notes = (*matrix.notes, layer_note(kind, present)) if len(present) > 1 else matrix.notes
    matrix = replace(matrix, symbols=names_array(symbols), notes=notes)
    return matrix.with_features(np.flatnonzero(kinds == kind))


FORMATS = (
    ByName((".h5ad",), _read_h5ad, ("layer",)),
    ByName((".h5",), _read_tenx_h5, ("layer",)),
    ByName((".mtx",), _read_tenx_files, ("layer",), _companions),
    Folder("10x", lambda folder: files_named(folder, r"\.mtx", nested=False)),
)
