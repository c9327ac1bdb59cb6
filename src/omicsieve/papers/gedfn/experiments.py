"""The notebook's experiment, the comparison on simulated data, and the authors' example."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from omicsieve.core.outcome import as_outcome
from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.data.download.fetch import fetch
from omicsieve.data.download.sources import Catalogued
from omicsieve.papers.gedfn.one_node import OneNode
from omicsieve.papers.gedfn.rivals import Fitted, all_methods, published_network
from omicsieve.papers.gedfn.settings import EXAMPLE_FILES, GEDFNSettings
from omicsieve.papers.gedfn.simulate import simulate
from omicsieve.papers.tasks import Task
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.metrics import score_predictions
from omicsieve.select.neural.trainer import predict
from omicsieve.select.top_list import largest

PENALISED, UNPENALISED = "With penalties", "Without penalties"


def hold_out(x: np.ndarray, y: np.ndarray, seed: int) -> Holdout:
    """Split 80/20 within each class, and scale by the training rows."""
    state = child_seed(seed, "split") % 2**32
    train, test = train_test_split(np.arange(len(y)), test_size=0.2, stratify=y, random_state=state)
    scaler, outcome = StandardScaler().fit(x[train]), as_outcome(y, "binary")
    train_x, test_x = (scaler.transform(x[rows]).astype(np.float32) for rows in (train, test))
    return Holdout(train_x, outcome.take(train), test_x, outcome.take(test), seed)


def run_notebook(paper: GEDFNSettings, task: Task, seed: int) -> pd.DataFrame:
    """The notebook only plots its validation rows' loss, so here they are test rows too."""
    settings, rows = paper.notebook, []
    for number in task.repetitions:
        own_seed = child_seed(seed, "notebook", number)
        rng = child_rng(own_seed, "data")
        drawn = simulate(settings.samples, settings.features, settings.causal, rng)
        data = hold_out(drawn.x, drawn.y, own_seed)
        models = {PENALISED: OneNode()}
        if number < settings.unpenalised:
            models[UNPENALISED] = OneNode(l1=0.0, l2=0.0)
        for name, model in models.items():
            labels = data.train_outcome.values
            weights = model.fit(data.train_x, labels, settings.epochs, own_seed, "cpu")
            called = predict(model, weights, data.test_x)[:, 0] > 0
            slopes, count = weights["node"][0], settings.causal
            rows.append(
                {
                    "repetition": number,
                    "model": name,
                    "positives": drawn.y.sum(),
                    "accuracy": np.mean(called == data.test_outcome.values),
                    "found_by_size": np.isin(largest(np.abs(slopes), count), drawn.causal).sum(),
                    "found_by_sign": np.isin(largest(slopes, count), drawn.causal).sum(),
                }
            )
    return pd.DataFrame(rows)


def run_rivals(paper: GEDFNSettings, task: Task, seed: int) -> pd.DataFrame:
    settings, cell, rows = paper.rivals, task.cell, []
    for number in task.repetitions:
        own_seed = child_seed(seed, "rivals", *cell.values(), number)
        drawn = simulate(
            settings.samples,
            settings.features,
            cell["causal"],
            child_rng(own_seed, "data"),
            singletons=cell["singletons"],
            link=cell["link"],
            modules=True,
        )
        data = hold_out(drawn.x, drawn.y, own_seed)
        is_causal = np.isin(np.arange(settings.features), drawn.causal)
        for fitted in all_methods(data, drawn.links, settings.trees):
            row = {"repetition": number, **_measures(fitted, data, drawn.links)}
            row["pr_auc"] = average_precision_score(is_causal, fitted.scores)
            if fitted.listed is not None:
                row["listed"] = n_listed = fitted.listed.sum()
                row["fdp"] = fitted.listed[~is_causal].sum() / max(1, n_listed)
            rows.append(row)
    return pd.DataFrame(rows)


def run_example(paper: GEDFNSettings, task: Task, seed: int) -> pd.DataFrame:
    matrix, adjacency, scores = (fetch(Catalogued(name=name)) for name in EXAMPLE_FILES)
    table, theirs = np.loadtxt(matrix, delimiter=","), np.loadtxt(scores)
    links = csr_array(np.loadtxt(adjacency) - np.eye(len(theirs)))
    rows = []
    for number in task.repetitions:
        data = hold_out(table[:, :-1], table[:, -1], child_seed(seed, "example", number))
        rows += [
            {
                "repetition": number,
                **_measures(fitted, data, links),
                "mean_score": fitted.scores.mean(),
                "correlation_with_authors": np.corrcoef(fitted.scores, theirs)[0, 1],
            }
            for fitted in published_network(data, links)
        ]
    return pd.DataFrame(rows)


def _measures(fitted: Fitted, data: Holdout, links: csr_array) -> dict[str, object]:
    row: dict[str, object] = {"method": fitted.method, "epochs": fitted.epochs}
    if np.ptp(fitted.scores):
        row["degree_correlation"] = np.corrcoef(fitted.scores, np.diff(links.indptr))[0, 1]
    if fitted.chances is not None:
        metrics = score_predictions(data.test_outcome, fitted.chances)
        row |= {"auc": metrics["auc"], "accuracy": 1 - metrics["error"]}
    return row


EXPERIMENTS = {"notebook": run_notebook, "rivals": run_rivals, "example": run_example}
