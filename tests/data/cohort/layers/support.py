"""Small layers in files, read as a config would have them read."""

import numpy as np
import pandas as pd

from omicsieve.data.cohort.several.load import load_study_cohort
from tests.data.cohort.several.support import BINARY, parse, table

_ALL = table("1-s", 30, seed=0, age=np.arange(30) + 40.5)
SHEET = _ALL[["status", "months", "died", "age"]]
RNA = _ALL.drop(columns=SHEET.columns)
PROTEIN = table("1-s", 30, seed=1).iloc[:, 30:40].add(5)


def files(folder, tables, prefix=""):
    for name, one in tables.items():
        one.to_csv(folder / f"{prefix}{name}.csv")
    return {name: {"matrix": f"{prefix}{name}.csv"} for name in tables}


def study(folder, rna=RNA, protein=PROTEIN, sheet=SHEET, own=None, **keys):
    """`own` holds the keys of single layers."""
    layers = files(folder, {"rna": rna, "protein": protein})
    keys["layers"] = {name: one | (own or {}).get(name, {}) for name, one in layers.items()}
    if sheet is not None:
        sheet.to_csv(folder / "sheet.csv")
        keys["samples"] = "sheet.csv"
    return parse(folder, {"outcome": BINARY, "genes": {"hgnc": False}} | keys)


def load(folder, *tables, **keys):
    return load_study_cohort(study(folder, *tables, **keys))


def values(cohort, name):
    own = cohort.alone(name)
    return pd.DataFrame(own.values, own.samples, own.features)
