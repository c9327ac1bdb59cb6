"""Every stage on a small input and one ten times as large: python -m benchmarks.stages [WORD ...]

Words choose cases, such as `read` or `selector`. Python calls give CPU seconds on one thread,
after a first call on a tiny input has compiled them. Commands give wall seconds on two cores.
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.commands import measure, write_config
from benchmarks.stage_cases import Data, all_cases

TINY, SMALL, LARGE = (60, 50), (200, 400), (400, 2000)
# These take minutes at the large size, so they get a fifth of the features at both.
NARROWED = ("sampler lscip", "selector kopi", "selector deeppig_p", "selector deeppink_p")


def seconds(call):
    """Return the CPU time of a call, or the best of up to five if it is short."""
    times = []
    while sum(times) < 0.5 and len(times) < 5:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def time_case(name):
    """Return seconds, peak megabytes and the peer's seconds, for both sizes."""
    warnings.simplefilter("ignore")
    rows, peers = [], []
    with TemporaryDirectory() as root, threadpool_limits(1):
        for size in (TINY, SMALL, LARGE):
            (folder := Path(root, str(size))).mkdir()
            n_features = max(size[1] // (5 if name.startswith(NARROWED) else 1), TINY[1])
            ours, peer = all_cases()[name](Data(size[0], n_features, folder))
            rows.append((seconds(ours), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3))
            peers.append(peer)
        # Peers come last, so that their memory does not count.
        return [(*row, peer and seconds(peer)) for row, peer in zip(rows, peers, strict=True)][1:]


def time_commands():
    rows = {}
    for size in (SMALL, LARGE):
        with TemporaryDirectory() as folder:
            config = write_config(Data(*size, Path(folder)))
            run = ["run", config, "--cores", 2]
            commands = {
                "--help": ["--help"],
                "init": ["init", "matrix.tsv", "samples.csv"],
                "check": ["check", config],
                "run": run,
                "run, report only": [*run, "--forcerun", "report_study"],
                "run, nothing to do": run,
                "predict": ["predict", "results/study", "matrix.tsv"],
            }
            for name, arguments in commands.items():
                cost = measure(*arguments, folder=folder)
                assert cost.remark != "failed", name
                rows.setdefault(name, []).append((cost.seconds, cost.megabytes, None))
    return rows


def show(name, sizes):
    cells = [
        f"{float(f'{ours:.2g}'):g} | {memory:.0f} | {f'{peer / ours:.1f}' if peer else ''}"
        for ours, memory, peer in sizes
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    words = parser.parse_args().words
    print("| Stage | Small: s | MB | Peer ÷ ours | Large: s | MB | Peer ÷ ours |")
    print("|---" * 7 + "|")
    names = [name for name in all_cases() if any(word in name for word in words)]
    # Each case gets a fresh process, so that its peak memory is its own.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["benchmarks.stage_cases"])
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name, sizes in zip(names, pool.map(time_case, names), strict=True):
            show(name, sizes)
    if any(word in "commands" for word in words):
        for name, sizes in time_commands().items():
            show(f"omicsieve {name}", sizes)


if __name__ == "__main__":
    main()
