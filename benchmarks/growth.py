"""How the time of one default list grows: python -m benchmarks.growth [ROW ...]

Each list is made in a fresh process on one thread, after a small one has loaded the compiled code.
The IPSS row needs --data, and --ipss-python: an interpreter that can import ipss.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import omicsieve
from benchmarks.knockoff_peers import peer
from benchmarks.knockoffs import planted
from benchmarks.outcomes import binary, factor_matrix, linked_matrix, load_matrix
from omicsieve.app.jobs import final
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.store import write_cohort
from omicsieve.select.choice import choose_method
from omicsieve.select.settings import FitSettings

WIDEST, WARM_UP = (100, 450_000), (60, 2500)
TENFOLD = {
    "features": [
        ((100, 45_000), WIDEST),
        ((200, 2000), (200, 20_000)),
        ((500, 10_000), (500, 100_000)),
    ],
    "samples": [((100, 20_000), (1000, 20_000)), ((1000, 3000), (10_000, 3000))],
}
MATRICES = {
    "factors": factor_matrix,
    "probes": partial(linked_matrix, sizes=(1, 4), correlations=(0.5, 0.99)),
}


def cases(x):
    return x[:, :3].sum(axis=1) > 0


def as_selector(x, y, folder):
    return partial(omicsieve.make_selector("knockoffs", outcome="binary", random_state=0).fit, x, y)


def as_job(x, y, folder):
    """The workflow's `final` job, which also reads the stored cohort and preprocesses it."""
    samples, features = (np.array([f"n{i:07d}" for i in range(size)], object) for size in x.shape)
    layer = Layer(features, x, np.full(len(features), "", object))
    cohort = Cohort(samples, (layer,), binary(y), pd.DataFrame(index=range(len(x))))
    paths = [folder / name for name in ("cohort.npz", "final.json", "arrays.npz")]
    write_cohort(cohort, paths[0])
    return partial(final.run, choose_method({"name": "knockoffs"}), FitSettings(), "cpu", *paths)


def timed(call):
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return time.perf_counter() - wall, time.process_time() - cpu


def _one_list(way, matrix, shape):
    with TemporaryDirectory() as folder, threadpool_limits(1):
        for size in (WARM_UP, shape):
            x = MATRICES[matrix](*size, np.random.default_rng(0))
            seconds = timed(way(x, cases(x), Path(folder)))
    return *seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def one_list(way, matrix, shape):
    """Return wall seconds, CPU seconds, and the peak gigabytes, which include the input's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_one_list, way, matrix, shape).result()


def size(shape):
    return "{:,} × {:,}".format(*shape)


def widest(options):
    for name, way in (("selector", as_selector), ("final job", as_job)):
        wall, cpu, peak = one_list(way, options.matrix, WIDEST)
        yield f"{size(WIDEST)}, {name}", f"{wall:.1f} s wall, {cpu:.1f} s CPU, {peak:.1f} GB"


def tenfold(options, what):
    for shapes in TENFOLD[what]:
        small, large = (one_list(as_selector, options.matrix, shape)[1] for shape in shapes)
        result = f"{small:.1f} to {large:.1f} s CPU: {large / small:.1f}×"
        yield " to ".join(map(size, shapes)), result


def ipss(options):
    """Both sides start from the matrix for each outcome, so ours fits its feature model anew."""
    x = load_matrix(options.data, "crukpap")
    ys = np.array([outcome.values for outcome, _ in planted(x, "linear", options.outcomes, 0)])
    _, theirs = peer(options.ipss_python, "ipss_lists", x=x.astype(float), ys=ys.astype(float))
    as_selector(x, ys[0], None)()
    ours = sum(timed(as_selector(x, y, None))[1] for y in ys)
    each = f"{ours / len(ys):.2f} s CPU, IPSS {theirs / len(ys):.2f} s"
    yield f"CRUKPAP, {len(ys)} outcomes", f"{each}: {theirs / ours:.1f}× as fast"


ROWS = {
    "widest": widest,
    "features": partial(tenfold, what="features"),
    "samples": partial(tenfold, what="samples"),
    "ipss": ipss,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    parser.add_argument("--matrix", choices=MATRICES, default="factors")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--ipss-python")
    parser.add_argument("--outcomes", type=int, default=5, help="for the IPSS row")
    options = parser.parse_args()
    rows = options.rows or [row for row in ROWS if row != "ipss" or options.ipss_python]
    if "ipss" in rows and not (options.data and options.ipss_python):
        parser.error("the ipss row needs --data and --ipss-python")
    print("| One default list | Time |\n|---|---|")
    for row in rows:
        for cells in ROWS[row](options):
            print("| {} | {} |".format(*cells), flush=True)


if __name__ == "__main__":
    main()
