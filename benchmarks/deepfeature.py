"""DeepFeature's mapping beside scikit-learn's t-SNE, its hits on planted modules, and its forms."""

import argparse
import os
import resource
from collections.abc import Iterator
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from sklearn.decomposition import KernelPCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import average_precision_score
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_seconds
from omicsieve import make_selector
from omicsieve.core.outcome import as_outcome
from omicsieve.papers.deepfeature.baselines import baseline_list, list_accuracies
from omicsieve.papers.deepfeature.data import Fold, Tumours, load_tumours, make_fold
from omicsieve.select.deepfeature.embedding import embed_genes
from omicsieve.select.deepfeature.neighbours import nearest
from omicsieve.select.deepfeature.normalise import Normaliser
from omicsieve.select.deepfeature.projections import kernel_pca
from omicsieve.select.deepfeature.settings import Recipe

FORMS = {
    "default": {},
    "kernel_pca": {"embedding": "kernel_pca"},
    "pca": {"embedding": "pca"},
    "umap": {"embedding": "umap"},
    "phate": {"embedding": "phate"},
    "resnet": {"architecture": "resnet"},
    "squeezenet": {"architecture": "squeezenet", "stages": 1},
}
# Samples, genes, classes and the shift.
PLANTED = {
    "strong": (300, 2000, 4, 1.0),
    "weak": (200, 1000, 2, 0.5),
    "transcriptome": (600, 19_000, 10, 1.0),
}


def planted_modules(
    n_rows: int,
    n_genes: int,
    n_classes: int,
    shift: float,
    rng: np.random.Generator,
    size: int = 40,
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Return values, classes, and the class that raises each gene, or -1.

    Every gene is in a module with a correlation of 0.3, so co-expression gives no hint.
    """
    labels, modules = np.arange(n_rows) % n_classes, rng.permutation(n_genes) // size
    shared = rng.standard_normal((n_rows, modules.max() + 1), dtype=np.float32)[:, modules]
    x = 0.3**0.5 * shared + 0.7**0.5 * rng.standard_normal(shared.shape, dtype=np.float32)
    x[labels[:, None] == modules] += shift
    names = [f"g{number}" for number in range(n_genes)]
    return pd.DataFrame(x, columns=names), labels, np.where(modules < n_classes, modules, -1)


def mapping(_: argparse.Namespace) -> None:
    from omicsieve.select.deepfeature.model import map_genes

    x = planted_modules(600, 19_000, 10, 1.0, np.random.default_rng(0))[0].to_numpy()
    values = Normaliser.fit(x, 1).apply(x)
    for distance in ("correlation", "chebyshev"):
        map_genes(values[:, :100], Recipe(), distance, 0)
        started = process_time()
        gene_map = map_genes(values, Recipe(), distance, 0)
        print(
            f"19,000 genes by 600 samples, {distance}: {process_time() - started:.1f} s, "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB, "
            f"side {gene_map.side}, at most {gene_map.crowding.max()} gene on a pixel"
        )
    x = load_tumours("pairs").x
    values, planes, seconds = Normaliser.fit(x, 1).apply(x), {}, {}
    for name, embed in {
        "ours": lambda: embed_genes(values, "tsne", "correlation", np.random.default_rng(0)),
        "scikit-learn": lambda: TSNE(metric="correlation", random_state=0).fit_transform(values.T),
    }.items():
        seconds[name] = cpu_seconds(lambda n=name, e=embed: planes.update({n: e()}), repeats=1)
        trust = trustworthiness(values.T, planes[name], n_neighbors=10, metric="correlation")
        print(f"t-SNE of the tumours' genes, {name}: {seconds[name]:.1f} s, trust {trust:.3f}")
    print(f"  {seconds['scikit-learn'] / seconds['ours']:.0f} times as fast")


def neighbours(_: argparse.Namespace) -> None:
    x = planted_modules(600, 19_000, 10, 1.0, np.random.default_rng(0))[0].to_numpy()
    genes = np.ascontiguousarray(Normaliser.fit(x, 1).apply(x).T)

    def peer(points: np.ndarray, count: int, distance: str) -> np.ndarray:
        if distance == "correlation":
            # The cosine of centred rows is its fastest route.
            points, distance = points - points.mean(axis=1, keepdims=True), "cosine"
        search = NearestNeighbors(n_neighbors=count, metric=distance, algorithm="brute")
        return search.fit(points).kneighbors()[0]

    def peer_kernel_pca() -> None:
        gamma = 0.5 / (5 * peer(genes, 1, "euclidean").mean()) ** 2
        model = KernelPCA(2, kernel="rbf", gamma=gamma, eigen_solver="randomized", random_state=0)
        model.fit(genes[:4000]).transform(genes)

    nearest(genes[:100], 5, "chebyshev")
    sizes = {"correlation": 19_000, "euclidean": 19_000, "chebyshev": 4000, "hamming": 4000}
    tasks = {
        f"{distance}, {n} genes": [partial(f, genes[:n], 90, distance) for f in (nearest, peer)]
        for distance, n in sizes.items()
    } | {"kernel PCA": [partial(kernel_pca, genes, 0), peer_kernel_pca]}
    for name, calls in tasks.items():
        ours, theirs = (cpu_seconds(call, repeats=1) for call in calls)
        print(f"{name}: ours {ours:.1f} s, scikit-learn {theirs:.1f} s", flush=True)


def modules(options: argparse.Namespace) -> None:
    for n_rows, n_genes, n_classes, shift in PLANTED.values():
        runs = []
        for seed in range(options.runs if n_genes < 10_000 else 1):
            rng = np.random.default_rng(seed)
            x, labels, owners = planted_modules(n_rows, n_genes, n_classes, shift, rng)
            selector = make_selector("deepfeature", outcome="multiclass", effort=options.effort)
            started = process_time()
            listed, causal = selector.fit(x, labels).get_support(), owners >= 0
            hits = (listed & causal).sum()
            lift = hits / max(1, listed.sum()) / causal.mean()
            runs.append([listed.sum(), hits / causal.sum(), lift, process_time() - started])
        size, power, lift, seconds = np.mean(runs, axis=0)
        print(
            f"{n_rows} by {n_genes}, {n_classes} classes, shift {shift}, {len(runs)} runs: "
            f"{size:.0f} listed, power {power:.2f}, causal {lift:.1f} times as often as chance "
            f"(least {np.min(runs, axis=0)[2]:.1f}), {seconds:.1f} s a run",
            flush=True,
        )


def forms(options: argparse.Namespace) -> None:
    from omicsieve.select.deepfeature.stages import sieve

    fold = make_fold(load_tumours("pairs"), n_folds=5, number=0, seed=1)
    peer = list_accuracies(fold, baseline_list("ANOVA", fold.rows, 1000), 0)["forest"]
    print(f"A forest on 1,000 ANOVA genes: {peer:.1%} of {len(fold.test_x)} tumours")
    for name in options.forms:
        started = process_time()
        found = sieve(fold.rows, Recipe(**FORMS[name]), 0, options.effort, "cpu")
        seconds = process_time() - started
        accuracy = fold.accuracy(found.stages[0].models[0].predict(fold.test_x).argmax(axis=1))
        print(
            f"{name}: {seconds:.0f} s; first network {accuracy:.1%}, {accuracy / peer:.3f} of the "
            f"forest's; logistic regression on its {found.selected.sum()} genes "
            f"{list_accuracies(fold, found.selected, 0)['logistic']:.1%}",
            flush=True,
        )


def architectures(options: argparse.Namespace) -> None:
    """Each architecture gets the same data, gene maps and held-out samples."""
    from omicsieve.select.deepfeature.stages import sieve

    def scores(fold: Fold, architecture: str, seed: int, causal: np.ndarray | None) -> dict:
        started = process_time()
        found = sieve(fold.rows, Recipe(architecture=architecture), seed, options.effort, "cpu")
        seconds, listed = process_time() - started, found.selected
        predicted = found.stages[0].models[0].predict(fold.test_x).argmax(axis=1)
        own = {"seconds": seconds, "listed": listed.sum(), "accuracy": fold.accuracy(predicted)}
        if causal is None:
            return own | {"list accuracy": list_accuracies(fold, listed, 0)["logistic"]}
        return own | {
            "power": listed[causal].mean(),
            "false share": (listed & ~causal).sum() / max(1, listed.sum()),
            "PR AUC": average_precision_score(causal, found.scores),
        }

    def cases(design: str) -> Iterator[tuple[Fold, np.ndarray | None]]:
        if design == "tumours":
            tumours = load_tumours("pairs")
            yield from ((make_fold(tumours, 5, number, seed=1), None) for number in range(5))
            return
        for seed in range(options.runs):
            x, labels, owners = planted_modules(*PLANTED[design], np.random.default_rng(seed))
            cohort = Tumours(x.to_numpy(), x.columns.to_numpy(), as_outcome(labels, "multiclass"))
            yield make_fold(cohort, 5, 0, seed), owners >= 0

    for design in options.designs:
        runs = {
            (name, seed): scores(fold, name, seed, causal)
            for seed, (fold, causal) in enumerate(cases(design))
            for name in options.architectures
        }
        table, first = pd.DataFrame(runs).T, options.architectures[0]
        parts = {name: table.loc[name] for name in options.architectures}
        parts |= {f"{name} - {first}": parts[name] - parts[first] for name in [*parts][1:]}
        summary = pd.concat({name: part.agg(["mean", "sem"]) for name, part in parts.items()})
        print(f"{design}, {len(parts[first])} runs\n{summary.round(3).to_string()}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (mapping, neighbours, modules, forms, architectures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", help="a mirror of the catalogue's files")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--effort", choices=["full", "quick"], default="full")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--architectures", nargs="+", default=["compact", "resnet"])
    parser.add_argument(
        "--designs", nargs="+", choices=[*PLANTED, "tumours"], default=["strong", "weak", "tumours"]
    )
    options = parser.parse_args()
    if options.data:
        os.environ["OMICSIEVE_MIRROR"] = options.data
    with threadpool_limits(1):
        parts[options.part](options)


if __name__ == "__main__":
    main()
