"""Selecting on the training rows of a real data set, and scoring each list on the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.data.cohort.splits import split_rows
from omicsieve.papers.deeppig.data import Data, best_by_dcor, load_data
from omicsieve.papers.deeppig.published import ALL, PIG, RANDOM
from omicsieve.papers.deeppig.settings import DeepPIGSettings
from omicsieve.papers.paper import Run
from omicsieve.papers.tasks import Task
from omicsieve.predict.holdout import Holdout
from omicsieve.predict.models import evaluate_holdouts
from omicsieve.select.distinct import Distinct, select_each
from omicsieve.select.problem import Problem

MODELS = ("dnn", "forest")
METRICS = ("auc", "error", "precision", "recall", "f1")


@dataclass(frozen=True, eq=False)
class Split:
    number: int
    features: np.ndarray
    """The names of the screened features."""
    holdout: Holdout
    distinct: Distinct

    @classmethod
    def of(cls, data: Data, keep: int, number: int, seed: int) -> Self:
        """Unless another cohort has done so, a random half of the samples screens the features."""
        x, outcome, features = data.values.to_numpy(), data.outcome, data.values.columns.to_numpy()
        if not data.is_screened:
            screen, rest = np.array_split(child_rng(seed, "halves").permutation(len(x)), 2)
            kept = best_by_dcor(x[screen], outcome.take(screen), keep)
            x, outcome, features = x[:, kept][rest], outcome.take(rest), features[kept]
        train, test = split_rows(outcome, np.arange(len(x)), child_rng(seed, "split"))
        x = StandardScaler().fit(x[train]).transform(x).astype(np.float32)
        holdout = Holdout(x[train], outcome.take(train), x[test], outcome.take(test), seed)
        distinct = Distinct.of(x[train], np.empty((len(train), 0)), child_seed(seed, "model"))
        return cls(number, features, holdout, distinct)

    def problem(self, shuffled: bool) -> Problem:
        """Methods with the same sampler get the same knockoffs. None screens any further."""
        outcome, seed = self.holdout.train_outcome, child_seed(self.holdout.seed, "list", shuffled)
        if shuffled:
            outcome = outcome.take(child_rng(seed, "shuffle").permutation(len(outcome)))
        return Problem(self.distinct.training, outcome, seed, keep=len(self.features))


@dataclass(frozen=True, eq=False)
class Listed:
    split: Split
    method: str
    columns: np.ndarray
    shuffled: bool = False

    def row(self) -> dict[str, Any]:
        return {
            "repetition": self.split.number,
            "method": self.method,
            "shuffled": self.shuffled,
            "selected": len(self.columns),
            "features": self.split.features[self.columns].tolist(),
        }

    def holdout(self) -> Holdout:
        whole, columns = self.split.holdout, self.columns
        return replace(whole, train_x=whole.train_x[:, columns], test_x=whole.test_x[:, columns])


def run_real(paper: DeepPIGSettings, task: Task, run: Run) -> pd.DataFrame:
    """Return one row per list. As in the paper, an empty list has no test scores."""
    name = task.cell["dataset"]
    settings, data = paper.datasets[name], load_data(paper, name)
    splits = [
        Split.of(data, settings.keep, number, child_seed(run.seed, "real", name, number))
        for number in task.repetitions
    ]
    cases = [(split, shuffled) for shuffled in (False, True) for split in splits]
    lists = []
    for label, choice in settings.methods.items():
        problems = (split.problem(shuffled) for split, shuffled in cases)
        selections = select_each(choice.method(), problems, effort="quick", device=run.device)
        for (split, shuffled), selection in zip(cases, selections, strict=True):
            columns = np.flatnonzero(split.distinct.expand(selection).q_values <= paper.fdr)
            lists.append(Listed(split, label, columns, shuffled))
    lists += list(_controls(splits, lists))
    return pd.DataFrame(one.row() for one in lists).join(_test_scores(lists))


def _controls(splits: list[Split], lists: list[Listed]) -> Iterator[Listed]:
    for split in splits:
        yield Listed(split, ALL, np.arange(len(split.features)))
    for one in lists:
        if one.method == PIG and not one.shuffled:
            order = child_rng(one.split.holdout.seed, "random").permutation(len(one.split.features))
            yield Listed(one.split, RANDOM, np.sort(order[: len(one.columns)]))


def _test_scores(lists: list[Listed]) -> pd.DataFrame:
    """Return `<model>_<metric>` columns, indexed by the positions of the lists that are scored."""
    scored = [at for at, one in enumerate(lists) if len(one.columns) and not one.shuffled]
    long = evaluate_holdouts((lists[at].holdout() for at in scored), models=MODELS)
    wide = long.pivot(index=["model", "holdout"], columns="metric", values="value")
    wide["recall"] = wide["sensitivity"]
    # F1 is the harmonic mean of the two. With no true positive, the precision counts as zero.
    wide["precision"] = (wide["f1"] * wide["recall"] / (2 * wide["recall"] - wide["f1"])).fillna(0)
    columns = {f"{m}_{metric}": wide.loc[m, metric] for m in MODELS for metric in METRICS}
    return pd.DataFrame(columns).set_axis(scored)
