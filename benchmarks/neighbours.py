"""What the approximate search for neighbours costs: its recall, and the default list's errors.

`recall` compares the links of real matrices with those of the exact search. `errors` plants
outcomes among near-duplicate probes and tight modules. `power` plants them in real matrices.
"""

import argparse
from functools import cache, partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.cohorts import real_cohort
from benchmarks.knockoffs import planted, select, show
from benchmarks.outcomes import MATRICES, SCENARIOS, linked_matrix, load_matrix, training_set
from omicsieve.core.seeds import child_rng
from omicsieve.select.dataset import Dataset
from omicsieve.select.knockoffs import links
from omicsieve.select.knockoffs.model import feature_model
from omicsieve.select.settings import FitSettings
from omicsieve.stats import neighbours
from omicsieve.stats.adjust import residuals

WIDE = ("platelets", "chop", "DBCD", "DLBCL", "format-gct", "sex-hapmap", "BRCA")
BANDS = (0.4, 0.5, 0.7, 0.9, 1.01)
DESIGNS = {
    "duplicates": {"sizes": (2, 3), "correlations": (0.95, 0.999)},
    "probes": {"sizes": (2, 4), "correlations": (0.6, 0.95)},
    "modules": {"sizes": (5, 50), "correlations": (0.7, 0.95)},
    "large modules": {"sizes": (100, 300), "correlations": (0.7, 0.95)},
}


def no_neighbours(vectors, count, floor, *, earlier):
    return np.zeros((len(vectors), count), np.int64), np.zeros((len(vectors), count), np.float32)


SEARCHES = {
    "default": neighbours.nearest_neighbours,
    "exact": neighbours.exact_neighbours,
    "none": no_neighbours,
}


def fitted(x, search):
    """Return a training set whose feature model took its links from one of `SEARCHES`."""
    training = training_set(x)
    with patch.object(links, "nearest_neighbours", SEARCHES[search]):
        feature_model(training)
    return training


def real_matrix(data, name):
    if name in MATRICES:
        return load_matrix(data, name)
    return Dataset(real_cohort(data, name), FitSettings()).whole().distinct.training.x


def recall(options):
    """How often a feature's strongest earlier partner is found, by its strength.

    No public matrix here is so wide that the search skips pairs, so each is also hidden among
    copies of itself in which each column has its rows shuffled.
    """
    for name in options.matrices:
        x, rng = options.matrix(name), child_rng(options.seed, name)
        scores = feature_model(fitted(x, "none")).factors.scores
        unit, _ = links.weighted_units(residuals(x, scores))
        for width in (len(unit), options.width):
            floor = links.weakest_link(width, len(x) - 1 - scores.shape[1])
            best = neighbours.exact_neighbours(unit, 1, floor, earlier=True)[1][:, 0]
            places = np.sort(rng.choice(width, len(unit), replace=False))
            hidden = rng.permuted(unit[np.arange(width) % len(unit)], axis=1)
            hidden[places] = unit
            found = neighbours.nearest_neighbours(hidden, 10, floor, earlier=True)[1][places, 0]
            bands = np.digitize(best, BANDS)
            cells = [
                f"from {BANDS[band - 1]}: {np.mean(own):.3f} of {len(own)}"
                for band in np.unique(bands[bands > 0])
                for own in [(found >= best - 1e-5)[bands == band]]
            ]
            print(f"{name} {x.shape} in {width}, floor {floor:.2f}", *cells, sep=" | ", flush=True)


def lists(options, x, search, scenario, seed):
    training = fitted(x, search)
    return [
        (*select(training, outcome, seed * options.outcomes + index, options.effort), causal)
        for index, (outcome, causal) in enumerate(planted(x, scenario, options.outcomes, seed))
    ]


def errors(options):
    """Every feature has partners, so each cause has null features that nearly equal it."""
    for design, scenario, search in product(options.designs, options.scenarios, options.searches):
        runs = []
        for seed in range(options.seed, options.seed + options.draws):
            x = linked_matrix(*options.shape, child_rng(seed, design), **DESIGNS[design])
            runs += lists(options, x, search, scenario, seed)
        show(f"{design}, {scenario}, {search} search", runs)


def power(options):
    for name, scenario, search in product(options.matrices, options.scenarios, options.searches):
        runs = lists(options, options.matrix(name), search, scenario, options.seed)
        show(f"{name}, {scenario}, {search} search", runs)


PARTS = {"recall": recall, "errors": errors, "power": power}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--data", type=Path, help="for recall and power")
    parser.add_argument("--matrices", nargs="+", default=WIDE)
    parser.add_argument("--width", type=int, default=450_000, help="to hide a matrix in")
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--shape", nargs=2, type=int, default=(300, 5000))
    parser.add_argument("--draws", type=int, default=4, help="matrices of each design")
    parser.add_argument("--outcomes", type=int, default=25, help="on each matrix")
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=["continuous"])
    parser.add_argument("--searches", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    parser.add_argument("--effort", choices=["full", "quick"], default="quick")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.part != "errors" and options.data is None:
        parser.error(f"{options.part} needs --data")
    options.matrix = cache(partial(real_matrix, options.data))
    PARTS[options.part](options)


if __name__ == "__main__":
    main()
