"""`omicsieve predict`: score new samples with a frozen panel."""

import logging
import os
import re
import shlex
import sys
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, naming_layer, naming_source, quoted
from omicsieve.core.files import atomic_path, write_parquet
from omicsieve.core.layer_names import qualified
from omicsieve.data.cohort.layers.names import with_shared_names
from omicsieve.data.cohort.layers.settings import LAYER_NAME
from omicsieve.predict.frozen import PROFILE_FILE, FrozenPanel
from omicsieve.predict.layered_panel import LayeredPanel, read_panel
from omicsieve.predict.new_samples import read_new_samples

_BY_LAYER = ("object", "sheet", "layer", "taxonomy", "sample_column", "ignore")
_SEPARATORS = {".tsv": "\t", ".csv": ","}
# A spreadsheet runs a cell that starts like this as a formula, unless it is a plain number.
_FORMULA = r"^(?![+-][\d.]+$)(?=[=+\-@\t\r])"
# A sample sheet may have the same columns, so each kind of output also carries a mark. In text,
# it is that every number has exactly twelve digits.
_NUMBERS = "%#.12g"
_PARQUET_MARK = {"written_by": "omicsieve predict"}
_COLUMNS = re.compile(
    r"sample\nscore(\npredicted(\nrisk|(\nprobability_.*)*)|\nrisk_group(\nsurvival_.*)*)?"
    r"(\nlayers)?"
)


def main(
    study: Path,
    matrices: list[str],
    output: Path | None,
    restandardise: bool,
    whole_profile: bool,
    times: list[float] | None,
    cohort: str | None = None,
    **options: Any,
) -> None:
    panel = read_panel(_profile_in(study) if whole_profile else study)
    panel = panel.chosen(cohort, restandardise)
    if output is not None:
        _check_output(output)
    if isinstance(panel, LayeredPanel):
        tables = _read_layers(panel, matrices, options)
        table = panel.predict(tables, restandardise=restandardise, times=times)
        with_gaps = [qualified(n, _with_gaps(one.dropna(how="all"))) for n, one in tables.items()]
        gaps = np.concatenate(with_gaps).tolist()
    else:
        path = _only_path(matrices)
        samples = _read(panel, path, _own_options(options, "", []))
        with naming_source(str(path)):
            table = panel.predict(samples, restandardise=restandardise, times=times)
        gaps = _with_gaps(samples)
    if gaps := pd.Index(gaps).intersection(panel.names, sort=False).tolist():
        logging.getLogger("omicsieve").warning(
            "Empty cells of %s were filled as in training: with the median, or with a low value "
            "where gaps meant too little to detect.",
            quoted(gaps),
        )
    if output is None:
        sys.stdout.writelines(_as_text(_inert(table), "\t").splitlines(keepends=True))
    elif output.suffix == ".parquet":
        table.attrs = _PARQUET_MARK
        write_parquet(table, output)
    else:
        with atomic_path(output) as scratch:
            scratch.write_bytes(_as_text(_inert(table), _SEPARATORS[output.suffix]).encode())


def _with_gaps(samples: pd.DataFrame) -> list[str]:
    return list(samples.columns[samples.isna().any()])


def _read(panel: FrozenPanel, path: Path, options: dict[str, Any]) -> pd.DataFrame:
    try:
        samples = read_new_samples(
            path, panel.known_features, panel.reading, naming=panel.naming, **options
        )
    except InputError as error:
        raise InputError(_with_options(str(error))) from error
    with naming_source(str(path)):
        return panel.named(samples)


def _only_path(matrices: list[str]) -> Path:
    """A study of one layer may name it, but a file's own name may hold an equals sign too."""
    if len(matrices) > 1:
        raise InputError(f"the study has one matrix, so give one file, not {quoted(matrices)}.")
    name, _, rest = matrices[0].partition("=")
    is_named = rest and LAYER_NAME.fullmatch(name) and not os.path.lexists(matrices[0])
    return Path(rest).expanduser() if is_named else Path(matrices[0])


def _read_layers(
    panel: LayeredPanel, matrices: list[str], options: dict[str, Any]
) -> dict[str, pd.DataFrame]:
    paths: dict[str, Path] = {}
    for given in matrices:
        name, _, path = given.partition("=")
        if name not in panel.layers or name in paths or not path:
            raise InputError(
                f"{given}: the study has the layers {quoted(panel.layers, 50)}. Give one file for "
                f"each of all or some of them, as in {next(iter(panel.layers))}=new.tsv."
            )
        paths[name] = Path(path).expanduser()
    tables = {}
    for name in filter(paths.__contains__, panel.layers):
        with naming_layer(name):
            own = _own_options(options, name, panel.layers)
            tables[name] = _read(panel.layers[name], paths[name], own)
    tables = with_shared_names(tables)
    names = [name for one in tables.values() for name in one.index]
    if len(tables) > 1 and len(set(names)) == len(names):
        logging.getLogger("omicsieve").warning(
            "The files share no sample name, so each sample is scored from one layer."
        )
    return tables


def _own_options(options: dict[str, Any], layer: str, layers: Container[str]) -> dict[str, Any]:
    """A value such as `rna=counts` is for that layer alone."""
    own = dict(options)
    for key in _BY_LAYER:
        parts = [(*value.partition("="), value) for value in options.get(key) or ()]
        values = [whole for name, mark, _, whole in parts if not (mark and name in layers)]
        values += [rest for name, mark, rest, _ in parts if mark and name == layer]
        own[key] = values if key == "ignore" else next(reversed(values), None)
    return own


def _profile_in(study: Path) -> Path:
    path = (study if study.is_dir() else study.parent) / PROFILE_FILE
    if not path.exists():
        raise InputError(
            f"{path} is missing. Give the results folder of a study that this release has run, "
            "or leave out --whole-profile."
        )
    return path


def _with_options(message: str) -> str:
    """The readers give their remedies as keys of a config, which here are options."""
    message = re.sub(
        r"\{path: [^{}]*, (object|sheet|layer|decimal|taxonomy): ([^{}]+)\}", _option, message
    )
    return message.replace(" beside the path", "").replace("that key", "that option")


def _option(remedy: re.Match[str]) -> str:
    key, value = remedy.groups()
    return shlex.join([f"--{key}", value.strip('"')])


def _check_output(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 - Unlike Path's, it answers for an unreadable place.
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'scores.tsv'}.")
    if path.suffix not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"{path}: end the name with .tsv, .csv or .parquet.")
    if os.path.lexists(path) and (path.is_symlink() or not _is_own_output(path)):
        kind = "a link" if path.is_symlink() else "not as omicsieve predict wrote it"
        raise InputError(
            f"{path} exists and is {kind}, so it is not overwritten. Choose another output file."
        )


def _is_own_output(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        if path.suffix == ".parquet":
            is_marked = pd.read_parquet(path, columns=[]).attrs == _PARQUET_MARK
            return is_marked and _has_own_columns(pd.read_parquet(path))
        separator = _SEPARATORS[path.suffix]
        if not _has_own_columns(pd.read_csv(path, sep=separator, nrows=0)):
            return False
        table = pd.read_csv(path, sep=separator, dtype=str, na_filter=False)
        numbers = dict.fromkeys(
            table.columns.difference(["sample", "predicted", "risk_group", "layers"]), float
        )
        written = _as_text(table.astype(numbers), separator)
        return not table.empty and written.encode() == path.read_bytes()
    except (OSError, ValueError):
        return False


def _has_own_columns(table: pd.DataFrame) -> bool:
    return _COLUMNS.fullmatch("\n".join(table.columns)) is not None


def _as_text(table: pd.DataFrame, separator: str) -> str:
    return table.to_csv(sep=separator, index=False, float_format=_NUMBERS, lineterminator="\n")


def _inert(table: pd.DataFrame) -> pd.DataFrame:
    text = table.select_dtypes(exclude="number")
    return table.assign(
        **{name: text[name].str.replace(_FORMULA, "'", regex=True) for name in text}
    )
