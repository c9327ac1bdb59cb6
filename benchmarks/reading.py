"""Time and memory of loading a cohort: python -m benchmarks.reading"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.sparse import csr_array

from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.several.settings import StudyInput

OUTCOME = {"type": "binary", "column": "status", "positive": "case"}
N_GENES, N_SAMPLES, N_CELLS = 20_000, 1_000, 50_000
# On a busy virtual machine, the kernel's time to hand out fresh memory varies severalfold.
CLOCKS = {"CPU": time.process_time, "user CPU": lambda: os.times().user, "wall": time.perf_counter}
# VmHWM is the peak of this process alone; ru_maxrss would include what its parent held.
PEAK = 'int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024'
LOAD_TEXT = f"""
import re, sys, time
from pathlib import Path
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.several.settings import StudyInput
load_cohort(StudyInput(matrix=sys.argv[1], outcome={OUTCOME}, genes={{"hgnc": False}}))
peak = {PEAK}
print(f"  with imports: peak {{peak / 1e9:.2f}} GB, {{time.process_time():.2f}} CPU s")
"""
LOAD_CELLS = f"""
import re, sys, time
from pathlib import Path
from omicsieve.data.cohort.store import read_cohort
from omicsieve.data.cohort.store import write_cohort
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.stats.screening.registry import score_features
from omicsieve.select.dataset import Dataset
from omicsieve.select.settings import FitSettings
from omicsieve.study.inputs import read_study_cohort
stored = Path(sys.argv[1]).with_suffix(".npz")
if sys.argv[2] == "read":
    settings = StudyInput(matrix=sys.argv[1], outcome={OUTCOME})
    cohort, _ = read_study_cohort(settings, Preprocessing(), for_matching=False)
    write_cohort(cohort, stored)
    done = f"read and checked {{cohort.values.shape}}, {{cohort.values.nnz:,}} values"
else:
    problem = Dataset(read_cohort(stored), FitSettings()).whole().problem()
    scores = score_features("dcor", problem.training.x, problem.outcome)
    done = f"preprocessed, and screened {{len(scores):,}} genes"
peak = {PEAK}
print(f"{{done}}: peak {{peak / 1e9:.2f}} GB, {{time.process_time():.1f}} CPU s")
"""


def best_times(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, np.ndarray]:
    """Return each job's least seconds by each clock. Jobs take turns, so they share any load."""
    times = {name: np.full(len(CLOCKS), np.inf) for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            start = np.array([clock() for clock in CLOCKS.values()])
            job()
            spent = np.array([clock() for clock in CLOCKS.values()]) - start
            times[name] = np.minimum(times[name], spent)
    return times


def compare_text(folder: Path, kind: str, values: np.ndarray, repeats: int) -> None:
    rng = np.random.default_rng(1)
    samples = [f"S{number}" for number in rng.permutation(N_SAMPLES)]
    genes = [f"G{number}" for number in rng.permutation(N_GENES)]
    matrix, sheet = folder / "matrix.tsv", folder / "samples.csv"
    with matrix.open("wb") as file:
        file.write("\t".join(["gene", *samples]).encode() + b"\n")
        options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        csv.write_csv(pa.table([genes, *values], names=["gene", *samples]), file, options)
    status = ["case", "control"] * (N_SAMPLES // 2)
    pd.DataFrame({"sample": samples, "status": status}).to_csv(sheet, index=False)
    # Looking up gene symbols is not reading, and happens only if HGNC's table is at hand.
    settings = StudyInput.model_validate(
        {"matrix": matrix, "samples": sheet, "outcome": OUTCOME, "genes": {"hgnc": False}}
    )
    expected = values[np.argsort(samples)][:, np.argsort(genes)]
    np.testing.assert_array_equal(load_cohort(settings).values, expected)
    arrow_options = csv.ReadOptions(use_threads=False, block_size=1 << 23)
    times = best_times(
        {
            "omicsieve": lambda: load_cohort(settings),
            "pandas": lambda: pd.read_csv(matrix, sep="\t", index_col=0),
            "pyarrow": lambda: csv.read_csv(
                matrix, arrow_options, csv.ParseOptions(delimiter="\t")
            ),
        },
        repeats,
    )
    print(f"{kind}, {matrix.stat().st_size / 1e6:.0f} MB")
    for name, spent in times.items():
        figures = zip(CLOCKS, spent, spent / times["omicsieve"], strict=True)
        print(f"  {name:10}", ", ".join(f"{clock} {s:.2f} s ({x:.2f}x)" for clock, s, x in figures))


def measure_process(folder: Path, kind: str, values: np.ndarray) -> None:
    """Load a table with its samples in rows, in a new process as the workflow does."""
    matrix = folder / "rows.tsv"
    with matrix.open("w") as file:
        print("sample", "status", *map("G{}".format, range(values.shape[1])), sep="\t", file=file)
        for number, row in enumerate(values):
            status = "case" if number % 2 else "control"
            print(f"S{number}", status, "\t".join(map(str, row.tolist())), sep="\t", file=file)
    print(f"{kind}, {matrix.stat().st_size / 1e6:.0f} MB", flush=True)
    subprocess.run([sys.executable, "-c", LOAD_TEXT, matrix], check=True)


def measure_cells(folder: Path, per_cell: int) -> None:
    import anndata

    rng = np.random.default_rng(2)
    stride = N_GENES // per_cell
    indices = rng.integers(stride, size=(N_CELLS, per_cell), dtype=np.int32)
    indices += np.arange(per_cell, dtype=np.int32) * stride
    counts = rng.integers(1, 9, indices.size, dtype=np.uint8).astype(np.float32)
    starts = np.arange(N_CELLS + 1, dtype=np.int32) * per_cell
    values = csr_array((counts, indices.ravel(), starts), shape=(N_CELLS, N_GENES))
    cells = pd.DataFrame(
        {"status": rng.choice(["case", "control"], N_CELLS)},
        index=[f"cell{number}" for number in range(N_CELLS)],
    )
    genes = pd.DataFrame(index=[f"G{number}" for number in rng.permutation(N_GENES)])
    anndata.AnnData(values, obs=cells, var=genes).write_h5ad(folder / "cells.h5ad")
    del values, counts, indices
    # As in the workflow, each stage is a process of its own.
    for stage in ("read", "screen"):
        subprocess.run([sys.executable, "-c", LOAD_CELLS, folder / "cells.h5ad", stage], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["text", "cells"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    shape = N_SAMPLES, N_GENES
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "cells":
            kinds: dict[str, Callable[[], np.ndarray]] = {
                "4 decimals": lambda: rng.normal(8, 2, shape).round(4),
                "17 digits": lambda: rng.normal(0, 1, shape),
                "counts": lambda: rng.poisson(rng.lognormal(3, 2.5, N_GENES), shape),
            }
            for kind, draw in kinds.items():
                compare_text(Path(folder), kind, draw(), arguments.repeats)
            for kind, size in {"small": (40, 200), "wide": (100, 400_000)}.items():
                measure_process(Path(folder), kind, rng.normal(8, 2, size).round(4))
        if arguments.only != "text":
            measure_cells(Path(folder), per_cell=2_000)


if __name__ == "__main__":
    main()
