"""What a user waits for on two cores: python -m benchmarks.commands [NAME ...] [--against COMMIT]

A name is `demo`, `microbiome` (which needs OMICSIEVE_MIRROR or the internet), or the samples and
features of a simulated study with the defaults, such as 200x400. Short studies compile the code
first. Memory is the most that all processes held together, with shared pages counted in each.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

import psutil
import yaml

from benchmarks.stage_cases import Data

ROOT = Path(__file__).parents[1]
EXAMPLES = {"demo": "config/config.yaml", "microbiome": "config/examples/microbiome.yaml"}
SMALL, TENFOLD = "200x400", ("200x4000", "2000x400")
STUDIES = (SMALL, *TENFOLD, "500x20000", "10000x3000")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float
    shortlist_seconds: float | None
    """When the shortlist was on screen, if it ever was."""
    remark: str


def measure(*arguments, folder, tree=ROOT, limit=float("inf")):
    """Run the `omicsieve` command of a source tree, for at most `limit` seconds."""
    project = tomllib.loads((tree / "pyproject.toml").read_text())["project"]
    module, function = project["scripts"]["omicsieve"].split(":")
    command = [sys.executable, "-P", "-c", f"from {module} import {function}; {function}()"]
    variables = os.environ | {"PYTHONPATH": str(tree / "src")}
    for name in ("PYTHONDONTWRITEBYTECODE", "NUMBA_CACHE_DIR"):
        variables.pop(name, None)
    began, cpu_before, start = time.time(), sum(os.times()[2:4]), time.perf_counter()
    process = psutil.Popen(
        [*command, *map(str, arguments)],
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    lines, peak = [], 0
    timed = ((time.perf_counter() - start, line) for line in process.stdout)
    (reader := Thread(target=lines.extend, args=(timed,))).start()
    try:
        while (spent := time.perf_counter() - start) < limit and reader.is_alive():
            peak = max(peak, held_bytes(process))
            reader.join(min(0.2, 0.01 + spent / 20))
        with suppress(psutil.TimeoutExpired):
            process.wait(0 if spent >= limit else None)
    finally:
        seconds, status = time.perf_counter() - start, process.poll()
        if status is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    reader.join()
    if status:
        print(*(line for _, line in lines[-20:]), sep="", file=sys.stderr)
    compiled = any(file.stat().st_mtime > began for file in (tree / "src").rglob("*.nbc"))
    remark = "unfinished" if status is None else "failed" if status else "compiled" * compiled
    shown = (when for when, line in lines if ": the shortlist" in line)
    return Cost(seconds, peak / 1e6, sum(os.times()[2:4]) - cpu_before, next(shown, None), remark)


def held_bytes(process):
    total = 0
    with suppress(psutil.Error):
        for one in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += one.memory_info().rss
    return total


def write_config(data, **settings):
    path = data.folder / "study.yaml"
    path.write_text(yaml.safe_dump({"studies": {"study": data.write("tsv") | settings}}))
    return path


def unpack(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return Path(folder)


def costs(name, trees, limit, **settings):
    """Run a study with each tree in turn, on the same files."""
    with TemporaryDirectory() as inputs:
        if name not in EXAMPLES:
            config = write_config(Data(*map(int, name.split("x")), Path(inputs)), **settings)
        for tree in trees:
            with TemporaryDirectory() as folder:
                own = tree / EXAMPLES[name] if name in EXAMPLES else config
                yield measure("run", own, "--cores", 2, folder=folder, tree=tree, limit=limit)


def warm_up(name, trees, limit):
    """Wide and tall matrices take other compiled code, so keep the shape and cut the work."""
    if name not in EXAMPLES:
        samples, features = map(int, name.split("x"))
        name = f"{min(samples, 3000)}x{min(features, 6000 if samples < 1000 else 400)}"
    list(costs(name, trees, limit, repetitions=2, calibrate=name == SMALL))


def show(name, labels, found, small):
    for label, cost, reference in zip(labels, found, small or found, strict=True):
        remarks = [cost.remark]
        if label != labels[0]:
            remarks.append(f"{cost.seconds / found[0].seconds:.1f} times as long as this tree")
        if name in TENFOLD and small:
            remarks.append(f"{cost.seconds / reference.seconds:.1f} times its {SMALL}")
        shown = "" if cost.shortlist_seconds is None else f"{cost.shortlist_seconds:.1f}"
        numbers = f"{cost.seconds:.1f} | {shown} | {cost.megabytes:.0f} | {cost.cpu_seconds:.0f}"
        print(f"| {name} | {label} | {numbers} | {'; '.join(filter(None, remarks))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=STUDIES, help=f"default: {' '.join(STUDIES)}")
    parser.add_argument("--against", metavar="COMMIT", help="also run each study at this commit")
    parser.add_argument("--limit", type=float, default=1500, help="seconds, after which a run ends")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        trees = {"this tree": ROOT}
        if options.against:
            trees[options.against] = unpack(options.against, folder)
        print("| Study | Code | Wall, s | Shortlist, s | MB | CPU, s | |\n" + "|---" * 7 + "|")
        small = None
        for name in dict.fromkeys([SMALL, *options.names]):
            warm_up(name, trees.values(), options.limit)
            if name in options.names:
                found = list(costs(name, trees.values(), options.limit))
                small = found if name == SMALL else small
                show(name, list(trees), found, small)


if __name__ == "__main__":
    main()
