"""DeepPIG's cost and error rates, and the held-out models beside scikit-learn's, on CRUKPAP."""

import argparse
import resource
from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.outcomes import load_matrix, plant, power_and_fdp, standardise, training_set
from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.models import evaluate_holdouts
from omicsieve.select.deeppig.deeppig import DeepPIG
from omicsieve.select.deeppig.deeppink import DeepPINK
from omicsieve.select.knockoffs.lineup import draw_lineup
from omicsieve.select.problem import Problem

GENES = 200


def draw_study(
    matrix: np.ndarray, genes: int, scenario: str, seed: int
) -> tuple[np.ndarray, Outcome, np.ndarray]:
    rng = child_rng(seed, "study")
    x = standardise(matrix[:, rng.choice(matrix.shape[1], genes, replace=False)])
    return x, *plant(x, scenario, rng)


def split(x: np.ndarray, outcome: Outcome, seed: int) -> Holdout:
    train, test = train_test_split(
        np.arange(len(x)), test_size=0.2, stratify=outcome.values, random_state=seed % 2**32
    )
    x = (x - x[train].mean(axis=0)) / x[train].std(axis=0)
    return Holdout(x[train], outcome.take(train), x[test], outcome.take(test), seed)


def as_problem(holdout: Holdout) -> Problem:
    return Problem(training_set(holdout.train_x, holdout.seed), holdout.train_outcome, holdout.seed)


def repetitions(method: DeepPIG, x: np.ndarray, outcome: Outcome, count: int) -> None:
    """Split, fit and draw knockoffs, select, and evaluate the list and both controls."""
    splits = [split(x, outcome, seed) for seed in range(count)]
    selections = method.select(map(as_problem, splits), effort="quick", device="cpu")
    holdouts = []
    for own, selection in zip(splits, selections, strict=True):
        listed = selection.q_values <= 0.2
        for kept in (listed, np.ones_like(listed), child_rng(own.seed).permutation(listed)):
            train_x, test_x = own.train_x[:, kept], own.test_x[:, kept]
            holdouts.append(Holdout(train_x, own.train_outcome, test_x, own.test_outcome, own.seed))
    evaluate_holdouts(holdouts)


def plain_fit(problem: Problem, width: int) -> None:
    """Train one network the usual way: 130 epochs, batches of 32, ten gate passes a batch."""
    lineup = draw_lineup(problem, sampler="gaussian", copies=1, keep=None)
    n = int(0.9 * len(problem.outcome))
    inputs = torch.tensor(lineup.columns.transpose(1, 0, 2)[:n])
    labels = torch.tensor(problem.outcome.responses()[:n], dtype=torch.float32)
    filters = torch.nn.Parameter(torch.empty(2, GENES).uniform_(-0.05, 0.05))
    gates = torch.nn.Parameter(torch.ones(2, GENES))
    layers = torch.nn.Sequential(
        torch.nn.Linear(GENES, width), torch.nn.ELU(), torch.nn.Linear(width, 1)
    )
    optimiser = torch.optim.Adam([filters, gates, *layers.parameters()], lr=0.005)
    for _ in range(130):
        for batch, truth in zip(inputs.split(32), labels.split(32), strict=True):
            optimiser.zero_grad()
            loss = 0.01 * torch.special.ndtr(gates).mean()
            loss = loss + 1e-5 * sum(w.abs().sum() for w in (filters, gates, layers[0].weight))
            for _ in range(10):
                opened = (gates + torch.randn_like(gates)).clamp(0, 1)
                logits = layers((batch * (opened * filters)).sum(dim=1))
                loss = loss + torch.binary_cross_entropy_with_logits(logits, truth).mean() / 10
            loss.backward()
            optimiser.step()


def cpu_seconds(run: Callable[..., object], *arguments: object) -> float:
    start = process_time()
    run(*arguments)
    return process_time() - start


def report_cost(matrix: np.ndarray, runs: int, seed: int) -> None:
    x, outcome, _ = draw_study(matrix, GENES, "linear", seed)
    # Load compiled code on both sides before the clock starts.
    repetitions(DeepPIG(copies=1), x, outcome, 1)
    torch.optim.Adam([torch.zeros(1)]).step()
    for width in (DeepPIG().width, GENES):
        plain = cpu_seconds(plain_fit, as_problem(split(x, outcome, 0)), width)
        ours = cpu_seconds(repetitions, DeepPIG(width=width, copies=1), x, outcome, runs) / runs
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{width} hidden units: plain fit {plain:.2f} s, whole repetition {ours:.3f} s, "
            f"ratio 1/{plain / ours:.1f}, peak {peak:.0f} MB"
        )


def report_errors(matrix: np.ndarray, runs: int, seed: int) -> None:
    """Every run has its own genes, outcome and knockoffs."""
    methods = {
        "deeppig": DeepPIG(),
        "deeppig, 1 copy": DeepPIG(copies=1),
        "deeppink": DeepPINK(),
    }
    for scenario in ("null", "linear"):
        problems, truths = [], []
        for run in range(runs):
            own_seed = child_seed(seed, scenario, run)
            x, outcome, causal = draw_study(matrix, GENES, scenario, own_seed)
            problems.append(Problem(training_set(x, own_seed), outcome, own_seed))
            truths.append(causal)
        for name, method in methods.items():
            selections = list(method.select(problems, effort="full", device="auto"))
            for q in (0.1, 0.2):
                lists = [selection.q_values <= q for selection in selections]
                results = np.array(list(map(power_and_fdp, lists, truths)))
                means, errors = results.mean(axis=0), results.std(axis=0) / np.sqrt(runs)
                print(
                    f"{scenario}, {name}, q = {q}: power {means[0]:.2f} ({errors[0]:.2f}), "
                    f"FDR {means[1]:.3f} ({errors[1]:.3f}), "
                    f"any selected {np.any(lists, axis=1).mean():.2f}"
                )


def report_models(matrix: np.ndarray, runs: int, seed: int) -> None:
    peers = {
        "forest": RandomForestClassifier(200, random_state=0),
        "linear": LogisticRegressionCV(
            l1_ratios=(0,), scoring="neg_log_loss", max_iter=1000, use_legacy_attributes=False
        ),
        "dnn": MLPClassifier((32,), random_state=0),
    }
    for genes in (30, matrix.shape[1]):
        seeds = [child_seed(seed, "models", run) for run in range(runs)]
        holdouts = [split(*draw_study(matrix, genes, "noisy", own)[:2], own) for own in seeds]
        evaluate_holdouts(holdouts[:1])
        for model, peer in peers.items():
            start = process_time()
            table = evaluate_holdouts(holdouts, models=[model])
            middle, aucs = process_time(), []
            for own in holdouts:
                risks = peer.fit(own.train_x, own.train_outcome.values).predict_proba(own.test_x)
                aucs.append(roc_auc_score(own.test_outcome.values, risks[:, 1]))
            ours, theirs = (middle - start) / runs, (process_time() - middle) / runs
            print(
                f"{genes} genes, {model}: AUC {table.value[table.metric == 'auc'].mean():.3f} in "
                f"{ours:.4f} s, scikit-learn {np.mean(aucs):.3f} in {theirs:.3f} s, "
                f"{theirs / ours:.0f} times as fast"
            )


REPORTS = {"cost": report_cost, "errors": report_errors, "models": report_models}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--reports", nargs="+", choices=REPORTS, default=list(REPORTS))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    matrix = load_matrix(arguments.data, "crukpap")
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for report in arguments.reports:
            REPORTS[report](matrix, arguments.runs, arguments.seed)


if __name__ == "__main__":
    main()
