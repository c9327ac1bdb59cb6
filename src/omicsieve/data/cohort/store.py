"""A cohort in one file: NumPy arrays, and JSON for the text. Nothing is pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from omicsieve.core.files import atomic_path
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.cohort import Cohort, Layer, Platform

_PER_SAMPLE = ("samples", "subjects", "sources")
_SPARSE_PARTS = ("data", "indices", "indptr")


def write_cohort(cohort: Cohort, path: Path) -> None:
    arrays: dict[str, Any] = {}
    for number, layer in enumerate(cohort.layers):
        if isinstance(layer.values, csr_array):
            arrays |= {f"{part}{number}": getattr(layer.values, part) for part in _SPARSE_PARTS}
        else:
            arrays[f"values{number}"] = layer.values
        if layer.pooled is not None:
            arrays[f"pooled{number}"] = layer.pooled
        for at, platform in enumerate(layer.platforms.values()):
            if platform.pooled is not None:
                arrays[f"pooled{number}_{at}"] = platform.pooled
    text = {
        "names": {key: getattr(cohort, key) for key in _PER_SAMPLE},
        "layers": [_layer_text(layer) for layer in cohort.layers],
        "outcome": vars(cohort.outcome),
        "survival": None if cohort.survival is None else vars(cohort.survival),
        "covariates": {name: column.tolist() for name, column in cohort.covariates.items()},
        "sheet_codes": {name: column.tolist() for name, column in cohort.sheet_codes.items()},
        "notes": cohort.notes,
        "left_out": cohort.left_out,
        "sources_left_out": cohort.sources_left_out,
    }
    encoded = json.dumps(text, default=lambda array: array.tolist()).encode()
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, text=np.frombuffer(encoded, dtype=np.uint8), **arrays)


def _layer_text(layer: Layer) -> dict[str, Any]:
    platforms = {name: vars(own) | {"pooled": None} for name, own in layer.platforms.items()}
    return vars(layer) | {"values": None, "pooled": None, "platforms": platforms}


def read_cohort(path: Path) -> Cohort:
    with np.load(path, allow_pickle=False) as stored:
        text = json.loads(stored["text"].tobytes())
        n_samples = len(text["names"]["samples"])
        layers = [_layer(own, stored, at, n_samples) for at, own in enumerate(text["layers"])]
    names: dict[str, Any] = {
        key: None if one is None else np.array(one, dtype=str) for key, one in text["names"].items()
    }
    return Cohort(
        **names,
        layers=tuple(layers),
        outcome=_outcome(text["outcome"]),
        survival=None if text["survival"] is None else _outcome(text["survival"]),
        covariates=pd.DataFrame(text["covariates"], index=range(n_samples)),
        sheet_codes=pd.DataFrame(text["sheet_codes"]),
        notes=tuple(text["notes"]),
        left_out=text["left_out"],
        sources_left_out=text["sources_left_out"],
    )


def _layer(fields: dict[str, Any], stored: Mapping[str, Any], number: int, n_rows: int) -> Layer:
    if f"values{number}" in stored:
        values = stored[f"values{number}"]
    else:
        parts = tuple(stored[f"{part}{number}"] for part in _SPARSE_PARTS)
        values = csr_array(parts, shape=(n_rows, len(fields["features"])))
    features, symbols = (np.array(fields[key], dtype=str) for key in ("features", "symbols"))
    pooled = stored.get(f"pooled{number}")
    platforms = {
        name: Platform(own["scale"], stored.get(f"pooled{number}_{at}"), own["file_names"])
        for at, (name, own) in enumerate(fields["platforms"].items())
    }
    lacking = None if fields["lacking"] is None else np.array(fields["lacking"], dtype=bool)
    scale, name = fields["scale"], fields["name"]
    return Layer(features, values, symbols, scale, name, pooled, platforms, lacking=lacking)


def _outcome(fields: dict[str, Any]) -> Outcome:
    events = None if fields["events"] is None else np.array(fields["events"], dtype=bool)
    return Outcome(fields["type"], np.array(fields["values"]), events, tuple(fields["labels"]))
