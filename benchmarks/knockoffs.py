"""Power, false discoveries and CPU time of the default method, on outcomes with known causes."""

import argparse
import resource
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.cohorts import OTHERS, SEVEN, real_cohort
from benchmarks.knockoff_peers import peer
from benchmarks.outcomes import (
    MATRICES,
    SCENARIOS,
    binary,
    factor_matrix,
    hiv_drugs,
    hiv_known_positions,
    load_matrix,
    plant,
    power_and_fdp,
    standardise,
    training_set,
)
from benchmarks.stage_cases import Data
from benchmarks.timing import cpu_seconds
from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.papers.deeppig.generator import simulate
from omicsieve.select.calibration import calibrate
from omicsieve.select.dataset import Dataset
from omicsieve.select.groups.calibration import calibrate_groups
from omicsieve.select.groups.resolutions import select_resolutions
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.knockoffs.samplers import fit_sampler
from omicsieve.select.problem import Problem
from omicsieve.select.repeated import select_repetitions
from omicsieve.select.settings import FitSettings
from omicsieve.stats.clusters import cluster_features

LEVELS = (0.1, 0.2)
SCORE_BANDS = (-np.inf, 0.5, 0.8, np.inf)


def select(training, outcome, seed=0, effort="full", **settings):
    """Return the q-values, and the CPU seconds that they took."""
    start, problems = process_time(), [Problem(training, outcome, seed)]
    (selection,) = Knockoffs(**settings).select(problems, effort=effort, device="cpu")
    return selection.q_values, process_time() - start


def hits(problem, draws):
    """Return the score of each feature that is listed at the level 0.1."""
    method = Knockoffs(aggregation="e_values" if draws > 1 else None, draws=draws)
    (found,) = method.select([problem], effort="full", device="cpu")
    return {int(j): found.scores[j] for j in np.flatnonzero(found.q_values <= 0.1)}


def planted(x, scenario, count, seed) -> Iterator[tuple[Outcome, np.ndarray]]:
    return (plant(x, scenario, child_rng(seed, scenario, index)) for index in range(count))


def show(name, runs):
    """Print means and standard errors over runs, which are q-values, seconds and causes."""
    cells = []
    for level in LEVELS:
        scores = pd.DataFrame([power_and_fdp(q <= level, causal) for q, _, causal in runs])
        power, fdp = (f"{scores[k].mean():.3f} ({scores[k].sem():.3f})" for k in scores)
        shares = scores[1][[np.any(q <= level) for q, _, _ in runs]]
        in_lists = f"{shares.mean():.3f} ({shares.sem():.3f}) in {len(shares)} lists"
        cells.append(f"q={level}: power {power}, FDP {fdp}, {in_lists}")
    seconds = np.mean([seconds for _, seconds, _ in runs])
    print(f"{name}, {len(runs)} outcomes", *cells, f"{seconds:.2f} s", sep=" | ", flush=True)


def measure(options, name, scenario, effort="full"):
    training = options.training(name)
    outcomes = planted(training.x, scenario, options.outcomes, options.seed)
    runs = [
        (*select(training, outcome, index, effort), causal)
        for index, (outcome, causal) in enumerate(outcomes)
    ]
    show(f"{name}, {scenario}, {effort}", runs)
    if options.ipss_python:
        outcomes, causes = zip(*planted(training.x, scenario, len(runs), options.seed), strict=True)
        answers, seconds = ipss(options, training.x, outcomes)
        show("IPSS", [(q, seconds / len(runs), c) for q, c in zip(answers, causes, strict=True)])
    return runs


def ipss(options, x, outcomes):
    ys = np.array([outcome.values for outcome in outcomes], dtype=float)
    return peer(options.ipss_python, "ipss_lists", x=x.astype(float), ys=ys)


def linear(options):
    """Also repeat a quarter of the outcomes with another seed."""
    runs, other = measure(options, "crukpap", "linear"), options.training("crukpap")
    indices = []
    for index, (outcome, _) in enumerate(planted(other.x, "linear", len(runs) // 4, options.seed)):
        first, second = runs[index][0] <= 0.1, select(other, outcome, len(runs) + index)[0] <= 0.1
        indices.append(np.sum(first & second) / max(np.sum(first | second), 1))
    indices = pd.Series(indices)
    print(f"Jaccard index, {len(indices)} outcomes: {indices.mean():.3f} ({indices.sem():.3f})")


def errors(options):
    for name, scenario in product(options.matrices, options.scenarios):
        measure(options, name, scenario, options.effort)


def simulation(options):
    """DeepPIG's simulation, 1,000 × 500. Each run has its own matrix, model, link and amplitude."""
    runs = []
    for index in range(options.outcomes):
        rng = child_rng(options.seed, "simulation", index)
        made = simulate(("linear", "logistic")[index % 2], 1000, 500, 10, rng)
        outcome = made.outcome(("linear", "nonlinear")[index // 2 % 2], rng.integers(3, 26))
        found = select(training_set(standardise(made.x)), outcome, index)
        runs.append((*found, np.flatnonzero(made.signs)))
    show("DeepPIG's simulation", runs)


def hiv(options):
    """Positions on and off the known list, summed over the seven drugs."""
    known, drugs = hiv_known_positions(options.data), list(hiv_drugs(options.data))

    def show_counts(name, q_values):
        for level in LEVELS:
            found = [set(drug[2][q <= level]) for drug, q in zip(drugs, q_values, strict=True)]
            on, off = sum(len(one & known) for one in found), sum(len(one - known) for one in found)
            print(f"HIV, {name}, q={level}: {on} on, {off} off", flush=True)

    for seed in range(options.seed, options.seed + options.seeds):
        show_counts(f"seed {seed}", [select(training_set(x), y, seed)[0] for x, y, _ in drugs])
    if options.ipss_python:
        show_counts("IPSS", [ipss(options, x, [y])[0][0] for x, y, _ in drugs])


def seeds(options):
    """How many of two seeds' hits on real outcomes they share, over all pairs of seeds."""
    repeats = []
    for name in options.cohorts:
        cohort = real_cohort(options.data, name)
        lists = [
            hits(Dataset(cohort, FitSettings(seed=seed)).whole().problem(), options.draws)
            for seed in range(options.seed, options.seed + options.seeds)
        ]
        repeats.append(lists)
        print(name, [sorted(one) for one in lists], flush=True)
    show_repeats(repeats)


def trust(options):
    """The same on planted outcomes, with two seeds each. There the false hits are known too."""
    for name, scenario in product(options.matrices, options.scenarios):
        training, repeats, causes = options.training(name), [], []
        outcomes = planted(training.x, scenario, options.outcomes, options.seed)
        for index, (outcome, causal) in enumerate(outcomes):
            problems = (Problem(training, outcome, 2 * index + seed) for seed in (0, 1))
            repeats.append([hits(problem, options.draws) for problem in problems])
            causes.append(causal)
        print(f"{name}, {scenario}, {len(repeats)} outcomes")
        show_repeats(repeats, causes)


def show_repeats(repeats, causes=None):
    """`repeats` holds, for each outcome, the `hits` of each seed."""
    pairs = [pair for lists in repeats for pair in combinations(map(set, lists), 2)]
    shared = sum(len(one & other) for one, other in pairs)
    either = sum(len(one | other) for one, other in pairs)
    n_hits = sum(np.mean([len(one) for one in lists]) for lists in repeats)
    print(f"Two seeds share {shared / max(either, 1):.0%} of their hits. One has {n_hits:.1f}.")
    rows = [
        (score, feature in other, np.nan if causes is None else feature not in causes[index])
        for index, lists in enumerate(repeats)
        for one, other in permutations(lists, 2)
        for feature, score in one.items()
    ]
    table = pd.DataFrame(rows, columns=["score", "listed again", "false"], dtype=float)
    bands = table.groupby(pd.cut(table.pop("score"), SCORE_BANDS, right=False), observed=False)
    summary = bands.mean().assign(hits=bands.size() // (len(repeats[0]) - 1))
    print(summary.round(2).to_string(), flush=True)


def lone(options):
    """How often the repetitions list one strong marker, planted in the lymphoma matrix."""
    cohort, frequencies = real_cohort(options.data, "chop"), []
    whole = Dataset(cohort, FitSettings()).whole()
    for seed in range(options.seed, options.seed + options.seeds):
        rng, x = child_rng(seed, "lone"), whole.distinct.training.x
        marker = rng.integers(x.shape[1])
        outcome = binary(rng.random(len(x)) < expit(2 * x[:, marker]))
        dataset = Dataset(replace(cohort, outcome=outcome), FitSettings(seed=seed))
        lists = select_repetitions(Knockoffs(), dataset, range(10), "cpu").query("q_value <= 0.1")
        name = whole.features[whole.distinct.representatives()[marker]]
        frequencies.append(float(np.sum(lists["feature"] == name) / 10))
    print(f"A lone marker's frequency in ten repetitions: {frequencies}")


def wide(options, name):
    """One list, with the fit of the feature model. Run it alone for a true memory peak."""
    if name == "platelets":
        x = load_matrix(options.data, name)
    else:
        x = factor_matrix(500, 20_000, child_rng(options.seed, name))
    ((outcome, causal),) = planted(x, "linear", 1, options.seed)
    q_values, seconds = select(training_set(x), outcome)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    found = f"{np.sum(q_values <= 0.1)} listed, {np.sum(q_values[causal] <= 0.1)} of 10 causal"
    print(f"{name} {x.shape}: {found}, {seconds:.1f} s, peak {peak:.2f} GB", flush=True)


def long(options):
    """100 equal signals among 1,000 independent features, against the lasso statistic."""
    rng = child_rng(options.seed, "long")
    training = training_set(standardise(rng.standard_normal((1500, 1000))))
    kinds = {
        "binary": lambda signal: binary(signal > 0),
        "logistic": lambda signal: binary(signal / 4 + rng.logistic(size=1500) > 0),
        "continuous": lambda signal: Outcome("continuous", signal + 10 * rng.normal(size=1500)),
    }
    for kind, make in kinds.items():
        rows = []
        for seed in range(options.outcomes):
            causal = rng.choice(1000, 100, replace=False)
            outcome = make(training.x[:, causal] @ rng.choice([-1.0, 1.0], 100))
            for settings in ({}, {"statistic": "lcd"}, {"statistic": "lcd", "copies": 1}):
                q_values, seconds = select(training, outcome, seed, **settings)
                rows.append([*power_and_fdp(q_values <= 0.1, causal), seconds])
        means = np.reshape(rows, (-1, 3, 3)).mean(axis=0).round(2).tolist()
        print(f"long, {kind}: power, FDP and seconds of the default, lcd, lcd with 1 copy: {means}")


def quick(options):
    """What one repetition costs, with the fit of the feature model."""
    rng = child_rng(options.seed, "quick")
    wider = [factor_matrix(n, p, rng) for n, p in ((330, 3800), (400, 20_000))]
    for x in (options.training("crukpap").x, *wider):
        outcome, _ = plant(x, "linear", rng)
        seconds = cpu_seconds(lambda x=x, y=outcome: select(training_set(x), y, 0, "quick"), 1)
        print(f"quick effort {x.shape}: {seconds:.2f} s", flush=True)


def steps(options):
    """What each selection step of a default study costs, without the fit of the feature model."""
    with TemporaryDirectory() as folder:
        data = Data(*options.shape, Path(folder))
        x, outcome = standardise(data.x.to_numpy()), binary(data.y.to_numpy())
    whole, quick_seconds = training_set(x), []
    for number in range(options.outcomes):
        rows = child_rng(options.seed, number).permutation(len(x))[: len(x) * 4 // 5]
        training = training_set(standardise(x[rows]))
        fit_sampler(training, "gaussian", 10)
        quick_seconds.append(select(training, outcome.take(rows), number, "quick")[1])
    print(f"100 repetitions, from {options.outcomes}: {100 * np.mean(quick_seconds):.1f} s")
    del training
    fit_sampler(whole, "gaussian", 10)
    clusters, real = cluster_features(x), Problem(whole, outcome, options.seed)
    calls = {
        "final list": lambda: select(whole, outcome, options.seed),
        "calibration": lambda: calibrate(Knockoffs(), real, fdr=0.1, device="cpu"),
        "groups": lambda: select_resolutions(whole, outcome, clusters, options.seed),
        "group calibration": lambda: calibrate_groups(real, [*clusters.values()][-1], fdr=0.1),
    }
    for name, call in calls.items():
        start, found = process_time(), call()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{name}: {process_time() - start:.1f} s, peak so far {peak:.2f} GB", flush=True)
        if isinstance(found, pd.DataFrame):
            print(found.groupby("scenario")[["fdp", "power"]].agg(["mean", "size"]).round(3))


def knockpy(options):
    """Each side fits its feature model once. knockpy has MVR knockoffs, as by default."""
    training = training_set(options.training("crukpap").x)
    outcomes, causes = zip(
        *planted(training.x, "linear", options.outcomes, options.seed), strict=True
    )
    answers, seconds = peer(
        options.knockpy_python,
        "knockpy_lists",
        x=training.x.astype(float),
        ys=np.array([outcome.values for outcome in outcomes], dtype=float),
        levels=LEVELS,
        statistic=options.knockpy_statistic,
    )
    theirs = [(q, seconds / len(causes), c) for q, c in zip(answers, causes, strict=True)]
    ours = [(*select(training, y, seed), causes[seed]) for seed, y in enumerate(outcomes)]
    show(f"knockpy, {options.knockpy_statistic}", theirs)
    show("ours", ours)
    print(f"knockpy takes {seconds / sum(run[1] for run in ours):.1f} times as long")


PARTS = {
    "linear": linear,
    "pairs": partial(measure, name="crukpap", scenario="pairs"),
    "noisy": partial(measure, name="crukpap", scenario="noisy"),
    "errors": errors,
    "simulation": simulation,
    "hiv": hiv,
    "seeds": seeds,
    "trust": trust,
    "lone": lone,
    "wide": partial(wide, name="factors"),
    "platelets": partial(wide, name="platelets"),
    "long": long,
    "quick": quick,
    "steps": steps,
    "knockpy": knockpy,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["linear", "pairs", "noisy"])
    parser.add_argument("--outcomes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=5, help="how many, for real outcomes")
    parser.add_argument("--draws", type=int, default=1, help="to merge, for seeds and trust")
    parser.add_argument("--cohorts", nargs="+", choices=SEVEN + OTHERS, default=SEVEN)
    parser.add_argument("--shape", nargs=2, type=int, default=(200, 400), help="for the steps")
    parser.add_argument("--ipss-python", help="an interpreter that has ipss, to run it too")
    parser.add_argument("--knockpy-python", help="an interpreter that has knockpy")
    parser.add_argument("--knockpy-statistic", choices=["lasso", "mlr"], default="mlr")
    for_errors = parser.add_argument_group("the errors and trust parts")
    for_errors.add_argument("--matrices", nargs="+", choices=MATRICES, default=MATRICES[1:5])
    for_errors.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=["linear", "null"])
    for_errors.add_argument("--effort", choices=["full", "quick"], default="full")
    options = parser.parse_args()
    if options.knockpy_python and "knockpy" not in options.parts:
        options.parts.append("knockpy")
    if "knockpy" in options.parts and not options.knockpy_python:
        parser.error("the knockpy part needs --knockpy-python")
    options.training = cache(lambda name: training_set(load_matrix(options.data, name)))
    warm_up = factor_matrix(50, 20, np.random.default_rng(0))
    select(training_set(warm_up), plant(warm_up, "linear", np.random.default_rng(0))[0], 0, "quick")
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
