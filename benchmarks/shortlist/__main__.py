"""Measure the shortlist. Each part prints one table."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import OTHERS, SEVEN, real_cohort
from benchmarks.shortlist import real
from benchmarks.shortlist.planted import KINDS, SCENARIOS, planted_run
from benchmarks.shortlist.studies import made, outcome_of, prepare, tables
from benchmarks.timing import cpu_seconds
from omicsieve.core.seeds import child_rng


def on_real_outcomes(options: argparse.Namespace) -> pd.DataFrame:
    measure = getattr(real, options.part)
    table = pd.DataFrame(
        {
            name: measure(
                real_cohort(options.data, name), options.runs, child_rng(options.seed, name)
            )
            for name in options.cohorts or (*SEVEN, *OTHERS)
        }
    ).T
    is_seven = table.index.isin(SEVEN)
    means = {"mean of seven": table[is_seven].mean(), "mean of others": table[~is_seven].mean()}
    table = pd.concat([table, pd.DataFrame(means).T])
    if options.part == "effects":
        table["raw / seen"], table["claimed / seen"] = (
            table[own] / table["seen"] for own in ("raw", "claimed")
        )
        table["error"] = table["chance"] - table["replicated"]
    return table


def on_planted_outcomes(options: argparse.Namespace) -> pd.DataFrame:
    records = []
    for name in options.cohorts or ("crukpap", "aegis", "crc-microbiome", "tcga-paad"):
        x, rng = prepare(real_cohort(options.data, name)).x, child_rng(options.seed, name)
        records += [
            {"scenario": scenario, "kind": kind} | planted_run(x, scenario, kind, rng)
            for scenario in SCENARIOS
            for kind in KINDS * options.runs
        ]
    runs = pd.DataFrame(records).set_index(["scenario", "kind"]).astype(float)
    together = runs.groupby("scenario")
    together = together.mean().assign(fdp_error=together["fdp"].sem(), kind="all")
    by_kind = runs.groupby(["scenario", "kind"]).mean()
    return pd.concat([by_kind, together.set_index("kind", append=True)]).sort_index()


def seconds(options: argparse.Namespace) -> pd.DataFrame:
    """Time preprocessing and all tables at 500 × 20,000, with 40 modules of 250 features."""
    rng = child_rng(options.seed)
    factors, batch = rng.standard_normal((500, 40)), rng.integers(2, size=500)
    x = rng.standard_normal((500, 20_000))
    x[:, :10_000] += np.repeat(factors, 250, axis=1) * rng.uniform(0.3, 2, 10_000)
    records = {}
    for kind in KINDS:
        for is_messy in (False, True):
            values = x + is_messy * np.outer(batch, rng.standard_normal(20_000) / 2)
            values[0] *= 1 + is_messy
            outcome = outcome_of(factors[:, :3].sum(axis=1) / 2 + batch - 0.5, kind, rng)
            cohort = made(values, outcome)
            case = "batch and outlier" if is_messy else "clean"
            records.setdefault(kind, {})[case] = cpu_seconds(partial(tables, cohort, "as_is"), 2)
    return pd.DataFrame(records).T


def main() -> None:
    parts = {
        "lists": on_real_outcomes,
        "effects": on_real_outcomes,
        "planted": on_planted_outcomes,
        "seconds": seconds,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--cohorts", nargs="*")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(parts[options.part](options).round(3).to_string())


if __name__ == "__main__":
    main()
