"""Simulated cohorts that differ in scale, in features and in their outcomes' levels."""

import numpy as np
import pandas as pd

import omicsieve
from tests.predict.test_studies import LITTLE

OUTCOMES = {
    "binary": {"type": "binary", "column": "status", "positive": "case"},
    "multiclass": {"type": "multiclass", "column": "grade"},
    "continuous": {"type": "continuous", "column": "level"},
    "survival": {"type": "survival", "time": "time", "event": "event"},
}
_LEVELS = {"a": -1.0, "b": 1.0, "c": 0.0, "d": 0.5}
_UNITS = {"a": 1.0, "b": 30.0, "c": 1.0, "d": 4.0}


def site(name, seed=0, *, n=70, effect=1.0):
    """G0 raises the outcome and G1 lowers it. "b" holds counts, and "c" lacks the last genes."""
    rng = np.random.default_rng([seed, ord(name)])
    z, age = rng.standard_normal((n, 120)), rng.normal(50 + 10 * _LEVELS[name], 8, n)
    level = effect * (z[:, 0] - z[:, 1] + (age - age.mean()) / 16) + rng.normal(0, 1, n)
    level += _LEVELS[name]
    values = rng.uniform(6, 11, 120) + rng.uniform(0.4, 0.8, 120) * z
    if name == "b":
        values = rng.poisson(2**values * rng.uniform(0.5, 2, (n, 1)))
    names = pd.Index([f"{name}{seed}-{row:03d}" for row in range(n)], name="id")
    X = pd.DataFrame(values, names).add_prefix("G")
    times, ends = rng.exponential(np.exp(-level)), rng.exponential(4, n)
    sheet = {
        "site": name,
        "age": age,
        "level": _UNITS[name] * level,
        "status": np.where(level > 0, "case", "control"),
        "grade": np.array(["low", "mid", "top"])[np.digitize(level, [-0.7, 0.7])],
        "time": _UNITS[name] * np.minimum(times, ends),
        "event": (times <= ends).astype(int),
    }
    return X.iloc[:, :100] if name == "c" else X, pd.DataFrame(sheet, names)


def analysed(sites, kind="binary", **keys):
    X, sheet = (pd.concat(parts) for parts in zip(*sites, strict=True))
    keys = LITTLE | {"panel_size": 3, "cohort_column": "site"} | keys
    return omicsieve.analyse(X, samples=sheet, outcome=OUTCOMES[kind], **keys)


def as_validation(folder, name, X, sheet, **keys):
    X.to_csv(folder / f"{name}.csv")
    sheet.to_csv(folder / f"{name}-sheet.csv")
    files = {"matrix": folder / f"{name}.csv", "samples": folder / f"{name}-sheet.csv"}
    return {"name": name, "genes": LITTLE["genes"]} | files | keys
