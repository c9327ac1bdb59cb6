"""What `benchmarks.stages` times. A case prepares its input, and returns our call and a peer's."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import get_args

import anndata
import numpy as np
import pandas as pd
import rdata

import omicsieve
from benchmarks.outcomes import factor_matrix, training_set
from omicsieve.core.outcome import as_outcome
from omicsieve.select.knockoffs.samplers import SAMPLERS, fit_sampler
from omicsieve.select.knockoffs.statistics import StatisticName
from omicsieve.select.registry import METHODS
from omicsieve.stats.screening.registry import SCREENS

BINARY = {"type": "binary", "column": "status", "positive": "case"}


@dataclass
class Data:
    """Logged expression with ten causal genes, heavier tails than a Gaussian, and 30 factors."""

    n_samples: int
    n_features: int
    folder: Path

    @cached_property
    def x(self):
        rng = np.random.default_rng(self.n_features)
        z = factor_matrix(self.n_samples, self.n_features, rng, factors=30).astype(float)
        samples = [f"S{row:05d}" for row in range(self.n_samples)]
        genes = [f"G{column:05d}" for column in range(self.n_features)]
        return pd.DataFrame(8 + 3 * np.sinh(z / 3), samples, genes).round(4)

    @cached_property
    def sheet(self):
        rng = np.random.default_rng(self.n_samples)
        risk = (self.x.iloc[:, :10] - 8) @ rng.choice([-1, 1], 10) + rng.logistic(size=len(self.x))
        sheet = pd.DataFrame({"status": np.where(risk > 0, "case", "control")}, self.x.index)
        sheet["time"] = rng.exponential(np.exp(-risk / 3)).round(3) + 0.001
        sheet["event"] = (rng.random(len(sheet)) < 0.6).astype(int)
        return sheet.rename_axis("sample")

    @property
    def y(self):
        return (self.sheet["status"] == "case").astype(int)

    @cached_property
    def gene_sets(self):
        rng = np.random.default_rng(0)
        draws = (rng.choice(self.x.columns, 25, replace=False) for _ in range(self.n_features // 4))
        return {f"set{number}": genes.tolist() for number, genes in enumerate(draws)}

    def write(self, suffix):
        """Save the matrix and the sheet, and return the keys of a study."""
        path, genes = self.folder / f"matrix.{suffix}", self.x.T.rename_axis("gene")
        if suffix == "xlsx":
            genes.to_excel(path, engine="xlsxwriter")
        elif suffix == "parquet":
            genes.to_parquet(path)
        elif suffix == "rds":
            rdata.write_rds(path, genes)
        elif suffix == "h5ad":
            anndata.AnnData(self.x).write_h5ad(path)
        elif suffix == "gct":
            table = genes.rename_axis("Name")
            table.insert(0, "Description", "na")
            path.write_text(f"#1.2\n{len(genes)}\t{len(self.x)}\n" + table.to_csv(sep="\t"))
        else:
            genes.to_csv(path, sep="," if "csv" in suffix else "\t")
        self.sheet.to_csv(self.folder / "samples.csv")
        return {"matrix": str(path), "samples": str(self.folder / "samples.csv"), "outcome": BINARY}


def read(suffix, data):
    """Ours also joins and checks the sheet. The peer only parses the matrix."""

    from omicsieve.data.cohort.load import load_cohort
    from omicsieve.data.cohort.settings import CohortInput

    study = data.write(suffix)
    peers = {
        "tsv": partial(pd.read_csv, sep="\t", index_col=0),
        "csv.gz": partial(pd.read_csv, index_col=0),
        "gct": partial(pd.read_csv, sep="\t", index_col=0, skiprows=2),
        "xlsx": pd.read_excel,
        "parquet": pd.read_parquet,
        "rds": rdata.read_rds,
        "h5ad": anndata.read_h5ad,
    }
    return partial(load_cohort, CohortInput(**study)), partial(peers[suffix], study["matrix"])


def screen(name, data):
    return partial(omicsieve.screen, data.x, data.y, method=name), None


def sampler(name, data):
    x = ((data.x - data.x.mean()) / data.x.std(ddof=0)).to_numpy(np.float32)
    return lambda: fit_sampler(training_set(x), name, 1).draw(np.random.default_rng(0)), None


def statistic(name, data):
    return partial(omicsieve.make_selector(statistic=name, copies=1).fit, data.x, data.y), None


def selector(name, data):
    genes = data.x.columns
    links = pd.DataFrame({"from": genes[1:], "to": genes[np.arange(len(genes) - 1) // 3]})
    return partial(omicsieve.make_selector(name).fit, data.x, data.y, network=links), None


def groups(_, data):
    return partial(omicsieve.select_groups, data.x, data.y), None


def evaluation(model, data):
    """Ten splits, each on a tenth of the features."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.neural_network import MLPClassifier

    from omicsieve.predict.holdout import Holdout
    from omicsieve.predict.models import evaluate_holdouts

    outcome, n_train = as_outcome(data.y, "binary"), data.n_samples * 4 // 5
    train, test = np.split(np.arange(data.n_samples), [n_train])
    parts = np.array_split((data.x - 8).to_numpy(np.float32), 10, axis=1)
    holdouts = [
        Holdout(x[train], outcome.take(train), x[test], outcome.take(test), 0) for x in parts
    ]
    peer = {
        "dnn": MLPClassifier((32, 32), early_stopping=True, n_iter_no_change=30, batch_size=32),
        "forest": RandomForestClassifier(),
        "linear": LogisticRegressionCV(),
    }[model]
    return (
        partial(evaluate_holdouts, holdouts, models=[model]),
        lambda: [peer.fit(x[train], outcome.values[train]).predict_proba(x[test]) for x in parts],
    )


def cox(_, data):
    return partial(omicsieve.cox_table, data.x, data.sheet[["time", "event"]]), None


def enrichment(name, data):
    import gseapy

    from omicsieve.stats.enrichment import overrepresentation, preranked

    genes, sets = data.x.columns.tolist(), data.gene_sets
    if name == "list":
        peer = partial(gseapy.enrich, genes[:50], sets, background=genes, outdir=None)
        return partial(overrepresentation, genes[:50], genes, sets), peer
    x, outcome = (data.x - data.x.mean()) / data.x.std(ddof=0), as_outcome(data.y, "binary")
    none = np.empty((len(x), 0))
    peer = partial(gseapy.prerank, x.T @ data.y, sets, min_size=5, threads=1)
    return partial(preranked, genes, x.to_numpy(np.float32), outcome, none, sets), peer


def all_cases():
    names = {
        read: ["tsv", "csv.gz", "gct", "xlsx", "parquet", "rds", "h5ad"],
        screen: SCREENS,
        sampler: SAMPLERS,
        statistic: get_args(StatisticName),
        selector: METHODS,
        groups: ["knockoffs"],
        evaluation: ["dnn", "forest", "linear"],
        cox: ["table"],
        enrichment: ["list", "ranked"],
    }
    return {f"{case.__name__} {one}": partial(case, one) for case in names for one in names[case]}
