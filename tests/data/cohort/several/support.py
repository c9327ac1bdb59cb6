"""Small cohorts in files, read as a config would have them read."""

import numpy as np
import pandas as pd

from omicsieve.app.config.load import parse_config
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.study.inputs import describe_cohort

BINARY = {"type": "binary", "column": "status", "positive": "case"}
SURVIVAL = {"type": "survival", "time": "months", "event": "died"}
GENES = [f"GENE{number:02}" for number in range(40)]


def table(prefix, n_samples=20, *, seed=None, features=GENES, **columns):
    """Return samples by features, with a sheet's columns. A short column is repeated."""
    rng = np.random.default_rng(ord(prefix[0]) if seed is None else seed)
    samples = pd.Index([f"{prefix}{row:02}" for row in range(n_samples)], name="sample")
    values = pd.DataFrame(rng.normal(8, 1, (n_samples, len(features))).round(4), samples, features)
    months = rng.exponential(30, n_samples).round(2)
    columns = {"status": ["control", "case"], "months": months, "died": [1, 1, 0]} | columns
    return values.assign(**{name: np.resize(own, n_samples) for name, own in columns.items()})


def write(folder, name, frame):
    is_sheet = frame.columns.isin(["status", "months", "died", "site", "patient", "age", "batch"])
    frame.loc[:, ~is_sheet].T.rename_axis("gene").to_csv(folder / f"{name}.tsv", sep="\t")
    frame.loc[:, is_sheet].to_csv(folder / f"{name}.csv")
    return {"matrix": f"{name}.tsv", "samples": f"{name}.csv"}


def study(folder, tables, own=None, **keys):
    """`tables` is one table, or one for each cohort. `own` holds the keys of single cohorts."""
    if isinstance(tables, dict):
        own = own or {}
        files = {name: write(folder, name, one) for name, one in tables.items()}
        keys["cohorts"] = {name: one | own.get(name, {}) for name, one in files.items()}
    else:
        keys = write(folder, "all", tables) | {"cohort_column": "site"} | keys
    return parse(folder, {"outcome": BINARY, "genes": {"hgnc": False}} | keys)


def parse(folder, keys):
    return parse_config({"studies": {"one": keys}}, folder / "config.yaml").studies["one"]


def load(folder, tables, own=None, **keys):
    return load_study_cohort(study(folder, tables, own, **keys))


def describe(folder, tables, own=None, **keys):
    settings = study(folder, tables, own, **keys)
    return describe_cohort(load_study_cohort(settings), settings, settings.preprocess)


def stacked(tables):
    return pd.concat([one.assign(site=name) for name, one in tables.items()])


def sizes(cohort):
    return pd.Series(cohort.sources).value_counts().to_dict()


def said(found):
    return " ".join(found.notes)
