"""The published knockoff methods on CRUKPAP: `speed` or `errors`.

`speed` takes the interpreters of two environments, one with knockpy and one with adelie.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.knockoff_peers import peer
from benchmarks.outcomes import load_matrix, plant, power_and_fdp, training_set
from benchmarks.timing import cpu_seconds
from omicsieve.papers.findings import summarise
from omicsieve.select.knockoffs.lasso import Lasso
from omicsieve.select.knockoffs.losses import fold_masks
from omicsieve.select.knockoffs.method import Knockoffs
from omicsieve.select.knockoffs.published.mlr import mlr_scores
from omicsieve.select.knockoffs.published.s_matrix import minimum_reconstructability
from omicsieve.select.knockoffs.published.second_order import fit_mvr, ledoit_wolf
from omicsieve.select.problem import Problem


def show(name, theirs, ours, quality):
    print(f"{name}: {theirs:.2f} s, ours {ours:.3f} s, {theirs / ours:.1f} times; {quality}")


def time_mvr(x, python):
    correlation = ledoit_wolf(x.astype(float))
    solve = partial(minimum_reconstructability, correlation, 1)
    s, seconds = peer(python, "knockpy_mvr", correlation=correlation)
    traces = [
        np.sum(1 / own) + np.trace(np.linalg.inv(2 * correlation - np.diag(own)))
        for own in (s, solve())
    ]
    quality = "objective {:.2f}, ours {:.2f}".format(*traces)
    show("MVR, knockpy", seconds, cpu_seconds(solve), quality)


def time_mlr(x, knockoffs, outcome, causal, python, rng):
    score = partial(mlr_scores, np.array([x, knockoffs]), outcome, x[:, :0], rng)
    arrays = {"x": x, "knockoffs": knockoffs, "y": outcome.values}
    theirs, seconds = peer(python, "knockpy_mlr", **{k: v.astype(float) for k, v in arrays.items()})
    ours, again = (score()[0] - 0.5 for _ in range(2))
    hits = [np.isin(np.argsort(-w)[:10], causal).sum() for w in (theirs, ours)]
    quality = (
        f"causal genes in the top ten {hits[0]}, ours {hits[1]}; our W correlates "
        f"{np.corrcoef(ours, theirs)[0, 1]:.2f} with theirs and "
        f"{np.corrcoef(ours, again)[0, 1]:.2f} with our own rerun"
    )
    show("MLR, knockpy", seconds, cpu_seconds(score, repeats=1), quality)


def time_lasso(z, outcome, adelie, rng):
    """Five folds and 50 penalties down to 1% of the largest, with the refit."""
    shares, masks = np.geomspace(1, 0.01, 50), fold_masks(outcome.strata(), 5, rng)

    def fit():
        [lasso] = Lasso.each(z, outcome, z[:, :0])
        penalty = lasso.best_penalty(masks, shares)
        return lasso, penalty, lasso.fit(penalty)

    def objective(penalty, coefficients, predictor):
        loss = np.mean(np.logaddexp(0, predictor.astype(float)) - outcome.values * predictor)
        return loss + penalty * np.abs(coefficients).sum()

    (lasso, chosen, _), ours = fit(), cpu_seconds(fit)
    penalties = shares * lasso.largest_penalty(lasso.everyone)
    whole = cpu_seconds(lambda: [list(lasso.path(m, penalties)) for m in (*masks, lasso.everyone)])
    print(f"Lasso, ours: {whole:.3f} s if it did not stop once the held-out loss rises")
    arrays = {"z": z.astype(float), "y": outcome.values.astype(float), "penalties": penalties}
    for name, python in (("sklearn", sys.executable), ("adelie", adelie)):
        result, seconds = peer(python, f"{name}_lasso", masks=masks, **arrays)
        penalty, coefficients = result[0], result[2:]
        quality = (
            f"penalty {penalty:.4f}, ours {chosen:.4f}; objective at theirs "
            f"{objective(penalty, coefficients, z @ coefficients + result[1]):.6f}, "
            f"ours {objective(penalty, *lasso.fit(penalty)):.6f}"
        )
        show(f"Lasso, {name}", seconds, ours, quality)


def speed(options):
    x, rng = load_matrix(options.data, "crukpap"), np.random.default_rng(0)
    time_mvr(x, options.knockpy)
    sampler = fit_mvr(training_set(x), 1)
    for _ in range(options.outcomes or 3):
        (outcome, causal), [knockoffs] = plant(x, "linear", rng), sampler.draw(rng)
        time_lasso(np.hstack([x, knockoffs]), outcome, options.adelie, rng)
    # knockpy takes about a minute, so it gets the last outcome alone.
    time_mlr(x, knockoffs, outcome, causal, options.knockpy, rng)


def errors(options):
    """Power and FDP of any combination, such as `sampler=mvr,statistic=mlr`."""
    x, rows = load_matrix(options.data, options.matrix), []
    training = training_set(x)
    for text in options.methods:
        method = Knockoffs.model_validate(dict(pair.split("=") for pair in text.split(",")))
        for number in range(options.outcomes or 100):
            outcome, causal = plant(x, options.scenario, np.random.default_rng([17, number]))
            problem = Problem(training, outcome, number)
            [found] = method.select([problem], effort=options.effort, device="cpu")
            for level in (0.2, 0.5):
                rows.append((text, level, *power_and_fdp(found.q_values <= level, causal)))
    runs = pd.DataFrame(rows, columns=["method", "level", "power", "fdp"])
    print(summarise(runs, ["method", "level"], ["power", "fdp"]).round(3).to_string(index=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = {call.__name__: call for call in (speed, errors)}
    parser.add_argument("command", choices=commands)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--outcomes", type=int, help="3 for speed, 100 for errors")
    parser.add_argument("--knockpy", default=sys.executable)
    parser.add_argument("--adelie", default=sys.executable)
    parser.add_argument("--methods", nargs="+", default=[])
    parser.add_argument("--matrix", default="crukpap")
    parser.add_argument("--scenario", default="linear")
    parser.add_argument("--effort", default="full")
    options = parser.parse_args()
    commands[options.command](options)


if __name__ == "__main__":
    main()
