"""Small simulated studies, and the command line to run them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import yaml

BINARY = {"type": "binary", "column": "status", "positive": "case"}
SURVIVAL = {"type": "survival", "time": "months", "event": "died"}
MARKERS = ["G000", "G001", "G002", "G003"]
TABLES = ["selection", "groups", "marginal", "evaluation", "cox", "enrichment", "calibration"]


def simulate(n_samples=150, n_features=40, effect=2.0, seed=0):
    """Return a matrix and a sheet. G000 and G002 raise each outcome; G001 and G003 lower it."""
    rng = np.random.default_rng(seed)
    samples = pd.Index([f"S{row:03d}" for row in range(n_samples)], name="sample")
    features = [f"G{column:03d}" for column in range(n_features)]
    x = pd.DataFrame(rng.standard_normal((n_samples, n_features)).round(4), samples, features)
    score = effect * x[MARKERS].to_numpy() @ [1, -1, 1, -1]
    level = score + rng.logistic(size=n_samples)
    sheet = pd.DataFrame(
        {
            "status": np.where(level > 0, "case", "control"),
            "grade": pd.qcut(level, 3, labels=["A", "B", "C"]),
            "level": level.round(4),
            "months": (0.01 + 30 * rng.exponential(np.exp(-score / 3))).round(2),
            "died": (rng.random(n_samples) < 0.7).astype(int),
            "age": rng.integers(30, 80, n_samples),
        },
        samples,
    )
    return x, sheet


def write_files(folder, x, sheet, name="data"):
    """Save the matrix with features in rows, and return the keys that name both files."""
    folder.mkdir(parents=True, exist_ok=True)
    x.T.rename_axis("gene").to_csv(folder / f"{name}.tsv", sep="\t")
    sheet.to_csv(folder / f"{name}.csv")
    return {"matrix": f"{name}.tsv", "samples": f"{name}.csv"}


def write_config(folder, studies, **shared):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump({**shared, "studies": studies}, sort_keys=False), "utf-8")
    return path


def write_study(folder, **settings):
    """Write the cheapest study that has every kind of table, and return its config."""
    study = write_files(folder, *simulate()) | {"outcome": BINARY, "repetitions": 2}
    return write_config(folder, {"tiny": study | {"calibrate": False, "groups": False} | settings})


def omicsieve(*arguments, folder, ok=True):
    """Run the command in `folder`, and return what it printed."""
    command = [
        sys.executable,
        "-c",
        "from omicsieve.app.cli import main; main()",
        *map(str, arguments),
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode == 0) == ok, done.stderr[-4000:]
    return done.stdout + done.stderr


def run_logs(folder):
    """Return Snakemake's own account of each run in the folder, the latest last."""
    return "".join(log.read_text() for log in sorted(folder.glob(".snakemake/log/*.log")))


def read_tables(study_folder):
    return {name: pd.read_parquet(study_folder / f"{name}.parquet") for name in TABLES}


def assert_same_tables(one_folder, other_folder):
    others = read_tables(other_folder)
    for name, table in read_tables(one_folder).items():
        pd.testing.assert_frame_equal(table, others[name], check_exact=True, obj=name)
